//! Instructions as text, for NASM and for the GNU assembler.

use fox_frames::operation::{Constant, Datum, Label, Operation, Register, Symbol, Target};
use fox_frames::routine::{Place, Program};

use super::select::select;
use super::{Binary, CODE_ALIGNMENT, Instruction, REGISTER_NAMES, Unary, register};
use crate::listing::Dialect;
use crate::micro::Condition;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Nasm,
    Att,
}

impl Dialect for Syntax {
    fn comment_mark(&self) -> char {
        self.choose(';', '#')
    }

    fn frame_pointer(&self) -> &'static str {
        "ebp"
    }

    fn preamble(&self, program: &Program) -> Vec<String> {
        let entry = symbol(program, Symbol::Procedure(program.entry));
        let mut lines = match self {
            Syntax::Nasm => vec![
                "bits 32".into(),
                "section .note.GNU-stack noalloc noexec nowrite progbits".into(),
                format!("global {entry}"),
            ],
            Syntax::Att => {
                vec![".section .note.GNU-stack, \"\", @progbits".into(), format!(".globl {entry}")]
            }
        };
        let declare = self.choose("extern", ".extern");
        lines.extend(
            program.externals.chunks(4).map(|names| format!("{declare} {}", names.join(", "))),
        );
        lines.push(self.choose("section .text", ".text").into());
        lines
    }

    fn data_section(&self) -> &'static str {
        self.choose("section .data", ".data")
    }

    fn align(&self, bytes: u32) -> String {
        format!("{} {bytes}", self.choose("align", ".balign"))
    }

    fn code_alignment(&self) -> u32 {
        CODE_ALIGNMENT
    }

    fn datum_words(&self, program: &Program, datum: &Datum) -> Vec<String> {
        let word = self.choose("dd", ".long");
        datum
            .words
            .iter()
            .map(|&(value, _)| format!("{word} {}", constant(program, value)))
            .collect()
    }

    fn operation(&self, program: &Program, operation: &Operation<Place>) -> Vec<String> {
        match *operation {
            Operation::Label(label) => vec![format!("{}:", self.label(label))],
            _ => select(operation).map(|each| self.instruction(program, each)).collect(),
        }
    }
}

impl Syntax {
    pub(super) fn instruction(self, program: &Program, instruction: Instruction) -> String {
        let place = |place| self.place(program, place);
        // NASM needs a memory operand's size unless a register gives it.
        let sized = |operand, other: Option<Place>| match (operand, other) {
            (Place::Register(_) | Place::Constant(_), _) | (_, Some(Place::Register(_))) => {
                place(operand)
            }
            _ => format!("dword {}", place(operand)),
        };
        match (instruction, self) {
            (Instruction::Binary(name, to, from), Syntax::Nasm) => {
                format!("{} {}, {}", name.text(), sized(to, Some(from)), place(from))
            }
            (Instruction::Binary(name, to, from), Syntax::Att) => {
                format!("{}l {}, {}", name.text(), place(from), place(to))
            }
            (Instruction::Unary(name, operand), Syntax::Nasm) => {
                format!("{} {}", name.text(), sized(operand, None))
            }
            (Instruction::Unary(name @ (Unary::Call | Unary::Jmp), operand), Syntax::Att) => {
                format!("{} *{}", name.text(), place(operand))
            }
            (Instruction::Unary(name, operand), Syntax::Att) => {
                format!("{}l {}", name.text(), place(operand))
            }
            (Instruction::Jump(condition, target), _) => {
                format!("{} {}", jump(condition), self.target(program, target))
            }
            (Instruction::Call(target), _) => format!("call {}", self.target(program, target)),
            (Instruction::Cdq, _) => self.choose("cdq", "cltd").into(),
            (Instruction::Ret, _) => "ret".into(),
        }
    }

    fn place(self, program: &Program, place: Place) -> String {
        match (place, self) {
            (Place::Constant(value), _) => {
                self.choose("", "$").to_owned() + &constant(program, value)
            }
            (Place::Register(job), _) => self.register(job),
            (Place::Global(name, offset), _) => {
                let address = constant(program, Constant::Address(name, offset));
                self.choose(format!("[{address}]"), address)
            }
            (Place::Memory { base, index, offset }, _) => {
                let base = self.register(base);
                let index = index.map_or(String::new(), |(index, scale)| {
                    let index = self.register(index);
                    self.choose(format!("+{index}*{scale}"), format!(",{index},{scale}"))
                });
                let offset = signed(offset);
                match self {
                    Syntax::Nasm => format!("[{base}{index}{offset}]"),
                    Syntax::Att => format!("{}({base}{index})", offset.trim_start_matches('+')),
                }
            }
        }
    }

    fn register(self, job: Register) -> String {
        self.choose("", "%").to_owned() + REGISTER_NAMES[register(job).0 as usize]
    }

    fn target(self, program: &Program, target: Target) -> String {
        match target {
            Target::Label(label) => self.label(label),
            Target::Symbol(name) => symbol(program, name).into(),
        }
    }

    fn label(self, Label { purpose, number }: Label) -> String {
        format!("{}{purpose}_{number}", self.choose(".", ".L"))
    }

    fn choose<T>(self, nasm: T, att: T) -> T {
        if self == Syntax::Nasm { nasm } else { att }
    }
}

fn constant(program: &Program, constant: Constant) -> String {
    match constant {
        Constant::Number(number) => number.to_string(),
        Constant::Bits(bits) => format!("0x{bits:X}"),
        Constant::Address(name, offset) => symbol(program, name).to_owned() + &signed(offset),
    }
}

fn signed(offset: i32) -> String {
    if offset == 0 { String::new() } else { format!("{offset:+}") }
}

fn symbol(program: &Program, symbol: Symbol) -> &str {
    match symbol {
        Symbol::Procedure(id) => &program.routines[id.0 as usize].symbol,
        Symbol::Data(position) => &program.data[position as usize].symbol,
        Symbol::External(position) => program.externals[position as usize],
    }
}

fn jump(condition: Option<Condition>) -> &'static str {
    match condition {
        None => "jmp",
        Some(Condition::Overflow) => "jo",
        Some(Condition::Equal) => "je",
        Some(Condition::NotEqual) => "jne",
        Some(Condition::Less) => "jl",
        Some(Condition::LessOrEqual) => "jle",
        Some(Condition::Greater) => "jg",
        Some(Condition::GreaterOrEqual) => "jge",
        Some(Condition::BelowOrEqual) => "jbe",
        Some(Condition::AboveOrEqual) => "jae",
    }
}

impl Binary {
    fn text(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Unary {
    fn text(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
