//! The teaching machines. Knows no source language and no picture.
//!
//! A machine turns routines into an assembly listing and into an [`Image`] of real instructions,
//! and decodes instructions into the [`micro`]-operations that the simulator runs.

pub mod ia32;
mod image;
pub mod lc2200;
mod listing;
pub mod micro;
mod misfit;
pub mod sm213;

use fox_frames::operation::Register;
use fox_frames::routine::Program;

pub use image::{Image, Site};
use micro::{MicroOp, Reg};
pub use misfit::Misfit;

/// What the simulator needs to know of a machine.
pub struct Machine {
    /// In the order of their [`Reg`] numbers.
    pub register_names: &'static [&'static str],
    pub program_counter_name: &'static str,
    /// The register that does a job.
    pub register: fn(Register) -> Reg,
    /// Appends the operations of the instruction that `bytes` start with, and yields its length.
    pub decode: fn(bytes: &[u8], address: u32, &mut Vec<MicroOp>) -> Option<usize>,
    /// An instruction as the machine's usual assembler writes it.
    pub instruction_text: fn(&Program, Site) -> String,
}
