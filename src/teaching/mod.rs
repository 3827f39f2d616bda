//! The commands of the teaching path: `fox asm`, `fox trace`, and `fox run` on a teaching machine.

mod moments;
mod options;
mod run;
mod stopping;
mod trace;

use std::process::ExitCode;

use anyhow::Result;
use fox_frames::routine::Program;
use fox_machines::ia32;
use fox_sim::{Executable, Run};
use fox_source::SourceFile;

use crate::cli::SourceOptions;
use crate::{files, front_end, terminal};
pub use options::{AsmOptions, CodeOptions, LayoutName, Machine, SimulatorOptions, TraceOptions};
pub use run::run;
pub use stopping::DEFAULT_MAX_STEPS;
pub use trace::trace;

pub fn asm(options: AsmOptions) -> Result<ExitCode> {
    options.code.require_teaching_machine("fox asm")?;
    let Some((program, file)) = compile(&options.source, &options.code)? else {
        return Ok(ExitCode::FAILURE);
    };
    terminal::print(ia32::listing(&program, &file.into(), options.syntax.into()).to_string())?;
    Ok(ExitCode::SUCCESS)
}

/// Returns `None` once it has shown the program's errors, as does [`load`].
fn compile(source: &SourceOptions, code: &CodeOptions) -> Result<Option<(Program, SourceFile)>> {
    let file = files::read_program(&source.file, source.language)?;
    let options = fox_frames::fox::Options {
        layout: code.layout(&source.file),
        tail_calls: !code.no_tail_calls,
    };
    let module = front_end::with_stack_for(&file, || {
        front_end::compile(&file).map(|core| fox_frames::fox::lower(&core, &file, options))
    })?;
    Ok(module.map(|module| (fox_frames::lay_out(module), file)))
}

fn load(source: &SourceOptions, code: &CodeOptions) -> Result<Option<Executable>> {
    let layout = code.layout(&source.file);
    Ok(compile(source, code)?
        .map(|(program, file)| Executable::new(ia32::assemble(program), file.into(), layout)))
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
