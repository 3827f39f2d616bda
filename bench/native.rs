//! Native code against OCaml: `cargo bench --bench native [-- run compile start collect scale]`.
//!
//! It needs `ocamlopt` on the path. Each figure is the best of several runs, taken in turns.

mod measure;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde::Deserialize;

use measure::{FOX, Measured, command, is_wanted, measure};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/bench");
/// OCaml runs with its default minor heap and two larger ones, and its best time counts.
const OCAML_SETTINGS: [&str; 3] = ["", "s=4M", "s=32M"];

#[derive(Deserialize)]
struct Sizes {
    large: Case,
}

#[derive(Deserialize)]
struct Case {
    args: Vec<String>,
    stdout: String,
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&scratch).unwrap();
    let parts: [(&str, fn()); 5] = [
        ("run", run),
        ("compile", compile),
        ("start", start),
        ("collect", collect),
        ("scale", scale),
    ];
    for (name, part) in parts {
        if is_wanted(name) {
            println!("\n## {name}\n");
            part();
        }
    }
}

fn run() {
    println!(
        "| program | fox s | OCaml s | OCaml ÷ fox | fox MiB | OCaml MiB |\n|---|--:|--:|--:|--:|--:|"
    );
    let mut logarithms = Vec::new();
    for (name, Sizes { large }) in programs() {
        build_both(&format!("{HERE}/programs/{name}/{name}"));
        let [a, b, c] = OCAML_SETTINGS.map(|setting| {
            let mut ocaml = command("./ocaml.exe", &large.args);
            ocaml.env("OCAMLRUNPARAM", setting);
            ocaml
        });
        let [fox, peers @ ..] = best_of(3, [command("./fox.exe", &large.args), a, b, c]);
        let ocaml = peers.into_iter().reduce(faster).unwrap();
        assert_eq!([&fox.output, &ocaml.output], [&large.stdout; 2], "{name}");
        let ratio = ocaml.seconds / fox.seconds;
        println!(
            "| {name} | {:.3} | {:.3} | {ratio:.2} | {:.0} | {:.0} |",
            fox.seconds, ocaml.seconds, fox.mebibytes, ocaml.mebibytes
        );
        logarithms.push(ratio.ln());
    }
    println!(
        "\ngeometric mean {:.2}",
        (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
    );
}

fn compile() {
    for name in programs().into_keys() {
        let [fox, ocaml] = best_of(5, builders(&format!("{HERE}/programs/{name}/{name}")));
        println!(
            "{name}: {:.1} ms, ocamlopt ÷ fox {:.1}",
            fox.seconds * 1e3,
            ocaml.seconds / fox.seconds
        );
    }
}

fn start() {
    fs::write("print.fox", "42")
        .and(fs::write("print.ml", "let () = print_endline (string_of_int 42)"))
        .unwrap();
    build_both("print");
    let [built, ocaml, run] = best_of(
        300,
        [
            Command::new("./fox.exe"),
            Command::new("./ocaml.exe"),
            command(FOX, &["run", "print.fox"]),
        ],
    );
    println!(
        "a built program: {:.2} ms, OCaml ÷ fox {:.2}",
        built.seconds * 1e3,
        ocaml.seconds / built.seconds
    );
    println!("fox run: {:.2} ms", run.seconds * 1e3);
}

fn collect() {
    const MILLIONS_OF_PAIRS: u32 = 60;
    build_both(&format!("{HERE}/collection/full"));
    for (data, is_trees) in [("trees", "true"), ("one list", "false")] {
        let arguments = [is_trees, &MILLIONS_OF_PAIRS.to_string()];
        let ocaml: f64 =
            measure(&mut command("./ocaml.exe", &arguments), 0).output.trim().parse().unwrap();
        let mut fox = command(FOX, &["run", "--stats", &format!("{HERE}/collection/full.fox")]);
        let statistics = String::from_utf8(fox.args(arguments).output().unwrap().stderr).unwrap();
        let longest = statistics.split_once(" in all, ").unwrap().1.split_once(' ').unwrap().0;
        let (digits, scale) = longest
            .strip_suffix("ms")
            .map_or((longest.trim_end_matches('s'), 1.0), |digits| (digits, 1e-3));
        let fox = digits.parse::<f64>().unwrap() * scale;
        println!(
            "{} MiB of {data}: {fox:.3} s, Gc.compact ÷ fox {:.2}",
            MILLIONS_OF_PAIRS * 8,
            ocaml / fox
        );
    }
}

fn scale() {
    let [small, large] = best_of(
        3,
        [1000, 10_000].map(|count| {
            let define = |i| {
                format!(
                    "def f{i}(n, l): if n == 0: l[0] else: {i} + f{}(n - 1, (n, l)) % 100\n",
                    i / 2
                )
            };
            let call = |i| format!("f{i}(input(0), (1, 2));\n");
            let source: String = (0..count).map(define).chain((0..count).map(call)).collect();
            let name = format!("{count}.fox");
            fs::write(&name, source + "0").unwrap();
            command(FOX, &["build", &name, "-o", "fox.exe"])
        }),
    );
    println!(
        "1,000 functions: {:.0} ms; 10,000 take {:.1} times as long",
        small.seconds * 1e3,
        large.seconds / small.seconds
    );
}

fn programs() -> BTreeMap<String, Sizes> {
    serde_json::from_slice(&fs::read(Path::new(HERE).join("manifest.json")).unwrap()).unwrap()
}

/// The commands that make `fox.exe` and `ocaml.exe` from `STEM.fox` and `STEM.ml`.
fn builders(stem: &str) -> [Command; 2] {
    // ocamlopt leaves files beside its source.
    fs::copy(format!("{stem}.ml"), "main.ml").unwrap();
    [
        command(FOX, &["build", &format!("{stem}.fox"), "-o", "fox.exe"]),
        command("ocamlopt", &["-O3", "main.ml", "-o", "ocaml.exe"]),
    ]
}

fn build_both(stem: &str) {
    best_of(1, builders(stem));
}

fn best_of<const N: usize>(runs: usize, mut commands: [Command; N]) -> [Measured; N] {
    let mut best = commands.each_mut().map(|command| measure(command, 0));
    for _ in 1..runs {
        let mut again = commands.iter_mut().map(|command| measure(command, 0));
        best = best.map(|earlier| faster(earlier, again.next().unwrap()));
    }
    best
}

fn faster(a: Measured, b: Measured) -> Measured {
    if a.seconds <= b.seconds { a } else { b }
}
