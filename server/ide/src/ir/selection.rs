//! Lists the nested spans around the cursor, for the editor's "expand selection".

use passlens_syntax::Span;
use passlens_syntax::ir::{Block, Module, TokenKind, tokens};

use super::brackets::{group, span_of, split_list};

pub(super) fn enclosing_spans(module: &Module, offset: u32) -> Vec<Span> {
    let Some(item) = module.item_at(offset) else {
        return Vec::new();
    };
    let mut spans = vec![item.span()];
    let mut innermost = item.span();
    if let Some(function) = item.function() {
        let statement = function.statement_at(offset).map(|it| it.span());
        let block = function.block_at(offset).map(Block::span);
        spans.extend(
            [Some(function.header()), function.body(), block, statement]
                .into_iter()
                .flatten(),
        );
        innermost = statement.unwrap_or(function.header());
    }
    let tokens: Vec<_> = tokens(module.text(), innermost).code().collect();
    let mut open = Vec::new();
    for (index, token) in tokens
        .iter()
        .enumerate()
        .take_while(|it| it.1.span.start <= offset)
    {
        match token.kind {
            TokenKind::Open => open.push(index),
            TokenKind::Close if token.span.end <= offset => drop(open.pop()),
            _ => {}
        }
    }
    // Each bracket is scanned to its end, so only the innermost few are offered.
    for bracketed in open
        .iter()
        .rev()
        .take(16)
        .map(|&first| group(&tokens[first..]))
    {
        spans.extend(
            split_list(bracketed)
                .into_iter()
                .chain([bracketed])
                .filter_map(span_of),
        );
    }
    let word = module.name_at(offset).map(|name| name.span());
    spans.extend(
        word.or(tokens
            .iter()
            .map(|it| it.span)
            .rfind(|it| it.touches(offset))),
    );
    spans.retain(|span| span.touches(offset));
    spans
}
