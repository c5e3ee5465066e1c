//! Finds types and bracketed lists among tokens.

use passlens_syntax::Span;
use passlens_syntax::ir::{Token, TokenKind};

/// How a token changes the number of open brackets.
pub(super) fn nesting(token: &Token) -> i32 {
    i32::from(token.kind == TokenKind::Open) - i32::from(token.kind == TokenKind::Close)
}

pub(super) fn cover(tokens: &[Token]) -> Option<Span> {
    Some(tokens.first()?.span.cover(tokens.last()?.span))
}

/// The first token, and if that opens a bracket, all up to the one that closes it.
pub(super) fn group(tokens: &[Token]) -> &[Token] {
    let mut depth = 0;
    let last = tokens.iter().position(|token| {
        depth += nesting(token);
        depth <= 0
    });
    last.map_or(tokens, |last| &tokens[..=last])
}

/// The elements of a bracketed [`group`], which may lack its end.
pub(super) fn split_list(group: &[Token]) -> Vec<&[Token]> {
    let mut depth = 0;
    let elements = group.split(|token| {
        let before = depth;
        depth += nesting(token);
        before == 0 || depth == 0 || (depth == 1 && token.kind == TokenKind::Comma)
    });
    elements.filter(|element| !element.is_empty()).collect()
}

/// The type that `tokens` start with. Of a function type, the returned type.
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

/// The first type outside parentheses, past flags and attributes, and its index.
pub(super) fn first_type<'t>(tokens: &'t [Token], text: &str) -> Option<(usize, &'t [Token])> {
    let mut at = 0;
    while at < tokens.len() {
        if let Some(found) = type_at(&tokens[at..], text) {
            return Some((at, found));
        }
        at += group(&tokens[at..]).len();
    }
    None
}
