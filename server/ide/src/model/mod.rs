//! The plain data that every feature reads and returns.

mod action;
mod comparison;
mod diagnostic;
mod llvm;
mod markdown;
mod missing_target;
mod response;
mod snapshot;
mod source;
mod token;

pub use action::*;
pub use comparison::*;
pub use diagnostic::*;
pub use llvm::*;
pub use markdown::*;
pub(crate) use missing_target::missing_target;
pub use response::*;
pub use snapshot::*;
pub use source::*;
pub use token::*;
