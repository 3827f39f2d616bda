//! A folder in which to run the assemblers and the C compiler, where the machine has them.

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

/// CI sets this, so that a missing tool fails the tests that it would otherwise skip.
const REQUIRED: &str = "FOX_REQUIRE_HARDWARE";

pub struct Workshop(TempDir);

impl Workshop {
    pub fn open(purpose: &str) -> Option<Workshop> {
        let workshop = Workshop(tempfile::tempdir().unwrap());
        workshop.write("probe.c", "#include <stdio.h>\nint main(void) { return 0; }\n");
        let works = |line| workshop.command(line).output().is_ok_and(|done| done.status.success());
        if ["nasm -v", "gcc -m32 probe.c -o probe", "./probe"].into_iter().all(works) {
            return Some(workshop);
        }
        let message =
            format!("skipped {purpose}: it needs nasm, gcc-multilib and an x86 processor");
        assert!(std::env::var_os(REQUIRED).is_none(), "{message}");
        // The test harness would swallow an `eprintln!`.
        _ = writeln!(std::io::stderr(), "{message}");
        None
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Keeps a long campaign from filling the disk.
    pub fn remove(&self, stem: &str, extension: &str) {
        std::fs::remove_file(self.path(stem).with_extension(extension)).unwrap();
    }

    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let program = words.next().unwrap();
        let mut command =
            Command::new(program.strip_prefix("./").map_or(program.into(), |name| self.path(name)));
        command.args(words).current_dir(self.0.path());
        command
    }

    /// A warning is a failure too.
    pub fn run(&self, line: &str) {
        let done = self.command(line).output().unwrap();
        let errors = String::from_utf8_lossy(&done.stderr);
        assert!(done.status.success() && errors.is_empty(), "`{line}` said:\n{errors}");
    }
}
