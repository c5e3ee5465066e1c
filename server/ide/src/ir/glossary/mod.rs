//! Explains the keywords and the intrinsics of IR, for hovers, completion and signature help.

mod entry;
pub(super) mod intrinsic;
pub(super) mod keyword;
