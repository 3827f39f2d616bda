//! Values as pictures write them, and what the operators make of them.

use std::cmp::Ordering;
use std::fmt::{self, Display, Formatter};

use anyhow::{Context, Result, bail};

#[derive(Clone, PartialEq)]
pub enum Value {
    /// A pointer or a character too.
    Whole(i64),
    Real(f64),
    Truth(bool),
    /// An enumerator or a function.
    Name(String),
}

impl Value {
    /// Nothing, for a name.
    pub fn read(text: &str) -> Option<Value> {
        let whole = match text.as_bytes() {
            b"true" | b"false" => return Some(Value::Truth(text == "true")),
            b"NULL" | br"'\0'" => 0,
            br"'\n'" => b'\n'.into(),
            br"'\t'" => b'\t'.into(),
            &[b'\'', byte, b'\''] | &[b'\'', b'\\', byte @ (b'\\' | b'\'' | b'"'), b'\''] => {
                byte.into()
            }
            // An address may be followed by its label.
            [b'0', b'x', ..] => i64::from_str_radix(text[2..].split(' ').next()?, 16).ok()?,
            [b'0'..=b'9' | b'-', ..] => {
                return text.parse().map(Value::Whole).or(text.parse().map(Value::Real)).ok();
            }
            _ => return None,
        };
        Some(Value::Whole(whole))
    }

    pub fn is_true(&self) -> bool {
        !matches!(self, Value::Whole(0) | Value::Real(0.) | Value::Truth(false))
    }

    pub fn whole(&self) -> Result<i64> {
        match *self {
            Value::Whole(whole) => Ok(whole),
            _ => bail!("expected a whole number, not {self}"),
        }
    }

    fn real(&self) -> Result<f64> {
        match *self {
            Value::Whole(whole) => Ok(whole as f64),
            Value::Real(real) => Ok(real),
            _ => bail!("expected a number, not {self}"),
        }
    }

    /// Any operator but `&&` and `||`.
    pub fn apply(&self, operator: &str, other: &Value) -> Result<Value> {
        let is_equal =
            || self == other || self.compare(other).is_ok_and(|it| it == Some(Ordering::Equal));
        let is = |wanted: fn(Ordering) -> bool| {
            Ok(Value::Truth(self.compare(other)?.is_some_and(wanted)))
        };
        match operator {
            "==" => Ok(Value::Truth(is_equal())),
            "!=" => Ok(Value::Truth(!is_equal())),
            "<" => is(Ordering::is_lt),
            "<=" => is(Ordering::is_le),
            ">" => is(Ordering::is_gt),
            ">=" => is(Ordering::is_ge),
            "+" => self.compute(other, i64::checked_add, |a, b| a + b),
            "-" => self.compute(other, i64::checked_sub, |a, b| a - b),
            "*" => self.compute(other, i64::checked_mul, |a, b| a * b),
            "/" => self.compute(other, i64::checked_div, |a, b| a / b),
            _ => self.compute(other, i64::checked_rem, |a, b| a % b),
        }
    }

    fn compare(&self, other: &Value) -> Result<Option<Ordering>> {
        Ok(match (self, other) {
            (Value::Whole(a), Value::Whole(b)) => a.partial_cmp(b),
            _ => self.real()?.partial_cmp(&other.real()?),
        })
    }

    fn compute(
        &self,
        other: &Value,
        whole: fn(i64, i64) -> Option<i64>,
        real: fn(f64, f64) -> f64,
    ) -> Result<Value> {
        match (self, other) {
            (&Value::Whole(a), &Value::Whole(b)) => {
                let problem = if b == 0 { "division by zero" } else { "the result is too large" };
                whole(a, b).map(Value::Whole).context(problem)
            }
            _ => Ok(Value::Real(real(self.real()?, other.real()?))),
        }
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Value::Whole(whole) => write!(out, "{whole}"),
            Value::Real(real) => write!(out, "{real:?}"),
            Value::Truth(truth) => write!(out, "{truth}"),
            Value::Name(name) => write!(out, "{name}"),
        }
    }
}
