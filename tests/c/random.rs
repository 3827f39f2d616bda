//! Csmith's random programs, which have no undefined behaviour, against `gcc -m32`.

use std::io::Write;

use crate::support::{fox_in, seeds};
use crate::toolchain::Workshop;

const HEADERS: &str = "/usr/include/csmith";

#[test]
fn random_programs_print_what_gcc_makes_them_print() {
    let Some(workshop) = Workshop::open("random C programs") else { return };
    if workshop.command("csmith --version").output().is_err() {
        let message = "skipped random C programs: it needs csmith and libcsmith-dev";
        assert!(std::env::var_os("FOX_REQUIRE_HARDWARE").is_none(), "{message}");
        _ = writeln!(std::io::stderr(), "{message}");
        return;
    }
    let mut compared = 0;
    for seed in seeds(1..5) {
        workshop.run(&format!("csmith --seed {seed} --output random.c"));
        workshop.run(&format!("gcc -m32 -w -I{HEADERS} random.c -o random"));
        // Some of them never end.
        let expected = workshop.command("timeout 1 ./random").output().unwrap();
        if expected.status.success() {
            let level = if seed % 2 == 0 { "-O0" } else { "-O1" };
            let run = fox_in(workshop.path("."), &["run", "random.c", "-I", HEADERS, level]);
            assert_eq!(run.succeeds().as_bytes(), expected.stdout, "seed {seed}");
            compared += 1;
        }
    }
    assert!(compared > 0);
}
