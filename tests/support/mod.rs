//! Runs the `fox` binary as a user would.
#![allow(dead_code)] // Each test file uses its own part of this.

pub mod conventions;

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The ways of running a program natively, which must all agree.
pub const MODES: [&[&str]; 4] =
    [&[], &["--no-optimise"], &["--gc-stress"], &["--no-optimise", "--gc-stress"]];

#[derive(Debug, PartialEq)]
pub struct Run {
    pub status: Option<i32>,
    pub output: String,
    pub errors: String,
}

impl Run {
    pub fn of(command: &mut Command, input: &[u8]) -> Run {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        // A command that fails early does not read its input.
        _ = child.stdin.take().unwrap().write_all(input);
        let done = child.wait_with_output().unwrap();
        let [output, errors] =
            [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: done.status.code(), output, errors }
    }

    #[track_caller]
    pub fn succeeds(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.errors);
        self.output
    }

    /// Returns the first line of the errors.
    #[track_caller]
    pub fn fails(&self) -> &str {
        assert_eq!(self.status, Some(1), "{}{}", self.output, self.errors);
        self.first_error()
    }

    pub fn first_error(&self) -> &str {
        self.errors.lines().next().unwrap_or_default()
    }

    /// The number that follows `label` in the output of `--stats`.
    #[track_caller]
    pub fn statistic(&self, label: &str) -> u64 {
        let rest = self.errors.split_once(label).unwrap_or_else(|| panic!("{}", self.errors)).1;
        rest.split_whitespace().next().unwrap().parse().unwrap()
    }
}

pub fn fox() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fox"));
    command.env("NO_COLOR", "1");
    command
}

pub fn fox_in(folder: impl AsRef<Path>, arguments: &[&str]) -> Run {
    Run::of(fox().current_dir(&folder).args(arguments), b"")
}

/// `fox run` on a program that is given on standard input.
pub fn run(source: impl AsRef<[u8]>, arguments: &[&str]) -> Run {
    Run::of(fox().args(["run", "--language", "fox", "-"]).args(arguments), source.as_ref())
}

/// The FOX programs in a folder of this repository.
pub fn programs_in(folder: &str) -> Vec<PathBuf> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "fox"));
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

/// A temporary folder that holds these files.
pub fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

/// The seeds of random programs: `usual`, unless `FOX_SEEDS` asks for a longer campaign.
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("FOX_SEEDS") else { return usual };
    let (first, end) = text.split_once("..").expect("FOX_SEEDS is a range such as 0..400");
    first.parse().unwrap()..end.parse().unwrap()
}
