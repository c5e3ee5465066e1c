//! Documents, scheduling, the result cache and the supervision of workers.
//!
//! An [`Engine`] is told the text of each document and keeps a snapshot of it. A snapshot is put
//! together from jobs that are named by a hash of all that they depend on. So an edit needs no
//! invalidation: it asks for other names, a job that nobody asks for any more is killed, and a
//! settled snapshot holds only results of its own text.
//!
//! Work that the user asks for, such as a replay, goes through a [`Session`].

mod engine;
mod error;
mod event;
mod files;
mod insight;
mod investigate;
mod key;
pub mod limits;
mod locate;
mod schedule;
mod session;
mod settings;
mod spawned;
mod supervisor;
mod toolchain;
mod toolchains;
mod update_checks;
mod worker;

pub use engine::Engine;
pub use error::Error;
pub use event::{Event, Work};
pub use files::{Encoding, Project, ReadError, read_text, write_atomically};
pub use insight::{Followed, Follower};
pub use investigate::{
    Bisection, Culprit, Debuggee, Investigation, Reduced, Reporter, Search, UserTest,
};
pub use locate::real_llvm_config;
pub use session::Session;
pub use settings::{Language, Settings};
pub use toolchain::Toolchain;
pub use update_checks::{CheckUpdate, NotUpdated, UpdatedChecks, find_update_script};
