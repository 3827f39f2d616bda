//! Random programs do the same with the optimiser on, off, and under `--gc-stress`.
//!
//! For a longer campaign: `FOX_SEEDS=1000..20000 cargo test --test random_programs`.

mod support;

use fox_generate::{generate, shrink};
use rayon::prelude::*;
use support::{MODES, Run, run, seeds};

/// The run in the first mode, or what is wrong with it or with another.
fn agreed_run(source: &str, arguments: &[&str]) -> Result<Run, String> {
    let [first, others @ ..] = MODES.map(|mode| run(source, &[mode, arguments].concat()));
    if !matches!(first.status, Some(0 | 1)) || first.errors.contains("bug") {
        return Err(format!("{first:?}"));
    }
    for (other, mode) in others.iter().zip(&MODES[1..]) {
        let [a, b] = [&first, other].map(|ran| (ran.status, &ran.output, ran.first_error()));
        if a != b {
            return Err(format!("optimised: {a:?}\n{mode:?}: {b:?}"));
        }
    }
    Ok(first)
}

/// Whether a program compiles and ends, as the simulator finds.
fn ends(source: &str, arguments: &[&str]) -> bool {
    let ran = run(source, &[&["--max-steps", "20000000", "--stats"], arguments].concat());
    ran.errors.contains("compile time")
        && !ran.first_error().contains("steps")
        && !ran.first_error().contains("stack")
}

#[test]
fn every_mode_agrees() {
    let endings = seeds(0..400).into_par_iter().map(|seed| {
        let program = generate(seed);
        let arguments: Vec<_> = program.arguments.iter().map(String::as_str).collect();
        let ran = agreed_run(&program.source, &arguments)
            .map_err(|_| (seed, program.arguments.clone()))?;
        // Only the front end's messages are followed by a blank line.
        assert!(!ran.errors.contains("\n\n"), "seed {seed}: {}", ran.errors);
        Ok(ran.status)
    });
    let endings: Vec<_> =
        endings.collect::<Result<_, (u64, Vec<String>)>>().unwrap_or_else(|(seed, arguments)| {
            let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
            let disagrees =
                |source: &str| ends(source, &arguments) && agreed_run(source, &arguments).is_err();
            let smallest = shrink(&generate(seed).source, disagrees);
            panic!(
                "seed {seed} shrinks to\n{smallest}\nwith {arguments:?}:\n{:?}",
                agreed_run(&smallest, &arguments)
            );
        });
    // The comparison means little unless programs both run to their end and fail inside.
    let finished = endings.iter().filter(|&&status| status == Some(0)).count();
    assert!(endings.len() < 100 || (endings.len() / 2..endings.len() * 9 / 10).contains(&finished));
}

#[test]
fn shrinking_keeps_only_what_the_failure_needs() {
    let source = "def unused(n):\n  n + 1\ndef half(n): n / 2\nlet pair = (half(8), (print(1); (7, 9 % (half(1))))) in\npair\n";
    let divides_by_zero =
        |source: &str| run(source, &[]).first_error() == "error: division by zero";
    assert_eq!(shrink(source, divides_by_zero), "let pair = 9 % 0 in\npair\n");
}
