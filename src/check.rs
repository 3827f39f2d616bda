//! `fox check`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use fox_source::{Diagnostic, SourceFile};
use serde::Serialize;

use crate::cli::{CheckOptions, Format};
use crate::{files, front_end, terminal};

/// One element of `--format json`. A file that cannot be read has no line and no column.
#[derive(Default, Serialize)]
struct Finding {
    file: String,
    severity: &'static str,
    message: String,
    line: Option<u32>,
    column: Option<u32>,
    help: Option<String>,
}

pub fn check(options: CheckOptions) -> Result<ExitCode> {
    let (mut findings, mut all_sound) = (Vec::new(), true);
    for path in &options.files {
        let checked = files::read_program(path, options.language).and_then(|file| {
            front_end::with_stack_for(&file, || match options.format {
                Format::Text => front_end::compile(&file).is_some(),
                Format::Json => {
                    let compilation = fox_lang::compile(&file);
                    findings.extend(
                        compilation.diagnostics.into_iter().map(|found| finding(&file, found)),
                    );
                    compilation.program.is_some()
                }
            })
        });
        all_sound &= checked.unwrap_or_else(|error| {
            match options.format {
                Format::Text => terminal::report(&error),
                Format::Json => findings.push(unreadable(path, &error)),
            }
            false
        });
    }
    if options.format == Format::Json {
        terminal::print(serde_json::to_string_pretty(&findings)? + "\n")?;
    }
    Ok(if all_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn finding(file: &SourceFile, diagnostic: Diagnostic) -> Finding {
    let position = file.position(diagnostic.primary.span.start);
    Finding {
        file: file.name().into(),
        severity: diagnostic.severity.name(),
        message: diagnostic.message,
        line: Some(position.line),
        column: Some(position.column),
        help: diagnostic.help,
    }
}

fn unreadable(path: &Path, error: &anyhow::Error) -> Finding {
    Finding {
        file: path.display().to_string(),
        severity: "error",
        message: format!("{error:#}"),
        ..Finding::default()
    }
}
