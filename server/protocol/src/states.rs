//! Describes the states that the functions of a module go through, for comparing two jobs.

use serde::{Deserialize, Serialize};

use crate::RunId;

/// The state of one function at the start of a job, or after a pass run that changed it. Its hashes
/// are the same in every version of LLVM, and ignore value names.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct FunctionState {
    /// The state in the input has no run.
    pub run: Option<RunId>,
    /// The name is spelt `@f`. It is empty for the module's variables and declarations.
    pub function: String,
    /// The hash is zero if the function was deleted.
    pub hash: u64,
    /// This hashes only the opcodes.
    pub opcodes: u64,
    /// Once the function has machine instructions, they are hashed and counted in place of its IR.
    pub instructions: u32,
    pub vectorized_loops: u32,
}

/// Asks for the module in a form in which equal IR has equal text, but for its comments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Canonicalize {
    pub keeps_names: bool,
    pub sorts_phis: bool,
}
