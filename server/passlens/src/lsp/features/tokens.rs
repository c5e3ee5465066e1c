//! Encodes semantic tokens in LSP's format.

use lsp_types::{
    Range, SemanticToken, SemanticTokenModifier, SemanticTokenType as Type, SemanticTokens,
    SemanticTokensLegend,
};
use passlens_ide::{self as ide, TokenKind};
use passlens_syntax::Span;

use crate::lsp::snapshot::DocumentSnapshot;

const TYPES: &[(Type, &[TokenKind])] = &[
    (Type::VARIABLE, &[TokenKind::Local]),
    (
        Type::PARAMETER,
        &[TokenKind::Argument, TokenKind::Parameter],
    ),
    (Type::new("label"), &[TokenKind::Label]),
    (Type::PROPERTY, &[TokenKind::Global, TokenKind::Flag]),
    (Type::FUNCTION, &[TokenKind::Function, TokenKind::Pass]),
    (Type::TYPE, &[TokenKind::Type, TokenKind::Analysis]),
    (Type::DECORATOR, &[TokenKind::Attributes]),
    (Type::MACRO, &[TokenKind::Metadata]),
    (Type::NAMESPACE, &[TokenKind::Comdat]),
    (Type::KEYWORD, &[TokenKind::Keyword, TokenKind::Adaptor]),
    (Type::NUMBER, &[TokenKind::Number]),
    (Type::STRING, &[TokenKind::String]),
    (Type::COMMENT, &[TokenKind::Comment]),
];

pub fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TYPES.iter().map(|(name, _)| name.clone()).collect(),
        token_modifiers: vec![SemanticTokenModifier::DEFINITION],
    }
}

/// Returns the tokens in `range`, or those of the whole text.
pub fn semantic_tokens(doc: &DocumentSnapshot, range: Option<Range>) -> SemanticTokens {
    let whole = Span::new(0, doc.snapshot.text().len());
    let tokens = ide::semantic_tokens(&doc.snapshot, range.map_or(whole, |it| doc.span(it)));
    let columns = doc.support.columns;
    let source = &doc.snapshot.source;
    // Columns are counted on from the last token, which keeps a very long line linear.
    let (mut last_line, mut last_offset) = (0, 0);
    let encode = |token: ide::SemanticToken| {
        let line = source.line(token.span.start);
        let from = if line == last_line {
            last_offset
        } else {
            source.line_span(line).start
        };
        let between = Span {
            start: from,
            end: token.span.start,
        };
        let encoded = SemanticToken {
            delta_line: line - last_line,
            delta_start: columns.width(between.text(&source.text)),
            length: columns.width(token.span.text(&source.text)),
            token_type: TYPES
                .iter()
                .position(|(_, kinds)| kinds.contains(&token.kind))? as u32,
            token_modifiers_bitset: token.is_definition.into(),
        };
        (last_line, last_offset) = (line, token.span.start);
        Some(encoded)
    };
    SemanticTokens {
        result_id: None,
        data: tokens.into_iter().filter_map(encode).collect(),
    }
}
