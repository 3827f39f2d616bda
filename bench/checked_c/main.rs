//! Checked C against valgrind on `gcc -O0`: `cargo bench --bench checked_c [-- PROGRAM…]`.
//!
//! Each figure is processor time, and the best of several runs taken in turns.

use std::io::Read;
use std::process::{Command, Stdio};

use wait4::Wait4;

const FOX: &str = env!("CARGO_BIN_EXE_fox");
const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/bench/checked_c");
const PROGRAMS: [&str; 8] =
    ["calls", "arrays", "malloc", "text", "numeric", "interpreter", "graph", "grids"];
const ROUNDS: &str = "10";
const RUNS: usize = 3;

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let scratch = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&scratch).unwrap();
    println!(
        "| program | fox s | valgrind s | valgrind ÷ fox | no rounds: gcc and valgrind ÷ fox |"
    );
    println!("|---|--:|--:|--:|--:|");
    for name in
        PROGRAMS.into_iter().filter(|name| wanted.is_empty() || wanted.iter().any(|it| it == name))
    {
        let source = format!("{HERE}/{name}.c");
        let commands: [&[&str]; 5] = [
            &["gcc", "-O0", "-g", &source, "-o", "built", "-lm"],
            &["valgrind", "-q", "./built", "0"],
            &["valgrind", "-q", "./built", ROUNDS],
            &[FOX, "run", &source, "0"],
            &[FOX, "run", &source, ROUNDS],
        ];
        let mut best = [f64::INFINITY; 5];
        for _ in 0..RUNS {
            let runs = commands.map(measure);
            assert_eq!(runs[2].1, runs[4].1, "{name} prints something else");
            best.iter_mut().zip(runs).for_each(|(best, (seconds, _))| *best = best.min(seconds));
        }
        let [compile, peer_start, peer, own_start, own] = best;
        let (peer, own, short) =
            (peer - peer_start, own - own_start, (compile + peer_start) / own_start);
        println!("| {name} | {own:.2} | {peer:.2} | {:.2} | {short:.0} |", peer / own);
    }
}

/// The seconds that a command took, and its output.
fn measure(words: &[&str]) -> (f64, String) {
    let started = Command::new(words[0]).args(&words[1..]).stdout(Stdio::piped()).spawn();
    let (mut child, mut output) =
        (started.unwrap_or_else(|error| panic!("{}: {error}", words[0])), String::new());
    child.stdout.take().unwrap().read_to_string(&mut output).unwrap();
    let ended = child.wait4().unwrap();
    assert!(ended.status.success(), "{words:?}");
    ((ended.rusage.utime + ended.rusage.stime).as_secs_f64(), output)
}
