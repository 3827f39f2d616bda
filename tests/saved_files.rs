//! Every kind of input, in the forms in which people save it and paste it.

mod support;

use std::fs;

use support::{Run, fox, fox_in};

const GCD: &str =
    "int gcd(int a, int b) {\n    return b ? gcd(b, a % b) : a; // Euclide, déjà\n}\n";
const READER: &str = "#include <stdio.h>\nint main(void) { printf(\"%d\\n\", getchar()); }\n";

/// Files, a command on them, and the end of what it prints. The first file is the one that varies.
struct Kind(&'static [(&'static str, &'static str)], &'static [&'static str], &'static str);

const KINDS: [Kind; 12] = [
    Kind(&[("a.fox", "// déjà\ndef f(n):\n    n - 1\nf(8)\n")], &["run", "{}"], "7\n"),
    Kind(&[("a.c", GCD)], &["run", "{}", "--call", "gcd(21, 14)"], "7\n"),
    Kind(
        &[
            ("a.h", "#define TWICE(n) \\\n    (2 * n) /* déjà */\n"),
            ("a.c", "#include \"a.h\"\nint f(void) { return TWICE(4) - 1; }"),
        ],
        &["run", "a.c", "--call", "f()"],
        "7\n",
    ),
    Kind(
        &[("a.s", "f:\n    ld $7, r0 # déjà\n    j (r6)\n")],
        &["run", "{}", "--call", "f"],
        "7\n",
    ),
    Kind(
        &[("a.s", "f:\n    addi $v0, $zero, 7 ! déjà\n    jalr $ra, $zero\n")],
        &["run", "{}", "--call", "f"],
        "7\n",
    ),
    Kind(
        &[("a.s", "f:\n    movl $7, %eax # déjà\n    ret\n")],
        &["run", "{}", "--call", "f"],
        "7\n",
    ),
    Kind(
        &[("a.asm", "%define N 7\nf:\n    mov eax, N ; déjà\n    ret\n")],
        &["run", "{}", "--call", "f"],
        "7\n",
    ),
    Kind(
        &[
            ("a.toml", "[sm213] # déjà\n    argument-registers = [\"r1\"]\n"),
            ("a.s", "f: mov r1, r0\nj (r6)\n"),
        ],
        &["run", "a.s", "--convention", "{}", "--call", "f(7)"],
        "7\n",
    ),
    Kind(
        &[("a.toml", "[opcodes] # déjà\n    halt = 3\n"), ("a.s", "halt\n")],
        &["asm", "a.s", "--dialect", "{}"],
        "30000000             halt\n",
    ),
    Kind(
        &[
            (
                "a.toml",
                "files = [\"a.c\"]\n[[case]]\n    name = \"déjà\"\noutput = \"\"\"\n120\n\"\"\"\ninput = \"x\"\n",
            ),
            ("a.c", READER),
        ],
        &["test", "{}"],
        "1 passed, 0 failed\n",
    ),
    Kind(
        &[(
            "a.json",
            "[\n    {\"name\": \"déjà\", \"code\": \"8 - 1\", \"result\": {\"value\": \"7\"}}\n]\n",
        )],
        &["test", "{}"],
        "1 passed, 0 failed\n",
    ),
    Kind(
        &[("a.gdb", "# déjà\n    step\n\nprint n\n"), ("a.fox", "let n = 7 in\nn + 1")],
        &["debug", "a.fox", "--batch", "-x", "{}"],
        "n = 7\n",
    ),
];

fn utf_16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

fn latin_1(text: &str) -> Vec<u8> {
    text.chars().map(|each| each as u8).collect()
}

/// In a folder whose name has a space and an accent.
fn run(files: &[(&str, &[u8])], arguments: &[&str], input: &[u8]) -> Run {
    let folder = tempfile::Builder::new().prefix("Mes devoirs é").tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let path = folder.path().join(files[0].0);
    let arguments = arguments.iter().map(|word| word.replace("{}", path.to_str().unwrap()));
    Run::of(fox().current_dir(&folder).args(arguments), input)
}

#[test]
fn each_kind_of_file_reads_the_same_however_it_was_saved() {
    for Kind(files, arguments, ending) in KINDS {
        let ((name, text), windows) = (files[0], files[0].1.replace('\n', "\r\n"));
        let capitals = if arguments.contains(&"{}") { name.to_uppercase() } else { name.into() };
        let forms = [
            (capitals.as_str(), text.replace("    ", "\t").trim_end().into()),
            (name, format!("\u{feff}{windows}\r\n").into()),
            (name, text.replace('\n', "\r").into()),
            (name, utf_16(&windows, u16::to_le_bytes)),
            (name, utf_16(text, u16::to_be_bytes)),
            (name, latin_1(&windows)),
        ];
        for (name, bytes) in forms {
            let others = files[1..].iter().map(|&(name, text)| (name, text.as_bytes()));
            let files: Vec<_> = [(name, &bytes[..])].into_iter().chain(others).collect();
            let Run { status, output, errors } = run(&files, arguments, b"");
            assert!(
                status == Some(0) && output.ends_with(ending),
                "{}\n{output}{errors}",
                bytes.escape_ascii()
            );
        }
    }
}

#[test]
fn piped_commands_are_text_and_a_programs_input_is_bytes() {
    let program = [("a.fox", &b"let n = 7 in\nn + 1"[..])];
    for script in [utf_16("step\r\nprint n\r\n", u16::to_le_bytes), latin_1("# é\rstep\nprint n")]
    {
        assert!(run(&program, &["debug", "a.fox"], &script).succeeds().ends_with("n = 7\n"));
    }
    let (reader, marked) = (("a.c", READER.as_bytes()), utf_16("x", u16::to_le_bytes));
    let piped = run(&[reader], &["run", "a.c"], &marked);
    assert!(
        piped.errors.starts_with("warning: `<stdin>` starts with the byte-order mark of UTF-16LE")
    );
    assert_eq!(piped.succeeds(), "255\n");
    let named = run(&[reader, ("in", &marked)], &["run", "a.c", "--file", "in"], b"\r\n");
    assert!(named.errors.starts_with("warning: `in` starts with the byte-order mark"));
    assert_eq!(named.succeeds(), "13\n");
}

#[test]
fn a_pasted_character_is_shown_with_the_one_to_type() {
    let cases: [(&str, &str, &[&str]); 16] = [
        ("a.fox", "deﬁne(1)", &["run", "a.fox"]),
        ("a.fox", "1 +\u{a0}2 // –\u{a0}", &["run", "a.fox"]),
        ("a.fox", "1", &["run", "a.fox", "–heap", "4"]),
        ("a.fox", "1", &["debug", "a.fox", "--batch", "--ex", "print p–>next"]),
        (
            "a.c",
            "#define LOW –1\nint f(void) {\n  printf(“a b\\n”);\n  int n\u{a0}= LOW;\n  return n；\n}",
            &["check", "a.c"],
        ),
        ("a.c", "#include “a.h”\n", &["check", "a.c"]),
        ("a.c", "char *s = \"a”;\n", &["check", "a.c"]),
        ("a.c", GCD, &["run", "a.c", "--call", "gcd(\"–\", –1)"]),
        ("a.s", "ld $–1, r0\ncafé: halt\n", &["check", "a.s"]),
        ("a.s", "addi\u{a0}$t0,\u{a0}$t0, −1 ! “x”\n.ﬁll 1\n", &["check", "a.s"]),
        ("a.s", "movl –4(%ebp), %eax\n.string “hello there”\n", &["check", "a.s"]),
        ("a.asm", "mov\u{a0}al, ‘a’\ndb 'it’s'\n", &["check", "a.asm"]),
        ("a.toml", "frame-pointer = “none”\n", &["asm", "b.c", "--convention", "a.toml"]),
        ("a.toml", "[opcodes]\nadd\u{a0}= 0\n", &["asm", "b.s", "--dialect", "a.toml"]),
        ("a.toml", "files = [‘b.c’]\n", &["test", "a.toml"]),
        ("a.json", "[{\"name\": “a”}]", &["test", "a.json"]),
    ];
    let shown = cases.map(|(name, text, arguments)| {
        let files = [(name, text), ("b.c", GCD), ("b.s", "lw $t0, 0($sp)\n")];
        let Run { status, output, errors } = fox_in(support::folder_with(&files), arguments);
        let output = if arguments[0] == "debug" { "" } else { &output };
        format!("$ fox {} ({})\n{errors}{output}", arguments.join(" "), status.unwrap())
    });
    insta::assert_snapshot!(shown.concat());
}

#[test]
fn strings_and_comments_keep_what_was_pasted_and_a_lost_accent_is_named() {
    let sources = [
        ("a.c", "#include <stdio.h>\nint main(void) { puts(\"é\"); /* \n é */ }"),
        (
            "a.s",
            ".globl main\nmain: pushl $s\ncall puts # é\npopl %eax\nxorl %eax, %eax\nret\ns: .asciz \"é\"",
        ),
    ];
    for (name, source) in sources {
        let pasted =
            run(&[(name, source.replace('é', "“–\u{a0}”").as_bytes())], &["run", name], b"");
        assert_eq!((pasted.output.as_str(), pasted.errors.as_str()), ("“–\u{a0}”\n", ""));
        let lost = run(&[(name, &latin_1(source))], &["run", name], b"");
        assert_eq!(lost.errors.matches("save the file as UTF-8").count(), 1, "{}", lost.errors);
    }
}
