//! Snapshots, drawn for people. Knows nothing of how a program runs.

mod changes;
mod folding;
mod text;

pub use text::Text;
