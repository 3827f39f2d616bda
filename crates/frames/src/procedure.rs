//! Procedures: code with named variables, scopes and whole calls, but as yet no frames.
//!
//! Scopes nest in the order of the statements, and a jump never leaves one, so one pass from first
//! to last knows what is in scope everywhere.

use std::borrow::Cow;

use fox_source::Span;

use crate::operation::{Constant, Datum, Operation, ProcedureId, Register};

#[derive(Debug)]
pub struct Module {
    pub procedures: Vec<Procedure>,
    pub data: Vec<Datum>,
    /// The names that the runtime supplies.
    pub externals: Vec<&'static str>,
    pub entry: ProcedureId,
}

#[derive(Debug)]
pub struct Procedure {
    /// As the source calls it.
    pub name: String,
    pub symbol: String,
    pub span: Span,
    /// The first `parameters` of these are the parameters.
    pub variables: Vec<String>,
    pub parameters: u32,
    /// If its address is taken: how many arguments the calls through that address pass.
    pub indirect_arity: Option<u32>,
    /// For a closure: the names of the variables that it captured, in order.
    pub captures: Vec<String>,
    pub body: Vec<Step>,
}

/// A position in [`Procedure::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VariableId(pub u32);

#[derive(Debug)]
pub struct Step {
    pub statement: Statement,
    pub span: Span,
    /// For the reader of the assembly. If empty, the variables in the statement are named.
    pub comment: Cow<'static, str>,
    pub allocation: Allocation,
}

/// How far a step is in making an object at the heap pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Allocation {
    #[default]
    None,
    /// This many of the object's words were written before the step.
    Filling(u32),
    /// The step moves the heap pointer past the object, which has this many words written.
    Finishing(u32),
}

#[derive(Debug)]
pub enum Statement {
    Do(Operation<Operand>),
    /// Opens the scope of a local variable, which has no value yet.
    Declare(VariableId),
    /// Gives `Result` to the variable that was declared last.
    Initialise(VariableId),
    /// Opens the scope of a temporary, which holds `Result`.
    Keep(VariableId),
    /// Closes this many scopes. What their variables held is no longer in the frame.
    Close(u32),
    Call(Call),
    /// Returns `Result`.
    Return,
}

/// A temporary among the arguments is handed over: the caller keeps no copy.
#[derive(Debug)]
pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<Operand>,
    /// Whether the callee's frame takes the place of the caller's.
    pub tail: bool,
}

#[derive(Debug)]
pub enum Callee {
    Direct(ProcedureId),
    Indirect { code: Operand, name: String },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operand {
    Constant(Constant),
    Register(Register),
    Variable(VariableId),
    /// The word at `base + index * scale + offset`.
    Memory {
        base: Box<Operand>,
        index: Option<(Register, u8)>,
        offset: i32,
    },
}

impl Operand {
    /// The word `offset` bytes from where this operand points.
    pub fn at(self, offset: i32) -> Operand {
        Operand::Memory { base: self.into(), index: None, offset }
    }

    pub fn indexed(self, index: Register, scale: u8, offset: i32) -> Operand {
        Operand::Memory { base: self.into(), index: Some((index, scale)), offset }
    }
}
