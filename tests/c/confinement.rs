//! A stranger's program reaches no file but its own headers, whether it is being compiled or run.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;

use tempfile::TempDir;

use crate::support::{Run, folder_with, fox_in};

const SECRET: &str = "int swordfish;";

/// Beside the student's folder lies what is not theirs, and within it are links that lead there.
fn course() -> TempDir {
    let folder = folder_with(&[
        ("teacher/key.h", SECRET),
        ("student-2/key.h", SECRET),
        ("student/own.h", "int own;"),
        ("student/inner/empty.h", ""),
    ]);
    let at = |name| folder.path().join(name);
    symlink(at("teacher/key.h"), at("student/file.h")).unwrap();
    symlink("../teacher", at("student/folder")).unwrap();
    symlink("own.h", at("student/alias.h")).unwrap();
    folder
}

fn expand(folder: &TempDir, source: &str, options: &[&str]) -> Run {
    fs::write(folder.path().join("student/main.c"), source).unwrap();
    fox_in(folder, &[&["asm", "-E", "student/main.c"], options].concat())
}

#[test]
fn no_directive_reaches_outside() {
    let folder = course();
    let absolute = folder.path().join("teacher/key.h");
    let names = [
        "../teacher/key.h",
        "inner/../../teacher/key.h",
        "../student-2/key.h",
        "file.h",
        "folder/key.h",
    ];
    for name in names.into_iter().chain([absolute.to_str().unwrap()]) {
        for source in [
            format!("#include \"{name}\""),
            format!("#include <{name}>"),
            format!("#include_next \"{name}\""),
            format!("#define NAME \"{name}\"\n#include NAME"),
        ] {
            let run = expand(&folder, &source, &["-Istudent"]);
            assert!(run.errors.contains("not found") && run.status == Some(1), "{source}\n{run:?}");
        }
        let asks = format!("#if __has_include(\"{name}\") || __has_embed(\"{name}\")\nyes\n#endif");
        assert_eq!(expand(&folder, &asks, &[]).succeeds().trim(), "");
        assert_eq!(expand(&folder, &asks, &["-I."]).succeeds().trim(), "yes");
        assert!(
            expand(&folder, &format!("#embed \"{name}\""), &[])
                .fails()
                .contains("does not support")
        );
        let renamed = expand(&folder, &format!("#line 1 \"{name}\"\n#error here"), &[]);
        assert!(renamed.errors.contains("#error here") && !renamed.errors.contains(SECRET));
        assert_eq!(
            expand(&folder, &format!("#include \"{name}\""), &["-I."]).succeeds().trim(),
            SECRET
        );
    }
}

#[test]
fn a_way_out_and_back_does_not_tell_what_is_there() {
    let folder = course();
    for (name, is_found) in [
        ("alias.h", true),
        ("inner/../own.h", true),
        ("../student/own.h", true),
        ("../teacher/../student/own.h", false),
        ("../nobody/../student/own.h", false),
        ("folder/../student/own.h", false),
    ] {
        let run = expand(&folder, &format!("#include \"{name}\""), &[]);
        assert_eq!(run.output.contains("int own;"), is_found, "{name}");
    }
    let run =
        fox_in(&folder, &["asm", "-E", "teacher/../student/main.c", "-I", "student-2/../teacher"]);
    assert!(run.succeeds().contains("int own;"));
}

#[test]
fn a_named_pipe_is_not_waited_for() {
    let folder = course();
    assert!(
        std::process::Command::new("mkfifo")
            .arg(folder.path().join("student/pipe.h"))
            .status()
            .unwrap()
            .success()
    );
    assert!(expand(&folder, "#include \"pipe.h\"", &[]).fails().contains("not found"));
}

#[test]
fn a_running_program_finds_and_changes_nothing() {
    let folder = course();
    let (key, new) = (folder.path().join("teacher/key.h"), folder.path().join("student/new.txt"));
    let source = format!(
        "#include <stdio.h>
        #include <stdlib.h>
        #include <sys/mman.h>
        #include <unistd.h>
        int main(void) {{
            char byte;
            printf(\"%d\", !fopen({key:?}, \"r\") && !fopen(\"student/own.h\", \"r\") && remove({key:?}) < 0);
            printf(\"%d\", !getenv(\"PATH\") && read(3, &byte, 1) < 0 && write(3, \"x\", 1) < 0);
            printf(\"%d\", mmap(0, 4096, PROT_READ, MAP_PRIVATE, 0, 0) == MAP_FAILED);
            fputs(\"changed\", fopen({key:?}, \"w\")), fputs(\"made\", fopen({new:?}, \"a\"));
        }}"
    );
    fs::write(folder.path().join("student/main.c"), source).unwrap();
    assert_eq!(fox_in(&folder, &["run", "student/main.c"]).succeeds(), "111");
    assert_eq!((&*fs::read_to_string(key).unwrap(), new.exists()), (SECRET, false));
    for name in [
        "system", "popen", "fork", "execve", "open", "unlink", "rename", "socket", "syscall",
        "kill",
    ] {
        let run =
            crate::on_source("run", &format!("int {name}(); int main(void) {{ {name}(0); }}"), &[]);
        assert!(run.errors.contains("is defined neither") && run.status == Some(1), "{name}");
    }
}
