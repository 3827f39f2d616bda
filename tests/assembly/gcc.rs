//! What `gcc -m32 -S` writes, with the system's own headers, against the same code on the processor.

use crate::toolchain::Workshop;
use crate::*;

#[test]
fn its_output_runs_as_on_the_processor_and_draws_no_warning() {
    let Some(workshop) = Workshop::open("gcc's assembly") else { return };
    workshop.write("mixed.c", include_str!("mixed.c"));
    for flags in [
        "-O0",
        "-O1",
        "-O2",
        "-Os -fno-pie -no-pie -g",
        "-O2 -fstack-protector-all -D_FORTIFY_SOURCE=2 -fcf-protection",
    ] {
        workshop.run(&format!("gcc -m32 -w {flags} -S mixed.c"));
        workshop.run(&format!("gcc -m32 {flags} mixed.s -lm"));
        let real = Run::of(&mut workshop.command("./a.out word"), b"17 3");
        assert_eq!(
            Run::of(fox().arg("run").arg(workshop.path("mixed.s")).arg("word"), b"17 3"),
            real,
            "{flags}"
        );
    }
}
