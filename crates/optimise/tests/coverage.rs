//! The random programs test a pass only if it changes them. `-- --nocapture` shows how often each does.

use std::collections::{BTreeMap, BTreeSet};

use fox_optimise::PIPELINE;
use fox_source::SourceFile;

const PROGRAMS: u64 = 100;

#[test]
fn random_programs_reach_every_pass() {
    let mut changed: BTreeMap<_, _> =
        PIPELINE.iter().map(|pass| (pass.name, BTreeSet::new())).collect();
    for seed in 0..PROGRAMS {
        let file = SourceFile::new("random", &fox_generate::generate(seed).source);
        let mut before = String::new();
        fox_optimise::optimise(
            &fox_lang::compile(&file).program.unwrap(),
            PIPELINE,
            |pass, program| {
                if std::mem::replace(&mut before, program.to_string()) != before {
                    changed.entry(pass).or_default().insert(seed);
                }
            },
        );
    }
    // Only a function far longer than these needs `demote`; the tests of limits have such.
    changed.remove("demote");
    for (pass, seeds) in changed {
        println!("{pass}: {} of {PROGRAMS}", seeds.len());
        assert!(seeds.len() as u64 >= PROGRAMS / 10, "{pass}");
    }
}
