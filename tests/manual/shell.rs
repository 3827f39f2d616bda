//! A user's shell, in a folder that holds the examples.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::support::{Run, fox_in};

const GAP: char = '…';
/// Names a folder whose `fox` is to be used, and has no native code. `.ci/windows` sets it.
const WITHOUT_NATIVE: &str = "FOX_WITHOUT_NATIVE";

pub struct Shell {
    pub home: tempfile::TempDir,
    pub folder: PathBuf,
}

/// A command of the manual.
#[derive(Default)]
pub struct Shown {
    pub line: String,
    pub input: String,
    /// All that it prints, with `…` for what is left out.
    pub output: Option<String>,
}

impl Shell {
    pub fn new() -> Shell {
        let home = tempfile::tempdir().unwrap();
        fox_in(&home, &["examples", "-o", "examples"]).succeeds();
        // The page on IA-32 links with this.
        let runtime = "tests/teaching/runtime.c";
        std::fs::create_dir_all(home.path().join("tests/teaching")).unwrap();
        std::fs::copy(runtime, home.path().join(runtime)).unwrap();
        Shell { folder: home.path().into(), home }
    }

    /// The command must succeed, unless its comment starts with `fails`, or an error is shown.
    /// With the comment `prints TEXT` or `prints TEXT, …`, that is its last line.
    pub fn follow(&mut self, Shown { line, input, output }: &Shown) -> Result<(), String> {
        let (command, comment) = line.split_once(" # ").unwrap_or((line, ""));
        if let Some(folder) = command.strip_prefix("cd ") {
            self.folder.push(folder.trim());
            return check(self.folder.is_dir(), "there is no such folder");
        }
        if command.starts_with("fox view") {
            return self.serve(command);
        }
        let both = if output.is_some() { "exec 2>&1\n" } else { "" };
        let ran = Run::of(&mut self.command(&format!("{both}{command}")), input.as_bytes());
        if command.starts_with("fox build") && std::env::var_os(WITHOUT_NATIVE).is_some() {
            return check(ran.fails().contains("native code needs Linux"), &ran.errors);
        }
        let shows_error = |text: &String| text.lines().any(|line| line.starts_with("error"));
        let fails =
            comment.starts_with("fails") || input.is_empty() && output.iter().any(shows_error);
        let report = format!("it gave {:?} and\n{}{}", ran.status, ran.output, ran.errors);
        check(ran.status == Some(fails.into()) && !report.contains("cannot read"), &report)?;
        if let Some(last) = comment.strip_prefix("prints ") {
            let rest = last.strip_prefix(ran.output.lines().last().unwrap_or("nothing"));
            check(rest.is_some_and(|it| it.is_empty() || it.starts_with(", ")), &report)?;
        }
        check(output.as_ref().is_none_or(|shown| fits(shown, &ran.output)), &report)
    }

    fn serve(&self, command: &str) -> Result<(), String> {
        let mut command = self.command(&format!("exec {command}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut address = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut address).unwrap();
        child.kill().and_then(|()| child.wait()).unwrap();
        check(address.starts_with("http://127.0.0.1:"), "it printed no address")
    }

    fn command(&self, line: &str) -> Command {
        let own = Path::new(env!("CARGO_BIN_EXE_fox")).parent().unwrap();
        let own = std::env::var_os(WITHOUT_NATIVE).map_or(own.into(), PathBuf::from);
        let others = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths([own].into_iter().chain(std::env::split_paths(&others)));
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(&self.folder);
        command.env("PATH", path.unwrap()).env("NO_COLOR", "1");
        command
    }
}

pub fn check(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn fits(shown: &str, printed: &str) -> bool {
    let trimmed = |text: &str| text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    let (shown, printed) = (trimmed(shown), trimmed(printed));
    let Some((first, rest)) = shown.split_once(GAP) else { return shown.trim() == printed.trim() };
    let (middle, last) = rest.rsplit_once(GAP).unwrap_or(("", rest));
    let between = printed.trim().strip_prefix(first.trim());
    let between = between.and_then(|text| text.strip_suffix(last.trim()));
    let after = |text, piece: &str| str::split_once(text, piece.trim()).map(|(_, after)| after);
    between.is_some_and(|text| middle.split(GAP).try_fold(text, after).is_some())
}

#[test]
fn a_command_that_does_not_do_as_shown_is_caught() {
    let follow = |line: &str, output: Option<&str>| {
        let shown = Shown { line: line.into(), output: output.map(Into::into), input: "".into() };
        Shell::new().follow(&shown).is_ok()
    };
    let hello = "fox run examples/hello.fox";
    assert!(follow(hello, Some("42\n…true))")));
    assert!(!follow(hello, Some("42")) && !follow(hello, Some("4…9…)")));
    assert!(!follow(&format!("{hello} # prints 42"), None));
    assert!(!follow(&format!("{hello} # fails"), None));
    assert!(!follow("fox run absent.fox # fails", None));
}
