//! The part of NASM's preprocessor that homework uses: `%define` for a name, and `%macro`.

use std::rc::Rc;

use fox_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::read::Reader;
use super::tokens::{Cursor, Kind, Token};
use crate::{Parsed, mistake};

const DEEPEST: usize = 32;
/// How many tokens macros may make in one file.
const MOST_TOKENS: usize = 1 << 22;

type Line<'a> = Vec<Token<'a>>;

#[derive(Default)]
pub struct Macros<'a> {
    names: FxHashMap<String, Line<'a>>,
    bodies: FxHashMap<String, Rc<Body<'a>>>,
    /// The one whose lines are being read.
    open: Option<(String, Span, Body<'a>)>,
    uses: usize,
    tokens_made: usize,
}

struct Body<'a> {
    parameters: usize,
    lines: Vec<Line<'a>>,
}

impl<'a> Macros<'a> {
    pub fn unfinished(&self) -> Option<Diagnostic> {
        self.open
            .as_ref()
            .map(|&(_, span, _)| *mistake("this macro does not end", span, "add `%endmacro`"))
    }

    fn spend(&mut self, tokens: usize, depth: usize, span: Span) -> Parsed<()> {
        self.tokens_made += tokens + 1;
        if depth > DEEPEST || self.tokens_made > MOST_TOKENS {
            let fix = format!("macros may nest {DEEPEST} deep, and make {MOST_TOKENS} tokens");
            return Err(mistake("this macro makes too much", span, fix));
        }
        Ok(())
    }

    /// What a name makes takes the place of its use.
    fn substitute(&mut self, line: Line<'a>, depth: usize, out: &mut Line<'a>) -> Parsed<()> {
        for token in line {
            let Some(body) = (match &token.kind {
                Kind::Name(name) => self.names.get(&**name),
                _ => None,
            }) else {
                out.push(token);
                continue;
            };
            let body: Line =
                body.iter().map(|it| Token { kind: it.kind.clone(), span: token.span }).collect();
            self.spend(body.len(), depth, token.span)?;
            self.substitute(body, depth + 1, out)?;
        }
        Ok(())
    }
}

impl<'a> Reader<'a> {
    pub(super) fn preprocess(&mut self, line: Line<'a>, depth: usize) -> Parsed<()> {
        let mut cursor = Cursor::new(&line);
        let is_directive = cursor.eat('%');
        if let Some((name, span, mut body)) = self.macros.open.take() {
            if is_directive && cursor.eat_word("endmacro") {
                self.macros.bodies.insert(name, body.into());
            } else {
                body.lines.push(line);
                self.macros.open = Some((name, span, body));
            }
            return Ok(());
        }
        if is_directive {
            return self.macro_directive(cursor);
        }
        let mut plain = Vec::new();
        self.macros.substitute(line, 0, &mut plain)?;
        let (label, rest) = plain.split_at(if Cursor::new(&plain).is_at(1, ':') { 2 } else { 0 });
        match Cursor::new(rest).peek_name().and_then(|name| self.macros.bodies.get(name)).cloned() {
            Some(body) => self.statement(label).and_then(|()| self.expand(&body, rest, depth)),
            None => self.statement(&plain),
        }
    }

    fn macro_directive(&mut self, mut cursor: Cursor<'_, 'a>) -> Parsed<()> {
        let directive = cursor.expect_name()?.0.to_ascii_lowercase();
        let refusal = |what: &str, span| {
            mistake(
                format!("fox has no {what}"),
                span,
                "it has `%define NAME VALUE`, `%assign` and `%macro`; name further files on the command line",
            )
        };
        if !matches!(directive.as_str(), "define" | "xdefine" | "assign" | "macro") {
            return Err(refusal(&format!("`%{directive}`"), cursor.span));
        }
        let (name, span) = cursor.expect_name()?;
        if directive == "macro" {
            let parameters = self.constant(&mut cursor)? as usize;
            self.macros.open = Some((name.into(), span, Body { parameters, lines: Vec::new() }));
            return Ok(());
        }
        if cursor.is_at(0, '(') && cursor.here().start == span.end {
            return Err(refusal("`%define` with parameters", cursor.span));
        }
        let mut value = cursor.rest.to_vec();
        if directive == "assign" {
            self.macros.substitute(std::mem::take(&mut value), 0, &mut value)?;
            value =
                vec![Token { kind: Kind::Number(self.constant(&mut Cursor::new(&value))?), span }];
        }
        self.macros.names.insert(name.into(), value);
        Ok(())
    }

    /// The lines that it makes all have the place of its use.
    fn expand(&mut self, body: &Body<'a>, call: &[Token<'a>], depth: usize) -> Parsed<()> {
        let span = Cursor::new(call).span;
        let arguments: Vec<_> =
            call[1..].split(|it| it.kind == Kind::Mark(',')).filter(|it| !it.is_empty()).collect();
        if arguments.len() != body.parameters {
            let message =
                format!("this macro takes {}", fox_source::counted(body.parameters, "argument"));
            return Err(mistake(message, span, "put commas between them"));
        }
        self.macros.uses += 1;
        let number = self.macros.uses;
        for line in &body.lines {
            let (mut cursor, mut kinds) = (Cursor::new(line), Vec::new());
            while let Some(kind) = cursor.peek() {
                cursor.skip();
                match (kind, cursor.peek()) {
                    (Kind::Mark('%'), Some(&Kind::Number(at)))
                        if (1..=arguments.len() as i64).contains(&at) =>
                    {
                        kinds.extend(arguments[at as usize - 1].iter().map(|it| it.kind.clone()));
                        cursor.skip();
                    }
                    (Kind::Mark('%'), Some(Kind::Mark('%'))) => {
                        cursor.skip();
                        kinds.push(Kind::Name(
                            format!("..@{number}.{}", cursor.expect_name()?.0).into(),
                        ));
                    }
                    _ => kinds.push(kind.clone()),
                }
            }
            self.macros.spend(kinds.len(), depth, span)?;
            self.preprocess(
                kinds.into_iter().map(|kind| Token { kind, span }).collect(),
                depth + 1,
            )?;
        }
        Ok(())
    }
}
