//! What the small machines make of additions and masks, against Rust's own arithmetic.

use std::fmt::Write;

use fastrand::Rng;
use rayon::prelude::*;

use crate::command;
use crate::support::{folder_with, seeds};

type Meaning = fn(i32, i32) -> Option<i32>;

/// `a` and `b` are `int`, and `u` and `v` the same bits as `unsigned`. `None` is undefined in C.
const EXPRESSIONS: [(&str, Meaning); 28] = [
    ("u + v", |a, b| Some(a.wrapping_add(b))),
    ("u - v", |a, b| Some(a.wrapping_sub(b))),
    ("u * v", |a, b| Some(a.wrapping_mul(b))),
    ("a / b", i32::checked_div),
    ("a % b", i32::checked_rem),
    ("u / v", |a, b| (a as u32).checked_div(b as u32).map(|it| it as i32)),
    ("u % v", |a, b| (a as u32).checked_rem(b as u32).map(|it| it as i32)),
    ("a & b", |a, b| Some(a & b)),
    ("a | b", |a, b| Some(a | b)),
    ("a ^ b", |a, b| Some(a ^ b)),
    ("u << (b & 31)", |a, b| Some(a << (b & 31))),
    ("a >> (b & 31)", |a, b| Some(a >> (b & 31))),
    ("u >> (b & 31)", |a, b| Some((a as u32 >> (b & 31)) as i32)),
    ("a == b", |a, b| Some((a == b).into())),
    ("a != b", |a, b| Some((a != b).into())),
    ("a < b", |a, b| Some((a < b).into())),
    ("a <= b", |a, b| Some((a <= b).into())),
    ("a > b", |a, b| Some((a > b).into())),
    ("a >= b", |a, b| Some((a >= b).into())),
    ("u < v", |a, b| Some(((a as u32) < b as u32).into())),
    ("u <= v", |a, b| Some((a as u32 <= b as u32).into())),
    ("u > v", |a, b| Some((a as u32 > b as u32).into())),
    ("u >= v", |a, b| Some((a as u32 >= b as u32).into())),
    ("(signed char)a + (unsigned char)b", |a, b| Some(a as i8 as i32 + b as u8 as i32)),
    ("(short)a + (unsigned short)b", |a, b| Some(a as i16 as i32 + b as u16 as i32)),
    ("-u ^ ~v", |a, b| Some(a.wrapping_neg() ^ !b)),
    ("(bytes[u & 7] = a, bytes[v & 7] = b, bytes[u & 7])", |a, b| {
        Some(if a & 7 == b & 7 { b } else { a } as i8 as i32)
    }),
    ("(halves[u & 3] = a, halves[v & 3] = b, halves[u & 3])", |a, b| {
        Some(if a & 3 == b & 3 { b } else { a } as u16 as i32)
    }),
];

const EDGES: [i32; 16] = [
    0,
    1,
    -1,
    2,
    -2,
    7,
    12,
    31,
    128,
    255,
    0x8000,
    1 << 19,
    -(1 << 19) - 1,
    i32::MAX,
    i32::MIN,
    i32::MIN + 1,
];

fn near_a_power_of_two(random: &mut Rng) -> i32 {
    let word = match random.u8(..3) {
        0 => (1i32 << random.u8(..32)).wrapping_add(random.i32(-2..=2)),
        _ => random.i32(..) >> random.u8(..32),
    };
    if random.bool() { word.wrapping_neg() } else { word }
}

/// `b` is a parameter, or else the one constant that all the pairs have.
fn check(pairs: &[(i32, i32)], constant: Option<i32>, options: &str) {
    let mut source =
        "#include <stdio.h>\nsigned char bytes[8];\nunsigned short halves[4];\n".to_owned();
    source += "#define u ((unsigned)a)\n#define v ((unsigned)b)\nvoid show(int a, int given) {\n";
    source += &constant
        .map_or("#define b given\n".into(), |b| format!("#define b ((int){:#x})\n", b as u32));
    for (expression, _) in EXPRESSIONS {
        let guard = match expression {
            "a / b" | "a % b" => "b != 0 && (b != -1 || u != 0x80000000)",
            "u / v" | "u % v" => "b != 0",
            _ => "1",
        };
        writeln!(source, "if ({guard}) printf(\"%d\\n\", (int)({expression}));").unwrap();
    }
    source += "}\nint main(void) { int a, c; while (scanf(\"%d%d\", &a, &c) == 2) show(a, c); }\n";

    let folder = folder_with(&[("edges.c", &source)]);
    let input: String = pairs.iter().map(|(a, b)| format!("{a} {b}\n")).collect();
    let line = format!("run {} {options}", folder.path().join("edges.c").display());
    let output = command(&line, &input).succeeds();
    let mut printed = output.lines().map(|line| line.parse().ok());
    for (&(a, b), (expression, meaning)) in
        pairs.iter().flat_map(|pair| EXPRESSIONS.map(|it| (pair, it)))
    {
        if let Some(expected) = meaning(a, b) {
            assert_eq!(
                printed.next(),
                Some(Some(expected)),
                "{expression} of {a} and {b}, {options}"
            );
        }
    }
    assert_eq!(printed.next(), None);
}

fn modes() -> impl ParallelIterator<Item = String> {
    let modes = ["sm213", "lc2200"].map(|machine| {
        [format!("--machine {machine}"), format!("--machine {machine} --convention registers -O1")]
    });
    modes.concat().into_par_iter()
}

#[test]
fn every_pair_of_edges() {
    let pairs: Vec<_> = EDGES.iter().flat_map(|&a| EDGES.map(|b| (a, b))).collect();
    modes().for_each(|options| check(&pairs, None, &options));
}

#[test]
fn every_edge_as_a_constant() {
    modes().for_each(|options| {
        EDGES.iter().for_each(|&b| check(&EDGES.map(|a| (a, b)), Some(b), &options))
    });
}

#[test]
fn random_words() {
    for seed in seeds(0..2) {
        let random = &mut Rng::with_seed(seed);
        let pairs: Vec<_> =
            (0..200).map(|_| (near_a_power_of_two(random), near_a_power_of_two(random))).collect();
        let (b, few) = (pairs[0].1, &pairs[..20]);
        modes().for_each(|options| {
            check(&pairs, None, &options);
            check(&few.iter().map(|&(a, _)| (a, b)).collect::<Vec<_>>(), Some(b), &options);
        });
    }
}
