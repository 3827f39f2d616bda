//! Integer arithmetic on every machine against Rust's, at the edges and at seeded random points.

use crate::support::seeds;
use crate::{MACHINES, on_source};

const EDGES: [i32; 14] =
    [0, 1, -1, 2, -2, 31, 127, 128, 255, 0x7fff, 0x1_0000, i32::MAX, i32::MIN, i32::MIN + 1];

/// In C, `a` and `b` are `int` and `u` and `v` are the same bits as `unsigned`.
type Operation = (&'static str, fn(i32, i32) -> i32);

const OPERATIONS: [Operation; 24] = [
    ("u + v", i32::wrapping_add),
    ("u - v", i32::wrapping_sub),
    ("u * v", i32::wrapping_mul),
    ("-u", |a, _| a.wrapping_neg()),
    ("divides(a, b) ? a / b : 0", |a, b| a.checked_div(b).unwrap_or(0)),
    ("divides(a, b) ? a % b : 0", |a, b| a.checked_rem(b).unwrap_or(0)),
    ("v ? u / v : 0", |a, b| (a as u32).checked_div(b as u32).unwrap_or(0) as i32),
    ("v ? u % v : 0", |a, b| (a as u32).checked_rem(b as u32).unwrap_or(0) as i32),
    ("a & b", |a, b| a & b),
    ("a | b", |a, b| a | b),
    ("a ^ ~b", |a, b| a ^ !b),
    ("u << (b & 31)", |a, b| a.wrapping_shl(b as u32)),
    ("a >> (b & 31)", |a, b| a.wrapping_shr(b as u32)),
    ("u >> (b & 31)", |a, b| (a as u32).wrapping_shr(b as u32) as i32),
    ("a < b", |a, b| (a < b).into()),
    ("a <= b", |a, b| (a <= b).into()),
    ("a > b", |a, b| (a > b).into()),
    ("a == b", |a, b| (a == b).into()),
    ("u < v", |a, b| ((a as u32) < b as u32).into()),
    ("u >= v", |a, b| (a as u32 >= b as u32).into()),
    ("(signed char) a", |a, _| (a as i8).into()),
    ("(unsigned char) a", |a, _| (a as u8).into()),
    ("(short) a", |a, _| (a as i16).into()),
    ("(unsigned short) a", |a, _| (a as u16).into()),
];

fn operands(seed: u64) -> Vec<i32> {
    let mut state = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) | 1;
    let random = std::iter::repeat_with(|| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 32) as i32 >> (state >> 27 & 31)
    });
    EDGES.into_iter().chain(random.take(6)).collect()
}

/// The right operand is a variable, and then a constant, since the two get different code.
#[test]
fn every_operator_at_its_edges() {
    for seed in seeds(0..1) {
        let operands = operands(seed);
        let spelled: Vec<_> =
            operands.iter().map(|&number| format!("(int) {}u", number as u32)).collect();
        let prints: String = OPERATIONS.iter().map(|(text, _)| format!("show({text}); ")).collect();
        let source = format!(
            "#include <stdio.h>
            #define divides(a, b) (b != 0 && !(b == -1 && a == (int) 0x80000000))
            #define u ((unsigned) a)
            #define v ((unsigned) b)
            #define ALL {prints}
            int operands[] = {{{}}};
            void show(int n) {{ printf(\"%d\\n\", n); }}
            void variable(int a, int b) {{ ALL }}
            void constant(int a) {{\n{}}}
            int main(void) {{
                for (int i = 0; i < {count}; i++) {{
                    for (int j = 0; j < {count}; j++) variable(operands[i], operands[j]);
                    constant(operands[i]);
                }}
            }}",
            spelled.join(", "),
            spelled.iter().map(|b| format!("#define b ({b})\nALL\n#undef b\n")).collect::<String>(),
            count = operands.len(),
        );
        for machine in MACHINES {
            let output = on_source("run", &source, &["--machine", machine]).succeeds();
            let mut lines = output.lines();
            for (&a, &b) in
                operands.iter().flat_map(|a| operands.iter().chain(&operands).map(move |b| (a, b)))
            {
                for (text, operation) in OPERATIONS {
                    let expected = operation(a, b).to_string();
                    assert_eq!(
                        lines.next(),
                        Some(&*expected),
                        "`{text}` of {a} and {b} on {machine}"
                    );
                }
            }
        }
    }
}
