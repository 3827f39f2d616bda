//! `cdecl` for C, whose variables take any number of words and start with whatever was left there.

use super::{Frame, RESULT, slot};
use crate::operation::{Constant, Operation, Operator, Register};
use crate::procedure::{Call, Operand, Statement, VariableId};
use crate::routine::{FIRST_ARGUMENT_OFFSET, Milestone, Part, Place, Role, WORD};

const STACK_POINTER: Place = Place::Register(Register::StackPointer);

impl Frame<'_> {
    pub(super) fn c_prologue(&mut self) {
        let mut offset = FIRST_ARGUMENT_OFFSET;
        for parameter in (0..self.procedure.parameters).map(VariableId) {
            offset += WORD * self.open(parameter, offset, Role::Argument).words as i32;
        }
        self.link_frame();
        let bytes = self.place_locals();
        if bytes > 0 {
            self.move_stack(
                lower_stack(Place::Constant(Constant::Number(bytes))),
                bytes,
                "room for the locals",
            );
        }
        self.mark(self.lines.len() - 1, Milestone::Entered);
    }

    /// Variables whose scopes do not overlap share their words. Yields the bytes that all need.
    fn place_locals(&mut self) -> i32 {
        let (mut depths, mut deepest) = (vec![0], 0);
        for step in &self.procedure.body {
            match step.statement {
                Statement::Declare(id) => {
                    let variable = &self.procedure.variables[id.0 as usize];
                    let depth = depths[depths.len() - 1] + WORD * variable.words as i32;
                    let role = if variable.temporary { Role::Temporary } else { Role::Local };
                    (self.homes[id.0 as usize], deepest) = ((-depth, role), deepest.max(depth));
                    depths.push(depth);
                }
                Statement::Close(count) => depths.truncate(depths.len() - count as usize),
                _ => {}
            }
        }
        deepest
    }

    pub(super) fn c_call(&mut self, call: &Call) {
        self.part = Some(Part::CallerPrologue);
        let (name, kept, depth) = (self.callee_name(call), self.newest, self.depth);
        for (position, argument) in call.arguments.iter().enumerate().rev() {
            let parameter = self.parameter_name(call, position as u32);
            for word in (0..self.procedure.words_of(argument) as i32).rev() {
                let place = match *argument {
                    Operand::Variable(variable) => slot(self.offset(variable) + WORD * word),
                    _ => self.place(argument, Register::Scratch),
                };
                self.push(place, format!("pass {parameter}"));
                self.bind(-self.depth, Role::Argument, &parameter).receiver = Some(name.clone());
            }
        }
        self.load_indirect_callee(call);
        self.transfer(call, ((self.depth - depth) / WORD) as u32);
        self.newest = kept;
    }

    pub(super) fn reach_stack(&mut self, statement: &Statement) {
        let (operation, comment) = match *statement {
            Statement::Grow => {
                self.emit(lower_stack(RESULT), "the frame grows");
                (Operation::Move { to: RESULT, from: STACK_POINTER }, "the new room")
            }
            Statement::SaveStack(variable) => {
                let to = slot(self.offset(variable));
                (Operation::Move { to, from: STACK_POINTER }, "note where the stack ends")
            }
            Statement::RestoreStack(variable) => {
                let from = slot(self.offset(variable));
                (Operation::Move { to: STACK_POINTER, from }, "give back what the frame grew")
            }
            _ => {
                let of = slot(FIRST_ARGUMENT_OFFSET + WORD * self.argument_words as i32);
                (Operation::AddressOf { to: Register::Result, of }, "the unnamed arguments")
            }
        };
        self.emit(operation, comment);
    }
}

fn lower_stack(operand: Place) -> Operation<Place> {
    let (operator, to) = (Operator::Subtract, Register::StackPointer);
    Operation::Compute { operator, to, operand, overflow: None }
}
