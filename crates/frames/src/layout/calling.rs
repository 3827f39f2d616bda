//! The calling sequence, which is `cdecl`: the caller pushes the arguments from last to first and
//! pops them again, and the callee saves the frame pointer.

use super::{Frame, ZERO, slot};
use crate::operation::{Operation, Register, Symbol, Target};
use crate::procedure::{Call, Callee, Operand};
use crate::routine::{
    FIRST_ARGUMENT_OFFSET, Milestone, Part, Place, RETURN_ADDRESS_OFFSET, Role, WORD,
};

const FRAME_POINTER: Place = Place::Register(Register::FramePointer);
const STACK_POINTER: Place = Place::Register(Register::StackPointer);

/// The name of an argument word that only some other callee needs.
const SPARE: &str = "spare";
/// How many of the variables that share a slot its comment names.
const SHARERS_NAMED: usize = 4;

impl Frame<'_> {
    pub(super) fn callee_prologue(&mut self, local_slots: &[Vec<&str>]) {
        let procedure = self.procedure;
        for position in (0..self.argument_words).rev() {
            let offset = argument_offset(position);
            if position < procedure.parameters {
                self.homes[position as usize] = (offset, Role::Argument);
                self.bind(offset, Role::Argument, &procedure.variables[position as usize].name);
            } else {
                self.bind(offset, Role::Argument, SPARE).empty = true;
            }
        }
        self.link_frame();
        for names in local_slots {
            let named = names[..names.len().min(SHARERS_NAMED)].join(", then ");
            let more = if names.len() > SHARERS_NAMED { ", and more" } else { "" };
            self.push(ZERO, format!("make a slot for {named}{more}"));
            // Until its scope opens, a slot that is never shared is best known by its one variable.
            let name = if let [only] = names[..] { only } else { "" };
            self.bind(-self.depth, Role::Local, name).empty = true;
        }
        self.mark(self.lines.len() - 1, Milestone::Entered);
    }

    pub(super) fn link_frame(&mut self) {
        self.bind(RETURN_ADDRESS_OFFSET, Role::ReturnAddress, "return address");
        (self.part, self.depth) = (Some(Part::CalleePrologue), -RETURN_ADDRESS_OFFSET);
        self.push(FRAME_POINTER, "save the caller's frame pointer as the control link");
        self.bind(0, Role::ControlLink, "control link");
        self.emit(
            Operation::Move { to: FRAME_POINTER, from: STACK_POINTER },
            "set this frame's base",
        );
    }

    pub(super) fn callee_epilogue(&mut self) {
        self.part = Some(Part::CalleeEpilogue);
        let (first, depth) = (self.lines.len(), self.depth);
        self.leave();
        self.move_stack(Operation::Return, -WORD, "go back to the caller");
        self.mark(first, Milestone::Returning);
        (self.reachable, self.depth) = (false, depth);
    }

    pub(super) fn call(&mut self, call: &Call) {
        self.part = Some(Part::CallerPrologue);
        let (words, name) = (self.areas.of_call(call), self.callee_name(call));
        let kept = self.newest;
        for position in (0..words).rev() {
            self.push_argument(call, position);
            let parameter = self.parameter_name(call, position);
            let binding = self.bind(-self.depth, Role::Argument, &parameter);
            binding.receiver = Some(name.clone());
            binding.empty = position as usize >= call.arguments.len();
        }
        self.load_indirect_callee(call);
        let handed_over = self.hand_over_temporaries(call);
        self.transfer(call, words);
        self.newest = kept;
        for (offset, name) in handed_over {
            self.bind(offset, Role::Temporary, &name).empty = true;
        }
    }

    /// The call itself, and the caller's epilogue.
    pub(super) fn transfer(&mut self, call: &Call, words: u32) {
        let name = self.callee_name(call);
        let operation = match call.callee {
            Callee::Direct(id) => Operation::Call(Symbol::Procedure(id)),
            Callee::Library(position) => Operation::Call(Symbol::External(position)),
            Callee::Indirect { .. } => Operation::CallTo(Register::Result),
        };
        self.move_stack(operation, WORD, format!("push the return address, and go to {name}"));
        // The callee's `ret` pops the return address.
        self.depth -= WORD;

        self.part = Some(Part::CallerEpilogue);
        self.drop_words(words, format!("pop the arguments of {name}"));
    }

    /// The new arguments may depend on the old ones, so all are pushed before any is replaced.
    pub(super) fn tail_call(&mut self, call: &Call) {
        self.part = Some(Part::TailCall);
        let (newest, depth) = (self.newest, self.depth);
        let (count, name) = (call.arguments.len() as u32, self.callee_name(call));
        for position in (0..count).rev() {
            self.push_argument(call, position);
            let parameter = self.parameter_name(call, position);
            self.bind(-self.depth, Role::Temporary, &format!("next {parameter}"));
        }
        self.load_indirect_callee(call);
        for position in 0..count {
            let (offset, parameter) =
                (argument_offset(position), self.parameter_name(call, position));
            let comment = format!("{parameter} takes the place of an old argument");
            self.move_stack(Operation::Pop(slot(offset)), -WORD, comment);
            self.bind(offset, Role::Argument, &parameter);
        }
        let in_use = self.procedure.indirect_arity.unwrap_or(self.procedure.parameters);
        for offset in (count..in_use).map(argument_offset) {
            let clear = Operation::Move { to: slot(offset), from: ZERO };
            self.emit(clear, format!("{name} has no use for this argument"));
            self.bind(offset, Role::Argument, SPARE).empty = true;
        }
        self.leave();
        let operation = match call.callee {
            Callee::Direct(id) => Operation::Jump(Target::Symbol(Symbol::Procedure(id))),
            _ => Operation::JumpTo(Register::Result),
        };
        self.emit(operation, format!("{name} will return to this function's caller"));
        (self.reachable, self.newest, self.depth) = (false, newest, depth);
    }

    fn leave(&mut self) {
        let reset = Operation::Move { to: STACK_POINTER, from: FRAME_POINTER };
        self.move_stack(reset, -self.depth, "give up the locals");
        self.move_stack(Operation::Pop(FRAME_POINTER), -WORD, "restore the caller's frame pointer");
    }

    fn push_argument(&mut self, call: &Call, position: u32) {
        let Some(argument) = call.arguments.get(position as usize) else {
            return self.push(ZERO, "leave room for a tail call or a closure");
        };
        let parameter = self.parameter_name(call, position);
        let comment = match self.variable_in(argument) {
            Some(variable) if variable != parameter => format!("pass {variable} as {parameter}"),
            _ => format!("pass {parameter}"),
        };
        let place = self.place(argument, Register::Scratch);
        self.push(place, comment);
    }

    pub(super) fn load_indirect_callee(&mut self, call: &Call) {
        if let Callee::Indirect { code, name } = &call.callee {
            let load =
                Operation::Move { to: Operand::Register(Register::Result), from: code.clone() };
            self.operation(&load, format!("load the code of {name}").into());
        }
    }

    /// Clears each temporary that the callee now has, and yields its offset and name.
    fn hand_over_temporaries(&mut self, call: &Call) -> Vec<(i32, String)> {
        let mut handed_over = Vec::new();
        for argument in &call.arguments {
            if let &Operand::Variable(variable) = argument
                && self.role(variable) == Role::Temporary
            {
                let (offset, name) = (self.offset(variable), self.name(variable));
                let clear = Operation::Move { to: slot(offset), from: ZERO };
                self.emit(clear, format!("{name} is the callee's now"));
                self.bind(offset, Role::Temporary, name).empty = true;
                handed_over.push((offset, name.to_owned()));
            }
        }
        handed_over
    }

    pub(super) fn callee_name(&self, call: &Call) -> String {
        match &call.callee {
            Callee::Direct(id) => self.module.procedures[id.0 as usize].name.clone(),
            Callee::Indirect { name, .. } => name.clone(),
            Callee::Library(position) => self.module.externals[*position as usize].into(),
        }
    }

    pub(super) fn parameter_name(&self, call: &Call, position: u32) -> String {
        match call.callee {
            _ if position as usize >= call.arguments.len() => SPARE.into(),
            Callee::Direct(id) if position < self.module.procedures[id.0 as usize].parameters => {
                self.module.procedures[id.0 as usize].variables[position as usize].name.clone()
            }
            _ => format!("argument {}", position + 1),
        }
    }

    pub(super) fn mark(&mut self, line: usize, milestone: Milestone) {
        self.lines[line].note.milestone = Some(milestone);
    }
}

fn argument_offset(position: u32) -> i32 {
    FIRST_ARGUMENT_OFFSET + WORD * position as i32
}
