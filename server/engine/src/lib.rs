//! Keeps a snapshot of each open document, by running jobs in worker processes.
//!
//! An [`Engine`] is given the text of each document. Each job is keyed by a hash of everything that
//! its result depends on, so an edit invalidates nothing: the new text asks for other keys, and a
//! job that no document needs is killed. A settled snapshot holds only results of its own text.
//!
//! Work that the user asks for, such as replaying a pass run, goes through a [`Session`].

mod capture;
mod compare;
mod engine;
mod error;
mod event;
mod files;
mod follow;
mod inspect;
mod investigate;
mod jobs;
mod key;
pub mod limits;
mod llvm;
mod replay_cache;
mod session;
mod settings;
mod snapshot;
mod state;
mod update_checks;
mod worker;

pub use capture::{Capture, CaptureError, Compilation, CompilerCommand};
pub use compare::{Against, RunComparison};
pub use engine::Engine;
pub use error::Error;
pub use event::{EngineEvent, ProgressKind};
pub use files::decode::Encoding;
pub use files::project::Project;
pub use files::read::{ReadError, read_text};
pub use files::write::write_atomically;
pub use follow::{FollowedRun, FollowedRunCache};
pub use inspect::InspectionCache;
pub use investigate::bisect::{BisectMode, Bisection, FirstBadRun};
pub use investigate::debug::Debuggee;
pub use investigate::investigation::{Investigation, ProgressCallback};
pub use investigate::reduce::ReducedCase;
pub use investigate::user_test::UserTest;
pub use llvm::locate::real_llvm_config;
pub use llvm::toolchain::Toolchain;
pub use replay_cache::ReplayCache;
pub use session::Session;
pub use settings::{Language, Settings};
pub use update_checks::script::{find_update_script, update_script_beside};
pub use update_checks::update::{CheckUpdate, CheckUpdateError, UpdatedChecks};
