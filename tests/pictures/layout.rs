//! Measures the SVG: no text is cut off, lies on other text, or has an arrow through it.

use std::collections::HashMap;

use fox_picture::scene::Font;
use fox_viewer::Viewer;
use roxmltree::{Document, Node};
use serde_json::{Value, json};

use crate::{DEEP, Desk, number, pictures, said, support, text_of};

const LONG_NAMES: &str = "\
def computeTheGreatestCommonDivisorOfTwoVeryLargeNumbers(theFirstOfTheTwoNumbersToConsider, b):
\tlet aPairThatHoldsBothOfTheNumbersForLater = (b, lambda(x): x + theFirstOfTheTwoNumbersToConsider) in // 長い名前
\tprint(aPairThatHoldsBothOfTheNumbersForLater)[0]
print(computeTheGreatestCommonDivisorOfTwoVeryLargeNumbers);
computeTheGreatestCommonDivisorOfTwoVeryLargeNumbers(-1000000000, 1000000000) / 0";
const TREE: &str =
    "def tree(d): if d == 0: false else: (d, tree(d - 1), tree(d - 1))\ntree(input(0))";

#[derive(Debug)]
struct Label {
    text: String,
    left: f32,
    right: f32,
    top: f32,
    bottom: f32,
}

fn label(node: Node) -> Label {
    let (size, x, y) = (number(node, "font-size"), number(node, "x"), number(node, "y"));
    let width = |run: Node| {
        let tag = run.parent().unwrap();
        let font = match (tag.has_attribute("font-family"), tag.has_attribute("font-weight")) {
            (false, _) => Font::Mono,
            (true, false) => Font::Sans,
            (true, true) => Font::SansBold,
        };
        font.width(run.text().unwrap(), size)
    };
    let text = text_of(node);
    let spaces = (text.len() - text.trim_end().len()) as f32 * 0.27 * size;
    let width = node.descendants().filter(Node::is_text).map(width).sum::<f32>() - spaces;
    let left = match node.attribute("text-anchor") {
        None => x,
        Some("middle") => x - width / 2.,
        Some(_) => x - width,
    };
    Label { text, left, right: left + width, top: y - 0.73 * size, bottom: y + 0.15 * size }
}

/// Points along a path, no more than two pixels apart.
fn points(path: &str) -> Vec<(f32, f32)> {
    let mut points: Vec<(f32, f32)> = Vec::new();
    for segment in path.split(['M', 'L', 'C', 'Z']).filter(|it| !it.is_empty()) {
        let numbers: Vec<f32> = segment.split_whitespace().map(|it| it.parse().unwrap()).collect();
        let controls: Vec<_> = points
            .last()
            .copied()
            .into_iter()
            .chain(numbers.chunks(2).map(|it| (it[0], it[1])))
            .collect();
        let length: f32 =
            controls.windows(2).map(|it| (it[0].0 - it[1].0).hypot(it[0].1 - it[1].1)).sum();
        let steps = (length / 2.).ceil().max(1.);
        for t in (1..=steps as u32).map(|step| step as f32 / steps) {
            let mut level = controls.clone();
            while level.len() > 1 {
                let between = |it: &[(f32, f32)]| {
                    (it[0].0 + (it[1].0 - it[0].0) * t, it[0].1 + (it[1].1 - it[0].1) * t)
                };
                level = level.windows(2).map(between).collect();
            }
            points.push(level[0]);
        }
    }
    points
}

fn flaw(svg: &str) -> Option<String> {
    let document = Document::parse(svg).unwrap();
    let root = document.root_element();
    let (width, height) = (number(root, "width"), number(root, "height"));
    let labels: Vec<_> =
        root.descendants().filter(|it| it.has_tag_name("text")).map(label).collect();
    for (position, a) in labels.iter().enumerate() {
        if a.left < 0. || a.top < 0. || a.right > width || a.bottom > height {
            return Some(format!("{a:?} is off the page"));
        }
        let overlaps = |b: &&Label| {
            a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom
        };
        if let Some(b) = labels[..position].iter().find(overlaps) {
            return Some(format!("{:?} overlaps {:?}", a.text, b.text));
        }
    }
    let arrows = root.descendants().filter(|it| it.has_attribute("data-arrow"));
    let paths = arrows.flat_map(|arrow| arrow.children()).filter_map(|it| it.attribute("d"));
    paths.flat_map(points).find_map(|(x, y)| {
        let is_off = !(0.0..width).contains(&x) || !(0.0..height).contains(&y);
        let crossed = labels
            .iter()
            .find(|it| (it.left..it.right).contains(&x) && (it.top..it.bottom).contains(&y));
        crossed
            .map(|it| format!("an arrow crosses {:?}", it.text))
            .or(is_off.then(|| "an arrow leaves the page".into()))
    })
}

#[track_caller]
pub fn check(desk: &Desk, line: &str) {
    for (position, svg) in pictures(&desk.page(line)).iter().enumerate() {
        if let Some(flaw) = flaw(svg) {
            panic!("in picture {} of `fox {line}`, {flaw}", position + 1);
        }
    }
}

#[test]
fn the_measure_finds_each_kind_of_flaw() {
    let flaw = |body: &str| {
        flaw(&format!(
            r#"<svg width="99" height="99"><text x="9" y="20" font-size="10">word</text>{body}</svg>"#
        ))
    };
    assert_eq!(flaw(""), None);
    assert!(
        flaw(r#"<text x="90" y="50" font-size="10">word</text>"#).unwrap().contains("off the page")
    );
    assert!(
        flaw(r#"<text x="20" y="24" font-size="10">word</text>"#).unwrap().contains("overlaps")
    );
    assert!(flaw(r#"<g data-arrow=""><path d="M 15 1L 15 60"/></g>"#).unwrap().contains("crosses"));
}

#[test]
fn the_lessons_are_tidy() {
    let desk = Desk::with(&[]);
    for lesson in [
        "slide.fox --heap 4 --at gc,gc-step",
        "chain.fox --heap 20 --layout course --at call,gc,gc-step",
        "cycle.fox --heap 6",
        "roots.fox --heap 4 --gc-skip redirect",
        "roots.fox --heap 4 -O1 --convention registers",
        "frames.fox --at push,pop --max-slides 25",
        "links.fox --calls",
        "tree.c --calls",
        "escape.c -O1 --convention registers",
        "parts.c --machine sm213 --at push,pop",
        "parts.c --machine lc2200 --convention static",
        "account.fox --at instruction --max-slides 40",
    ] {
        for options in ["", "--graph --high-addresses bottom", "--no-source --crop"] {
            check(&desk, &format!("draw {lesson} {options}"));
        }
    }
    check(&desk, "quiz chain.fox --heap 10 --count 30");
}

#[test]
fn a_long_source_scrolls_rather_than_keep_the_picture_small() {
    let svg = Desk::with(&[]).slides("tree.c --convention static --keep-going --at call").remove(0);
    let document = Document::parse(&svg).unwrap();
    let name = document.descendants().find(|it| it.is_text() && it.text() == Some("exit"));
    assert!(number(name.unwrap().parent().unwrap(), "font-size") > 20.);
}

fn ask(viewer: &mut Viewer, request: Value) -> Value {
    viewer.answer(request.to_string().as_bytes()).parse().unwrap()
}

/// Steps through the viewer's pictures, as high as a laptop has them.
fn check_on_a_laptop(program: &Value, stride: &str, most_steps: usize) {
    let viewer = &mut Viewer::default();
    ask(viewer, json!({ "do": "load", "program": program }));
    // The whole width, and then what the tree of calls or a second convention leaves.
    for width in [870, 640, 435].into_iter().cycle().take(most_steps) {
        let look = json!({ "size": [width, 490], "text": false, "calls": false, "graph": false, "highAtBottom": false, "hideGarbage": false });
        let to = json!({ "kind": "step", "stride": stride, "direction": "forward" });
        let moment = ask(viewer, json!({ "do": "go", "to": to, "look": look }));
        let Some(svg) = moment["views"][0]["picture"].as_str() else {
            assert!(moment["busy"].is_number(), "{moment}");
            continue;
        };
        let (name, said) = (&program["files"][0]["name"], said(svg));
        let place = format!("{name} at {}, {width} wide", moment["position"]);
        assert_eq!(flaw(svg), None, "{place}");
        let heading = said.split_once("Heap | ").and_then(|(_, rest)| rest.split('|').next());
        assert!(heading.is_none_or(|it| !it.contains('…')), "{place}: {heading:?}");
        // A folded heap shows whole pairs, not the headers of many.
        assert!(!said.contains("size | 2 | gc | 0 | 2 | more"), "{place}");
        if moment["isLast"] == true {
            break;
        }
    }
}

#[test]
fn the_gallery_is_tidy_on_a_laptop() {
    let catalogue = ask(&mut Viewer::default(), json!({ "do": "catalogue" }));
    for lesson in catalogue["lessons"].as_array().unwrap() {
        let mut program = lesson["program"].clone();
        check_on_a_laptop(&program, "event", 500);
        if lesson["id"] == "chain" {
            program["options"] = json!(["--heap=20", "--layout=course"]);
            check_on_a_laptop(&program, "event", 500);
        }
    }
}

#[test]
fn what_is_large_or_long_is_tidy() {
    let wide = format!(
        "let {} in a7",
        Vec::from_iter((0..300).map(|n| format!("a{n} = ({n}, {n})"))).join(", ")
    );
    let array = "let a = array(10000, false) in a[9999] := a; a";
    let desk = Desk::with(&[
        ("deep.fox", DEEP),
        ("long.fox", LONG_NAMES),
        ("tree.fox", TREE),
        ("wide.fox", &wide),
        ("array.fox", array),
    ]);
    for program in [
        "deep.fox 10000 --heap 30000 --at gc,end",
        "deep.fox 10000 --heap 30000 --at gc-step --max-slides 6",
        "deep.fox 20 --heap 60 --at gc",
        "long.fox",
        "tree.fox 3 --at alloc --calls",
        "deep.fox 10000 --calls --at 100000",
        "tree.fox 8 --at return@main",
        "wide.fox --at return",
        "array.fox",
    ] {
        for options in ["", "--graph --high-addresses bottom"] {
            check(&desk, &format!("draw {program} {options}"));
        }
    }
}

#[test]
fn random_programs_are_tidy() {
    for seed in support::seeds(0..6) {
        let name = format!("random-{seed}.fox");
        let program = fox_generate::generate(seed);
        let (desk, arguments) =
            (Desk::with(&[(&name, &program.source)]), program.arguments.join(" "));
        let options = [
            "",
            "--graph",
            "-O1 --convention registers",
            "--high-addresses bottom --layout course",
        ];
        check(
            &desk,
            &format!(
                "draw {name} {arguments} --gc-stress --at alloc,gc-redirect,end,error --max-slides 12 {}",
                options[seed as usize % 4]
            ),
        );
        let files = json!([{ "name": name, "text": program.source }]);
        let program = json!({ "files": files, "linked": 0, "data": [], "options": ["--gc-stress"], "arguments": arguments, "input": "", "beside": "" });
        check_on_a_laptop(&program, "phase", 21);
    }
}

#[test]
fn every_word_and_line_keeps_its_place() {
    let desk = Desk::with(&[]);
    for side in ["top", "bottom"] {
        let mut places = HashMap::new();
        for svg in desk.slides(&format!(
            "chain.fox --heap 10 --at push,pop,alloc,gc,gc-step --high-addresses {side}"
        )) {
            for group in Document::parse(&svg).unwrap().descendants() {
                let Some(name) = group.attribute("data-word").or(group.attribute("data-line"))
                else {
                    continue;
                };
                let shape = group.children().find(|it| it.has_tag_name("rect")).unwrap();
                let place = (number(shape, "x"), number(shape, "y"));
                assert_eq!(*places.entry(name.to_owned()).or_insert(place), place, "{name}");
            }
        }
        let height = |address: u32| places[&address.to_string()].1;
        assert_eq!(height(0xbfff_fffc) < height(0xbfff_fff8), side == "top");
    }
}
