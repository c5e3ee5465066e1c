//! Finds the ranges that an editor can fold: functions, blocks, switches, and runs of similar items
//! or of comments.

use passlens_syntax::Span;
use passlens_syntax::ir::{Block, Item, ItemKind, Module, TokenKind, tokens};

use crate::Fold;

pub(super) fn folds(module: &Module) -> Vec<Fold> {
    let text = module.text();
    let mut spans = Vec::new();
    let items: Vec<_> = module.items().collect();
    let are_a_run = |left: &Item<'_>, right: &Item<'_>| {
        left.kind() == right.kind() && left.kind() != ItemKind::Definition
    };
    for run in items.chunk_by(are_a_run) {
        let mut span = run[0].span().cover(run[run.len() - 1].span());
        if let Some(function) = run[0].definition() {
            // The closing brace stays visible when the function is folded.
            span.end = function
                .blocks()
                .next_back()
                .map_or(span.end, |last| last.span().end);
            let labelled = function
                .blocks()
                .filter(|block| !block.local().is_implicit());
            spans.extend(labelled.map(Block::span));
            let switches = function.blocks().filter_map(Block::terminator);
            spans.extend(
                switches
                    .filter(|it| it.opcode() == "switch")
                    .map(|it| it.span()),
            );
        }
        spans.push(span);
    }
    let code = spans.into_iter().map(|span| Fold {
        span,
        is_comment: false,
    });
    let comments = comment_runs(text).into_iter().map(|span| Fold {
        span,
        is_comment: true,
    });
    let mut folds: Vec<_> = code
        .chain(comments)
        .filter(|it| it.span.text(text).contains('\n'))
        .collect();
    folds.sort_by_key(|fold| fold.span);
    folds
}

/// Finds the runs of consecutive lines that hold only a comment.
fn comment_runs(text: &str) -> Vec<Span> {
    let mut runs: Vec<Span> = Vec::new();
    let comments =
        tokens(text, Span::new(0, text.len())).filter(|it| it.kind == TokenKind::Comment);
    for comment in comments.map(|token| token.span) {
        let before = text[..comment.start as usize].trim_end_matches([' ', '\t']);
        let line_above = before
            .strip_suffix('\n')
            .map(|it| it.trim_end_matches('\r').len() as u32);
        match runs.last_mut() {
            Some(run) if line_above == Some(run.end) => run.end = comment.end,
            _ if line_above.is_some() || before.is_empty() => runs.push(comment),
            _ => {}
        }
    }
    runs
}
