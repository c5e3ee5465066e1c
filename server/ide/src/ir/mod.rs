//! LLVM IR as a language: its diagnostics, navigation, completion and fixes.

mod call;
mod complete;
mod debug_info;
mod decorate;
mod diagnose;
mod fix;
mod flow;
mod hover;
mod merge;
mod navigate;
mod outline;
mod phi;
mod place;
mod preds;
mod problem;
mod provider;
mod rename;
mod signature;
#[cfg(test)]
mod tests;
mod types;
mod vocabulary;

pub use diagnose::diagnostics;
pub use flow::Flow;
pub use merge::{Preserve, is_same_module, merge, renumbered_after, renumbered_module};
pub use place::{Moment, place_at, place_span};
pub use problem::{problem_marks, problem_sentence};
pub use rename::rename;

pub(crate) use provider::Ir;
