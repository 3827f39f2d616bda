//! What the user may type for a value, with C's operators and their precedence.
//!
//! ```text
//! expression := operand (OPERATOR operand)*
//! operand    := ("-" | "!") operand | "(" expression ")" | LITERAL | "$" REGISTER | "&"? path
//! path       := "*"* NAME ("[" expression "]" | ("->" | ".") NAME)* | "*" NUMBER
//! ```

use anyhow::{Context, Result, bail, ensure};

use super::value::Value;

/// From the loosest to the tightest. Within a level, one that starts another comes after it.
const OPERATORS: [&[&str]; 6] =
    [&["||"], &["&&"], &["==", "!="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "/", "%"]];
/// It bounds how deep the parser, and then the evaluation, recurse.
const MOST_BYTES: usize = 500;

#[derive(Clone)]
pub enum Expression {
    Literal(Value),
    Register(String),
    Place(Path),
    AddressOf(Path),
    WordAt(u32),
    Not(Box<Expression>),
    Binary(&'static str, Box<[Expression; 2]>),
}

#[derive(Clone)]
pub struct Path {
    pub name: String,
    pub steps: Vec<Step<Expression>>,
}

/// `*p` is `p[0]`, and `p->x` is `p.x`.
#[derive(Clone)]
pub enum Step<Index> {
    Element(Index),
    Member(String),
}

struct Parser<'a> {
    rest: &'a str,
}

impl Expression {
    pub fn parse(text: &str) -> Result<Expression> {
        ensure!(text.len() <= MOST_BYTES, "an expression has at most {MOST_BYTES} characters");
        let mut parser = Parser { rest: text.trim() };
        let expression = parser.expression(0)?;
        match parser.rest {
            "" => Ok(expression),
            rest if rest.starts_with('=') => {
                bail!("a run cannot be changed: to compare, write `==`")
            }
            _ => Err(parser.expected("an operator")),
        }
    }
}

impl<'a> Parser<'a> {
    fn expression(&mut self, level: usize) -> Result<Expression> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut left = self.expression(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.take(operator)) {
            left = Expression::Binary(operator, [left, self.expression(level + 1)?].into());
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expression> {
        Ok(if self.take("-") {
            Expression::Binary("-", [Expression::Literal(Value::Whole(0)), self.operand()?].into())
        } else if self.take("!") {
            Expression::Not(self.operand()?.into())
        } else if self.take("(") {
            self.enclosed(")")?
        } else if self.take("$") {
            Expression::Register(self.name()?)
        } else if self.take("&") {
            Expression::AddressOf(self.path()?)
        } else if self.take("*") {
            match self.operand()? {
                Expression::Literal(Value::Whole(address)) => Expression::WordAt(address as u32),
                Expression::Place(mut path) => {
                    path.steps.push(Step::Element(Expression::Literal(Value::Whole(0))));
                    Expression::Place(path)
                }
                _ => bail!("`*` goes before a pointer's name, or an address"),
            }
        } else if let Some(literal) = self.literal()? {
            Expression::Literal(literal)
        } else {
            Expression::Place(self.path()?)
        })
    }

    fn literal(&mut self) -> Result<Option<Value>> {
        let is_number = self.rest.starts_with(|first: char| first.is_ascii_digit());
        let length = match self.rest.as_bytes() {
            [b'\'', b'\\', _, b'\'', ..] => 4,
            [b'\'', _, b'\'', ..] => 3,
            _ => self.word(|each| is_number && each == '.').len(),
        };
        let text = &self.rest[..length];
        let value = Value::read(text);
        ensure!(value.is_some() || !is_number, "`{text}` is not a number");
        Ok(value.filter(|_| self.take(text)))
    }

    fn path(&mut self) -> Result<Path> {
        let (name, mut steps) = (self.name()?, Vec::new());
        loop {
            if self.take("[") {
                steps.push(Step::Element(self.enclosed("]")?));
            } else if self.take("->") || self.take(".") {
                steps.push(Step::Member(self.name()?));
            } else {
                return Ok(Path { name, steps });
            }
        }
    }

    fn enclosed(&mut self, closing: &str) -> Result<Expression> {
        let inner = self.expression(0)?;
        self.take(closing).then_some(inner).with_context(|| self.expected(&format!("`{closing}`")))
    }

    fn name(&mut self) -> Result<String> {
        let name = self.word(|_| false);
        ensure!(!name.is_empty() && self.take(name), self.expected("a name or a number"));
        Ok(name.into())
    }

    fn word(&self, is_extra: impl Fn(char) -> bool) -> &'a str {
        let is_part = |each: char| each.is_alphanumeric() || each == '_' || is_extra(each);
        self.rest.split(|each| !is_part(each)).next().unwrap_or_default()
    }

    fn take(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expected(&self, what: &str) -> anyhow::Error {
        match self.rest {
            "" => anyhow::anyhow!("expected {what} at the end"),
            rest => anyhow::anyhow!("expected {what} before `{rest}`"),
        }
    }
}
