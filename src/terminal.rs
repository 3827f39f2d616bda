//! Writing to the standard streams without a panic when they are closed.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::{Context, Result};

use crate::progress::out_of_the_way;

/// Writes to standard output. If its reader has gone, fox ends quietly.
pub fn print(text: impl Display) -> Result<()> {
    let mut stdout = io::stdout().lock();
    written(out_of_the_way(|| write!(stdout, "{text}").and_then(|()| stdout.flush())))
}

/// Takes the result of a write to standard output, as [`print`] does.
pub fn written<T>(result: io::Result<T>) -> Result<T> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
        result => result.context("cannot write the output"),
    }
}

/// Writes to standard error, with colours only where a terminal wants them. If that fails, there
/// is nowhere left to say so.
pub fn complain(text: impl Display) {
    _ = out_of_the_way(|| anstream::stderr().write_all(text.to_string().as_bytes()));
}

pub fn report(error: &anyhow::Error) {
    complain(format_args!("error: {error:#}\n"));
}
