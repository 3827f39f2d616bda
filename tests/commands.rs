//! `build`, `check` and `test`, and what every command does with files.

mod support;

use std::fs;
use std::process::Command;

use support::{Run, folder_with, fox_in};

const HALVE: &str = "def halve(n): 100 / n\n\nprint(1);\n1 + halve(input(0))";

#[test]
fn a_built_program_stands_alone_and_fails_like_a_run() {
    let folder = folder_with(&[("my halve.FOX", HALVE)]);
    let failing_run = fox_in(&folder, &["run", "my halve.FOX", "0"]);
    let mut build = support::fox();
    Run::of(
        build.env_clear().current_dir(&folder).args(["build", "my halve.FOX", "-o", "halve"]),
        b"",
    )
    .succeeds();
    fs::remove_file(folder.path().join("my halve.FOX")).unwrap();

    let built = |argument| {
        Run::of(Command::new(folder.path().join("halve")).env_clear().arg(argument), b"")
    };
    assert_eq!(built("-4").succeeds(), "1\n-24\n");
    assert_eq!(failing_run.fails(), "error: division by zero");
    assert_eq!(built("0"), failing_run);
}

#[test]
fn a_built_program_keeps_its_memory_limit() {
    let folder = folder_with(&[("big.fox", "length(array(input(0), 0))")]);
    fox_in(&folder, &["build", "big.fox", "-o", "big", "--max-memory", "4M"]).succeeds();
    let built = |argument| Run::of(Command::new(folder.path().join("big")).arg(argument), b"");
    assert_eq!(built("100000").succeeds(), "100000\n");
    assert_eq!(built("2000000").fails(), "error: out of memory");
}

#[test]
fn a_failed_build_changes_nothing() {
    let folder = folder_with(&[
        ("good.fox", "1"),
        ("other.fox", "2"),
        ("bad.fox", "1 +"),
        ("out", "precious"),
    ]);
    std::os::unix::fs::symlink("good.fox", folder.path().join("link")).unwrap();
    fs::hard_link(folder.path().join("good.fox"), folder.path().join("twin")).unwrap();
    for (input, output, message) in [
        ("bad.fox", "out", "error: expected an expression, but found the end of the file"),
        (
            "absent.fox",
            "out",
            "error: cannot read `absent.fox`: No such file or directory (os error 2)",
        ),
        (
            "good.fox",
            "./good.fox",
            "error: `./good.fox` is the program itself: give `-o` another name",
        ),
        ("good.fox", "link", "error: `link` is the program itself: give `-o` another name"),
        ("good.fox", "twin", "error: `twin` is the program itself: give `-o` another name"),
        (
            "good.fox",
            "other.fox",
            "error: `other.fox` looks like a program's source: give `-o` another name",
        ),
        (
            "good.fox",
            "absent/out",
            "error: cannot write `absent/out`: No such file or directory (os error 2)",
        ),
        ("good.fox", ".", "error: cannot write `.`: Is a directory (os error 21)"),
    ] {
        assert_eq!(fox_in(&folder, &["build", input, "-o", output]).fails(), message);
    }
    let text = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(["good.fox", "other.fox", "out"].map(text), ["1", "2", "precious"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 6);
}

#[test]
fn options_may_stand_anywhere() {
    let folder = folder_with(&[("halve.gtr", HALVE), ("halve.txt", HALVE)]);
    for arguments in [
        &["run", "--gc-stress", "halve.gtr", "-5"][..],
        &["run", "halve.gtr", "-5", "--max-memory=1G"],
        &["run", "halve.txt", "--language", "fox", "--", "-5"],
    ] {
        assert_eq!(fox_in(&folder, arguments).succeeds(), "1\n-19\n");
    }
    assert!(fox_in(&folder, &["run", "halve.txt"]).fails().contains("cannot tell the language"));
}

#[test]
fn the_language_that_is_given_overrules_the_first_name() {
    let main = "int f(void);\nint main(void) { return f(); }";
    let f = ".globl f\nf: movl $7, %eax\nret\n";
    let folder = folder_with(&[("main.txt", main), ("main.c", main), ("f.s", f), ("f.c", f)]);
    for (language, first, second) in [("c", "main.txt", "f.s"), ("asm", "f.c", "main.c")] {
        let ran = fox_in(&folder, &["run", "--language", language, first, second]);
        assert_eq!(ran.status, Some(7), "{}", ran.errors);
    }
}

#[test]
fn check_reports_on_every_file_and_runs_none() {
    let folder = folder_with(&[("good.fox", "print(1)"), ("bad.fox", "let size = 1 in\n  szie")]);
    assert_eq!(
        fox_in(&folder, &["check", "good.fox"]),
        Run { status: Some(0), output: "".into(), errors: "".into() }
    );
    let text = fox_in(&folder, &["check", "absent.fox", "bad.fox", "good.fox"]);
    assert!(text.fails().contains("absent.fox") && text.errors.contains("unbound variable 'szie'"));
    let json = fox_in(&folder, &["check", "absent.fox", "bad.fox", "good.fox", "--format", "json"]);
    assert_eq!(json.fails(), "");
    insta::assert_snapshot!(json.output);
}

fn course_folder() -> tempfile::TempDir {
    let list = r#"[
        {"name": "inline", "code": "print(1); (2, 3)", "result": {"value": " 1\n(2, 3)\n"}},
        {"name": "from-file", "code": "file", "heap": 0, "result": {"value": "42"}},
        {"name": "fails", "code": "1 + true", "result": {"failure": "EXPECTED a number"}},
        {"name": "internals", "code": "x", "anf": true, "result": {"value": ""}},
        {"name": "wrong <value>", "code": "print(1); 2", "result": {"value": "1\n3"}},
        {"name": "arity", "code": "file", "result": {"failure": "arity"}},
        {"name": "does-not-fail", "code": "1", "result": {"failure": ""}},
        {"name": "no-source", "code": "file", "result": {"value": "1"}},
        {"name": "no-result", "code": "1"},
        {"name": "floods", "code": "def f(t): f(print(t)) f(array(999, 0))", "result": {"value": "1"}}
    ]"#;
    folder_with(&[
        ("tests/list.json", &format!("\u{FEFF}{list}")),
        ("tests/broken.json", "[{\"name\": }]"),
        ("tests/input/from-file.fdl", "6 * 7"),
        ("tests/input/from-file.s", "what a compiler made of it"),
        ("tests/input/arity.fox", "1 / 0 // arity"),
    ])
}

#[test]
fn test_reports_each_failure_and_runs_the_rest() {
    // Under an emulator, the flood takes long to reach its limit.
    let ran = fox_in(course_folder(), &["test", "tests", "--timeout", "300"]);
    assert_eq!(ran.fails(), "");
    insta::assert_snapshot!(ran.output);
}

#[test]
fn test_reports_for_other_programs() {
    let json = fox_in(course_folder(), &["test", "tests/list.json", "--format", "json"]).output;
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!([&json["passed"], &json["failed"], &json["skipped"]], [3, 6, 1]);
    assert_eq!(json["tests"][1]["name"], "from-file");
    let junit = fox_in(course_folder(), &["test", "tests/list.json", "--format", "junit"]).output;
    assert!(junit.contains(r#"tests="10""#) && junit.contains(r#"failures="6""#), "{junit}");
    assert!(junit.contains("wrong &lt;value&gt;"), "{junit}");
}

#[test]
fn test_stops_an_endless_loop() {
    let list = r#"[{"name": "spins", "code": "def f(): f() f()", "result": {"failure": ""}}]"#;
    let ran = fox_in(folder_with(&[("list.json", list)]), &["test", "list.json", "--timeout", "1"]);
    assert_eq!(
        ran.output,
        "FAILED spins in list.json: it was still running after 1 s (see --timeout)\n0 passed, 1 failed\n"
    );
}

#[test]
fn the_examples_run() {
    let here = |arguments| fox_in(env!("CARGO_MANIFEST_DIR"), arguments).succeeds();
    assert_eq!(here(&["run", "examples/hello.fox"]), "42\n(123, (true, true, true))\n");
    assert_eq!(here(&["run", "examples/primes.fox", "12"]), "(2, (3, (5, (7, (11, false)))))\n");
    assert_eq!(here(&["run", "examples/search-tree.fox", "100000"]), "65536\n");
    assert_eq!(here(&["test", "examples/tests"]), "3 passed, 0 failed\n");
}
