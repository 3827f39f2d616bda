//! Warns where indentation says that an `else` has ended, though it reaches on across a `;`.
//!
//! ```text
//! if n < 0: print(0) else: print(n);
//! n + 1                                  runs only when n >= 0
//! ```

use fox_source::{Diagnostic, SourceFile, Span};

use crate::syntax::{NodeId, NodeKind, Tree};

const TAB_WIDTH: usize = 8;

pub fn misleading_semicolons(file: &SourceFile, tree: &Tree) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let mut warned = rustc_hash::FxHashSet::default();
    for node in &tree.nodes {
        if let NodeKind::If { else_keyword, otherwise, .. } = node.kind
            && let Some((semicolon, next)) = outdented_step(file, tree, else_keyword, otherwise)
            && warned.insert(semicolon)
        {
            warnings.push(warning(else_keyword, semicolon, next));
        }
    }
    warnings
}

/// The first `;` of the branch after which a line starts no further in than the `else`'s line.
fn outdented_step(
    file: &SourceFile,
    tree: &Tree,
    else_keyword: Span,
    mut branch: NodeId,
) -> Option<(Span, Span)> {
    let else_line = file.line_number(else_keyword.start);
    let else_indent = indent(file, else_line).1;
    // A branch that starts on a line of its own, and not indented, claims nothing by its layout.
    let first_line = file.line_number(tree[branch].span.start);
    if first_line != else_line && indent(file, first_line).1 <= else_indent {
        return None;
    }
    let outdented = |next: Span| {
        let (start, width) = indent(file, file.line_number(next.start));
        start == next.start && width <= else_indent
    };
    while !tree[branch].bracketed {
        branch = match &tree[branch].kind {
            NodeKind::Let(_, rest) | NodeKind::Def(_, rest) => *rest,
            NodeKind::Sequence(leading, last) => {
                let following = leading.iter().skip(1).map(|&(next, _)| next).chain([*last]);
                let semicolons = leading.iter().map(|&(_, semicolon)| semicolon);
                let mut steps = semicolons.zip(following.map(|next| tree[next].span));
                if let Some(step) = steps.find(|&(_, next)| outdented(next)) {
                    return Some(step);
                }
                *last
            }
            _ => break,
        };
    }
    None
}

/// Where a line's text starts, as an offset and as a width on screen.
fn indent(file: &SourceFile, line: u32) -> (u32, usize) {
    let span = file.line_span(line);
    let blanks = file.slice(span).bytes().take_while(|byte| matches!(byte, b' ' | b'\t'));
    blanks.fold((span.start, 0), |(offset, width), byte| match byte {
        b'\t' => (offset + 1, (width + 1).next_multiple_of(TAB_WIDTH)),
        _ => (offset + 1, width + 1),
    })
}

fn warning(else_keyword: Span, semicolon: Span, next: Span) -> Diagnostic {
    Diagnostic::warning(
        "the indentation suggests that this `;` ends the `else`, but it does not",
        semicolon,
    )
    .related(else_keyword, "this branch reaches as far as it can")
    .related(Span { end: next.start + 1, ..next }, "so this runs only when the test is false")
    .help("to run it in both cases, write `(if …: … else: …);` in brackets; if not, indent it")
}
