//! What the pictures say.

use fox_picture::Theme;
use fox_picture::scene::Colour;
use roxmltree::{Document, Node};
use serde_json::Value;

use crate::{DEEP, Desk, number, said, texts};

fn group<'a>(document: &'a Document, name: &str, value: u64) -> Option<Node<'a, 'a>> {
    document.descendants().find(|it| it.attribute(name) == Some(&value.to_string()))
}

#[test]
fn a_collection_is_told_in_words_as_well_as_colours() {
    let slides = Desk::with(&[]).slides("slide.fox --heap 4 --at gc --no-source");
    insta::assert_snapshot!(Vec::from_iter(slides.iter().map(|svg| said(svg))).join("\n\n"));
}

#[test]
fn each_word_shows_its_value_and_each_arrow_ends_at_its_target() {
    let (desk, run) = (Desk::with(&[]), "chain.fox --heap 20 --layout course");
    let trace = desk.fox(&format!("trace {run} --format json")).succeeds();
    let (slides, mut arrows) = (desk.slides(run), 0);
    assert_eq!(slides.len(), trace.lines().count());
    for (svg, line) in slides.iter().zip(trace.lines()) {
        let (document, snapshot) = (Document::parse(svg).unwrap(), line.parse::<Value>().unwrap());
        let lists = |outer: &str, inner| {
            snapshot[outer]
                .as_array()
                .unwrap()
                .iter()
                .flat_map(move |it: &Value| it[inner].as_array().unwrap())
        };
        for slot in lists("frames", "slots").chain(lists("heap", "fields")) {
            let address = slot["address"].as_u64().unwrap();
            let shown = texts(group(&document, "data-word", address).unwrap());
            assert!(shown.iter().any(|text| slot["value"] == **text), "{slot}: {shown:?}");
            let Some(target) =
                slot["target"].as_u64().and_then(|it| group(&document, "data-word", it))
            else {
                continue;
            };
            let Some(arrow) = group(&document, "data-arrow", address) else {
                let is_holder = |it: &&Value| it["fields"].as_array().unwrap().contains(slot);
                let holder = snapshot["heap"].as_array().unwrap().iter().find(is_holder).unwrap();
                assert!(holder["state"] == "garbage" && snapshot["phase"] == "redirect", "{slot}");
                continue;
            };
            let head = arrow.last_element_child().unwrap();
            let mut tip =
                head.attribute("d").unwrap().split(['M', 'L', ' ']).flat_map(str::parse::<f32>);
            let cell = target.children().find(|it| it.has_tag_name("rect")).unwrap();
            for (start, length) in [("x", "width"), ("y", "height")] {
                let start = number(cell, start);
                assert!(
                    (start - 2.0..start + number(cell, length) + 2.).contains(&tip.next().unwrap()),
                    "{slot}"
                );
            }
            arrows += 1;
        }
    }
    assert!(arrows > 50);
}

#[test]
fn a_moved_object_slides_from_its_old_place() {
    let slides = Desk::with(&[]).slides("slide.fox --heap 4 --at gc-redirect,gc-compact");
    let [before, after] = [0, 1].map(|at| Document::parse(&slides[at]).unwrap());
    let left = |object: Node| {
        number(object.descendants().find(|it| it.has_tag_name("rect")).unwrap(), "x")
    };
    let old = before.descendants().rfind(|it| it.has_attribute("data-object")).unwrap();
    let new = after.descendants().find(|it| it.has_attribute("data-slide")).unwrap();
    assert_eq!(new.attribute("data-slide").unwrap(), format!("{:.1} 0.0", left(old) - left(new)));
}

#[test]
fn garbage_can_be_kept_secret_until_it_is_found() {
    let slides = Desk::with(&[]).slides("slide.fox --heap 4 --at gc-start,gc-mark --hide-garbage");
    assert!(!said(&slides[0]).contains("garbage") && !said(&slides[0]).contains("live"));
    assert!(said(&slides[1]).contains("garbage pair"));
}

#[test]
fn what_is_folded_is_counted() {
    let slides = Desk::with(&[("deep.fox", DEEP)])
        .slides("deep.fox 10000 --heap 20002 --at gc-start --max-slides 1");
    let document = Document::parse(&slides[0]).unwrap();
    let (all, count) =
        (texts(document.root()), |text: &str| text.replace(',', "").parse::<usize>().unwrap());
    let having = |name| document.descendants().filter(|it| it.has_attribute(name)).count();
    let frames =
        all.iter().filter_map(|text| text.strip_prefix("… ")?.strip_suffix(" more frames …"));
    assert_eq!(frames.map(count).sum::<usize>() + having("data-frame"), 10_000);
    let words = all.windows(2).filter(|pair| pair[1] == "more").map(|pair| count(&pair[0]));
    assert_eq!(words.sum::<usize>() + 2 * having("data-object"), 20_002);
}

#[test]
fn text_stands_out_from_all_that_it_is_set_on() {
    use Colour::*;
    let fills = [
        Paper,
        Panel,
        Changed,
        RunningLine,
        Running,
        Argument,
        Local,
        Temporary,
        ReturnAddress,
        ControlLink,
        StaticLink,
        SavedRegister,
        Global,
        Live,
        Marked,
        Leaked,
    ];
    let anywhere = fills.into_iter().flat_map(|fill| [(Ink, fill), (Muted, fill)]);
    let elsewhere = [
        (Keyword, Running),
        (Literal, Running),
        (Accent, RunningLine),
        (Fault, Changed),
        (Fault, Live),
        (Collector, Paper),
        (Paper, ControlArrow),
        (Paper, Pointer),
    ];
    for (ink, fill) in anywhere.chain(elsewhere) {
        for theme in [Theme::Light, Theme::Dark] {
            // WCAG's relative luminance, and its least contrast for text.
            let [a, b] = [ink, fill].map(|colour| {
                let linear = colour
                    .channels(theme)
                    .map(|it| ((f32::from(it) / 255. + 0.055) / 1.055).powf(2.4));
                0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05
            });
            assert!(a.max(b) / a.min(b) >= 4.5, "{ink:?} on {fill:?} in {theme:?}");
        }
    }
}

#[test]
fn the_tree_has_the_calls_so_far_and_the_results_of_those_that_have_returned() {
    let program = "def fib(n): if n < 2: n else: fib(n - 1) + fib(n - 2)\nfib(input(0)) + 0";
    let desk = Desk::with(&[("fib.fox", program)]);
    let nodes = |svg: &str| -> Vec<_> {
        let document = Document::parse(svg).unwrap();
        document.descendants().filter(|it| it.has_attribute("data-call")).flat_map(texts).collect()
    };
    let hung = desk.slides("fib.fox 3 --calls --at call");
    assert_eq!(nodes(&hung[4]), ["main()", "fib(3)", "fib(2)", "fib(1) → 1", "fib(0)"]);
    let listed = desk.slides("fib.fox 12 --calls --at return@main");
    assert_eq!(nodes(&listed[0])[0], "main() → 144");
    assert!(said(&listed[0]).contains("12 of 466 calls"));
}
