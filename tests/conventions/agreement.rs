//! A C program means the same on every machine, under every convention, at both levels.

use std::fs::read_to_string;

use rayon::prelude::*;

use crate::support::conventions::{self, BUILT_IN};
use crate::support::{folder_with, seeds};
use crate::{MACHINES, command, items, json_lines, piped, text};

/// Their `.out` files are what `gcc -m32` makes of them.
const PROGRAMS: [&str; 2] =
    ["tests/conventions/programs/calls", "tests/conventions/programs/stack"];

fn check(program: &str, options: &str, why: &str) {
    let expected = read_to_string(format!("{}/{program}.out", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let ran = command(&format!("run {program}.c {options}"), "");
    assert_eq!((&*ran.output, &*ran.errors), (&*expected, ""), "{program} with {options}\n{why}");
    assert_eq!(ran.status, Some(0));
}

#[test]
fn each_built_in_convention_and_the_manuals_own() {
    let conventions = [&BUILT_IN[..], &["examples/conventions/pascal.toml"]].concat();
    conventions.into_par_iter().for_each(|convention| {
        let programs = if convention == "static" { &PROGRAMS[..1] } else { &PROGRAMS };
        for (machine, level) in MACHINES.into_iter().flat_map(|it| [(it, 0), (it, 1)]) {
            let options = format!("--machine {machine} --convention {convention} -O{level}");
            programs.iter().for_each(|program| check(program, &options, ""));
        }
    });
}

#[test]
fn random_conventions() {
    seeds(0..45).into_par_iter().for_each(|seed| {
        let machine = MACHINES[seed as usize % MACHINES.len()];
        let convention = conventions::random(seed, machine);
        let folder = folder_with(&[("random.toml", &convention)]);
        for (program, level) in PROGRAMS.into_iter().flat_map(|it| [(it, 0), (it, 1)]) {
            let file = folder.path().join("random.toml");
            let options = format!("--machine {machine} -O{level} --convention {}", file.display());
            check(program, &options, &convention);
        }
    });
}

/// `kept` is live in `outer` throughout, so it must be found wherever it has gone.
#[test]
fn frames_and_variables_are_found_at_every_instruction() {
    let source = "int leaf(int a, int b, int c, int d) { return a * b + c - d; }\n\
                  int grows(int n) { int room[n]; room[0] = leaf(n, 2, 3, 4); return room[0] + n; }\n\
                  int outer(int kept) { int got = grows(3); return got + kept; }\n\
                  int main(void) { return outer(1234) - 1242; }";
    let chain = ["main", "outer", "grows", "leaf"];
    let random = seeds(0..18).map(|seed| {
        let machine = MACHINES[seed as usize % MACHINES.len()];
        (machine, conventions::random(seed, machine))
    });
    let fixed = MACHINES.map(|it| {
        (
            it,
            "records = 'static'\nframe-pointer = 'none'\nreturn-address-saved-by = 'callee'".into(),
        )
    });
    random.chain(fixed).collect::<Vec<(_, String)>>().into_par_iter().for_each(
        |(machine, convention)| {
            let folder = folder_with(&[("its.toml", &convention)]);
            let file = folder.path().join("its.toml");
            let line = format!(
                "trace --at instruction --format json -O1 --machine {machine} --convention {}",
                file.display()
            );
            for moment in json_lines(&piped(&line, source).succeeds()) {
                let why = format!("step {} on {machine} under\n{convention}", moment["step"]);
                let frames: Vec<_> =
                    items(&moment["frames"]).filter(|it| it["line"].is_number()).collect();
                let depth = chain.iter().position(|&name| moment["function"] == name).unwrap();
                let names: Vec<_> = frames.iter().map(|frame| text(&frame["function"])).collect();
                assert_eq!(names, chain[..=depth], "{why}");
                if depth > 1 {
                    let mut places =
                        items(&frames[1]["variables"]).chain(items(&frames[1]["slots"]));
                    assert_eq!(
                        places.find(|it| it["name"] == "kept").expect(&why)["value"],
                        "1234",
                        "{why}"
                    );
                }
            }
        },
    );
}

#[test]
fn faults_are_found_alike() {
    let faults = [
        (
            "error[uninitialised]",
            "int f(int n) { int x; if (n) x = 1; return x * 3 > 4; } int main(void) { if (f(0)) return 2; }",
        ),
        (
            "error[dangling-pointer]",
            "int *f(int n) { int *p = &n; return p; } int main(void) { return *f(1); }",
        ),
        (
            "error[out-of-bounds]",
            "int main(void) { char a[3], *p = a; for (int i = 0; i < 4; i++) p[i] = 1; }",
        ),
        (
            "error[null-pointer]",
            "struct s { int a, b; }; int f(struct s *p) { return p->b; } int main(void) { return f(0); }",
        ),
        (
            "error[use-after-free]",
            "int main(void) { int *p = malloc(8); free(p); return p[1] = 2; }",
        ),
        (
            "error[division-by-zero]",
            "int f(int a, int b) { return a % b; } int main(void) { return f(1, 0); }",
        ),
        (
            "error[stack-overflow]",
            "int f(int n) { int pad[200]; pad[0] = n; return f(n + 1) + pad[0]; } int main(void) { return f(0); }",
        ),
        (
            "warning[leak]",
            "void f(void) { int *cells = malloc(8); cells[0] = 1; } int main(void) { f(); }",
        ),
    ];
    faults.into_par_iter().for_each(|(kind, source)| {
        for (machine, mode) in MACHINES.into_iter().flat_map(|it| {
            [(it, "-O0"), (it, "-O1 --convention registers"), (it, "--convention static")]
        }) {
            if kind == "error[stack-overflow]" && mode.ends_with("static") {
                continue;
            }
            let ran = piped(
                &format!("run --machine {machine} {mode}"),
                &format!("#include <stdlib.h>\n{source}"),
            );
            assert!(ran.errors.contains(kind), "{machine} {mode}: {source}\n{}", ran.errors);
            assert!(
                kind != "warning[leak]" || ran.errors.contains("`cells`"),
                "{machine} {mode}\n{}",
                ran.errors
            );
        }
    });
}
