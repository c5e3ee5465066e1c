//! The editor features for LLVM IR: diagnostics, navigation, completion and fixes, and the merge
//! that applies a pass's result to the user's text.

mod brackets;
mod call;
mod cfg;
mod complete;
mod debug_info;
mod diagnose;
pub(crate) mod embedded;
mod fix;
mod flow_graph;
mod folds;
mod glossary;
mod hover;
mod inlay_hints;
mod merge;
mod navigate;
mod outline;
mod phi;
mod place;
mod preds_comment;
mod problem;
mod provider;
mod rename;
mod selection;
mod semantic_tokens;
mod signature;
#[cfg(test)]
mod tests;

pub use cfg::Cfg;
pub use debug_info::{SourceLine, from_source_line, source_lines_at};
pub use diagnose::diagnostics;
pub use merge::{MergeMode, is_same_module, merge, renumbered_after, renumbered_module};
pub use place::{IrVersion, place_at, place_span};
pub use problem::{problem_marks, problem_message};
pub use rename::rename;

pub(crate) use flow_graph::FlowGraph;
pub(crate) use hover::{definition_text, excerpt};
pub(crate) use merge::line_edits;
pub(crate) use provider::IrProvider;
