//! Describes what LLVM's analyses say about a value, block or loop of the input, before any pass.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::IrPosition;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct InspectRequest {
    /// This is an instruction or a block, or a function to ask about an argument or loops.
    pub place: IrPosition,
    pub argument: Option<u32>,
    /// Asks about the loops whose headers are the blocks with these indices.
    pub headers: Option<Range<u32>>,
    /// Branches and assumptions that dominate this use of the value narrow the answer.
    pub user: Option<IrPosition>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct InspectResult {
    /// Each block has this many instructions. If the text has another number, LLVM has upgraded an
    /// old intrinsic, and positions in that block are unreliable.
    pub sizes: Vec<u32>,
    pub value: Option<ValueFacts>,
    pub memory: Option<MemoryFacts>,
    pub block: Option<BlockFacts>,
    /// For a block, this holds the loop whose header it is.
    pub loops: Vec<LoopFacts>,
}

/// The facts about one value. SCEV expressions are given as LLVM prints them.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ValueFacts {
    #[serde(rename = "type")]
    pub type_name: String,
    /// There is one entry for each use, in the order of the function.
    pub users: Vec<IrPosition>,
    /// Each bit is `0`, `1` or `?`, the highest first. A vector has the bits common to all lanes.
    pub known_bits: Option<String>,
    /// A range is the least and the greatest value, in digits. It is `None` if nothing is known.
    pub unsigned_range: Option<[String; 2]>,
    pub signed_range: Option<[String; 2]>,
    /// This is the value's SCEV, or `None` if that is a `SCEVUnknown`.
    pub evolution: Option<String>,
    /// Only an integer or a pointer that is computed in a loop has an exit value.
    pub exit: Option<LoopExitValue>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct LoopExitValue {
    /// This is the header of the innermost loop around the value.
    pub header: IrPosition,
    pub value: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct MemoryFacts {
    /// The access reads like `2 = MemoryDef(1)`. A call that touches no memory has none.
    pub access: Option<String>,
    pub clobber: Option<ClobberingAccess>,
    /// If the clobber is a MemoryPhi, this pairs each predecessor with the clobber on its path.
    pub incoming: Vec<(IrPosition, ClobberingAccess)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClobberingAccess {
    /// This is MemorySSA's `liveOnEntry`.
    Caller,
    Instruction(IrPosition),
    /// This is the MemoryPhi of the given block.
    Phi(IrPosition),
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct BlockFacts {
    pub reachable: bool,
    pub predecessors: Vec<IrPosition>,
    /// Each successor has its branch probability, from 0 to 1.
    pub successors: Vec<(IrPosition, f64)>,
    pub dominator: Option<IrPosition>,
    pub post_dominator: Option<IrPosition>,
    /// These are the headers of the loops around the block, the innermost first.
    pub headers: Vec<IrPosition>,
    /// The block runs this often for each call of the function.
    pub frequency: f64,
    /// The block ran this often according to the function's profile, if it has one.
    pub count: Option<u64>,
    pub memory_phi: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct LoopFacts {
    pub header: IrPosition,
    pub depth: u32,
    pub preheader: Option<IrPosition>,
    /// These are the header's predecessors outside the loop.
    pub entries: Vec<IrPosition>,
    pub latches: Vec<IrPosition>,
    /// These edges leave the loop.
    pub exits: Vec<(IrPosition, IrPosition)>,
    /// Each pair is an exit block that is not dedicated, and a predecessor of it outside the loop.
    pub shared_exits: Vec<(IrPosition, IrPosition)>,
    /// The trip count is how often the header runs. The backedge-taken count is one less.
    pub trip_count: Option<String>,
    pub backedge_count: Option<String>,
    pub max_trip_count: Option<String>,
    pub simplified: bool,
    pub rotated: bool,
    /// Each pair breaks LCSSA form: a value defined in the loop, and a use of it outside.
    pub escapes: Vec<(IrPosition, IrPosition)>,
}
