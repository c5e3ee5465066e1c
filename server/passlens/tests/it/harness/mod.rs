//! The test harness: a temporary project, on which passlens runs as a command or for an editor.

mod buffer;
mod connection;
mod editor;
mod llvm;
mod log;
pub mod modules;
pub mod processes;
mod program;
mod project;
mod user;

pub use connection::Connection;
pub use editor::{Editor, Setup};
pub use llvm::{Llvm, test_plugin};
pub use log::Log;
pub use program::{ProgramOutput, repository};
pub use project::{Project, first_line, wait_until};
