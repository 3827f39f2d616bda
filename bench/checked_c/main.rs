//! Checked C against valgrind on `gcc -O0`: `cargo bench --bench checked_c [-- PROGRAM…]`.
//!
//! Each figure is processor time, and the best of several runs taken in turns.

#[path = "../measure.rs"]
mod measure;

use measure::{FOX, command, is_wanted, measure};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/bench/checked_c");
const PROGRAMS: [&str; 8] =
    ["calls", "arrays", "malloc", "text", "numeric", "interpreter", "graph", "grids"];
const ROUNDS: &str = "10";
const RUNS: usize = 3;

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&scratch).unwrap();
    println!(
        "| program | fox s | valgrind s | valgrind ÷ fox | no rounds: gcc and valgrind ÷ fox |"
    );
    println!("|---|--:|--:|--:|--:|");
    for name in PROGRAMS.into_iter().filter(|name| is_wanted(name)) {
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
            let runs = commands.map(|words| measure(&mut command(words[0], &words[1..]), 0));
            assert_eq!(runs[2].output, runs[4].output, "{name} prints something else");
            best.iter_mut()
                .zip(runs)
                .for_each(|(best, run)| *best = best.min(run.processor_seconds));
        }
        let [compile, peer_start, peer, own_start, own] = best;
        let (peer, own, short) =
            (peer - peer_start, own - own_start, (compile + peer_start) / own_start);
        println!("| {name} | {own:.2} | {peer:.2} | {:.2} | {short:.0} |", peer / own);
    }
}
