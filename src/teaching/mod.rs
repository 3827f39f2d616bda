//! The commands of the teaching path: `fox asm`, `trace`, `draw`, `quiz`, and `fox run` on a teaching machine.

mod debug;
mod draw;
mod moments;
mod options;
mod quiz;
mod run;
mod stopping;
mod tour;
mod trace;

use std::process::ExitCode;

use anyhow::Result;
use fox_driver::{Compilation, Language};
use fox_machines::ia32;
use fox_sim::{Executable, Run};
use fox_source::SourceFile;

use crate::cli::SourceOptions;
use crate::{files, front_end, terminal};
pub use debug::{DebugOptions, debug};
pub use draw::draw;
pub use fox_driver::{CodeOptions, LayoutName, Machine, SimulatorOptions};
pub use options::{AsmOptions, DrawOptions, QuizOptions, TraceOptions};
pub use quiz::quiz;
pub use run::run;
pub use stopping::DEFAULT_MAX_STEPS;
pub use trace::trace;

pub fn asm(options: AsmOptions) -> Result<ExitCode> {
    options.code.require_teaching_machine("fox asm")?;
    let Compilation { program, sources, .. } = compile(&options.source, &options.code)?;
    let Some(program) = program else { return Ok(ExitCode::FAILURE) };
    terminal::print(ia32::listing(&program, &sources, options.syntax.into()).to_string())?;
    Ok(ExitCode::SUCCESS)
}

/// Shows the program's errors and warnings.
fn compile(source: &SourceOptions, code: &CodeOptions) -> Result<Compilation> {
    let file = files::read_program(&source.file, source.language)?;
    let language = source.language.or(files::language_of(&source.file)).unwrap_or(Language::Fox);
    let compilation = front_end::with_stack_for(&file, || {
        fox_driver::compile(file.clone(), language, code, &files::read_text)
    })??;
    front_end::show(&file, &compilation.diagnostics);
    Ok(compilation)
}

/// Returns `None` once it has shown the program's errors.
fn load(source: &SourceOptions, code: &CodeOptions) -> Result<Option<Executable>> {
    Ok(compile(source, code)?.load())
}

/// Shows a run's warnings, and its error if it has one.
fn show_findings(run: &Run, file: &SourceFile) -> ExitCode {
    front_end::show(file, run.warnings());
    run.error().map_or(ExitCode::SUCCESS, |report| {
        terminal::complain(report);
        ExitCode::FAILURE
    })
}

fn show_statistics(run: &Run, compile_time: std::time::Duration, run_time: std::time::Duration) {
    let fox_sim::Statistics { steps, allocated_words, collections, heap_words } = run.statistics();
    terminal::complain(format_args!(
        "compile time  {compile_time:.2?}\nrun time      {run_time:.2?}\nsteps         {steps}\n\
         allocated     {allocated_words} words\ncollections   {collections}\nheap          {heap_words} words\n"
    ));
}
