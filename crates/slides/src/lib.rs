//! Pictures of a run, bound together: as SVG files, a PDF deck, or one offline page.

mod deck;
pub mod html;
mod pdf;

pub use deck::Deck;
pub use pdf::{Pdf, pdf};
