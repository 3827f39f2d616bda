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
        ("print", "expected `print PLACE|$REG`"),
        ("p nothing", "there is no `nothing` here"),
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
