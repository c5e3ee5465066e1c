//! What the worker is asked and answers. Data only.
//!
//! # Processes
//!
//! The first process starts as `passlens-worker [PLUGIN]...` with a Unix stream socket as its
//! standard input. It loads the plugins, confines itself and sends [`Event::Ready`]. From then on
//! every process is a server on its own socket, and ends when that socket closes:
//!
//! - [`Request::Fork`] copies it, state and all.
//! - [`Request::Load`] gives it flags and a module, once.
//! - [`Request::Run`] uses it up.
//!
//! So `fork, load, run` is the shortest way through a small file, and `fork, load` followed by any
//! number of `fork, run` parses a large one once. Requests may be sent without waiting for answers.
//!
//! A process's parent reports its death ([`Event::Died`]) on the dead process's socket, after any
//! events that it had not sent yet. Therefore send nothing but `Fork` to a process whose children
//! matter, and never `Load` or `Run` to the first one. A socket that closes with no last event
//! means that the parent is gone too.
//!
//! For a debugger, `passlens-worker --debug MODULE REQUESTS [PLUGIN]...` runs one job in one
//! process and sends nothing. `REQUESTS` is a file with one JSON object of a `load` and a `run`.
//!
//! # Wire format
//!
//! A message is one line of JSON. A message with a payload is preceded by the line `#LENGTH` and
//! that many raw bytes. Frequent events are JSON arrays, in the order of their struct's fields.

mod catalogue;
mod death;
mod event;
mod file_check;
mod files;
mod finding;
mod follow;
mod inspect;
mod outcome;
mod polly;
mod request;
mod trace;

pub use catalogue::*;
pub use death::*;
pub use event::*;
pub use file_check::*;
pub use files::*;
pub use finding::*;
pub use follow::*;
pub use inspect::*;
pub use outcome::*;
pub use polly::*;
pub use request::*;
pub use trace::*;
