//! SM213 and LC-2200: what their assemblers take, and how their programs end.

use crate::*;

#[test]
fn a_halt_lists_the_registers_and_the_data() {
    insta::assert_snapshot!(
        example(&["run", "sum.s"]).succeeds() + &example(&["run", "fib.s"]).succeeds()
    );
}

#[test]
fn sm213_reports_every_mistake_with_its_fix() {
    let source = "ld 64(r5), r0 | ld 2(r5), r0 | ld -4(r5), r0 | gpc $7, r6 | ld $0x1ffffffff, r0 | ld 1, r0
        | sub r0, r1 | inc r8 | halt ; done | twice: nop | twice: j twce | br far | .long 1, 2, 3 | ld $-0x1, r0
        | .pos 0x400 | far: halt | .pos 0x400 | nop | .pos 0x100000 | nop";
    let run = run(source);
    run.fails();
    insta::assert_snapshot!(run.errors);
}

#[test]
fn sm213_takes_what_is_plain_with_a_warning() {
    let sources = [
        "\u{feff}inc r0\nhalt\n",
        "inc\u{a0}r0\nhalt\n",
        "inc r0\rhalt\r",
        "INC r0\nhalt\n",
        ".pos 256\ninc r0\nhalt\n",
        "inc r0\nhalt\n# the end",
        "a: b: inc r0\nhalt\n",
        "br a\na:\nb: inc r0\nhalt\n",
    ];
    for source in sources {
        let run = on(source, "run", &[]);
        assert!(
            matches!(headlines(&run)[..], [it] if it.starts_with("warning[portability]")),
            "{source}{}",
            run.errors
        );
        assert_eq!(listed(&run.succeeds(), "r0"), "1");
        on(source, "run", &["--strict"]).fails();
    }
    assert_eq!(on("a :\tinc R0 # é\r\n\r\nhalt", "run", &["--strict"]).errors, "");
}

#[test]
fn sm213_ends_as_its_own_simulator_does() {
    // Each with its steps, its counter and r1 at the end.
    let cases = [
        (".pos 0x206 | inc r1 | halt | .pos 0x200 | ld $4, r1", "end", 3, 0x20a, 5),
        (".long 9 | ld $-64, r1 | shr $35, r1 | halt", "end", 3, 14, -8),
        ("ld $6, r0 | ld (r0), r1 | halt", "error", 2, 8, 0),
        (".pos 0x11 | inc r1", "error", 1, 0x11, 0),
        ("j data | .pos 0x20 | data: .long 0x63015000", "error", 3, 0x24, 1),
        ("dec r1", "error", 174_764, 0xffffe, -1),
        // The store turns `dec r1; dec r1` into `inc r1; inc r1`.
        (
            "ld $0x63016301, r0 | ld $old, r2 | st r0, (r2) | nop | old: dec r1 | dec r1 | halt",
            "end",
            7,
            22,
            2,
        ),
    ];
    for (source, event, steps, counter, word) in cases {
        let last =
            snapshots(on(&lines(source), "trace", &["--at", "end,error", "--format", "json"]))
                .remove(0);
        let registers = &last["registers"];
        let found = (&last["event"], &last["step"], &registers["pc"], &registers["r1"]);
        assert_eq!(
            found,
            (&event.into(), &steps.into(), &counter.into(), &(word as u32).into()),
            "{source}"
        );
    }
}

#[test]
fn sm213_reads_and_writes_but_never_executes() {
    let source = "ld $0x101, r1 | ld $20, r2 | sys $0 | mov r0, r2 | ld $1, r0 | sys $1 | mov r1, r0 | ld $2, r1 | sys $2 | halt";
    let folder = folder_with(&[("a.s", &lines(source))]);
    let run = Run::of(fox().current_dir(&folder).args(["run", "a.s"]), b"ls -l");
    assert_eq!(run.errors, "<<<WOULD EXECUTE ls>>>\n");
    assert!(run.succeeds().starts_with("ls -l\nr0 = 0"));
}

#[test]
fn lc2200_finds_the_dialect_from_the_file() {
    let double = |call, back| {
        format!(
            "lea $at, f | addi $a0, $zero, 4 | jalr {call} | halt | f: add $v0, $a0, $a0 | jalr {back}"
        )
    };
    let sources = [
        double("$at, $ra", "$ra, $zero"),
        double("$ra, $at", "$zero, $ra"),
        "addi $t0, $zero, 8 | skplt $zero, $t0 | goto end | add $v0, $t0, $zero | end: halt".into(),
        "ADDI $V0, $zero, 7 | inc $v0 | BR End | inc $v0 | end: halt".into(),
        "addi $t0, $zero, 0xffff7 | xori $v0, $t0, -1 | halt".into(),
        "la $a3, x | lw $v0, 0($a3) | halt | x: .word 8".into(),
        // No one term has both.
        "addi $t0, $zero, 7 | max $v0, $t0, $zero | inc $v0 | halt".into(),
    ];
    for source in sources {
        let run = run(&source);
        assert_eq!(run.errors, "", "{source}");
        assert_eq!(listed(&run.succeeds(), "$v0"), "8", "{source}");
    }
}

#[test]
fn lc2200_says_what_is_wrong_ambiguous_or_unportable() {
    let sources = [
        "addi $t0, $t3, 1 | addi $t0, $zero, 524288 | lw $t0, ($sp) | ei | beq $t0, $t0, nowere | nowhere: halt",
        "jalr $t0, $ra | halt",
        "jalr $at, $ra | jalr $zero, $ra",
        "xori $t0, $t0, 1 | addi $t0, $zero, x | halt | x: .fill 10",
        "blt $t0, $t0, x # less | x: halt",
    ];
    insta::assert_snapshot!(sources.map(|source| on(&lines(source), "check", &[]).errors).concat());
}

#[test]
fn lc2200_takes_a_teachers_dialect() {
    let dialect = include_str!("../../examples/assembly/my-term.toml");
    let source = lines("lea $t0, f | jalr $ra, $t0 | f: bgt $t0, $zero, f");
    let folder = folder_with(&[
        ("a.s", &source),
        ("term.toml", dialect),
        ("bad.toml", &dialect.replace("12", "8")),
    ]);
    let code = fox_in(&folder, &["asm", "a.s", "--dialect", "term.toml"]).succeeds();
    assert!(code.contains("86000001") && code.contains("c60fffff"), "{code}");
    assert_eq!(
        fox_in(&folder, &["run", "a.s", "--dialect", "bad.toml"]).fails(),
        "error: `bgt` and `lea` have the same opcode"
    );
    assert_eq!(
        fox_in(&folder, &["run", "a.s", "--dialect", "textbook"]).fails(),
        "error: textbook has no `lea`"
    );
}
