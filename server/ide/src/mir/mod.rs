//! The editor features for the machine functions of a `.mir` file. Those of its embedded IR are in
//! the module `ir`.

mod complete;
mod cursor;
mod hover;
mod ir_names;
mod merge;
mod navigate;
mod provider;
mod register;
mod rename;
mod rename_ir;
mod structure;
mod target;
mod target_hover;
#[cfg(test)]
mod tests;

pub use complete::MAX_COMPLETIONS;
pub use merge::{MirMergeMode, is_same_mir, merge};
pub use target::target_request;

pub(crate) use provider::MirProvider;
