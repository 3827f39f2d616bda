//! Each program in `programs/` prints its `.out` file, which is what `gcc -m32` makes of it.

use std::path::{Path, PathBuf};

use crate::MACHINES;
use crate::support::fox_in;
use crate::toolchain::Workshop;

/// With their expected output. Those in `wide` need IA-32.
pub fn programs(folder: &str) -> Vec<(PathBuf, String)> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/c/programs")
        .join(folder)
        .read_dir()
        .unwrap();
    let sources = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension() == Some("c".as_ref()));
    let programs: Vec<_> = sources
        .map(|path| (path.clone(), std::fs::read_to_string(path.with_extension("out")).unwrap()))
        .collect();
    assert!(!programs.is_empty());
    programs
}

fn check(folder: &str, machine: &str) {
    for (path, expected) in programs(folder) {
        for level in ["-O0", "-O1"] {
            let run = fox_in(
                ".",
                &["run", path.to_str().unwrap(), "--strict", "--machine", machine, level],
            );
            assert_eq!(run.succeeds(), expected, "{} on {machine} at {level}", path.display());
        }
    }
}

#[test]
fn on_every_machine() {
    MACHINES.into_iter().for_each(|machine| check("", machine));
}

#[test]
fn wide_types_on_ia32() {
    check("wide", "ia32");
}

#[test]
fn gcc_and_the_real_processor_agree() {
    let Some(workshop) = Workshop::open("C against gcc") else { return };
    for (path, expected) in programs("").into_iter().chain(programs("wide")) {
        let assembly =
            |syntax| fox_in(".", &["asm", path.to_str().unwrap(), "--syntax", syntax]).succeeds();
        workshop.write("source.c", std::fs::read(&path).unwrap());
        // Only the simulator has what a bad `goto *` calls.
        workshop.write("extra.c", "void __fox_no_label(void) {}\n");
        workshop.write("att.s", assembly("att"));
        workshop.write("nasm.asm", assembly("nasm"));
        workshop.run("nasm -f elf32 nasm.asm -o nasm.o");
        for input in ["source.c", "att.s", "nasm.o"] {
            workshop.run(&format!("gcc -m32 -w -no-pie {input} extra.c -lm -o built"));
            let output = workshop.command("./built").output().unwrap().stdout;
            assert_eq!(String::from_utf8_lossy(&output), expected, "{} as {input}", path.display());
        }
    }
}
