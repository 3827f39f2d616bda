//! From a program's text and its options to something that a teaching machine can run.
//!
//! The command line and the playground both come through here. So it starts no thread, and
//! reads a file only by asking its caller.

mod convention;
mod language;
mod options;

use std::path::Path;

use anyhow::Result;
use fox_frames::routine::Program;
use fox_heap::Layout;
use fox_machines::ia32;
use fox_sim::Executable;
use fox_source::{Diagnostic, SourceFile, Sources};

pub use convention::choose_convention;
pub use language::*;
pub use options::*;

/// Reads a further file that a program or an option names.
pub type Files<'a> = &'a (dyn Fn(&Path) -> Result<SourceFile> + Sync);

pub struct Compilation {
    /// Absent when any diagnostic is an error.
    pub program: Option<Program>,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    layout: Layout,
}

/// Fails if the options do not fit the program. Mistakes in the program itself are diagnostics.
/// It recurses as deep as the source nests: see [`fox_lang::stack_bytes`].
pub fn compile(
    file: SourceFile,
    language: Language,
    code: &CodeOptions,
    files: Files,
) -> Result<Compilation> {
    let layout = code.layout(Path::new(file.name()));
    let Language::Fox = language;
    let fox_lang::Compilation { program, diagnostics } = fox_lang::compile(&file);
    let (choice, language) = (code.convention.last(), fox_frames::procedure::Language::Fox);
    let convention =
        choose_convention(choice.map(String::as_str), &ia32::ARCHITECTURE, language, files)?;
    let links = code.nested != Some(Nested::Closures);
    let options = fox_frames::fox::Options { layout, tail_calls: !code.no_tail_calls, links };
    let module = program.map(|core| fox_frames::fox::lower(&core, &file, options));
    let program = module.transpose()?.map(|it| fox_frames::lay_out(it, convention, code.level()));
    Ok(Compilation { program, sources: file.into(), diagnostics, layout })
}

impl Compilation {
    pub fn load(self) -> Option<Executable> {
        Some(Executable::new(ia32::assemble(self.program?), self.sources, self.layout))
    }
}
