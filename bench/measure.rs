//! Running a command, and what it took.
#![allow(dead_code)] // Each benchmark reads its own part of this.

use std::ffi::OsStr;
use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

pub const FOX: &str = env!("CARGO_BIN_EXE_fox");

pub struct Measured {
    pub seconds: f64,
    pub processor_seconds: f64,
    pub mebibytes: f64,
    pub output: String,
}

pub fn command(program: &str, arguments: &[impl AsRef<OsStr>]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments);
    command
}

/// The command must end with `status`.
pub fn measure(command: &mut Command, status: i32) -> Measured {
    let (started, mut output) = (Instant::now(), String::new());
    let mut child = command
        .stdout(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    child.stdout.take().unwrap().read_to_string(&mut output).unwrap();
    let ended = child.wait4().unwrap();
    assert_eq!(ended.status.code(), Some(status), "{command:?}");
    Measured {
        seconds: started.elapsed().as_secs_f64(),
        processor_seconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
        mebibytes: ended.rusage.maxrss as f64 / f64::from(1 << 20),
        output,
    }
}

/// Whether the benchmark's own command line names this part, or names none.
pub fn is_wanted(part: &str) -> bool {
    let names: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    names.is_empty() || names.iter().any(|name| name == part)
}
