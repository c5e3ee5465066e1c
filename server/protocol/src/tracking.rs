//! Describes what a pipeline does to each instruction, and the optimization remarks of its passes.

use serde::{Deserialize, Serialize};

use crate::{IrPosition, RunId};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct TrackInstructions {
    /// This indexes the function among the definitions. `None` tracks all functions.
    pub function: Option<u32>,
    /// Gives each instruction its own debug location, which is how a remark identifies it. Without
    /// this, remarks are on blocks. It affects the few passes that read debug info.
    pub number_lines: bool,
}

/// A change that one pass run made to an instruction of the input.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct InstructionChange {
    pub run: RunId,
    pub place: IrPosition,
    /// The change is to this copy of the instruction. The original has the number zero.
    pub copy: u32,
    pub what: InstructionChangeKind,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InstructionChangeKind {
    /// The instruction moved to another block. Splitting or merging its block does not count.
    Moved(LinkedText),
    /// All uses of the instruction now use another value. It still exists unless `deleted` is set.
    /// If the value is a new instruction with the same location, later changes are about that.
    Replaced { with: LinkedText, deleted: bool },
    /// All uses of the instruction now use this constant.
    Folded { to: String },
    /// The branch or switch became a jump. Its condition may have become this constant.
    MadeUnconditional { condition: Option<String> },
    /// The call was replaced by the body of its callee.
    Inlined {},
    /// The instruction was deleted. `copies` clones of it remain, as after unrolling a loop.
    Deleted { copies: u32 },
    /// This is the first change to each copy, and names the function (`@f`) that it is in. If it
    /// came there by inlining, `inlined_at` is the outermost call.
    Copied {
        function: String,
        inlined_at: Option<IrPosition>,
    },
}

/// A place in a file that the module's debug info names. Lines and columns count from one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct SourcePosition {
    pub directory: String,
    pub file: String,
    pub line: u32,
    /// The column is zero if it is not known.
    pub column: u32,
}

/// A piece of text, with the position in the input of the value that it names, if there is one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct LinkedText {
    pub text: String,
    pub place: Option<IrPosition>,
}

/// One of LLVM's optimization remarks.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Remark {
    pub run: RunId,
    pub kind: RemarkKind,
    /// The remark is on this instruction, block or function. A loop's is on its header.
    pub place: IrPosition,
    /// If the instruction is in a loop, this is the loop's header.
    pub header: Option<IrPosition>,
    /// The pass was working on this function (`@f`).
    pub function: String,
    /// The code came into that function by the inlining of this call.
    pub inlined_at: Option<IrPosition>,
    /// The remark says whether a loop was transformed. Analysis remarks before it give the reasons.
    pub is_on_loop: bool,
    /// The position in the source comes first, and then that of each call that it was inlined at.
    pub source: Vec<SourcePosition>,
    pub message: Vec<LinkedText>,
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

impl RemarkKind {
    pub fn name(self) -> &'static str {
        match self {
            RemarkKind::Analysis => "analysis",
            RemarkKind::Missed => "missed",
            RemarkKind::Passed => "passed",
        }
    }
}
