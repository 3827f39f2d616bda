//! The `fox` command.

mod check;
mod cli;
mod files;
mod front_end;
mod native;
mod terminal;
mod test_lists;

use std::process::ExitCode;

use clap::Parser;

use cli::{Cli, Command};

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Run(options) => native::run(options),
        Command::Build(options) => native::build(options),
        Command::Check(options) => check::check(options),
        Command::Test(options) => test_lists::test(options),
    };
    outcome.unwrap_or_else(|error| {
        terminal::report(&error);
        ExitCode::FAILURE
    })
}
