//! The semantic tokens by which the editor colours the text.

use passlens_syntax::Span;

/// A token never spans more than one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SemanticToken {
    pub span: Span,
    pub kind: TokenKind,
    pub is_definition: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Local,
    Argument,
    Label,
    Global,
    Function,
    Type,
    Attributes,
    Metadata,
    Comdat,
    Keyword,
    Number,
    String,
    Comment,
    Pass,
    Adaptor,
    Analysis,
    Parameter,
    Flag,
}
