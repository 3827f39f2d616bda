//! From a source language to code with frames, for any teaching machine. Knows no encoding.
//!
//! ```text
//! FOX core ─ fox::lower ─ procedures ─ lay_out ─ routines
//! ```
//!
//! A [`procedure`] names its variables and makes whole calls. A [`routine`] is the same code with
//! each variable in a slot and each call spelled out, and says what the stack holds at every point.

mod format;
pub mod fox;
mod layout;
pub mod operation;
pub mod procedure;
pub mod routine;

pub use layout::lay_out;
