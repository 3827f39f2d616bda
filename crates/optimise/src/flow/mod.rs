//! Whole-program flow analysis of kinds, numeric ranges, tuple sizes and callees.
//!
//! It is abstract interpretation with one summary for each function and each allocation site
//! ([`solve`]). Inside a function, what a check or a branch reveals holds wherever it dominates
//! ([`facts`]). That reaches through loads: after `e[0] == 2`, `e` can only come from a site that
//! puts a 2 there, so its length and its other fields are known as they would be for a variant
//! in a typed language. The results then remove checks, decide branches and make calls direct
//! ([`rewrite`]).

mod facts;
mod objects;
mod rewrite;
mod solve;
mod types;

use crate::analysis::Cfg;
use crate::ssa::Program;

pub fn flow(program: &mut Program) {
    let cfg =
        |function: &crate::ssa::Function| (!function.is_discarded()).then(|| Cfg::new(function));
    let cfgs: Vec<_> = program.functions.iter().map(cfg).collect();
    let summary = solve::solve(program, &cfgs);
    rewrite::rewrite(program, &cfgs, &summary);
}
