//! Parses the structure and the names of LLVM IR. Whether the IR is valid is left to LLVM.
//!
//! A [`Module`] is a text and its top-level items. Each item is parsed on its own and stored with
//! offsets from its own start, so versions of a text share the items that an edit left alone.
//! [`Item`], [`Function`], [`Block`], [`Instruction`], [`Local`] and [`Name`] are cheap views of
//! that data, and their spans are offsets in the whole text.

mod cursor;
mod data;
mod extract;
mod function;
mod function_parser;
mod ident;
mod item;
mod lexer;
mod module;
mod name;
mod next_error;
mod opcode;
mod operands;
mod parallel;
mod parser;
mod tree;

pub use data::{ItemKind, LocalKind, NameKind, StatementKind, SyntaxError};
pub use ident::Ident;
pub use lexer::{Token, TokenKind, Tokens, tokens};
pub use next_error::is_unresolved_at_end;
pub use opcode::is_opcode;
pub use tree::{Block, Function, Instruction, Item, Local, Module, Name, NameTarget};
