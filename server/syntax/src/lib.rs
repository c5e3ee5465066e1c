//! Parses LLVM IR, MIR, pipeline text, `.pipeline` files, RUN lines and lit's configuration.
//!
//! Every parser returns a tree and a list of errors. None does I/O, and none fails.

mod invocation;
mod shell;
mod span;
mod word;

pub mod ir;
pub mod lit;
pub mod mir;
pub mod pipeline;
pub mod pipeline_file;
pub mod run_line;

pub use invocation::*;
pub use span::Span;
pub use word::{Word, flag_name};
