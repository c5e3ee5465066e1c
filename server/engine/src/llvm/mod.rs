//! Finds the LLVMs on this machine, keeps their workers built, and picks one for each command.

pub(crate) mod locate;
pub(crate) mod registry;
pub(crate) mod supervisor;
pub(crate) mod toolchain;
