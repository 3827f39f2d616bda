//! SM213, the Simple Machine of UBC's CPSC 213: eight registers, no flags, and a big-endian memory
//! that is read and written only in aligned words.

mod encoding;
mod instruction;
mod translate;

pub use instruction::{Binary, Instruction, Test, Unary};

pub const REGISTER_NAMES: [&str; 8] = ["r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7"];
pub const MEMORY_BYTES: u32 = 1 << 20;
