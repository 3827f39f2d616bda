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
        let mut place = |frame: &mut Self, operand, through| {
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
                    self.emit(load, self.variable_in(from).unwrap_or("").to_owned());
                    source = Place::Register(scratch);
                }
                Operation::Move { to: place(self, to, scratch), from: source }
            }
            Operation::AddressOf { to, ref of } => {
                Operation::AddressOf { to, of: place(self, of, to) }
            }
            Operation::Compute { operator, to, ref operand, overflow } => Operation::Compute {
                operator,
                to,
                operand: place(self, operand, scratch),
                overflow,
            },
            Operation::Branch { condition, ref left, ref right, target } => {
                let (left, right) = (place(self, left, scratch), place(self, right, scratch));
                Operation::Branch { condition, left, right, target }
            }
            Operation::Push(ref operand) => Operation::Push(place(self, operand, scratch)),
            Operation::Pop(ref operand) => Operation::Pop(place(self, operand, scratch)),
            Operation::Divide => Operation::Divide,
            Operation::Label(label) => Operation::Label(label),
            Operation::Jump(target) => Operation::Jump(target),
            Operation::JumpTo(register) => Operation::JumpTo(register),
            Operation::Call(symbol) => Operation::Call(symbol),
            Operation::CallTo(register) => Operation::CallTo(register),
            Operation::Return => Operation::Return,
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
            Operand::Memory { ref base, index, offset } => match self.place(base, through) {
                Place::Register(base) => Place::Memory { base, index, offset },
                Place::Constant(Constant::Address(symbol, start)) if index.is_none() => {
                    Place::Global(symbol, start + offset)
                }
                pointer => {
                    let load = Operation::Move { to: Place::Register(through), from: pointer };
                    self.emit(load, self.variable_in(base).unwrap_or("follow it").to_owned());
                    Place::Memory { base: through, index, offset }
                }
            },
        }
    }

    pub(super) fn variable_in(&self, operand: &Operand) -> Option<&'a str> {
        match *operand {
            Operand::Variable(variable) => Some(self.name(variable)),
            _ => None,
        }
    }
}
