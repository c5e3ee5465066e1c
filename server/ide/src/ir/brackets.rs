//! Finds types and bracketed lists among tokens.

use passlens_syntax::Span;
use passlens_syntax::ir::{Token, TokenKind};

/// Returns by how much a token changes the number of open brackets.
pub(super) fn depth_change(token: &Token) -> i32 {
    i32::from(token.kind == TokenKind::Open) - i32::from(token.kind == TokenKind::Close)
}

pub(super) fn span_of(tokens: &[Token]) -> Option<Span> {
    Some(tokens.first()?.span.cover(tokens.last()?.span))
}

/// Returns the first token and, if it opens a bracket, everything up to the closing bracket.
pub(super) fn group(tokens: &[Token]) -> &[Token] {
    let mut depth = 0;
    let last = tokens.iter().position(|token| {
        depth += depth_change(token);
        depth <= 0
    });
    last.map_or(tokens, |last| &tokens[..=last])
}

/// Splits a bracketed [`group`] at its commas. The closing bracket may be missing.
pub(super) fn split_list(group: &[Token]) -> Vec<&[Token]> {
    let mut depth = 0;
    let elements = group.split(|token| {
        let before = depth;
        depth += depth_change(token);
        before == 0 || depth == 0 || (depth == 1 && token.kind == TokenKind::Comma)
    });
    elements.filter(|element| !element.is_empty()).collect()
}

/// Returns the type that `tokens` start with. For a function type, that is its return type.
pub(super) fn type_at<'t>(tokens: &'t [Token], text: &str) -> Option<&'t [Token]> {
    let first = tokens.first()?;
    let mut len = match (first.kind, first.text(text)) {
        (TokenKind::Type | TokenKind::Local, _) => 1,
        (TokenKind::Open, "[" | "{" | "<") => group(tokens).len(),
        (_, "target") => 1 + group(&tokens[1..]).len(),
        _ => return None,
    };
    loop {
        match tokens.get(len).map(|token| token.text(text)) {
            Some("*") => len += 1,
            Some("addrspace") => len += 1 + group(&tokens[len + 1..]).len(),
            _ => return Some(&tokens[..len]),
        }
    }
}

/// Skips flags and attributes, and returns the first type outside parentheses with its index.
pub(super) fn find_type<'t>(tokens: &'t [Token], text: &str) -> Option<(usize, &'t [Token])> {
    let mut at = 0;
    while at < tokens.len() {
        if let Some(found) = type_at(&tokens[at..], text) {
            return Some((at, found));
        }
        at += group(&tokens[at..]).len();
    }
    None
}
