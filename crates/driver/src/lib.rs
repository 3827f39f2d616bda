//! From a program's text and its options to something that a teaching machine can run.
//!
//! The command line and the playground both come through here. So it starts no thread, and
//! reads a file only by asking its caller.

mod assembly;
mod c;
mod c_trial;
mod collector;
mod convention;
mod language;
mod options;
mod trial;

use std::path::Path;

use anyhow::{Result, ensure};
use fox_frames::symbols::Symbols;
use fox_heap::Layout;
use fox_machines::{Image, ia32};
use fox_sim::Executable;
use fox_source::{Diagnostic, SourceFile, Sources};

pub use c::expand;
pub use c_trial::argument_name;
pub use convention::{check_convention, choose_convention};
pub use language::*;
pub use options::*;
pub use trial::{check_trial, with_call};

/// A stack that is deep enough to compile any program.
pub const MOST_STACK_BYTES: usize = fox_c::STACK_BYTES;

/// Reads a further file that a program or an option names.
pub type Files<'a> = &'a (dyn Fn(&Path) -> Result<SourceFile> + Sync);

pub struct Request<'a> {
    /// At least one. Those of a C program are linked.
    pub files: Vec<SourceFile>,
    pub language: Language,
    pub code: &'a CodeOptions,
    /// Whether it is to run, and so must be whole. Otherwise it may use names that it does not define.
    pub is_run: bool,
    pub read: Files<'a>,
    /// For `#include`, which is the program's own doing and so may reach less.
    pub read_header: Files<'a>,
}

pub struct Compilation {
    /// Absent when any diagnostic is an error.
    pub image: Option<Image>,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    layout: Layout,
    symbols: Option<Symbols>,
    /// In place of `program`, if it was written as assembly.
    written: Option<assembly::Written>,
    collector: Option<Box<Compilation>>,
}

/// Fails if the options do not fit the program. Mistakes in the program itself are diagnostics.
/// It recurses as deep as the source nests: see [`Request::stack_bytes`].
pub fn compile(request: Request) -> Result<Compilation> {
    let is_assembly =
        |file: &SourceFile| language_of(file.name().as_ref()) == Some(Language::Assembly);
    let has_assembly =
        request.language == Language::Assembly || request.files[1..].iter().any(is_assembly);
    ensure!(has_assembly || request.code.dialect.is_none(), "`--dialect` is for LC-2200 assembly");
    match request.language {
        Language::Fox => compile_fox(request),
        Language::C if has_assembly => assembly::compile(&request),
        Language::C => c::compile(&request),
        Language::Assembly => assembly::compile(&request),
    }
}

fn compile_fox(Request { mut files, code, read, read_header, .. }: Request) -> Result<Compilation> {
    ensure!(files.len() == 1, "a FOX program is one file");
    let for_c = !code.include.is_empty() || !code.define.is_empty();
    let has_collector = !code.collector.is_empty();
    has_collector.then(|| collector::check_options(code)).transpose()?;
    ensure!(!for_c || has_collector, "`-I` and `-D` are for C, and this program is FOX");
    let (file, machine) = (with_call(files.remove(0), code)?, code.architecture());
    ensure!(
        *machine == ia32::ARCHITECTURE,
        "FOX runs natively or on IA-32. Only C runs on {}",
        machine.title
    );
    let layout = code.layout(Path::new(file.name()));
    let fox_lang::Compilation { program, mut diagnostics } = fox_lang::compile(&file);
    let convention = code.convention(fox_frames::procedure::Language::Fox, read)?;
    let links = code.nested != Some(Nested::Closures);
    let options = fox_frames::fox::Options { layout, tail_calls: !code.no_tail_calls, links };
    let module = program.map(|core| fox_frames::fox::lower(&core, &file, options));
    let module = module.transpose()?;
    let mut collector = has_collector
        .then(|| collector::compile(&file, code, read, read_header).map(Box::new))
        .transpose()?;
    if let Some(collector) = &mut collector {
        diagnostics.extend(module.as_ref().and_then(collector::refuse_closures));
        diagnostics.append(&mut collector.diagnostics);
    }
    let module = module.filter(|_| !diagnostics.iter().any(Diagnostic::is_error));
    let image = module.map(|it| ia32::assemble(fox_frames::lay_out(it, convention, code.level())));
    let sources = collector.as_ref().map_or_else(|| file.into(), |it| it.sources.clone());
    Ok(Compilation { image, sources, diagnostics, layout, symbols: None, written: None, collector })
}

impl Request<'_> {
    /// A stack that is deep enough to compile it.
    pub fn stack_bytes(&self) -> usize {
        match self.language {
            Language::Fox if !self.code.collector.is_empty() => {
                fox_c::STACK_BYTES.max(fox_lang::stack_bytes(&self.files[0]))
            }
            Language::Fox => fox_lang::stack_bytes(&self.files[0]),
            Language::C | Language::Assembly => fox_c::STACK_BYTES,
        }
    }
}

impl Compilation {
    fn of_assembly(
        written: Option<assembly::Written>,
        sources: Sources,
        diagnostics: Vec<Diagnostic>,
    ) -> Compilation {
        Compilation {
            image: None,
            sources,
            diagnostics,
            layout: Layout::Compact,
            symbols: None,
            written,
            collector: None,
        }
    }

    /// Absent if it was not written as assembly, or has errors.
    pub fn assembly(&self) -> Option<&fox_machines::assembly::Assembly> {
        self.written.as_ref().map(|(assembly, _)| assembly)
    }

    pub fn load(self) -> Option<Executable> {
        if let Some((assembly, convention)) = self.written {
            return Some(Executable::of_assembly(assembly, convention, self.sources));
        }
        let executable = Executable::new(self.image?, self.sources, self.layout);
        if let Some(Compilation { image, sources, layout, symbols, .. }) =
            self.collector.map(|it| *it)
        {
            return executable.with_collector(Executable::new(image?, sources, layout), symbols?);
        }
        Some(self.symbols.into_iter().fold(executable, Executable::with_symbols))
    }
}
