//! Defines the messages between passlens and its worker. The doc comments are their contract.
//!
//! # Processes
//!
//! The first process starts as `passlens-worker [PLUGIN]...` with a Unix stream socket as its
//! standard input. It loads the plugins, sandboxes itself and sends [`Event::Ready`]. From then on,
//! each process serves requests on its own socket, and exits when that socket closes.
//!
//! - [`Request::Fork`] copies it, state and all.
//! - [`Request::Load`] gives it flags and a module, once.
//! - [`Request::Run`] uses it up.
//!
//! A small module takes `fork, load, run`. A large one is parsed once by `fork, load`, followed by
//! any number of `fork, run`. Requests may be sent without waiting for answers.
//!
//! When a process crashes, its parent sends the events that it had not sent yet, and then
//! [`Event::Terminated`], on the crashed process's socket. Therefore send only `Fork` to a process
//! whose children are in use, and never send `Load` or `Run` to the first process. If a socket
//! closes without a final event, the parent is gone too.
//!
//! For a debugger, `passlens-worker --debug MODULE REQUESTS [PLUGIN]...` runs one job in one
//! process and sends nothing. `REQUESTS` is a file with one JSON object of a `load` and a `run`.
//!
//! # Wire format
//!
//! A message is one line of JSON. A message with a payload is preceded by the line `#LENGTH` and
//! that many raw bytes. Frequent events are JSON arrays, in the order of their struct's fields.

mod event;
mod file_check;
mod files;
mod finding;
mod inspect;
mod llvm_info;
mod outcome;
mod polly;
mod refinement;
mod request;
mod states;
mod target_info;
mod termination;
mod trace;
mod tracking;

pub use event::*;
pub use file_check::*;
pub use files::*;
pub use finding::*;
pub use inspect::*;
pub use llvm_info::*;
pub use outcome::*;
pub use polly::*;
pub use refinement::*;
pub use request::*;
pub use states::*;
pub use target_info::*;
pub use termination::*;
pub use trace::*;
pub use tracking::*;
