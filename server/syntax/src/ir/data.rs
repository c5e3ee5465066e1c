//! Defines the data that the parser stores for one item. Spans are relative to the item's start.

use std::sync::Arc;

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ItemKind {
    /// `define`
    Definition,
    /// `declare`
    Declaration,
    Variable,
    /// This also covers an ifunc.
    Alias,
    Type,
    Comdat,
    Attributes,
    /// `!12 = …`
    Metadata,
    /// `!llvm.module.flags = …`
    NamedMetadata,
    /// `source_filename`, `target triple`, `target datalayout`
    Header,
    /// `module asm`
    Asm,
    /// `^0 = …`
    Summary,
    UseListOrder,
    /// The text starts no known item.
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum NameKind {
    /// The name is an argument or an instruction's result.
    Value,
    Label,
    /// The name is the label in `blockaddress(@f, %label)`, which may be in another function.
    AddressedLabel,
    Global,
    #[default]
    Type,
    Comdat,
    Attributes,
    Metadata,
}

impl NameKind {
    pub fn sigil(self) -> char {
        match self {
            Self::Value | Self::Label | Self::AddressedLabel | Self::Type => '%',
            Self::Global => '@',
            Self::Comdat => '$',
            Self::Attributes => '#',
            Self::Metadata => '!',
        }
    }

    /// Returns whether such a name belongs to a function rather than to the module.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Value | Self::Label | Self::AddressedLabel)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalKind {
    Argument,
    Block,
    Result,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatementKind {
    Instruction,
    Terminator,
    /// The statement is a debug record, or a call of `llvm.dbg.*`.
    Debug,
    UseListOrder,
    /// The text starts no instruction.
    Unknown,
}

/// A syntax error that can be found without knowing the grammar of any opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyntaxError {
    UnclosedString,
    UnclosedBracket,
    UnopenedBracket,
    UnexpectedCharacter,
    MissingBody,
    UnclosedBody,
    ExpectedItem,
    ExpectedInstruction,
}

/// This marks an absent index or number, where an `Option` would cost memory on every name.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Debug, PartialEq)]
pub(super) struct ItemData {
    pub kind: ItemKind,
    pub len: u32,
    /// The parser looked this far ahead. An edit before this offset may change the item.
    pub lookahead_end: u32,
    pub token_hash: u64,
    pub syntax_error: Option<(Span, SyntaxError)>,
    /// This indexes the name that the item defines.
    pub name: u32,
    pub names: Box<[NameData]>,
    pub function: Option<Box<FunctionData>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct NameData {
    pub span: Span,
    pub kind: NameKind,
    pub defines: bool,
    /// This indexes the local that the name refers to.
    pub local: u32,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct FunctionData {
    /// The header ends with the last token before the body.
    pub header_len: u32,
    pub body: Option<Span>,
    pub parameters: Box<[Span]>,
    pub locals: Box<[LocalData]>,
    pub blocks: Box<[BlockData]>,
    pub statements: Box<[StatementData]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct LocalData {
    /// The span is empty for an implicit number.
    pub span: Span,
    pub kind: LocalKind,
    pub number: u32,
    /// This indexes the local's parameter, block or statement.
    pub owner: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct BlockData {
    pub span: Span,
    pub local: u32,
    pub first_statement: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct StatementData {
    pub span: Span,
    pub opcode: Span,
    pub kind: StatementKind,
    pub result: u32,
}

/// An item with its offset in one version of the text.
#[derive(Clone, PartialEq)]
pub(super) struct ItemEntry {
    pub start: u32,
    pub data: Arc<ItemData>,
}

impl ItemEntry {
    pub fn new(start: u32, data: ItemData) -> Self {
        let data = Arc::new(data);
        Self { start, data }
    }

    pub fn end(&self) -> u32 {
        self.start + self.data.len
    }
}
