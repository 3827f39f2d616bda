//! The few moves that every teaching machine can make, and the things that they name.

/// A register, by its job. Each machine says which of its own does the job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    /// Every expression leaves its value here.
    Result,
    /// A second operand.
    Second,
    /// Lost in any operation that reaches through a variable, or that has two operands in memory.
    Scratch,
    HeapPointer,
    FramePointer,
    StackPointer,
}

/// A position in a module's procedures, and in its routines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ProcedureId(pub u32);

/// A name that becomes an address when the program is put in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    Procedure(ProcedureId),
    /// A position in the module's data.
    Data(u32),
    /// A position in the module's externals: what the runtime supplies.
    External(u32),
}

/// A place in a procedure. Its number is unique in the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label {
    pub purpose: &'static str,
    pub number: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Label(Label),
    Symbol(Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    Number(i32),
    /// A word that reads best in hexadecimal.
    Bits(u32),
    Address(Symbol, i32),
}

/// Words that lie in memory from the start.
#[derive(Clone, Debug)]
pub struct Datum {
    /// As the source calls it.
    pub name: String,
    pub symbol: String,
    pub alignment: u32,
    pub words: Vec<(Constant, &'static str)>,
}

#[derive(Clone, Debug)]
pub enum Operation<Operand> {
    Move {
        to: Operand,
        from: Operand,
    },
    /// Takes the address of an operand in memory.
    AddressOf {
        to: Register,
        of: Operand,
    },
    /// `to = to operator operand`, and a jump if the signed result does not fit a word.
    Compute {
        operator: Operator,
        to: Register,
        operand: Operand,
        overflow: Option<Target>,
    },
    /// Divides `Result` by `Second`, towards zero. The remainder goes to `Scratch`.
    Divide,
    Branch {
        condition: Condition,
        left: Operand,
        right: Operand,
        target: Target,
    },
    Label(Label),
    Jump(Target),
    JumpTo(Register),
    Push(Operand),
    Pop(Operand),
    Call(Symbol),
    CallTo(Register),
    Return,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    And,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// Unsigned, as is the next.
    BelowOrEqual,
    AboveOrEqual,
    /// The operands have a set bit in common.
    AnyBit,
    NoBit,
}
