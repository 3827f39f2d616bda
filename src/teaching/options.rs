//! The options that only one command of the teaching path has.

use clap::{Args, ValueEnum};
use fox_driver::{CodeOptions, SimulatorOptions};
use fox_machines::ia32::Syntax;

use super::moments::{self, Moments};
use crate::cli::{Format, MemoryOptions, SourceOptions};

#[derive(Args)]
pub struct AsmOptions {
    #[command(flatten)]
    pub source: SourceOptions,
    /// The assembler to write for
    #[arg(long, default_value = "nasm", ignore_case = true)]
    pub syntax: SyntaxName,
    #[command(flatten)]
    pub code: CodeOptions,
}

#[derive(Args)]
#[command(after_help = moments::HELP)]
pub struct TraceOptions {
    #[command(flatten)]
    pub source: SourceOptions,
    /// What `input(0)`, `input(1)`, … yield: numbers, `true` or `false`
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    pub arguments: Vec<String>,
    /// The moments to show (see below)
    #[arg(
        long,
        value_name = "MOMENT",
        value_delimiter = ',',
        default_value = "call,return,alloc,gc,error,end"
    )]
    pub at: Vec<Moments>,
    /// Text to read, or one JSON object a line
    #[arg(long, default_value = "text", ignore_case = true)]
    pub format: Format,
    /// In text, show all that a snapshot holds of a large stack or heap
    #[arg(long)]
    pub unfold: bool,
    /// Add every word of memory that differs from the loaded program
    #[arg(long)]
    pub memory: bool,
    /// Print steps, allocation and collections, on standard error
    #[arg(long)]
    pub stats: bool,
    #[command(flatten)]
    pub limits: MemoryOptions,
    #[command(flatten)]
    pub simulator: SimulatorOptions,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SyntaxName {
    Nasm,
    #[value(alias = "at&t", alias = "gas")]
    Att,
}

impl From<SyntaxName> for Syntax {
    fn from(name: SyntaxName) -> Syntax {
        match name {
            SyntaxName::Nasm => Syntax::Nasm,
            SyntaxName::Att => Syntax::Att,
        }
    }
}
