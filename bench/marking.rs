//! Marks a class, and compares the time with what `gcc` takes merely to compile its files.
//!
//!     cargo bench --bench marking

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use rayon::prelude::*;

const STUDENTS: usize = 400;
const CASES: usize = 20;
const ROUNDS: usize = 3;

/// One in ten never changes `b`.
fn submission(student: usize) -> String {
    let step = if student.is_multiple_of(10) { "a = rest;" } else { "a = b; b = rest;" };
    format!(
        "#include <stdio.h>\n\n\
         int gcd(int a, int b) {{\n    while (b != 0) {{ int rest = a % b; {step} }}\n    return a;\n}}\n\n\
         int main(void) {{\n    int first_{student}, second;\n    if (scanf(\"%d %d\", &first_{student}, &second) != 2) return 1;\n    \
         printf(\"%d\\n\", gcd(first_{student}, second));\n    return 0;\n}}\n"
    )
}

fn cases(by_call: bool) -> Result<String> {
    let mut text = "files = [\"gcd.c\"]\nlimits.steps = 1_000_000\n".to_owned();
    for factor in 1..=CASES {
        let (a, b) = (89 * factor, 55 * factor);
        writeln!(text, "[[case]]\nname = \"factor {factor}\"")?;
        match by_call {
            true => writeln!(text, "call = \"gcd({a}, {b})\"\nresult = {factor}")?,
            false => writeln!(text, "input = \"{a} {b}\"\noutput = \"{factor}\"")?,
        }
    }
    Ok(text)
}

fn mark(folder: &Path, cases: &str) -> Result<()> {
    let mut fox = Command::new(env!("CARGO_BIN_EXE_fox"));
    let done = fox.current_dir(folder).args(["test", cases, "--submissions", "class"]).output()?;
    let expected =
        format!("{} passed, {} failed\n", STUDENTS * CASES * 9 / 10, STUDENTS * CASES / 10);
    ensure!(
        done.stdout.ends_with(expected.as_bytes()),
        "the marks are wrong: {}",
        String::from_utf8_lossy(&done.stderr)
    );
    Ok(())
}

fn compile(folder: &Path) -> Result<()> {
    (0..STUDENTS).into_par_iter().try_for_each(|student| {
        let (source, object) = (format!("class/s{student}/gcd.c"), format!("s{student}.o"));
        let status = Command::new("gcc")
            .current_dir(folder)
            .args(["-c", &source, "-o", &object])
            .stdin(Stdio::null())
            .status()?;
        ensure!(status.success(), "gcc failed");
        Ok(())
    })
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    for student in 0..STUDENTS {
        fs::create_dir_all(folder.join(format!("class/s{student}")))?;
        fs::write(folder.join(format!("class/s{student}/gcd.c")), submission(student))?;
    }
    fs::write(folder.join("input.toml"), cases(false)?)?;
    fs::write(folder.join("call.toml"), cases(true)?)?;

    let jobs: [(&str, &dyn Fn() -> Result<()>); 3] = [
        ("gcc -c", &|| compile(folder)),
        ("fox, cases with input", &|| mark(folder, "input.toml")),
        ("fox, cases with a call", &|| mark(folder, "call.toml")),
    ];
    let mut best = [f64::INFINITY; 3];
    for _ in 0..ROUNDS {
        for ((_, job), best) in jobs.iter().zip(&mut best) {
            let started = Instant::now();
            job()?;
            *best = best.min(started.elapsed().as_secs_f64());
        }
    }
    println!(
        "{STUDENTS} submissions, {CASES} cases, {} cores, best of {ROUNDS}",
        rayon::current_num_threads()
    );
    for ((name, _), seconds) in jobs.iter().zip(best) {
        println!("{name:24}{seconds:6.2} s  {:5.2} of gcc's time", seconds / best[0]);
    }
    Ok(())
}
