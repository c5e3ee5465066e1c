//! Updates LLVM's `; preds = %entry, %loop` comments when blocks are renamed.

use passlens_syntax::Span;
use passlens_syntax::ir::{Function, Ident, TokenKind, tokens};

use crate::TextEdit;

pub(super) const START: &str = "; preds = ";

/// `new_name` returns `None` for a block that keeps its name.
pub(super) fn rename<'n>(
    function: Function<'_>,
    new_name: impl Fn(&Ident<'_>) -> Option<Ident<'n>>,
) -> Vec<TextEdit> {
    let text = function.item().module().text();
    let lists = tokens(text, function.span())
        .filter(|token| token.kind == TokenKind::Comment && token.text(text).starts_with(START));
    let blocks = lists.flat_map(|comment| {
        let start = comment.span.start + START.len() as u32;
        let end = comment.span.end;
        // What follows the list is the user's own remark.
        tokens(text, Span { start, end })
            .filter(|token| !matches!(token.kind, TokenKind::Space | TokenKind::Comma))
            .take_while(|token| token.kind == TokenKind::Local)
    });
    let edits = blocks.filter_map(|block| {
        let new = new_name(&Ident::parse(block.text(text)))?;
        Some(TextEdit::replace(block.span, format!("%{new}")))
    });
    edits.collect()
}
