//! Pairs the metadata nodes that a piece of the buffer uses with those of its printed form.
//!
//! LLVM prints attachments and fields in its own order, and gives a number to each node that the
//! buffer has inline.

use passlens_syntax::Span;
use passlens_syntax::ir::{Name, StatementKind, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::piece::{Piece, is_expression, node_definition};
use crate::ir::brackets::depth_change;

/// Pairs each reference to a node in `old` with a node of `after`. `before` is how LLVM printed
/// `old`. Returns `None` if `old` cannot stand for `after`.
pub(super) fn pair<'m>(
    old: Piece<'m>,
    before: Piece<'m>,
    after: Piece<'m>,
) -> Option<Vec<(Name<'m>, Name<'m>)>> {
    let (mut own, mut earlier) = (operands(old), operands(before));
    let mut pending = Vec::new();
    for (place, printed) in operands(after) {
        let own = own.remove(place).unwrap_or_default();
        if !own.is_empty() && own.len() != printed.len() {
            return None;
        }
        // A node that the buffer does not number cannot be updated, so it must not have changed.
        let both = earlier.remove(place)?.into_iter().zip(&printed).enumerate();
        let fixed = both.filter_map(|(at, both)| match (own.get(at), both) {
            (Some(Operand::Numbered(_)), _) => None,
            (_, (Operand::Numbered(earlier), Operand::Numbered(later))) => Some((earlier, *later)),
            _ => None,
        });
        if !are_same_nodes(fixed.collect()) {
            return None;
        }
        pending.extend(own.into_iter().zip(printed));
    }

    let mut pairs = Vec::new();
    while let Some((own, printed)) = pending.pop() {
        match (own, printed) {
            (Operand::Numbered(own), Operand::Numbered(printed)) => pairs.push((own, printed)),
            (Operand::Inline(own), _) if own.nodes().next().is_some() => {
                let mut printed = operands(printed.contents()?);
                for (field, own) in operands(own) {
                    let printed = printed.remove(field).filter(|it| it.len() == own.len())?;
                    pending.extend(own.into_iter().zip(printed));
                }
            }
            _ => {}
        }
    }
    pairs.sort_by_key(|(own, _)| own.span());
    let references = old.nodes().filter(|it| !is_expression(*it)).count();
    (pairs.len() == references).then_some(pairs)
}

#[derive(Clone, Copy)]
enum Operand<'m> {
    Numbered(Name<'m>),
    /// The piece is the text between the node's brackets.
    Inline(Piece<'m>),
}

impl<'m> Operand<'m> {
    /// Returns the text between the node's brackets.
    fn contents(self) -> Option<Piece<'m>> {
        match self {
            Self::Inline(contents) => Some(contents),
            Self::Numbered(name) => match operands(node_definition(name)?).get("")?[..] {
                [Self::Inline(contents)] => Some(contents),
                _ => None,
            },
        }
    }
}

/// Groups the outermost nodes of a piece by the attachment kind or the field that holds them. It
/// leaves out those that LLVM always prints inline.
fn operands<'m>(piece: Piece<'m>) -> FxHashMap<&'m str, Vec<Operand<'m>>> {
    let mut found: FxHashMap<_, Vec<_>> = FxHashMap::default();
    let mut tokens = piece.tokens().peekable();
    let mut place = "";
    while let Some(token) = tokens.next() {
        let text = token.text(piece.source());
        let starts_node = |next: &_| text.starts_with('!') && depth_change(next) > 0;
        let operand = if token.kind == TokenKind::Metadata {
            let span = token.span;
            let name = Piece { span, ..piece }.nodes().next();
            name.filter(|it| !is_expression(*it)).map(Operand::Numbered)
        } else if let Some(open) = tokens.next_if(starts_node) {
            let mut depth = 1;
            let close = tokens.find(|token| {
                depth += depth_change(token);
                depth == 0
            });
            let span = Span {
                start: open.span.end,
                end: close.map_or(piece.span.end, |it| it.span.start),
            };
            let is_numbered_in_print = !matches!(text, "!DIExpression" | "!DIArgList");
            is_numbered_in_print.then_some(Operand::Inline(Piece { span, ..piece }))
        } else {
            place = match token.kind {
                // The location of an `llvm.dbg.*` call is the last operand of its record.
                TokenKind::MetadataName if is_in_debug_statement(piece, token.span) => "",
                TokenKind::MetadataName | TokenKind::Label => text,
                _ => "",
            };
            continue;
        };
        if let Some(operand) = operand {
            found.entry(place).or_default().push(operand);
        }
    }
    found
}

fn is_in_debug_statement(piece: Piece<'_>, span: Span) -> bool {
    let statement = (piece.item.function()).and_then(|it| it.statement_at(span.start));
    statement.is_some_and(|it| it.kind() == StatementKind::Debug)
}

/// Whether each pair of nodes has the same contents, to any depth.
fn are_same_nodes<'m>(mut pending: Vec<(Name<'m>, Name<'m>)>) -> bool {
    let mut seen = FxHashSet::default();
    while let Some((left, right)) = pending.pop() {
        if seen.insert((left.ident(), right.ident())) {
            match node_definition(left).zip(node_definition(right)) {
                Some((left, right)) if left.equals_modulo_numbering(right) => {
                    pending.extend(left.nodes().zip(right.nodes()));
                }
                _ => return false,
            }
        }
    }
    true
}
