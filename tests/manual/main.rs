//! What a new user meets: the manual, `--help`, the examples, and fox on a terminal.

mod examples;
mod pages;
mod shell;
#[path = "../support/mod.rs"]
mod support;
#[cfg(target_os = "linux")]
mod terminal;
#[allow(dead_code)]
#[path = "../teaching/toolchain.rs"]
mod toolchain;
