use crate::LISTS;
use crate::support::{Run, folder_with, fox};

fn debug(program: &str, options: &[&str], commands: &str) -> Run {
    let folder = folder_with(&[("lists.fox", program)]);
    let mut command = fox();
    command.current_dir(&folder).args(["debug", "lists.fox"]).args(options);
    Run::of(&mut command, commands.as_bytes())
}

/// Without the pictures' stacks and heaps.
fn outline(commands: &str) -> String {
    let output = debug(LISTS, &["--heap", "8"], commands).succeeds();
    let is_kept = |line: &&str| !["  ", "stack", "heap"].iter().any(|it| line.starts_with(it));
    output.lines().filter(is_kept).map(|line| format!("{line}\n")).collect()
}

#[test]
fn prints_the_picture_after_each_step() {
    insta::assert_snapshot!("pictures", debug(LISTS, &[], "step 2\nsi\nrsi\n").succeeds());
}

#[test]
fn steps_as_gdb_does_in_both_directions() {
    let commands = "b sum\nc\nc\nbt\nup\ninfo args\np list[1][0]\nd\nn\nn\nn\nfinish\n\
                    reverse-finish\nrs\nrn\nb 12\nc\nn\nc\nrc\nrc\nrun\ngoto 5\nni\nlist\n";
    insta::assert_snapshot!("stepping", outline(commands));
}

#[test]
fn answers_who_wrote_a_word_and_why_an_object_lives() {
    let commands = "b gc-start\nc\nphase\nwhy 0x00\nwhy 0x10\nphase 2\nwhy 0x10\nobject\ngoto end\n\
                    d\nrs\nwhy kept[1][1]\np kept\nwho 0x00\nwho 0x00\nwho 0x00\nwho count\nwho 0x2000\n";
    insta::assert_snapshot!("questions", outline(commands));
}

#[test]
fn watches_a_variable_for_as_long_as_its_call_lasts() {
    let commands = "b 7\nc\nd\nwatch total\nc\ninfo b\nstep 3\nrc\nc\ninfo b\n";
    insta::assert_snapshot!("watching", outline(commands));
}

#[test]
fn a_script_stops_at_its_first_mistake() {
    for (commands, message) in [
        ("setp", "<stdin>:1: `setp` is not a command: did you mean `step`?"),
        ("\u{feff}# note\r\n\r\nb 99\r\n", "<stdin>:3: `lists.fox` has no code on line 99"),
        ("step x", "expected a whole number, not `x`"),
        ("print", "expected `print EXPR`"),
        ("p nothing", "there is no `nothing` here"),
        ("b sum if list = 1", "to compare, write `==`"),
        ("b sum if", "expected a name or a number at the end"),
        ("p (1 + 2", "expected `)` at the end"),
        ("p 1 / 0", "division by zero"),
        (&format!("p {}", "(".repeat(9999)), "at most 500 characters"),
        ("condition 4 true", "there is no breakpoint 4"),
        ("/x", "`/x` is not a command"),
        ("up", "there is no such frame"),
        ("w", "`w` could be who or watch or why"),
        ("b summ", "did you mean `sum`?"),
        ("p 0xffffffff", "there is no memory at 0xffffffff"),
    ] {
        let run = debug(LISTS, &[], &format!("{commands}\nhelp\n"));
        assert!(run.fails().contains(message), "{}", run.errors);
        assert!(!run.output.contains("Stepping"));
    }
}

#[test]
fn goes_back_from_an_error_and_stops_at_the_limit() {
    let output = debug("let a = 1 in\na + true", &["--batch", "--ex=c", "--ex=rs"], "").succeeds();
    assert!(output.contains("error: expected a number"), "{output}");
    assert!(output.rsplit("(fox)").next().unwrap().contains("reaches line 2"), "{output}");
    let endless = debug("def f(n): f(n)\nf(1)", &["--max-steps=3000000"], "c\nrsi\n").succeeds();
    assert!(endless.contains("limit") && endless.contains("at step 2999999"), "{endless}");
}

#[test]
fn follows_c_into_registers_and_static_records() {
    let program = "#include <stdio.h>\n#include <stdlib.h>\n\
        struct node { int value; struct node *next; };\n\
        int twice(int n) {\n  return n + n;\n}\n\
        int main(void) {\n  struct node *head = malloc(sizeof *head);\n\
        scanf(\"%d\", &head->value);\n  int sum = twice(1) + twice(2);\n\
        return sum + head->value;\n}\n";
    let folder = folder_with(&[("list.c", program), ("input", "35")]);
    for option in ["-O0", "-O1", "--convention=static"] {
        let mut command = fox();
        command.current_dir(&folder).args(["debug", "list.c", "--input=input", option]);
        let run = Run::of(&mut command, b"n 3\np sum\np head->value\nwhy head\nwho head->value\n");
        let output = run.succeeds();
        for expected in
            ["sum = 6", "head->value = 35", "`head` in main points to the block", "35 to `value`"]
        {
            assert!(output.contains(expected), "{option} lacks {expected}:\n{output}");
        }
    }
}

const SHAPES: &str = r#"#include <stdlib.h>
enum colour { RED, GREEN };
struct point { int x, y; char tag, mark; } corners[3] = {{1, 2}, {3, 4, 'b', ','}, {5, 6}};
int look(struct point *p, char *text, enum colour colour, double scale) {
  return p->x;
}
int main(void) {
  char word[7] = "a, bcd";
  int *big = calloc(1000, sizeof(int)), *inside = big + 700, *none = NULL;
  struct point *one = calloc(1, sizeof *one);
  for (int i = 0; i < 3; i++) {
    inside[i] = 10 * i;
    look(&corners[i], word + i, i == 2 ? GREEN : RED, i / 2.0);
  }
  free(big), free(one);
}
"#;

/// The last line that each command prints, or the sentence of where it stops.
fn answers(options: &[&str], commands: &[&str]) -> Vec<String> {
    let (folder, mut command) = (folder_with(&[("shapes.c", SHAPES)]), fox());
    command.current_dir(&folder).args(["debug", "shapes.c"]).args(options);
    let output = Run::of(&mut command, commands.join("\n").as_bytes()).succeeds();
    let answer = |part: &str| {
        let lines = part.lines().skip(1).take_while(|line| !line.starts_with("stack"));
        let lines = lines.filter(|line| !line.starts_with([' ', '=']));
        lines.collect::<Vec<_>>().join(" / ")
    };
    output.split("(fox) ").skip(1).map(answer).collect()
}

#[test]
fn prints_expressions_through_pointers_of_every_kind() {
    let cases = [
        ("p->y", "4"),
        ("p[1].x * 2 + p[-1].y", "12"),
        ("p->mark", "','"),
        ("corners[i + 1].y", "6"),
        ("*text", "','"),
        ("text[4]", "'d'"),
        ("word[2] == ' ' && !none", "1"),
        ("inside[i] - big[701]", "0"),
        ("inside[1]", "10"),
        ("-scale * (1 + 2)", "-1.5"),
        ("7 / 2 % 2 < 1 || colour != GREEN", "1"),
        ("&corners[1] == p", "1"),
    ];
    let prints = cases.map(|(expression, _)| format!("p {expression}"));
    let commands = [&["b look", "c 2"], &prints.each_ref().map(String::as_str)[..], &["p *one"]];
    for options in [&[][..], &["--convention=control-link"], &["--convention=static"]] {
        let answers = answers(options, &commands.concat());
        for ((expression, value), answer) in cases.iter().zip(&answers[2..]) {
            assert_eq!(*answer, format!("{expression} = {value}"), "{options:?}");
        }
        assert!(answers[answers.len() - 1].starts_with("x = 0 / y = 0 / tag, .mark ="));
    }
}

#[test]
fn a_condition_chooses_among_the_stops_in_both_directions() {
    let commands = [
        "b look if p->x > 1 && *text != ' '",
        "b 11 if i == 2",
        "tbreak look if(colour == GREEN)",
        "i b",
        "c",
        "c",
        "c",
        "rc",
        "disable 2",
        "condition 1 p->x == 1",
        "i b",
        "rc",
        "condition 1 none[0] == 3",
        "c",
        "d",
        "up",
        "watch inside[2] if inside[2] > 10",
        "c",
        "x/2 &inside[1]",
        "p/x i + 253",
        "until 15",
        "i b",
    ];
    let pairs = commands.iter().zip(answers(&[], &commands));
    insta::assert_snapshot!(
        "conditions",
        String::from_iter(pairs.map(|(command, answer)| format!("{command}\n    {answer}\n")))
    );
    let output = outline("b sum if list == false || list[0] == 1\nc\np list[0]\nc\np list\n");
    assert!(output.contains("list[0] = 1\n") && output.ends_with("list = false\n"), "{output}");
}

#[test]
fn a_count_goes_as_far_as_so_many_single_steps() {
    let program = "def spin(n):\n  if n == 0: 0\n  else: 1 + spin(n - 1)\nspin(300)";
    for (start, command) in
        [("", "s"), ("", "si"), ("b 3", "c"), ("goto end", "rs"), ("goto end\nb spin", "rc")]
    {
        let end = |steps: String| {
            let output = debug(program, &[], &format!("{start}\n{steps}")).succeeds();
            output.rsplit("\n== ").next().unwrap().lines().next().unwrap().to_owned()
        };
        assert_eq!(end(format!("{command} 90")), end(format!("{command}\n").repeat(90)));
    }
}

#[test]
fn a_variable_out_of_scope_is_not_taken_from_an_outer_call() {
    let program = "int f(int n) {\n  if (n == 0)\n    return 0;\n  return f(n - 1) + n;\n}\n\
                   int main(void) { return f(2) - 3; }";
    let run = |commands: &str| {
        let (folder, mut command) = (folder_with(&[("f.c", program)]), fox());
        Run::of(
            command.current_dir(&folder).args(["debug", "f.c", "-O1", "--convention=registers"]),
            commands.as_bytes(),
        )
    };
    assert!(run("b 3\nc\np n\n").fails().contains("`n` is out of scope here"));
    assert!(run("b 3 if n == 1\nc\n").succeeds().contains("== end"));
}

#[test]
fn examines_an_object_from_its_start_whatever_its_tag() {
    let output = debug("let t = (1, 2, 3) in\nt[0]", &[], "s\nx/2 t\n").succeeds();
    let names = output.lines().rev().take(2).map(|line| line.rsplit(' ').next().unwrap());
    assert_eq!(Vec::from_iter(names), ["[0]", "size"]);
}
