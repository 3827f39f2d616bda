//! Random programs do the same with the optimiser on, off, and under `--gc-stress`.
//!
//! For a longer campaign: `FOX_SEEDS=1000..20000 cargo test --test random_programs`.

mod support;

use rayon::prelude::*;
use support::{MODES, run, seeds};

#[test]
fn every_mode_agrees() {
    let endings = seeds(0..400).into_par_iter().map(|seed| {
        let program = fox_generate::generate(seed);
        let arguments: Vec<_> = program.arguments.iter().map(String::as_str).collect();
        let [first, others @ ..] =
            MODES.map(|mode| run(&program.source, &[mode, &arguments].concat()));
        let is_orderly = matches!(first.status, Some(0 | 1)) && !first.errors.contains("bug");
        assert!(is_orderly && !first.errors.contains("\n\n"), "seed {seed}: {}", first.errors);
        for (other, mode) in others.iter().zip(&MODES[1..]) {
            let [a, b] = [&first, other].map(|ran| (ran.status, &ran.output, ran.first_error()));
            assert_eq!(a, b, "seed {seed} under {mode:?}");
        }
        first.status
    });
    let endings: Vec<_> = endings.collect();
    // The comparison means little unless programs both run to their end and fail inside.
    let finished = endings.iter().filter(|&&status| status == Some(0)).count();
    assert!(endings.len() < 100 || (endings.len() / 2..endings.len() * 9 / 10).contains(&finished));
}
