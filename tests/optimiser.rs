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

#[test]
fn a_closure_of_one_of_a_few_functions_is_called_directly() {
    let source = "def make(n): if n % 3 == 0: lambda(x): x + n else: if n % 3 == 1: lambda(x): x * 2 else: lambda(x): 7
                  def all(n): if n == 0: false else: (make(n), all(n - 1))
                  def apply(fs, x): if fs == false: x else: apply(fs[1], fs[0](x))
                  apply(all(input(0)), 1)";
    let dump = optimised(source);
    assert!(dump.contains("is of") && !dump.contains("call"), "{dump}");
    assert_eq!(run(source, &["10"]).succeeds(), "14\n");
}

#[test]
fn a_function_that_a_nested_one_calls_is_specialised_for() {
    let dump = optimised(
        "def sum(f, n): def go(i): if i == 0: 0 else: f(i) + go(i - 1) in if n == 0: 0 else: go(n) + sum(f, n - 1)
         sum(lambda(x): x % 3, input(0)) + sum(lambda(x): x % 5, input(0))",
    );
    assert!(!dump.contains("is of") && !dump.contains("indirect"), "{dump}");
}

#[test]
fn a_loop_that_counts_to_a_length_reads_it_once_and_checks_nothing() {
    let source = "def last(t, i, found): if i == length(t): found else: last(t, i + 1, t[i])
                  def made(n): if n < 0: (1, 2) else: array(n, 5)
                  last(made(input(0)), 0, 0)";
    let dump = optimised(source);
    let (before, looping) = dump.split_once("length(").unwrap();
    assert!(looping.contains("jump") && !looping.contains("length("), "{before}{looping}");
    assert!(!looping.contains("check") && !looping.contains("!("), "{looping}");
    // One that starts past its limit never meets it.
    let late = source.replace("), 0, 0)", "), 3, 0)");
    assert_eq!(run(&late, &["3"]).succeeds(), "0\n");
    assert!(run(&late, &["2"]).fails().contains("index too large"));
}

#[test]
fn a_check_leaves_a_loop_only_if_nothing_can_be_seen_before_it() {
    let source = "def go(t, n): print(n); if n == t[0]: 0 else: go(t, n + 1)
                  go(if input(0) == 5: 5 else: (input(0), 0), 0)";
    let ran = run(source, &["5"]);
    assert_eq!((ran.fails(), &*ran.output), ("error: expected a tuple but got 5", "0\n"));
}

#[test]
fn a_tally_adds_a_selected_amount() {
    let source = "let total = -input(0) in if input(1) < 5: total - 2 else: total";
    let dump = run(source, &["1", "2", "--dump", "last"]).errors;
    assert!(dump.contains(", 2, 0)") && dump.matches("select").count() == 1, "{dump}");
    assert_eq!(run(source, &["1073741823", "5"]).succeeds(), "-1073741823\n");
    assert_eq!(run(source, &["1073741822", "4"]).succeeds(), "-1073741824\n");
    assert_eq!(run(source, &["1073741823", "4"]).fails(), "error: arithmetic overflow.");
}

#[test]
fn a_tally_may_be_negative_on_the_side_that_adds_nothing() {
    let source =
        "let total = -input(0), more = input(1) % 10 + 9 in if total > 0: total + more else: total";
    assert_eq!(run(source, &["50", "1"]).succeeds(), "-50\n");
    assert_eq!(run(source, &["-50", "1"]).succeeds(), "60\n");
}

#[test]
fn a_load_outlasts_only_the_stores_that_cannot_change_it() {
    let source = |store: &str| {
        format!(
            "def go(rows, i, sum): if i == 3: sum else: let x = rows[0][0] in {store}; go(rows, i + 1, sum + x)
             go(array(input(0), array(input(0), 1)), 0, 0)"
        )
    };
    assert_eq!(run(source("rows[0] := (x + 1,)"), &["10"]).succeeds(), "6\n");
    assert_eq!(run(source("rows[i][0] := x + 1"), &["10"]).succeeds(), "6\n");
    let dump = optimised(
        "let t = array(input(0), array(input(0), 0)) in t[1] := t[0]; t[0][1] := 2; t[0][2] := 3; 0",
    );
    assert_eq!(dump.matches("load").count(), 2, "{dump}");
}
