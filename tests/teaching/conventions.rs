//! A FOX program means the same under every convention, with its variables in frames or registers.

use std::fs::read_to_string;

use rayon::prelude::*;

use crate::support::conventions::{self, FOR_FOX};
use crate::support::{folder_with, programs_in, seeds};
use crate::{items, piped, snapshots};

#[test]
fn programs_print_the_same_under_each_built_in_convention() {
    programs_in("tests/programs").into_par_iter().for_each(|path| {
        let [source, expected] =
            [path.clone(), path.with_extension("out")].map(|at| read_to_string(at).unwrap());
        for (convention, level) in FOR_FOX.iter().flat_map(|name| [(name, 0), (name, 1)]) {
            let line = format!("run --convention {convention} -O{level}");
            assert_eq!(piped(&line, &source).succeeds(), expected, "{path:?}: {line}");
        }
    });
}

#[test]
fn frames_are_found_at_every_instruction() {
    let source = "def leaf(a, b, c, d): (a, b + c + d)\n\
                  def swap(a, b): leaf(b, a, 3, 4)\n\
                  def keep(p, f): let q = (p, 2), r = f(1, 2) in (q, r, p)\n\
                  let kept = (7, 8) in (keep(kept, swap), kept)";
    seeds(0..24).into_par_iter().for_each(|seed| {
        let folder = folder_with(&[("random.toml", &conventions::random(seed, "ia32"))]);
        let file = folder.path().join("random.toml");
        let line =
            format!("trace --at instruction --format json -O1 --convention {}", file.display());
        for moment in snapshots(&piped(&line, source).succeeds()) {
            let running = items(&moment["frames"]).filter(|frame| frame["line"].is_number());
            let names: Vec<_> = running.map(|frame| frame["function"].as_str().unwrap()).collect();
            let callers: &[&str] = match moment["function"].as_str().unwrap() {
                "main" => &[],
                "keep" => &["main"],
                _ => &["main", "keep"],
            };
            assert_eq!(&names[..names.len() - 1], callers, "seed {seed}, step {}", moment["step"]);
        }
    });
}
