//! Reads files as text, decides which of them may be read, and replaces them safely.

pub(crate) mod decode;
pub(crate) mod dependencies;
pub(crate) mod project;
pub(crate) mod read;
pub(crate) mod write;
