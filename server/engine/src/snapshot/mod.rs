//! Builds the snapshot of one document from its text, its inputs and the results of its jobs.

pub(crate) mod assemble;
pub(crate) mod buffer;
pub(crate) mod builder;
pub(crate) mod inputs;
pub(crate) mod plan;
pub(crate) mod programs;
pub(crate) mod setup;

mod lit_config;
mod miscompiles;
mod pipeline_run;
mod plugin_match;
mod remap;
mod target_info;
