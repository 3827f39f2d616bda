//! `cdecl` on a real processor: code from fox and code from `gcc -m32` call each other.

use crate::command;
use crate::toolchain::Workshop;

/// Both compilers get the same source, each half of which calls the other.
#[test]
fn calls_go_both_ways_with_structs_and_variadic_functions() {
    let Some(workshop) = Workshop::open("linking with gcc") else { return };
    workshop.write("halves.c", include_str!("programs/halves.c"));
    workshop.run("gcc -m32 -DFIRST -DSECOND halves.c -o whole");
    let printed =
        |name: &str| String::from_utf8(workshop.command(name).output().unwrap().stdout).unwrap();
    let expected = printed("./whole");
    assert_eq!(expected.lines().count(), 2, "{expected}");

    for ((ours, theirs), level) in
        [("FIRST", "SECOND"), ("SECOND", "FIRST")].into_iter().flat_map(|it| [(it, 0), (it, 1)])
    {
        let line =
            format!("asm tests/conventions/programs/halves.c --syntax att -D{ours} -O{level}");
        workshop.write("ours.s", command(&line, "").succeeds());
        // Without a frame pointer, gcc's code shows any slip of the stack pointer.
        workshop.run(&format!(
            "gcc -m32 -O2 -fomit-frame-pointer -fno-pie -no-pie -D{theirs} halves.c ours.s -o mixed"
        ));
        assert_eq!(printed("./mixed"), expected, "{line}");
    }
}
