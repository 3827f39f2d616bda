//! The preprocessor, and the files that it may read.

use std::io;
use std::path::Path;

use fox_source::{Diagnostic, SourceFile, Span};
use rucc_base::Interner;
use rucc_diag::{FileId, Named, Severity, SourceBytes, SourceMap};
use rucc_pp::{Context, Predef, Preprocessor, PrintOptions, Timestamp, Tok};
use rucc_session::{Control, FileSystem, OptLevel, Pic, Protector, SearchPath};
use rucc_target::{CodeModel, Isa, TargetInfo, wasm};

use super::{STANDARD, ia32};
use crate::tree::Program;
use crate::{Options, headers};

const WRONG_ARGUMENT_COUNT: &str = "E0312";

pub struct Preprocessed {
    pub tokens: Vec<Tok>,
    pub preprocessor: Preprocessor,
    pub map: SourceMap,
    main: FileId,
    /// For each file of `map`, where it starts among the program's sources.
    starts: Vec<u32>,
}

struct Files<'a>(&'a Options<'a>);

pub fn expand(file: &SourceFile, options: &Options, program: &mut Program) -> String {
    let mut names = Interner::new();
    let Some(mut done) = Preprocessed::new(file, options, &ia32(), &mut names, program) else {
        return String::new();
    };
    done.tokens.retain(|token| !done.map.is_system(token.report_span().lo));
    let style = PrintOptions { line_markers: false };
    rucc_pp::print(done.main, &done.tokens, &[], &done.map, &names, style)
}

impl Preprocessed {
    /// Yields nothing if it has reported an error.
    pub fn new(
        file: &SourceFile,
        options: &Options,
        target: &TargetInfo,
        names: &mut Interner,
        program: &mut Program,
    ) -> Option<Preprocessed> {
        let (mut map, mut search, files) = (SourceMap::new(), SearchPath::new(), Files(options));
        options.include_folders.iter().for_each(|folder| search.push_bracket(folder));
        search.push_system(headers::FOLDER);
        search.push_system(rucc_session::runtime::DIR);
        let main = map.add(file.name(), file.text().to_owned()).expect("one file fits");
        let mut context = Context::new(names, &mut map, &files, &search);
        context.lex = rucc_lex::Options::for_dialect(STANDARD, true, false);
        let mut preprocessor = Preprocessor::new();
        preprocessor.predefine(target, &predefinitions(options), &mut context).expect("they fit");
        // fox's own definitions replace some of the library's, which is nothing to warn of.
        let mut findings = preprocessor.take_diagnostics();
        findings.retain(|finding| finding.severity.is_fatal());
        let tokens = preprocessor.run(main, &mut context);

        let mut starts = Vec::new();
        for file in map.files() {
            let known = program.file_starts.get(&file.name).copied();
            let start = known
                .or_else(|| program.sources.add(SourceFile::from_bytes(&file.name, file.bytes())));
            let Some(start) = start else {
                let message = "the program's files are larger than 2 GiB in all";
                program.diagnostics.push(Diagnostic::error(message, Span::default()));
                return None;
            };
            program.file_starts.insert(file.name.clone(), start);
            starts.push(start);
        }
        findings.extend(preprocessor.take_diagnostics());
        let done = Preprocessed { tokens, preprocessor, map, main, starts };
        let findings: Vec<_> = findings.iter().filter_map(|each| done.explain(each)).collect();
        let is_sound = !findings.iter().any(Diagnostic::is_error);
        program.diagnostics.extend(findings);
        is_sound.then_some(done)
    }

    /// The same stretch of text, among the program's sources.
    pub fn locate(&self, span: rucc_diag::Span) -> Span {
        let start = self.map.real(span.lo);
        let Some(file) = self.map.lookup_file(start).filter(|_| !span.is_dummy()) else {
            return Span { start: self.starts[0], end: self.starts[0] };
        };
        let start = start - self.map.file(file).start + self.starts[file.index()];
        Span { start, end: start + span.len() }
    }

    fn explain(&self, finding: &rucc_diag::Diagnostic) -> Option<Diagnostic> {
        let diagnostic = diagnostic(finding, |span| self.locate(span))?;
        Some(if finding.code == Some(WRONG_ARGUMENT_COUNT) && finding.message.contains("many") {
            diagnostic
                .note("a macro's arguments are split at every comma that is not inside parentheses of its own")
                .help("to pass a whole list as one argument, put it in a second pair: `MACRO((a, b))`")
        } else if finding.message.ends_with("file not found") {
            Diagnostic { related: Vec::new(), notes: Vec::new(), ..diagnostic }.help(
                "`#include` reaches the C library's headers, the folders of the program's files and those given with `-I`",
            )
        } else {
            diagnostic
        })
    }
}

/// Yields nothing for a warning that gcc gives only when it is asked.
pub fn diagnostic(
    finding: &rucc_diag::Diagnostic,
    mut locate: impl FnMut(rucc_diag::Span) -> Span,
) -> Option<Diagnostic> {
    let (message, span) = (finding.message.clone(), locate(finding.span));
    let mut diagnostic = match finding.severity {
        Severity::Error | Severity::Ice => Diagnostic::error(message, span),
        Severity::Warning if !Named::default().silenced(finding) => {
            Diagnostic::warning(message, span)
        }
        _ => return None,
    };
    for child in &finding.children {
        diagnostic = match child.severity {
            Severity::Help => diagnostic.help(&child.message),
            _ if child.span.is_dummy() || child.span == finding.span => {
                diagnostic.note(&child.message)
            }
            _ => diagnostic.related(locate(child.span), &child.message),
        };
    }
    Some(diagnostic)
}

/// Every field is given, since the library's own default reads the clock.
fn predefinitions(options: &Options) -> Predef {
    let mut defines = vec!["__fox__".to_owned()];
    if options.target.big_endian {
        defines.push("__BYTE_ORDER__=__ORDER_BIG_ENDIAN__".into());
    }
    defines.extend_from_slice(options.definitions);
    Predef {
        std: STANDARD,
        timestamp: Timestamp::from_unix(0),
        defines,
        undefines: Vec::new(),
        gnu_extensions: true,
        gnu89_inline: false,
        gnuc: Default::default(),
        gnuc_given: false,
        msc: Default::default(),
        ms_dll_runtime: false,
        ms_extensions: None,
        opt_level: OptLevel::O0,
        hosted: true,
        pic: Pic::Executable,
        code_model: CodeModel::Small,
        glibc_minor: None,
        trapping_math: true,
        math: Default::default(),
        exceptions: false,
        isa: Isa::baseline(),
        wasm: wasm::Cpu::default().features(),
        vector: false,
        soft_float: false,
        strict_align: false,
        branch_protection: Default::default(),
        protector: Protector::None,
        address: false,
        control: Control::None,
        assembler: false,
    }
}

impl FileSystem for Files<'_> {
    fn read(&self, path: &Path) -> io::Result<SourceBytes> {
        let text = match path.strip_prefix(headers::FOLDER) {
            Ok(name) => headers::text(name).map(SourceBytes::new),
            Err(_) => {
                (self.0.read_header)(path).map(|file| SourceBytes::new(file.text().to_owned()))
            }
        };
        text.ok_or(io::ErrorKind::NotFound.into())
    }
}

impl std::fmt::Debug for Files<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("the program's files")
    }
}
