//! The results of the features that change nothing, such as hovers, completions and symbols.

use std::path::PathBuf;

use passlens_syntax::Span;

use crate::Markdown;

#[derive(Clone, Debug, PartialEq)]
pub struct Hover {
    pub span: Span,
    pub content: Markdown,
}

/// The editor lists the completions that match what was typed in the order given.
#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// The text to replace, which is on the cursor's line and touches the cursor.
    pub span: Span,
    /// The text to insert, if that is not the label.
    pub text: Option<String>,
    /// Where in the inserted text the cursor goes, in editors that can put it there.
    pub cursor: Option<usize>,
    pub detail: Option<String>,
    pub documentation: Option<Markdown>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Value,
    Label,
    Global,
    Function,
    Type,
    Keyword,
    Attribute,
    Metadata,
    Pass,
    Adaptor,
    Analysis,
    Parameter,
    Flag,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub label: String,
    /// These are spans of `label`.
    pub parameters: Vec<Span>,
    pub active: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct InlayHint {
    pub offset: u32,
    pub label: String,
    pub kind: HintKind,
    pub tooltip: Option<Markdown>,
    pub space_before: bool,
    pub space_after: bool,
}

/// Each kind has a setting that turns it off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HintKind {
    /// The numbers that LLVM gives to unnamed values and blocks.
    ImplicitNumbers,
    LoopDepth,
    TripCount,
    /// Optimisation remarks.
    Remarks,
    /// The adaptors that LLVM infers.
    Nesting,
    /// The passes that adaptors add.
    ImplicitPasses,
    /// Whether a pass changed the IR, and by how many instructions.
    PassEffects,
    /// The values of an execution that the user asked for. No setting turns these off.
    Values,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub name: String,
    pub detail: Option<String>,
    pub kind: SymbolKind,
    pub span: Span,
    /// The name lies inside `span`.
    pub name_span: Span,
    pub children: Vec<Symbol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    Declaration,
    Block,
    Global,
    Type,
    Attributes,
    Metadata,
    Comdat,
    Adaptor,
    Pass,
    Directive,
}

/// One occurrence of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub span: Span,
    pub is_definition: bool,
}

/// A caller or callee with the call sites, which always lie in the caller.
#[derive(Clone, Debug, PartialEq)]
pub struct Calls {
    pub function: Symbol,
    pub sites: Vec<Span>,
}

/// The lines that `span` touches fold into the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub span: Span,
    pub is_comment: bool,
}

/// A span that names a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub span: Span,
    pub path: PathBuf,
    /// The line is counted from zero.
    pub line: Option<u32>,
}

/// Blocks that a graph draws in one box, such as those of a loop or a SCoP.
pub struct BlockGroup {
    pub label: String,
    /// The positions of the blocks in their function.
    pub blocks: Vec<usize>,
}

impl Hover {
    /// Returns this hover with `next` below it.
    pub fn joined(mut self, next: Hover) -> Self {
        self.content.rule().append(&next.content);
        self
    }
}

impl Completion {
    pub fn new(kind: CompletionKind, span: Span, label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            kind,
            span,
            text: None,
            cursor: None,
            detail: None,
            documentation: None,
        }
    }
}

impl InlayHint {
    /// Makes a hint with no space around it.
    pub fn new(kind: HintKind, offset: u32, label: impl Into<String>) -> Self {
        Self {
            offset,
            label: label.into(),
            kind,
            tooltip: None,
            space_before: false,
            space_after: false,
        }
    }
}
