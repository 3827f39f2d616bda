//! The teaching path: FOX on the simulated IA-32.
//!
//! For a longer campaign of random programs: `FOX_SEEDS=0..5000 cargo test --test teaching`.

mod agreement;
mod commands;
mod conventions;
mod hardware;
mod lessons;
mod library;
mod processor;
mod stepping;
#[path = "../support/mod.rs"]
mod support;
mod toolchain;

use serde_json::Value;

use support::{Run, fox, fox_in};

const LAYOUTS: [&str; 3] = ["compact", "course", "padded"];

/// A command line, in the folder of the lessons.
fn lesson(line: &str) -> Run {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/lessons");
    fox_in(folder, &line.split_whitespace().collect::<Vec<_>>())
}

/// A command line, with a program on standard input.
fn piped(line: &str, source: &str) -> Run {
    let (command, rest) = line.split_once(' ').unwrap_or((line, ""));
    let arguments = [command, "--language", "fox", "-"].into_iter().chain(rest.split_whitespace());
    Run::of(fox().args(arguments), source.as_bytes())
}

fn snapshots(json_lines: &str) -> Vec<Value> {
    json_lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
