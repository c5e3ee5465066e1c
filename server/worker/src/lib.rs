//! Finds an LLVM, builds the embedded C++ worker against it, and talks to the worker's processes.
//!
//! [`WorkerSource::choose`] decides which LLVM to use, [`WorkerSource::provide`] gives an
//! executable for it, and [`RootProcess::start`] runs that. Every other process is a fork.

mod cache;
mod cmake;
mod compile;
mod compiler;
mod error;
mod kill_on_parent_exit;
mod llvm;
mod plugin_error;
mod polly;
mod process;
mod programs;
mod root;
mod self_test;
mod source;
mod stamp;
mod standalone;
mod symbolize;
mod versions;

pub use error::SetupError;
pub use kill_on_parent_exit::{kill_on_parent_exit, run_to_exit};
pub use llvm::LlvmInstall;
pub use process::{ForkServer, Message, Process};
pub use programs::{on_path, versions_on_path};
pub use root::RootProcess;
pub use self_test::self_test;
pub use source::{BUNDLED, WorkerSource};
pub use stamp::{FileStamp, FileStamps};
pub use standalone::{build_standalone, check_standalone};
pub use symbolize::symbolize;
pub use versions::SUPPORTED;
