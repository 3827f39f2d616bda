//! The `fox` command.

mod check;
mod cli;
mod files;
mod front_end;
mod headers;
mod marking;
mod native;
mod teaching;
mod terminal;
mod test_lists;

use std::process::ExitCode;

use clap::Parser;

use cli::{Cli, Command, Language, RunOptions, TestOptions};

fn main() -> ExitCode {
    let outcome = match Cli::parse_from(cli::with_collector_files(std::env::args_os())).command {
        Command::Run(options) => run(options),
        Command::Build(options) => native::build(options),
        Command::Check(options) => check::check(options),
        Command::Test(options) => test(options),
        Command::Asm(options) => teaching::asm(options),
        Command::Frames(options) => teaching::frames(options),
        Command::Trace(options) => teaching::trace(options),
        Command::Draw(options) => teaching::draw(options),
        Command::Quiz(options) => teaching::quiz(options),
        Command::Debug(options) => teaching::debug(options),
        Command::View(options) => teaching::view(options),
    };
    outcome.unwrap_or_else(|error| {
        terminal::report(&error);
        ExitCode::FAILURE
    })
}

fn run(options: RunOptions) -> anyhow::Result<ExitCode> {
    let falls_back = fox_native::runner().is_none() && options.simulator.code.machine.is_none();
    let is_c = options.source.language().is_some_and(|language| language != Language::Fox);
    if options.simulator.is_chosen()? || options.least_heap || is_c || falls_back {
        teaching::run(options)
    } else {
        native::run(options)
    }
}

fn test(options: TestOptions) -> anyhow::Result<ExitCode> {
    if marking::is_asked_for(&options)? {
        marking::mark(options)
    } else {
        test_lists::test(options)
    }
}
