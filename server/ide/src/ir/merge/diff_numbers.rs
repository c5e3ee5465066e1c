//! Renumbers the second text of a diff, so that a line differs only if it changed.
//!
//! LLVM numbers attribute groups, metadata nodes and unnamed types afresh in each print, so one
//! new node shifts the numbers on all the lines after it.

use passlens_protocol::{IrSnapshot, NumberIdentities, SnapshotLanguage};
use passlens_syntax::ir::{Item, ItemKind, Module, Name, NameKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::numbering::Numbering;
use super::piece::Piece;
use super::step::MergeMode;
use super::{items, render, unnamed_types};
use crate::TextEdit;

/// Returns the IR after the pass run `last`, numbered like the IR before the pass run `first`, or
/// `None` if `last` did not finish. MIR and assembly stay as they are.
pub fn renumbered_after(first: &IrSnapshot, last: &IrSnapshot) -> Option<String> {
    let after = last.after.as_ref()?;
    if [first.before_language, last.after_language] != [SnapshotLanguage::Ir; 2] {
        return Some(after.clone());
    }
    if first.before.starts_with("; ModuleID") {
        return Some(renumbered_module(&first.before, after));
    }
    let [before, after] = [&first.before, after].map(|text| Module::parse(text.clone()));
    let mut edits = Vec::new();
    for kind in [NameKind::Attributes, NameKind::Metadata] {
        let old = identified(&before, kind, &first.before_identities);
        let new = identified(&after, kind, &last.after_identities);
        let Some((old, new)) = old.zip(new) else {
            continue;
        };
        let numbers = old
            .iter()
            .filter_map(|(name, identity)| Some((*identity, name.ident().number()?)));
        let mut numbers: FxHashMap<u32, u32> = numbers.collect();
        // A new group or node keeps LLVM's number, unless the first text uses that number.
        let taken: FxHashSet<u32> = numbers.values().copied().collect();
        let printed = new.iter().filter_map(|(name, _)| name.ident().number());
        let mut highest = printed.chain(taken.iter().copied()).max().unwrap_or(0);
        for (name, identity) in new {
            let number = numbers.entry(identity).or_insert_with(|| {
                let own = name.ident().number().filter(|it| !taken.contains(it));
                own.unwrap_or_else(|| {
                    highest += 1;
                    highest
                })
            });
            edits.extend(render::number_edit(name, *number));
        }
    }
    Some(TextEdit::apply(&edits, after.text()))
}

/// Pairs each name of one kind with its identity. Returns `None` if LLVM could not print all of a
/// broken function.
fn identified<'m>(
    functions: &'m Module,
    kind: NameKind,
    identities: &NumberIdentities,
) -> Option<Vec<(Name<'m>, u32)>> {
    let names = functions
        .items()
        .flat_map(Item::names)
        .filter(|it| it.kind() == kind);
    if kind == NameKind::Attributes {
        let is_complete = names.clone().count() == identities.groups.len();
        return is_complete.then(|| names.zip(identities.groups.iter().copied()).collect());
    }
    let nodes: FxHashMap<u32, u32> = identities.nodes.iter().copied().collect();
    names
        .map(|name| Some((name, *nodes.get(&name.ident().number()?)?)))
        .collect()
}

/// Renumbers the printed module `after`, so that whatever `before` also has keeps its number.
pub fn renumbered_module(before: &str, after: &str) -> String {
    let before = Module::parse(before.to_owned());
    let after = unnamed_types::renumbered_to_match(&before, Module::parse(after.to_owned()));
    let steps = items::plan(&before, &before, &after, MergeMode::KeepComments);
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
