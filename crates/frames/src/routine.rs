//! Routines: code whose frames are laid out, with a note of what the stack holds at each line.
//!
//! ```text
//! base + 8…  arguments, first lowest   pushed by the caller, last first
//! base + 4   return address            pushed by the call
//! base + 0   control link              the caller's frame pointer; this frame's is `base`
//! base - 4…  locals                    pushed by the prologue, as zeros
//!            temporaries, then the arguments of a call, pushed as they are needed
//! ```
//!
//! In FOX, every word but the two links holds a value or 0 at all times, and a slot is cleared when its
//! variable dies. So the roots are exactly the other words, and a collector needs no table.

use std::borrow::Cow;

use fox_source::Span;

use crate::operation::{Constant, Datum, Operation, ProcedureId, Register, Symbol};
use crate::procedure::{Allocation, Language, VariableId};

pub const WORD: i32 = 4;
pub const RETURN_ADDRESS_OFFSET: i32 = WORD;
pub const FIRST_ARGUMENT_OFFSET: i32 = 2 * WORD;

#[derive(Debug)]
pub struct Program {
    pub language: Language,
    pub routines: Vec<Routine>,
    pub data: Vec<Datum>,
    pub externals: Vec<&'static str>,
    pub entry: ProcedureId,
}

#[derive(Debug)]
pub struct Routine {
    pub name: String,
    pub symbol: String,
    pub address_taken: bool,
    pub hidden: bool,
    pub exported: bool,
    /// Whether the stack pointer may lie further from the base than a line's depth says.
    pub grows: bool,
    /// The words that its callers push, which tail calls can make more than its parameters.
    pub argument_words: u32,
    pub captures: Vec<String>,
    pub bindings: Vec<Binding>,
    pub lines: Vec<Line>,
}

#[derive(Debug)]
pub struct Line {
    pub operation: Operation<Place>,
    pub note: Note,
}

/// An operand that a machine can reach in one go. An operation has at most one in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Constant(Constant),
    Register(Register),
    Memory { base: Register, index: Option<(Register, u8)>, offset: i32 },
    Global(Symbol, i32),
}

/// Why a line is there, and how things stand just before it runs.
#[derive(Clone, Debug)]
pub struct Note {
    pub span: Span,
    pub comment: Cow<'static, str>,
    pub part: Option<Part>,
    /// The frame's base less the stack pointer.
    pub depth: i32,
    /// The newest of the bindings in force.
    pub bindings: BindingId,
    /// The registers whose values are yet to be used.
    pub live: RegisterSet,
    pub allocation: Allocation,
    pub stack_change: Option<StackChange>,
    pub milestone: Option<Milestone>,
}

/// The parts of the calling sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    CallerPrologue,
    CalleePrologue,
    CalleeEpilogue,
    CallerEpilogue,
    TailCall,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackChange {
    Push,
    Pop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Milestone {
    /// The last line of the callee's prologue.
    Entered,
    /// The first line of the callee's epilogue.
    Returning,
}

/// A position in [`Routine::bindings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BindingId(pub u32);

/// What one slot is for. Bindings form a tree, so a line names all that are in force by the newest.
#[derive(Clone, Debug)]
pub struct Binding {
    pub older: Option<BindingId>,
    /// Of its lowest word, from the frame's base.
    pub offset: i32,
    pub words: u32,
    pub variable: Option<VariableId>,
    pub role: Role,
    pub name: String,
    /// Whether the slot has no value: not yet, or not any more.
    pub empty: bool,
    /// For the argument of a call that is being made: the function that will receive it.
    pub receiver: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Argument,
    ReturnAddress,
    ControlLink,
    Local,
    Temporary,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet(pub(crate) u8);

impl RegisterSet {
    pub(crate) fn of(register: Register) -> RegisterSet {
        RegisterSet(1 << register as u8)
    }

    pub fn contains(self, register: Register) -> bool {
        self.0 & RegisterSet::of(register).0 != 0
    }
}

impl Part {
    pub fn name(self) -> &'static str {
        match self {
            Part::CallerPrologue => "caller prologue",
            Part::CalleePrologue => "callee prologue",
            Part::CalleeEpilogue => "callee epilogue",
            Part::CallerEpilogue => "caller epilogue",
            Part::TailCall => "tail call",
        }
    }
}

impl Binding {
    /// Whether the slot is a variable or an operand of this frame's own.
    pub fn holds_value(&self) -> bool {
        !matches!(self.role, Role::ReturnAddress | Role::ControlLink) && self.receiver.is_none()
    }
}

impl Routine {
    /// The bindings in force, newest first. A newer one hides an older one of the same slot.
    pub fn bindings_from(&self, newest: BindingId) -> impl Iterator<Item = &Binding> {
        let get = |id: BindingId| &self.bindings[id.0 as usize];
        std::iter::successors(Some(get(newest)), move |binding| binding.older.map(get))
    }
}
