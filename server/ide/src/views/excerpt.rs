//! Cuts the two sides of a diff down to the part that is worth reading.

use passlens_syntax::Span;
use passlens_syntax::ir::{Item, Module};
use rustc_hash::FxHashSet;

use crate::{Comparison, Mark, MarkedText};

/// Above this many bytes, an editor is slow to compare two texts.
const LARGE: usize = 256 << 10;

/// Keeps only one function, and says so in the title if that hides a change. Returns false, and
/// keeps everything, if neither side has the function.
pub fn keep_function(comparison: &mut Comparison, name: &str) -> bool {
    let Comparison {
        title,
        before,
        after,
    } = comparison;
    let [old, new] = [&*before, &*after].map(|it| Module::parse(it.text.clone()));
    let functions = [&old, &new].map(|it| it.function_named(name).map(|it| it.item()));
    if functions.iter().all(Option::is_none) {
        return false;
    }
    let rest = |side: &MarkedText, function: Option<Item>| {
        side.text.replacen(function.map_or("", Item::text), "", 1)
    };
    if rest(before, functions[0]) != rest(after, functions[1]) {
        *title += &format!(" ({name} only)");
    }
    for (side, function) in [before, after].into_iter().zip(functions) {
        side.text.clear();
        keep(side, function);
    }
    true
}

/// Removes from two large texts the items that are the same in both, and says so in the title.
pub fn abridge(comparison: &mut Comparison) {
    let Comparison {
        title,
        before,
        after,
    } = comparison;
    if before.text.len().min(after.text.len()) <= LARGE {
        return;
    }
    let [old, new] =
        [&mut *before, &mut *after].map(|it| Module::parse(std::mem::take(&mut it.text)));
    for (side, own, other) in [(before, &old, &new), (after, &new, &old)] {
        let common: FxHashSet<_> = other.items().map(Item::text).collect();
        keep(side, own.items().filter(|it| !common.contains(it.text())));
    }
    *title += " (what differs)";
}

/// Appends `items` to the side's text, and keeps the marks that lie in them.
fn keep<'m>(side: &mut MarkedText, items: impl IntoIterator<Item = Item<'m>>) {
    let marks = std::mem::take(&mut side.marks);
    for item in items {
        if item.definition().is_some() && !side.text.is_empty() {
            side.text.push('\n');
        }
        let start = side.text.len() as u32;
        let moved = |offset: u32| offset - item.span().start + start;
        let inside = marks.iter().filter(|it| item.span().contains(it.span));
        side.marks.extend(inside.map(|it| Mark {
            span: Span {
                start: moved(it.span.start),
                end: moved(it.span.end),
            },
            label: it.label.clone(),
        }));
        side.text += item.text();
        side.text.push('\n');
    }
}
