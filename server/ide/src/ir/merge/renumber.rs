//! Renumbers the second text of a diff, so that a line differs only if it changed.
//!
//! LLVM numbers attribute groups, metadata nodes and unnamed types afresh in each print, so one
//! new node shifts the numbers on all the lines after it.

use passlens_syntax::ir::{Item, ItemKind, Module};

use super::numbering::Numbering;
use super::piece::Piece;
use super::{Preserve, items, render, types};
use crate::TextEdit;

/// The printed module `after`, in which all that `before` has too keeps its number.
pub fn renumbered_module(before: &str, after: &str) -> String {
    let before = Module::parse(before.to_owned());
    let after = types::numbered_like(&before, Module::parse(after.to_owned()));
    let steps = items::plan(&before, &before, &after, Preserve::Comments);
    let numbering = Numbering::for_diff(&before, &after, &steps);

    // LLVM lists the definitions of each kind by number.
    let mut order: Vec<Item<'_>> = after.items().collect();
    let number = |item: &Item<'_>| match item.kind() {
        ItemKind::Type => item.name()?.ident().number(),
        _ => numbering.number(item.name()?),
    };
    for run in order.chunk_by_mut(|a, b| a.kind() == b.kind() && number(b).and(number(a)).is_some())
    {
        run.sort_by_cached_key(number);
    }
    let edits = after.items().zip(order).map(|(place, item)| {
        TextEdit::replace(
            place.span(),
            render::printed(Piece::whole(item), &numbering),
        )
    });
    TextEdit::apply(&Vec::from_iter(edits), after.text())
}
