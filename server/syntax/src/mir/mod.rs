//! Parses the structure and the names of a `.mir` file. Whether the MIR is valid is left to LLVM.
//!
//! The file is a stream of YAML documents. The first may be a block scalar that holds a module of
//! IR, and each of the others describes one machine function. All spans are offsets in the file.

mod body;
mod file;
mod lexer;
mod properties;
mod tree;
mod yaml;

pub use body::{INSTRUCTION_FLAGS, REGISTER_FLAGS};
pub use file::MirFile;
pub use lexer::is_register_name;
pub use tree::{
    Declaration, MachineBlock, MachineFunction, MachineInstruction, Name, NameKind, Property, Role,
};
