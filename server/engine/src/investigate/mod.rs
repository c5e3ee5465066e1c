//! Finds the cause of a fault by bisecting a pipeline, reducing a test case or starting a debugger.

pub(crate) mod bisect;
pub(crate) mod debug;
pub(crate) mod investigation;
pub(crate) mod reduce;
pub(crate) mod user_test;

mod bisect_limit;
mod bisect_llc;
mod case;
mod llc_flags;
mod test_command;
