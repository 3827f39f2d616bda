//! What the optimiser achieves, as `--stats` and `--dump` show it. That it changes nothing else is
//! the business of the other tests.

mod support;

use support::run;

#[track_caller]
fn allocated(source: &str, expected: &str) -> u64 {
    let ran = run(source, &["100", "--stats"]);
    let bytes = ran.statistic("allocated");
    assert_eq!(ran.succeeds().trim(), expected);
    bytes
}

#[track_caller]
fn optimised(source: &str) -> String {
    let ran = run(source, &["10", "--dump", "last"]);
    assert_eq!(ran.status, Some(0), "{}", ran.errors);
    ran.errors
}

#[test]
fn what_does_not_escape_stays_off_the_heap() {
    let returned =
        "def pair(n): if n == 0: (0, 1) else: let p = pair(n - 1) in (p[1], (p[0] + p[1]) % 1000)
                    pair(input(0))[0]";
    let carried =
        "def walk(s): if s[0] == 0: s[1] else: walk((s[0] - 1, s[1] + s[0]))\nwalk((input(0), 0))";
    let counted = "def times(n, f): if n == 0: 0 else: (f(n); times(n - 1, f))
                   let total = 0 in times(input(0), lambda(i): total := total + i); total";
    let nested = "def scaled(k, n): def sum(i): if i == 0: 0 else: k * i + sum(i - 1) in sum(n)\nscaled(input(0), 3)";
    for (source, expected) in
        [(returned, "75"), (carried, "5050"), (counted, "5050"), (nested, "600")]
    {
        assert_eq!(allocated(source, expected), 0, "{source}");
    }
}

#[test]
fn what_escapes_is_allocated() {
    let source = "def upTo(n, list): if n == 0: list else: upTo(n - 1, (n, list))\nupTo(input(0), false)[1][0]";
    assert_eq!(allocated(source, "2"), 100 * 8);
}

#[test]
fn a_tag_tells_a_tuple_s_shape() {
    let dump = optimised(
        "def tree(n): if n == 0: (0, 1) else: (1, tree(n - 1), tree(n - 1))
         def sum(t): if t[0] == 0: t[1] else: sum(t[1]) + sum(t[2])
         sum(tree(10))",
    );
    assert!(dump.contains("load") && !dump.contains("check"), "{dump}");
}

#[test]
fn ranges_remove_overflow_and_bounds_checks() {
    let dump = optimised(
        "def hash(t, i, h): if i < length(t): hash(t, i + 1, (h * 31 + t[i]) % 1000003) else: h
         hash(array(input(0), 7), 0, 0)",
    );
    assert!(
        dump.contains("multiply(") && !dump.contains("!(") && !dump.contains("check index"),
        "{dump}"
    );
}

#[test]
fn higher_order_list_functions_become_loops_without_calls() {
    let dump = optimised(
        "def upTo(n): if n == 0: false else: (n, upTo(n - 1))
         def map(f, xs): if xs == false: false else: (f(xs[0]), map(f, xs[1]))
         def all(p, xs): xs == false || p(xs[0]) && all(p, xs[1])
         all(lambda(x): x > 0, map(lambda(x): x + 1, map(lambda(x): x * 2, upTo(input(0)))))",
    );
    assert!(dump.contains("fill") && !dump.contains("call") && !dump.contains("closure"), "{dump}");
}

#[test]
fn mutual_tail_recursion_becomes_a_loop() {
    let dump = optimised(
        "def even(n): if n == 0: true else: odd(n - 1)\ndef odd(n): if n == 0: false else: even(n - 1)\neven(input(0))",
    );
    assert!(!dump.contains("call"), "{dump}");
}

#[test]
fn a_choice_between_numbers_needs_no_branch() {
    let source = "let a = input(0) + 0, b = input(1) + 0 in if a < b: a + 2 else: b * 2";
    let dump = run(source, &["1", "2", "--dump", "last"]).errors;
    assert!(dump.contains("select") && !dump.contains("if "), "{dump}");
    // Only the side that is chosen may overflow.
    assert_eq!(run(source, &["5", "1073741823"]).succeeds(), "7\n");
    assert_eq!(run(source, &["1073741823", "4"]).succeeds(), "8\n");
    assert_eq!(run(source, &["1073741822", "1073741823"]).fails(), "error: arithmetic overflow.");
}

#[test]
fn recursion_is_hoisted_and_unrolled() {
    let source = "def sum(n): if n == 0: 0 else: n + sum(n - 1)\nsum(input(0))";
    insta::assert_snapshot!(optimised(source));
}
