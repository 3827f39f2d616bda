use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Run, folder_with, fox, fox_in};

const RIGHT: &str = include_str!("gc.c");
const HEADER: &str = include_str!("../../examples/collector/gc.h");
const LIST: &str = include_str!("../../examples/collector/tests.json");

/// It has garbage, odd sizes, sharing, a cycle and two frames when its one collection starts.
const PROGRAM: &str = "\
def pair(x): let y = (x, 8) in (y, 9)
let n = (1, 2, 3)[0], a = (4, 5, 6), b = (a, (7, a)), ring = (0, 0) in
ring[1] := ring;
(pair(b)[0][0][1][0], a)
";

/// A name, the text to replace, what replaces it, the phase at fault, and the line to be blamed.
const BREAKAGES: [[&str; 5]; 17] = [
    ["return address as root", "word += 2;", "word += 1;", "mark", "if (tuple[1] != 0)"],
    ["no check for a mark", "if (tuple[1] != 0) return last;", "", "mark", ""],
    ["top of stack skipped", "*word = stack_top;", "*word = stack_top + 1;", "mark", "*word++"],
    [
        "last element skipped",
        "i < length_of(tuple);",
        "i < length_of(tuple) - 1;",
        "mark",
        "tuple[2 + i]",
    ],
    [
        "mark in the header",
        "    tuple[1] = 1;",
        "    tuple[1] = 1; tuple[0] |= 1;",
        "mark",
        "tuple[0] |= 1",
    ],
    ["wrong last address", "if (tuple > last) last = tuple;", "last = tuple;", "mark", "RETURN"],
    [
        "header forgotten",
        "next += words_of(at);",
        "next += length_of(at);",
        "forward",
        "at[1] = pointer_to",
    ],
    ["tag forgotten", "pointer_to(next)", "(int)next", "forward", "at[1] = (int)next"],
    [
        "last tuple left out",
        "at <= max_address",
        "at < max_address",
        "forward",
        "at[1] = pointer_to",
    ],
    ["endless loop", "at += words_of(at)) {", "at += 0) {", "forward", ""],
    ["heap not redirected", "follow(&each[2 + i]);", ";", "redirect", "RETURN"],
    ["outer frames not redirected", "slot += 2;", "break;", "redirect", "*word = tuple_of"],
    [
        "redirected without a tag",
        "tuple_of(*word)[1];",
        "tuple_of(*word)[1] - 1;",
        "redirect",
        "*word = tuple_of",
    ],
    ["GC word kept", "to[1] = 0;", "", "compact", "to[i] = from[i];"],
    [
        "header not moved",
        "int i = 0; i < words;",
        "int i = 1; i < words;",
        "compact",
        "to[i] = from[i];",
    ],
    ["exit", "int words;", "int words; void exit(int); exit(0);", "compact", "exit(0)"],
    ["wrong result", "return first_free;", "return max_address;", "gc", "return max_address;"],
];

fn course(collector: &str) -> TempDir {
    folder_with(&[("gc.c", collector), ("gc.h", HEADER), ("tests.json", LIST), ("p.fox", PROGRAM)])
}

fn broken(old: &str, new: &str) -> String {
    assert_eq!(RIGHT.matches(old).count(), 1, "{old}");
    RIGHT.replace(old, new)
}

fn run(folder: &TempDir, command: &str, more: &[&str]) -> Run {
    fox_in(folder, &[&[command, "p.fox", "--heap", "28", "--collector", "gc.c"], more].concat())
}

#[test]
fn a_right_collector_passes_the_list_and_the_generated_programs() {
    let folder = course(RIGHT);
    let output =
        fox_in(&folder, &["test", "--collector", "gc.c", "tests.json", "--gc-stress"]).succeeds();
    assert_eq!(output, "10 passed, 0 failed\n");
    let ran = run(&folder, "run", &["--stats"]);
    assert_eq!(ran.statistic("collections"), 2, "{}", ran.errors);
}

#[test]
fn each_fault_is_named_with_its_phase_and_line() {
    let mut reports = String::new();
    for [name, old, new, phase, line] in BREAKAGES {
        let (text, is_stressed) = (broken(old, new), name.starts_with("return address"));
        let ran = run(&course(&text), "run", if is_stressed { &["--gc-stress"] } else { &[] });
        reports += &format!("==== {name}\n{}\n", ran.errors);
        assert!(ran.fails().contains(&format!("`{phase}`")), "{name}: {}", ran.errors);
        let place = ran.errors.split_once("--> gc.c:").unwrap().1;
        let number: usize = place.split(':').next().unwrap().parse().unwrap();
        let blamed = text.lines().nth(number - 1).unwrap();
        let is_return = blamed == "}" || blamed.contains("return");
        assert!(blamed.contains(line) || line == "RETURN" && is_return, "{name}: {}", ran.errors);
    }
    insta::assert_snapshot!(reports);
}

#[test]
fn what_the_contract_leaves_open_is_not_judged() {
    let scribbles =
        "    for (int *p = first_free; p < heap_end; p++) *p = 0x0cab005d;\n    return first_free;";
    let counts = "    static int count; int *own = malloc(8); *own = ++count; printf(\"%d\\n\", *own); free(own);\n    return next;";
    let text = broken("    return first_free;", scribbles)
        .replace("i < words;", "i < 2 + to[0] / 2 || i == 0;")
        .replace("    return next;", counts)
        .replace("word < stack_bottom;", "frame < stack_bottom;");
    let folder = course(&format!("#include <stdio.h>\n#include <stdlib.h>\n{text}"));
    std::fs::write(
        folder.path().join("p.fox"),
        "def f(n, t): if n == 0: t else: f(n - 1, (n, n, n))\nf(10, 0)",
    )
    .unwrap();
    assert_eq!(run(&folder, "run", &[]).succeeds(), "1\n2\n(1, 1, 1)\n");
}

#[test]
fn the_skeleton_compiles_and_fails_at_its_first_phase() {
    let folder = course(include_str!("../../examples/collector/gc.c"));
    let ran = fox_in(&folder, &["test", "tests.json", "--collector", "gc.c"]);
    assert!(ran.output.ends_with("1 passed, 8 failed\n"), "{}{}", ran.output, ran.errors);
    assert_eq!(ran.output.matches(": error[collector]: `mark` misses").count(), 8);
}

#[test]
fn stress_finds_a_small_program_that_breaks_it() {
    let folder = course(&broken("follow(&each[2 + i]);", ";"));
    let ran = fox_in(&folder, &["test", "--collector", "gc.c", "--gc-stress"]);
    let program = ran.output.split("\n\n").nth(1).unwrap();
    assert!(program.len() < 80, "{program}");
    std::fs::write(folder.path().join("p.fox"), program).unwrap();
    let again = fox_in(&folder, &["run", "--collector", "gc.c", "p.fox", "--gc-stress"]);
    assert!(again.fails().contains("`redirect` leaves element"), "{}", again.errors);
}

#[test]
fn its_phases_show_the_heap_that_foxs_own_do() {
    let folder = course(RIGHT);
    let snapshots = |ran: Run| {
        ran.output.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>()
    };
    let at = ["--at", "gc", "--format", "json"];
    let theirs = snapshots(run(&folder, "trace", &at));
    let own = snapshots(fox_in(
        &folder,
        &[&["trace", "p.fox", "--heap", "28", "--layout", "padded"][..], &at].concat(),
    ));
    assert_eq!((theirs.len(), own.len()), (10, 10));
    for (theirs, own) in theirs.iter().zip(&own) {
        let objects = |it: &Value| {
            let words = |object: &Value| {
                Vec::from_iter(
                    object["fields"].as_array().unwrap().iter().map(|slot| slot["value"].clone()),
                )
            };
            Vec::from_iter(
                it["heap"].as_array().unwrap().iter().map(|object| {
                    (object["address"].clone(), object["state"].clone(), words(object))
                }),
            )
        };
        assert_eq!(
            (&theirs["event"], &theirs["file"], objects(theirs)),
            (&own["event"], &"gc.c".into(), objects(own))
        );
    }
    let functions =
        theirs[1]["frames"].as_array().unwrap().iter().map(|it| it["function"].as_str().unwrap());
    assert_eq!(Vec::from_iter(functions), ["main", "pair", "gc", "mark"]);
}

#[test]
fn it_can_be_stepped_both_ways_and_drawn() {
    let folder = course(RIGHT);
    let arguments = ["debug", "p.fox", "--heap", "28", "--collector", "gc.c"];
    let commands = b"break gc.c:33\ncontinue\ncontinue\nreverse-continue\nquit\n";
    let session = Run::of(fox().current_dir(&folder).args(arguments), commands).succeeds();
    let stops: Vec<_> =
        session.lines().filter(|line| line.contains("in forward, line 33")).collect();
    assert!(stops.len() == 3 && stops[0] == stops[2] && stops[0] != stops[1], "{session}");
    assert!(run(&folder, "trace", &["--calls"]).output.contains("forward("));
    run(&folder, "draw", &["--at", "gc-step", "-o", "slides.html"]);
    assert!(
        std::fs::read_to_string(folder.path().join("slides.html"))
            .unwrap()
            .contains("compact stored")
    );
}

#[test]
fn what_it_cannot_collect_is_refused() {
    let folder = course(RIGHT);
    assert!(run(&folder, "run", &["-O1"]).fails().contains("leave out `-O1`"));
    std::fs::write(folder.path().join("p.fox"), "let f = lambda(x): x in (f, f)").unwrap();
    assert!(run(&folder, "run", &[]).fails().contains("knows only tuples"));
    assert!(
        run(&course("int collect(void) { return 0; }"), "run", &[])
            .fails()
            .contains("no function `gc`")
    );
    let for_garter = course(&format!("typedef long* RAddr;\n{RIGHT}"));
    assert!(run(&for_garter, "run", &[]).fails().contains("Garter's, for 64-bit words"));
}
