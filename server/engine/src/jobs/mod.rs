//! Runs the background jobs that snapshots are made from, and caches their results.

pub(crate) mod audit;
pub(crate) mod cache;
pub(crate) mod file_check;
pub(crate) mod miscompiles;
pub(crate) mod parse_pipelines;
mod rebuilds;
pub(crate) mod scheduler;
mod target_info;
