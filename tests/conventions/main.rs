//! C on every machine and under every convention, and what `fox frames` and the call tree say of it.
//!
//! For a longer campaign of random conventions: `FOX_SEEDS=0..2000 cargo test --test conventions`.

mod agreement;
mod arithmetic;
mod files;
mod lessons;
mod linking;
mod listings;
#[path = "../support/mod.rs"]
mod support;
#[allow(dead_code)]
#[path = "../teaching/toolchain.rs"]
mod toolchain;

use serde_json::Value;
use support::{Run, fox};

const MACHINES: [&str; 3] = ["ia32", "sm213", "lc2200"];

/// A command line, at the root of the repository.
fn command(line: &str, input: &str) -> Run {
    Run::of(
        fox().current_dir(env!("CARGO_MANIFEST_DIR")).args(line.split_whitespace()),
        input.as_bytes(),
    )
}

/// A command line, with a C program on standard input.
fn piped(line: &str, source: &str) -> Run {
    command(&format!("{line} --language c -"), source)
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn items(list: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[track_caller]
fn named<'a>(list: &'a Value, key: &str, name: &str) -> &'a Value {
    items(list).find(|each| each[key] == name).unwrap_or_else(|| panic!("no {name} in {list}"))
}
