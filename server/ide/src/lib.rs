//! The editor features of passlens, each a pure function of a snapshot.
//!
//! Nothing here does I/O or knows LSP, and every offset counts bytes. A module imports only from
//! the layers before its own: `model`, `wording` < `provider`, `trace` < `ir`, `pipeline`,
//! `check_lines` < `mir`, `miscompile`, `polly`, `toolchain` < `run`, `inspect`, `views` <
//! `features`.

pub mod check_lines;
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
