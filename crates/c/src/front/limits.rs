//! The limits on one file, and the check of those that show in its tokens.

use std::fmt::Write;

use fox_source::Diagnostic;
use rucc_base::Interner;
use rucc_diag::SourceMap;
use rucc_lex::Punct;
use rucc_pp::{Context, Preprocessor, Tok};
use rucc_session::{MemoryFileSystem, SearchPath};

use super::preprocess::{Preprocessed, spelling};
use super::rehearsal::too_many_tokens;

/// Those of its headers count, and so does each that a macro takes or gives.
pub const MOST_TOKENS: usize = 4_000_000;
pub const DEEPEST_MACRO: usize = 1000;
pub const DEEPEST_INCLUDE: u32 = 200;
/// A header counts each time that it is named, whether or not it is guarded.
pub const MOST_INCLUDES: usize = 20_000;
pub const MOST_INCLUDED_BYTES: usize = 32 << 20;
/// The most operators and branches that may hang on one another, each being a level of recursion.
pub const LONGEST_CHAIN: usize = 50_000;
/// The parser's own limit. Subscripts in a row have it too, as each looks through those before it.
const DEEPEST_BRACKET: usize = 256;
/// The front end makes an initialiser for each element of `[first ... last]`.
const LONGEST_RANGE: usize = 2_000_000;

/// What has led up to a token, within its statement.
#[derive(Clone, Copy, Default)]
struct Lead {
    chain: usize,
    subscripts: usize,
    /// The position of the innermost range that applies.
    range: Option<usize>,
}

#[derive(Default)]
struct Bracket {
    lead: Lead,
    /// Whether commas within it make a list.
    is_list: bool,
    /// The positions of the bracket, and of an ellipsis within it.
    start: usize,
    ellipsis: Option<usize>,
}

/// Yields the first limit that the tokens pass.
pub fn excess(source: &Preprocessed, names: &Interner) -> Option<Diagnostic> {
    let tokens = &source.tokens;
    let refusal = |at: usize, message| {
        Some(Diagnostic::error(message, source.locate(tokens[at].report_span())))
    };
    if tokens.len() > MOST_TOKENS {
        return refusal(MOST_TOKENS, too_many_tokens());
    }
    let is_else = |at: usize| tokens.get(at).is_some_and(|it| spelling(it, names) == "else");
    let mut open = vec![Bracket { is_list: true, ..Bracket::default() }];
    let (mut lead, mut ranges) = (Lead::default(), Vec::<(usize, String)>::new());
    for (at, token) in tokens.iter().enumerate() {
        let (previous, depth) = (tokens.get(at.wrapping_sub(1)), open.len() - 1);
        let follows = |wanted| previous.is_some_and(|previous| previous.is(wanted));
        match token.punct() {
            Some(opener @ (Punct::LBrace | Punct::LParen | Punct::LBracket)) => {
                let is_list = opener == Punct::LBrace
                    && (follows(Punct::Eq) || open[depth].is_list && !follows(Punct::RParen));
                let is_next = opener == Punct::LBracket && follows(Punct::RBracket);
                lead.subscripts = if is_next { lead.subscripts + 1 } else { 0 };
                open.push(Bracket { lead, is_list, start: at, ellipsis: None });
            }
            Some(closer @ (Punct::RParen | Punct::RBracket | Punct::RBrace)) if depth > 0 => {
                let closed = open.remove(depth);
                lead = match closer {
                    Punct::RBrace if !is_else(at + 1) => open[depth - 1].lead,
                    Punct::RBrace => closed.lead,
                    _ => Lead { chain: closed.lead.chain + 1, ..closed.lead },
                };
                if let Some(ellipsis) = closed.ellipsis.filter(|_| closer == Punct::RBracket) {
                    let text = |part: &[Tok]| {
                        Vec::from_iter(part.iter().map(|it| spelling(it, names))).join(" ")
                    };
                    let (first, last) = (
                        text(&tokens[closed.start + 1..ellipsis]),
                        text(&tokens[ellipsis + 1..at]),
                    );
                    let outer = lead.range.replace(ranges.len()).map_or("1", |it| &ranges[it].1);
                    ranges.push((ellipsis, format!("{outer} * (({last}) - ({first}) + 1)")));
                }
            }
            Some(Punct::Semi) if is_else(at + 1) => {}
            Some(Punct::Semi) => lead = open[depth].lead,
            Some(Punct::Comma) if open[depth].is_list => lead = open[depth].lead,
            Some(Punct::Ellipsis) => open[depth].ellipsis = Some(at),
            Some(_) => lead.chain += 1,
            // As in `do do`, or `sizeof sizeof`.
            None if previous.and_then(|it| it.ident()).is_some() && !is_else(at - 1) => {
                lead.chain += 1
            }
            None => {}
        }
        if open.len() - 1 > DEEPEST_BRACKET {
            return refusal(
                at,
                format!("brackets are nested here deeper than the limit of {DEEPEST_BRACKET}"),
            );
        }
        if lead.subscripts >= DEEPEST_BRACKET {
            return refusal(
                at,
                format!("this has more than the limit of {DEEPEST_BRACKET} subscripts"),
            );
        }
        if lead.chain > LONGEST_CHAIN {
            let message = format!(
                "this statement has more than the limit of {LONGEST_CHAIN} operators and branches"
            );
            return refusal(at, message).map(|error| error.help("split it up"));
        }
    }
    let message = format!("this range covers more than the limit of {LONGEST_RANGE} elements");
    refusal(too_long(&ranges)?, message).map(|error| error.help("fill the array in a loop"))
}

/// Has `#if` work out the length of each range, which it can unless that depends on a declaration.
fn too_long(ranges: &[(usize, String)]) -> Option<usize> {
    let (mut text, mut map, mut names) = (String::new(), SourceMap::new(), Interner::new());
    for (at, length) in ranges {
        _ = writeln!(text, "#if {length} > {LONGEST_RANGE}\n{at}\n#endif");
    }
    let file = map.add("ranges", Some(text).filter(|text| !text.is_empty())?).ok()?;
    let (files, search) = (MemoryFileSystem::new(), SearchPath::new());
    let found =
        Preprocessor::new().run(file, &mut Context::new(&mut names, &mut map, &files, &search));
    spelling(found.first()?, &names).parse().ok()
}
