//! Colour and progress, which only a terminal gets.

use std::fs::File;
use std::io::Read;
use std::process::{Command, Stdio};

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use crate::support::{Run, folder_with, fox};

/// What the command writes to standard error, when that is a terminal.
fn on_terminal(mut command: Command) -> String {
    let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
    let name = ptsname(&master, []).unwrap().into_string().unwrap();
    command.stderr(File::options().write(true).open(name).unwrap());
    let mut child = command.env("TERM", "xterm").stdout(Stdio::null()).spawn().unwrap();
    drop(command);
    let mut shown = Vec::new();
    // Reading fails once no process has the other end.
    _ = File::from(master).read_to_end(&mut shown);
    child.wait().unwrap();
    String::from_utf8(shown).unwrap()
}

fn fox_with(arguments: &[&str]) -> Command {
    let mut command = fox();
    command.args(arguments).env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE");
    command
}

#[test]
fn colour_needs_a_terminal_and_heeds_no_color() {
    for arguments in [&["run", "examples/lessons/dangling.c"][..], &["run", "--no-such-option"]] {
        let coloured = || {
            let mut command = fox_with(arguments);
            command.env_remove("NO_COLOR");
            command
        };
        assert!(on_terminal(coloured()).contains('\x1b'));
        for plain in [on_terminal(fox_with(arguments)), Run::of(&mut coloured(), b"").errors] {
            assert!(plain.starts_with("error") && !plain.contains('\x1b'), "{plain:?}");
        }
    }
}

#[test]
fn long_work_shows_its_progress_on_a_terminal_and_wipes_it() {
    let list = r#"[{"name": "spins", "code": "def f(): f() f()", "result": {"failure": ""}}]"#;
    let folder = folder_with(&[("list.json", list)]);
    let list = folder.path().join("list.json");
    let slow = || fox_with(&["test", list.to_str().unwrap(), "--timeout", "1"]);
    let shown = on_terminal(slow());
    assert!(shown.contains("] 0 of 1 tests") && shown.ends_with("\r\x1b[2K"), "{shown:?}");
    assert_eq!(Run::of(&mut slow(), b"").errors, "");
}
