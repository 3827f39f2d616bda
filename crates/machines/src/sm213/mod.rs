//! SM213, the Simple Machine of UBC's CPSC 213: eight registers, no flags, and a big-endian memory
//! that is read and written only in aligned words.

mod encoding;
mod instruction;
mod translate;

use fox_frames::convention::Architecture;
use fox_frames::operation::Register;

use crate::micro::Reg;
pub use instruction::{Binary, Instruction, Test, Unary};

pub const REGISTER_NAMES: [&str; 8] = ["r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7"];
pub const MEMORY_BYTES: u32 = 1 << 20;

/// Carries a word between the instructions of one operation, and the return address of a helper.
const TEMPORARY: Reg = Reg(3);
const STACK: Reg = Reg(5);
const LINK: Reg = Reg(6);

pub static ARCHITECTURE: Architecture = Architecture {
    name: "sm213",
    title: "SM213",
    convention: "sm213",
    register_names: &REGISTER_NAMES,
    jobs: &[
        (Register::Result, 0),
        (Register::Second, 1),
        (Register::Scratch, 2),
        (Register::StackPointer, STACK.0),
        (Register::FramePointer, 7),
    ],
    link: Some(Register::Numbered(LINK.0)),
    reserved: &[
        (TEMPORARY.0, "is kept for constants, long offsets and the arithmetic helpers"),
        (STACK.0, "is the stack pointer"),
        (LINK.0, "holds the return address"),
    ],
    word: 4,
};
