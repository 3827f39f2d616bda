//! A teacher's own convention, in files that are wrong.

use crate::support::{folder_with, fox_in};
use crate::{command, piped};

#[test]
fn a_wrong_file_is_refused_with_the_key_and_the_reason() {
    let wrong = [
        ("ia32", "argument-ordr = 'first-to-last'"),
        ("ia32", "local-order = 'up'"),
        ("ia32", "alignment = 3"),
        ("ia32", "records = "),
        ("ia32", "stack-pointer = 'next-word'"),
        ("ia32", "return-address-saved-by = 'caller'"),
        ("ia32", "argument-registers = ['eax', 'ecx', 'edx']"),
        ("ia32", "callee-saved = ['ebx', 'ecx']"),
        ("ia32", "callee-saved = ['ebp']"),
        ("ia32", "records = 'static'"),
        ("ia32", "[ia32.sm213]\nalignment = 2"),
        ("sm213", "argument-registers = ['r0', 'r8']"),
        ("sm213", "argument-registers = ['r1', 'R1']"),
        ("sm213", "result-register = 'r6'"),
        ("sm213", "frame-pointer = 'saved-by-caller'\narguments-popped-by = 'callee'"),
        ("lc2200", "[lc2200]\ncaller-saved = ['$s0']\ncallee-saved = ['$s1', '$s0']"),
        ("lc2200", "arguments-popped-by = 'callee'"),
    ];
    let reports = wrong.map(|(machine, file)| {
        let folder = folder_with(&[("mine.toml", file), ("p.c", "int main(void) { return 0; }")]);
        let ran =
            fox_in(&folder, &["run", "p.c", "--machine", machine, "--convention", "mine.toml"]);
        ran.fails();
        ran.errors
    });
    insta::assert_snapshot!(reports.join("\n"));
}

#[test]
fn a_file_may_be_saved_in_any_way() {
    let file = "\u{feff}# mine\r\n\r\n[sm213]\r\n\targument-registers = [\"R0\"]\r\n";
    let folder = folder_with(&[("MINE.TOML", file), ("p.c", "int f(int n) { return n; }")]);
    let listing =
        fox_in(&folder, &["asm", "p.c", "--machine", "sm213", "--convention", "MINE.TOML"]);
    assert!(listing.succeeds().contains("store n, which came in a register"));
}

#[test]
fn what_a_convention_or_a_machine_cannot_do_is_refused() {
    let main = "int main(void) { return 0; }";
    let reports = [
        piped("run --convention cdecel", main),
        piped("run --convention missing.toml", main),
        piped(
            "run --convention static",
            "int g(int); int f(int n) { return g(n); }\nint g(int n) { return n ? f(0) : 0; }\nint main(void) { return f(1); }",
        ),
        piped(
            "run --convention static",
            "int f(int n, ...) { return n; }\nint main(void) { int (*p)(int, ...) = f; return p(0); }",
        ),
        piped("run --machine lc2200", "int big[20000]; int main(void) { return big[1]; }"),
        piped("run --convention cdecl --convention sm213", main),
        command("run examples/hello.fox --convention static", ""),
        command("run examples/hello.fox --machine sm213", ""),
    ];
    assert!(reports.iter().all(|ran| ran.status == Some(1)));
    insta::assert_snapshot!(reports.map(|ran| ran.errors).join("\n"));
}
