//! Messages about a source file: built as data, and worded for the screen in one place.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::{SourceFile, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        }
    }
}

/// Words attached to a place.
#[derive(Clone, Debug)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// Where the trouble is.
    pub primary: Label,
    /// Other places that explain it.
    pub related: Vec<Label>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>, span: Span) -> Diagnostic {
        Diagnostic {
            severity: Severity::Error,
            message: message.into(),
            primary: Label { span, text: String::new() },
            related: Vec::new(),
            help: None,
        }
    }

    pub fn warning(message: impl Into<String>, span: Span) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(message, span) }
    }

    pub fn label(mut self, text: impl Into<String>) -> Diagnostic {
        self.primary.text = text.into();
        self
    }

    pub fn related(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        self.related.push(Label { span, text: text.into() });
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Diagnostic {
        self.help = Some(text.into());
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The message and its line number, on one line.
    pub fn render_briefly(&self, file: &SourceFile) -> String {
        let line = file.line_number(self.primary.span.start);
        format!("{}: {} at {}:{line}", self.severity.name(), self.message, file.name())
    }

    /// The message with its source lines. `coloured` adds ANSI styles.
    pub fn render(&self, file: &SourceFile, coloured: bool) -> String {
        // The renderer indexes all the text that it is given, so it gets only the lines in use.
        let spans = || self.related.iter().chain([&self.primary]).map(|label| label.span);
        let first_line = file.line_number(spans().map(|span| span.start).min().unwrap_or(0));
        let last_line = file.line_number(spans().map(|span| span.end).max().unwrap_or(0));
        let shown = file.line_span(first_line).to(file.line_span(last_line));

        let primary = std::iter::once((AnnotationKind::Primary, &self.primary));
        let related = self.related.iter().map(|label| (AnnotationKind::Context, label));
        let annotations = primary.chain(related).map(|(kind, Label { span, text })| {
            let within = Span { start: span.start - shown.start, end: span.end - shown.start };
            kind.span(within.range()).label((!text.is_empty()).then_some(text.as_str()))
        });
        let snippet = Snippet::source(file.slice(shown))
            .line_start(first_line as usize)
            .path(file.name())
            .annotations(annotations);
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let report = level
            .primary_title(&self.message)
            .element(snippet)
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        if coloured { Renderer::styled() } else { Renderer::plain() }.render(&[report])
    }
}

/// The candidate that `name` is most likely a slip for, if any is close enough.
pub fn nearest_name<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    // Comparing takes time in the product of the lengths, and nobody types a name this long.
    const LONGEST: usize = 100;
    let (lower, most_edits) = (name.to_lowercase(), name.len().div_ceil(3).min(name.len() / 2));
    candidates
        .into_iter()
        .filter(|other| other.len() <= LONGEST && other.len().abs_diff(name.len()) <= most_edits)
        .map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), other))
        .filter(|&(edits, other)| edits <= most_edits && other != name)
        .min()
        .map(|(_, other)| other)
}

/// `1 argument`, `2 arguments`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
