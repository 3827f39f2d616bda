//! The small machines' assembly, and what `fox frames` and the call tree print.

use crate::{command, piped};

#[test]
fn what_people_read() {
    for (name, line) in [
        ("sm213", "asm examples/lessons/parts.c --machine sm213"),
        ("lc2200", "asm examples/lessons/escape.c --machine lc2200 -O1"),
        (
            "side_by_side",
            "frames examples/lessons/escape.c -O1 --convention cdecl --convention registers",
        ),
        ("links", "frames examples/lessons/links.fox"),
        ("calls", "trace examples/lessons/tree.c --calls"),
    ] {
        insta::assert_snapshot!(name, format!("$ fox {line}\n{}", command(line, "").succeeds()));
    }
}

/// One label replaces another in the SM213 assembler, and some for LC-2200 ignore their case.
#[test]
fn labels_are_plain_and_distinct_and_one_to_a_place() {
    let source = "int r0, sum, SUM, start; char *rest = \"ab\" + 1;\n\
                  int add(int n) { static int r0; for (;;) { if (n) { if (r0) n--; } else break; } return n * sum; }";
    for (machine, mark) in [("sm213", '#'), ("lc2200", '!')] {
        let listing = piped(&format!("asm --machine {machine}"), source).succeeds();
        let lines: Vec<_> = listing
            .lines()
            .map(|it| it.split(mark).next().unwrap().trim())
            .filter(|it| !it.is_empty())
            .collect();
        assert!(lines.windows(2).all(|pair| !pair.iter().all(|it| it.ends_with(':'))), "{listing}");
        let mut seen = std::collections::HashSet::from([if machine == "sm213" {
            "r0".to_owned()
        } else {
            String::new()
        }]);
        for label in lines.iter().filter_map(|line| line.strip_suffix(':')) {
            assert!(label.chars().all(|it| it.is_ascii_alphanumeric() || it == '_'), "{label}");
            assert!(seen.insert(label.to_lowercase()), "{label}");
        }
        assert!(!lines.iter().any(|line| line.contains('+')), "{listing}");
    }
}
