//! LC-2200, the machine of Georgia Tech's CS 2200: sixteen registers, no flags, and a memory whose
//! addresses count words.

mod encoding;
mod instruction;
mod translate;

pub use encoding::InstructionSet;
pub use instruction::{Form, Instruction, Mnemonic};

pub const REGISTER_NAMES: [&str; 16] = [
    "$zero", "$at", "$v0", "$a0", "$a1", "$a2", "$t0", "$t1", "$t2", "$s0", "$s1", "$s2", "$k0",
    "$sp", "$fp", "$ra",
];
pub const MEMORY_WORDS: u32 = 1 << 16;
