//! Describes what a pipeline does to each instruction, and the optimization remarks of its passes.

use serde::{Deserialize, Serialize};

use crate::{Place, RunId};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Follow {
    /// This indexes the function among the definitions. `None` tracks all functions.
    pub function: Option<u32>,
    /// Gives each instruction its own debug location, which is how a remark identifies it. Without
    /// this, remarks are on blocks. It affects the few passes that read debug info.
    pub number_lines: bool,
}

/// A change that one pass run made to an instruction of the input.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Fate {
    pub run: RunId,
    pub place: Place,
    pub what: Befell,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Befell {
    /// The instruction moved to another block. Splitting or merging its block does not count.
    Moved(Mention),
    /// All uses of the instruction now use another value. It still exists unless `deleted` is set.
    Replaced { with: Mention, deleted: bool },
    /// The instruction was deleted. `copies` clones of it remain, as after unrolling a loop.
    Deleted { copies: u32 },
}

/// A piece of text, with the position in the input of the value that it names, if there is one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct Mention {
    pub text: String,
    pub place: Option<Place>,
}

/// One of LLVM's optimization remarks.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Remark {
    pub run: RunId,
    pub kind: RemarkKind,
    /// The remark is on this instruction, block or function. A loop's is on its header.
    pub place: Place,
    /// If the instruction is in a loop, this is the loop's header.
    pub header: Option<Place>,
    pub message: Vec<Mention>,
}

/// The kinds are ordered by interest to the user, the most interesting first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RemarkKind {
    /// An analysis remark often gives the reason for a missed optimization.
    Analysis,
    Missed,
    Passed,
}
