//! Past each limit, a quick refusal that names it. Below, no more time or memory than the job needs.

use std::process::Command;

use crate::*;

/// With 600 MB of addresses and 20 seconds of processor time, where a shell can set that.
fn capped(source: &str, arguments: &[&str]) -> Run {
    if !cfg!(target_os = "linux") {
        return fox_in(folder_with(&[("a.s", source)]), arguments);
    }
    let (folder, mut shell) = (folder_with(&[("a.s", source)]), Command::new("sh"));
    shell.args(["-c", r#"ulimit -v 600000 && ulimit -t 20 && exec "$0" "$@""#]);
    shell.arg(env!("CARGO_BIN_EXE_fox")).args(arguments).env("NO_COLOR", "1").current_dir(&folder);
    Run::of(&mut shell, b"")
}

#[track_caller]
fn refuses(source: &str, limit: &str) {
    let run = capped(source, &["run", "a.s"]);
    run.fails();
    assert!(matches!(headlines(&run)[..], [it] if it.contains(limit)), "{:.2000}", run.errors);
    assert!(run.errors.len() < 2000, "{:.2000}", run.errors);
}

/// `m0` stands for `first`, and each later name for the one before it, twice.
fn doubling(times: usize, first: &str, define: fn(usize, &str) -> String, between: &str) -> String {
    let later = (1..=times).map(|at| define(at, &format!("m{0}{between}m{0}", at - 1)));
    format!("section .text\n{}{}m{times}\n", define(0, first), later.collect::<String>())
}

#[test]
fn expressions_nest_only_so_deep() {
    for opening in ["(", "-", "~"] {
        let deep = opening.repeat(500_000);
        refuses(&format!("mov eax, {deep}"), "the limit of 200 brackets and signs");
        refuses(&format!("movl ${deep}, %eax"), "the limit of 200 brackets and signs");
    }
    let open = "(".repeat(500_000);
    refuses(&format!("ld {open}"), "expected a register");
    refuses(&format!("lw $t0, 0{open}"), "expected a register");
    let deepest = format!("mov eax, {}7{}\nhlt\n", "(".repeat(200), ")".repeat(200));
    assert_eq!(listed(&capped(&deepest, &["run", "a.s"]).succeeds(), "eax"), "7");
}

#[test]
fn macros_make_only_so_much() {
    let lines = |at, body: &str| format!("%macro m{at} 0\n{body}\n%endmacro\n");
    let name = |at, body: &str| format!("%define m{at} {body}\n");
    let text = format!("db '{}'", "x".repeat(100_000));
    refuses(&doubling(60, "nop", lines, "\n"), "deeper than the limit of 32");
    refuses(&doubling(60, "1", name, "+"), "deeper than the limit of 32");
    refuses(&doubling(30, &text, lines, "\n"), "the limit of 4 MiB of text");
    refuses(&doubling(30, &"1+".repeat(100), name, "+"), "the limit of 4 MiB of text");
    let (uses, argument) = ("%1 ".repeat(100_000), "1+".repeat(100_000));
    let square = format!("section .text\n%macro m 1\ndd {uses}\n%endmacro\nm {argument}1\n");
    refuses(&square, "the limit of 4 MiB of text");
    let fits = doubling(10, "inc eax", lines, "\n") + "hlt\n";
    assert_eq!(listed(&capped(&fits, &["run", "a.s"]).succeeds(), "eax"), "1024");
}

#[test]
fn a_program_takes_only_so_much_memory() {
    let cases = [
        ("halt | .pos 0x100 | .long 0, 2000000000 | .long 1", "the limit of 1 MiB"),
        (".pos 0xffffffff | ld $1, r0 | halt", "the limit of 1 MiB"),
        ("section .data | times 2000000000 db 1", "the limit of 256 MiB"),
        ("section .bss | resq 0x7fffffffffffffff", "the limit of 256 MiB"),
        (".globl a | .data | a: .space 2000000000", "the limit of 256 MiB"),
        ("pushl %eax | .data | .fill 2000000000, 8, 1", "the limit of 256 MiB"),
        (".globl a | .comm a, 4000000000", "the limit of 256 MiB"),
        (".globl a | a: nop | .zero 200000000 | ret", "the limit of 8 MiB"),
        (".globl a | a: ret | .align 0x40000000", "the limit of 4096 bytes"),
        (".globl a | a: ret | .p2align 99", "the limit of 4096 bytes"),
    ];
    for (source, limit) in cases {
        refuses(&lines(source), limit);
    }
    refuses(&format!("section .text\n{}", "nop\nalign 4096\n".repeat(3000)), "the limit of 8 MiB");
    let large = capped("hlt\nsection .bss\nresb 3 << 20\n", &["run", "a.s", "--max-memory", "8M"]);
    assert_eq!(large.fails(), "error: the program's 3 MiB do not fit in the limit of 8 MiB");
    refuses(&"addi $t0, $t0, 1\n".repeat(65_537), "the limit of 65536 words");
}

#[test]
fn a_text_has_only_so_much_in_it() {
    refuses(&format!("section .text\n{}", "a: ".repeat(400_000)), "the limit of 1 MiB");
    refuses(&format!("section .text\n{}: ret", "a".repeat(256)), "the limit of 255 bytes");
    refuses(&format!("section .text\n{}", "dd\n".repeat(1_000_001)), "the limit of 1000000");
    let long =
        format!("%macro m 1\n{}%endmacro\nm {}\n", "inc eax\n".repeat(2000), "1 ".repeat(400_000));
    assert!(capped(&long, &["asm", "a.s"]).succeeds().len() < 1 << 20);
    for machine in ["sm213", "lc2200", "ia32"] {
        let run = capped(&"?\n".repeat(60_000), &["check", "a.s", "--machine", machine]);
        let all = headlines(&run);
        assert!(all.len() == 1001 && all[1000].contains("the limit of 1000 errors"), "{machine}");
    }
    if cfg!(unix) {
        assert_eq!(
            capped("", &["run", "/dev/zero", "--language", "asm"]).fails(),
            "error: `/dev/zero` is larger than the limit of 16 MiB"
        );
    }
}

#[test]
fn many_labels_and_mentions_take_linear_time() {
    let labels: String = (0..40_000).map(|at| format!("l{at}:\n")).collect();
    let words = ".long 0\n".repeat(40_000);
    let source = format!("{}halt\n.pos 0x80000\n{labels}{words}", "ld $l0, r5\n".repeat(40_000));
    let end = capped(&source, &["trace", "a.s", "--at", "end", "--format", "json"]);
    assert_eq!(snapshots(end)[0]["step"], 40_001);
}
