//! From documents to jobs, and from the jobs' results to snapshots.

mod assemble;
mod buffer;
mod carry;
mod check;
mod document;
mod inputs;
mod jobs;
mod memo;
mod plan;
mod plugin_match;
mod programs;
mod report;
mod setup;
mod state;
mod suite;
mod trial;
mod verdicts;

pub(crate) use buffer::Buffer;
pub(crate) use programs::{Located, Programs, names};
pub(crate) use setup::Context;
pub(crate) use state::State;
