//! Answers the standard LSP requests, each from the snapshot of one document.

mod editing;
mod navigation;
mod paths;
mod presentation;
mod titles;
mod tokens;

pub use editing::*;
pub use navigation::*;
pub use presentation::*;
pub use tokens::*;
