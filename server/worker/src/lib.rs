//! Finds an LLVM, builds the embedded C++ worker against it, and talks to the worker's processes.
//!
//! [`Origin::choose`] decides which LLVM to use, [`Origin::provide`] gives an executable for it,
//! and [`Root::start`] runs that. Every other process is a fork.

mod cache;
mod cmake;
mod compile;
mod compiler;
mod error;
mod kill_on_parent_exit;
mod llvm;
mod origin;
mod plugin_error;
mod polly;
mod process;
mod programs;
mod root;
mod self_test;
mod stamp;
mod symbolize;
mod versions;

pub use compile::{build_standalone, check_standalone};
pub use error::SetupError;
pub use kill_on_parent_exit::{leashed, run_leashed};
pub use llvm::Llvm;
pub use origin::{BUNDLED, Origin};
pub use process::{Message, Parent, Process};
pub use programs::{on_path, versions_on_path};
pub use root::Root;
pub use self_test::self_test;
pub use stamp::{Stamp, Stamps};
pub use symbolize::symbolize;
pub use versions::SUPPORTED;
