//! Shows LLVM's analyses of the IR at the cursor, and what the pipeline does to that IR.
//!
//! These facts are too many to keep in a snapshot. So [`InspectTarget::at`] says what to ask the
//! worker, and [`InspectTarget::hover`] puts the answers into words.

mod block;
mod hints;
mod history;
mod linked_markdown;
mod target;
mod value;

pub use hints::{functions_with_loops, loop_hints, remark_hints};
pub use target::InspectTarget;
