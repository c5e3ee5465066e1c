//! The editor features of passlens, each a pure function of a snapshot.
//!
//! Nothing here does I/O or knows LSP. Offsets are bytes.

pub mod check_lines;
mod features;
pub mod insight;
pub mod ir;
mod model;
pub mod pipeline;
pub mod polly;
mod provider;
pub mod run;
pub mod toolchain;
pub mod views;

pub use features::*;
pub use model::*;

use provider::Provider;

/// In the order in which their answers are shown.
const PROVIDERS: &[&dyn Provider] = &[
    // One subject a line.
    &ir::Ir,
    &pipeline::Language,
    &run::Runs,
    &pipeline::Parameters,
    &polly::Scops,
    &check_lines::CheckLines,
    &toolchain::Toolchains,
];
