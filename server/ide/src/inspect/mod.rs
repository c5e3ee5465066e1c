//! Shows LLVM's analyses of the IR at the cursor, and what the pipeline does to that IR.
//!
//! These facts are too many to keep in a snapshot. So [`InspectTarget::at`] says what to ask the
//! worker, and [`InspectTarget::hover`] puts the answers into words.

mod block;
mod fates;
mod hints;
mod history;
mod linked_markdown;
mod position;
mod remarks;
mod target;
mod value;

pub use fates::{FateStep, Fates};
pub use hints::{loop_hints, loop_questions, remark_hints};
pub use position::place_of_instruction;
pub use remarks::{ExplainedRemark, explained};
pub use target::InspectTarget;
