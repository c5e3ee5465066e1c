//! Regenerates a test's CHECK lines from what its RUN lines print.

pub(crate) mod script;
pub(crate) mod update;
