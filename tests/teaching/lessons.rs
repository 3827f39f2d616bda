//! The lessons come out to the word. The expected cells were worked out from the programs.

use serde_json::Value;

use crate::{items, lesson, piped, snapshots, text};

/// Each object's fields, as in `1 2 | 3 0x01`.
fn cells(snapshot: &Value) -> String {
    let objects = items(&snapshot["heap"]).map(|object| {
        let fields = items(&object["fields"]).filter(|slot| slot["role"] == "field");
        fields.map(|slot| text(&slot["value"])).collect::<Vec<_>>().join(" ")
    });
    objects.collect::<Vec<_>>().join(" | ")
}

fn moves(snapshot: &Value) -> Vec<(u64, u64)> {
    let forward = |object: &Value| Some((object["address"].as_u64()?, object["forward"].as_u64()?));
    items(&snapshot["heap"]).filter_map(forward).collect()
}

#[test]
fn each_collection_is_as_a_student_would_predict() {
    let table: [(_, _, &[_], _, _); 4] = [
        ("slide.fox --heap 4", "3 5 | 7 8", &[(8, 0)], "7 8 | 8 15", "(8, 15)\n"),
        ("roots.fox --heap 4", "2 9 | 9 4", &[(8, 0)], "9 4 | 60 50", "540\n"),
        (
            "chain.fox --heap 10",
            "1 false | 2 0x01 | 1 false | 2 0x11 | 3 0x19",
            &[(0x10, 0), (0x18, 8), (0x20, 0x10)],
            "1 false | 2 0x01 | 3 0x09 | true 0x11",
            "(true, (3, (2, (1, false))))\n",
        ),
        (
            "cycle.fox --heap 6",
            "2 0x09 | 1 0x01 | 4 false",
            &[(0x10, 0)],
            "4 0x09 | 3 0x01",
            "(3, (4, (...)))\n",
        ),
    ];
    for (program, before, moved, after, printed) in table {
        let json = lesson(&format!("trace {program} --at gc-start,gc-forward,end --format json"))
            .succeeds();
        let [start, forward, end] = &snapshots(&json)[..] else {
            panic!("{program} collects once")
        };
        assert_eq!(
            (cells(start), moves(forward), cells(end)),
            (before.into(), moved.into(), after.into())
        );
        assert_eq!(end["output"], printed);
    }
}

#[test]
fn the_least_heap_is_enough_and_one_word_less_is_not() {
    let table = [
        ("slide.fox", [4, 8, 8]),
        ("roots.fox", [4, 8, 8]),
        ("chain.fox", [8, 16, 16]),
        ("account.fox", [12, 17, 20]),
    ];
    for (program, sizes) in table {
        for (layout, words) in crate::LAYOUTS.into_iter().zip(sizes) {
            let run = |more: String| lesson(&format!("run {program} --layout {layout} {more}"));
            assert_eq!(
                run("--least-heap".into()).succeeds(),
                format!("{words}\n"),
                "{program} {layout}"
            );
            assert_eq!(run(format!("--heap {words}")), run(String::new()));
            assert_eq!(run(format!("--heap {}", words - 1)).fails(), "error: out of memory");
        }
    }
    assert_eq!(lesson("run frames.fox --least-heap").succeeds(), "0\n");
}

#[test]
fn a_root_lives_exactly_as_long_as_the_rule_says() {
    let table = [
        ("let unused = (1, 2) in (3, 4)", 4, "a name in scope, though never used again"),
        ("(let gone = (1, 2) in 0); (3, 4)", 2, "a name out of scope"),
        ("(1, 2); (3, 4)", 2, "the left of a semicolon"),
        ("(1, 2) == (3, 4)", 4, "a pending operand"),
        ("(1, 2)[0] + (3, 4)[0]", 2, "an operand that has been used"),
        ("def f(p, n): (n, n)\nf((1, 2), 0 + 0)", 4, "a parameter"),
        ("def f(p, n): p := 0; (n, n)\nf((1, 2), 0 + 0)", 2, "an operand that was handed over"),
        ("def g(): (3, 4)\ndef f(n, p): g()\nf(0, (1, 2))", 2, "a parameter after a tail call"),
        ("def g(): (3, 4)\ndef f(): let p = (1, 2) in g()\nf()", 2, "a name after a tail call"),
        ("def g(): (3, 4)\nlet p = (1, 2) in g()", 4, "the main expression has no tail call"),
        ("def f(): 0\n(f, f)", 2, "a top-level function takes no heap"),
    ];
    for (source, words, what) in table {
        assert_eq!(piped("run --least-heap", source).succeeds(), format!("{words}\n"), "{what}");
    }
    let kept = piped("run --least-heap --no-tail-calls", table[7].0);
    assert_eq!(kept.succeeds(), "4\n");
}

#[test]
fn the_gc_word_is_0_then_1_then_the_new_address_plus_1() {
    let json = lesson("trace slide.fox --layout course --heap 8 --at gc --format json").succeeds();
    let gc_words = snapshots(&json).into_iter().map(|snapshot| {
        items(&snapshot["heap"])
            .map(|object| object["fields"][1]["word"].as_u64().unwrap())
            .collect()
    });
    let forward = 0x1_0000 + 1;
    let expected: [&[u64]; 5] = [&[0, 0], &[0, 1], &[0, forward], &[0, forward], &[0]];
    assert_eq!(gc_words.collect::<Vec<Vec<_>>>(), expected);
}

#[test]
fn a_tail_call_reuses_its_frame() {
    let depths = |options| {
        let json = lesson(&format!("trace frames.fox --at call@tailPower --format json {options}"))
            .succeeds();
        snapshots(&json)
            .iter()
            .map(|snapshot| items(&snapshot["frames"]).count())
            .collect::<Vec<_>>()
    };
    assert_eq!(depths(""), [2, 2, 2, 2]);
    assert_eq!(depths("--no-tail-calls"), [2, 3, 4, 5]);
}

#[test]
fn what_people_read() {
    let commands = [
        ("collection", "trace roots.fox --heap 4 --at gc,end"),
        ("collector_steps", "trace cycle.fox --heap 12 --layout course --at gc-step"),
        ("pushes_and_pops", "trace roots.fox --at push@0..12,pop@40..62"),
        ("filling", "trace slide.fox --at 8..10"),
        ("closures", "trace account.fox --at line:7,return@lambda"),
        ("json", "trace roots.fox --heap 4 --at gc-forward --format json"),
        ("stale", "trace roots.fox --heap 4 --gc-skip redirect --at gc-compact,end"),
        ("skip_mark", "run roots.fox --heap 4 --gc-skip mark"),
        ("skip_forward", "run roots.fox --heap 4 --gc-skip forward"),
        ("skip_compact", "run roots.fox --heap 4 --gc-skip compact"),
        ("out_of_memory", "run chain.fox --heap 7"),
        ("step_limit", "run frames.fox --max-steps 40"),
        ("nasm", "asm frames.fox"),
        ("att", "asm account.fox --syntax att --layout course"),
    ];
    for (name, line) in commands {
        let ran = lesson(line);
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, format!("$ fox {line}\n{}{}", ran.output, ran.errors));
        });
    }
}
