//! The standard requests, each answered from one view.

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
