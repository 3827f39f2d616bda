//! Text to tokens.

use fox_source::{Diagnostic, SourceFile, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Number,
    Name,
    /// A keyword or a symbol.
    Fixed(&'static str),
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
    /// Whether a line ends between the previous token and this one.
    pub starts_line: bool,
}

pub const KEYWORDS: [&str; 8] = ["def", "let", "in", "if", "else", "lambda", "true", "false"];

/// Longer symbols come before their prefixes.
const SYMBOLS: [&str; 23] = [
    "(", ")", ",", "[", "]", ":=", ":", "==", "=", "!=", "!", "<=", "<", ">=", ">", "&&", "||",
    "+", "-", "*", "/", "%", ";",
];

/// The last token is always `End`, placed just after the one before it.
pub fn tokenize(file: &SourceFile) -> Result<Vec<Token>, Box<Diagnostic>> {
    let text = file.text();
    let mut tokens: Vec<Token> = Vec::new();
    let mut end = 0;
    loop {
        let start = skip_blanks(text, end)?;
        let starts_line = text[end..start].contains('\n');
        if start == text.len() {
            tokens.push(Token { kind: TokenKind::End, span: Span::new(end, end), starts_line });
            return Ok(tokens);
        }
        let (kind, length) =
            token_at(&text[start..]).ok_or_else(|| stray_character(text, start))?;
        end = start + length;
        tokens.push(Token { kind, span: Span::new(start, end), starts_line });
    }
}

fn skip_blanks(text: &str, from: usize) -> Result<usize, Box<Diagnostic>> {
    let mut rest = &text[from..];
    loop {
        rest = rest.trim_start();
        let at = text.len() - rest.len();
        if rest.starts_with("//") {
            rest = rest.find('\n').map_or("", |end| &rest[end..]);
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let unclosed = || {
                Diagnostic::error("this comment is never closed", Span::new(at, at + 2))
                    .label("expected a `*/` after this")
            };
            rest = comment.split_once("*/").ok_or_else(unclosed)?.1;
        } else {
            return Ok(at);
        }
    }
}

fn token_at(text: &str) -> Option<(TokenKind, usize)> {
    let run = |belongs: fn(&u8) -> bool| text.bytes().take_while(belongs).count();
    let first = text.as_bytes()[0];
    if first.is_ascii_digit() {
        Some((TokenKind::Number, run(u8::is_ascii_digit)))
    } else if first.is_ascii_alphabetic() || first == b'_' {
        let word = &text[..run(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')];
        let keyword = KEYWORDS.into_iter().find(|&keyword| keyword == word);
        Some((keyword.map_or(TokenKind::Name, TokenKind::Fixed), word.len()))
    } else {
        let symbol = SYMBOLS.into_iter().find(|&symbol| text.starts_with(symbol))?;
        Some((TokenKind::Fixed(symbol), symbol.len()))
    }
}

fn stray_character(text: &str, at: usize) -> Diagnostic {
    let character = text[at..].chars().next().unwrap_or_default();
    let shown = match character {
        '!'..='~' => format!("`{character}`"),
        _ => format!("`{}` (U+{:04X})", character.escape_debug(), u32::from(character)),
    };
    let span = Span::new(at, at + character.len_utf8());
    let error = Diagnostic::error(format!("unexpected character {shown}"), span);
    error.help(match character {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => "this only looks like a minus sign: type `-`",
        '\u{D7}' | '\u{2217}' => "to multiply, type `*`",
        '\u{F7}' => "to divide, type `/`",
        '\u{2264}' => "type `<=`",
        '\u{2265}' => "type `>=`",
        '\u{2260}' => "type `!=`",
        '\u{3BB}' | '\\' => "a function without a name is written `lambda(x): …`",
        '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}' => "it is invisible: delete it",
        '\0' | '\u{FFFD}' => "this is not UTF-8 text: save the file as UTF-8",
        '"' | '\'' | '`' | '\u{2018}'..='\u{201F}' => "FOX has no strings or characters",
        '#' => "a comment starts with `//`",
        '&' => "\"and\" is written `&&`",
        '|' => "\"or\" is written `||`",
        '{' | '}' => "FOX groups with `(` and `)`",
        '.' => "FOX has only whole numbers, and a tuple's elements are `t[0]`, `t[1]`, …",
        _ if character.is_alphanumeric() => "a name holds only `A`-`Z`, `a`-`z`, `0`-`9` and `_`",
        _ => "it has no meaning in FOX outside a comment",
    })
}
