//! Operands to places: a variable becomes its slot, and a pointer in memory goes through a register.

use std::borrow::Cow;

use super::{Frame, slot};
use crate::operation::{Constant, Operation, Register};
use crate::procedure::Operand;
use crate::routine::Place;

impl<'a> Frame<'a> {
    pub(super) fn operation(&mut self, operation: &Operation<Operand>, comment: Cow<'static, str>) {
        let scratch = Register::Scratch;
        let mut named = None;
        let mut place = |frame: &mut Self, operand: &Operand, through| {
            named = named.or(frame.variable_in(operand));
            frame.place(operand, through)
        };
        let placed = match *operation {
            Operation::Move { to: Operand::Register(to), ref from } => {
                Operation::Move { from: place(self, from, to), to: Place::Register(to) }
            }
            Operation::Move { ref to, ref from } => {
                let mut source = place(self, from, scratch);
                if matches!(source, Place::Memory { .. } | Place::Global(..)) {
                    let load = Operation::Move { to: Place::Register(scratch), from: source };
                    self.emit(load, self.loading(from, "load the value"));
                    source = Place::Register(scratch);
                }
                Operation::Move { to: place(self, to, scratch), from: source }
            }
            Operation::AddressOf { to, ref of } => {
                Operation::AddressOf { to, of: place(self, of, to) }
            }
            _ => operation.map(|operand| place(self, operand, scratch)),
        };
        match named {
            Some(name) if comment.is_empty() => self.emit(placed, name.to_owned()),
            _ => self.emit(placed, comment),
        };
    }

    /// Loads into `through` any pointer that the operand has to follow.
    pub(super) fn place(&mut self, operand: &Operand, through: Register) -> Place {
        match *operand {
            Operand::Constant(constant) => Place::Constant(constant),
            Operand::Register(register) => Place::Register(register),
            Operand::Variable(variable) => slot(self.offset(variable)),
            Operand::Within { variable, index, offset } => Place::Memory {
                base: Register::FramePointer,
                index,
                offset: self.offset(variable).wrapping_add(offset),
            },
            Operand::Memory { ref base, index, offset } => match self.place(base, through) {
                Place::Register(base) => Place::Memory { base, index, offset },
                Place::Constant(Constant::Address(symbol, start)) if index.is_none() => {
                    Place::Global(symbol, start.wrapping_add(offset))
                }
                pointer => {
                    let load = Operation::Move { to: Place::Register(through), from: pointer };
                    self.emit(load, self.loading(base, "follow the pointer"));
                    Place::Memory { base: through, index, offset }
                }
            },
        }
    }

    fn loading(&self, operand: &Operand, otherwise: &'static str) -> Cow<'static, str> {
        self.variable_in(operand).map_or(otherwise.into(), |name| format!("load {name}").into())
    }

    pub(super) fn variable_in(&self, operand: &Operand) -> Option<&'a str> {
        match *operand {
            Operand::Variable(variable) | Operand::Within { variable, .. } => {
                Some(self.name(variable))
            }
            _ => None,
        }
    }
}
