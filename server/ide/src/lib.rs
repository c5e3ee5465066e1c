//! The editor features of passlens, each a pure function of a snapshot.
//!
//! Nothing here does I/O or knows LSP, and every offset counts bytes. `docs/architecture.md` lists
//! the layers of the modules.

pub mod check_lines;
pub mod compare;
pub mod demangle;
mod expectations;
mod features;
pub mod inspect;
pub mod ir;
pub mod mir;
pub mod miscompile;
mod model;
pub mod pipeline;
pub mod polly;
mod provider;
pub mod run;
pub mod toolchain;
pub mod trace;
pub mod views;
pub mod wording;

pub use features::*;
pub use model::*;

use provider::Provider;
