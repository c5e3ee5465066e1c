//! Renumbers a function's unnamed values, or names them.

use passlens_syntax::ir::{Function, Ident, Local, LocalKind, NameKind, NameTarget};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::preds_comment;
use crate::ir::rename::{define_explicitly, replace_name};
use crate::{ActionKind, CodeAction, TextEdit};

/// Returns `None` if the numbers already count up from zero.
pub(in crate::ir) fn renumber(function: Function<'_>) -> Option<CodeAction> {
    let numbers = unnamed(function)
        .zip(0..)
        .map(|(local, number)| (local, Ident::Number(number)));
    let edits = rewrite(function, numbers.collect());
    let title = format!("Renumber the unnamed values of {}", function.name());
    (!edits.is_empty()).then(|| CodeAction::fix(title, edits))
}

/// Names every unnamed value, so that lines can be added or removed without renumbering.
pub(super) fn name_all(function: Function<'_>) -> Option<CodeAction> {
    // An entry block that nothing refers to needs no label.
    let needs_name = |it: &Local<'_>| {
        it.block().is_none_or(|block| block.index() > 0) || it.occurrences().next().is_some()
    };
    unnamed(function).find(needs_name)?;
    let mut taken: FxHashSet<_> = function.locals().map(Local::ident).collect();
    let names = unnamed(function).map(|local| {
        let stem = match local.kind() {
            LocalKind::Argument => "arg",
            LocalKind::Block => "bb",
            LocalKind::Result => "v",
        };
        let mut name = format!("{stem}{}", local.ident());
        while !taken.insert(Ident::bare(&name).into_owned()) {
            name.push('_');
        }
        (local, Ident::bare(&name).into_owned())
    });
    let edits = rewrite(function, names.collect());
    let title = format!("Name all unnamed values of {}", function.name());
    Some(CodeAction::edit(ActionKind::Rewrite, title, edits))
}

fn unnamed(function: Function<'_>) -> impl Iterator<Item = Local<'_>> {
    function
        .locals()
        .filter(|local| local.ident().number().is_some())
}

fn rewrite<'m>(function: Function<'m>, new: Vec<(Local<'m>, Ident<'_>)>) -> Vec<TextEdit> {
    let mut edits = Vec::new();
    let mut same_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (local, ident) in &new {
        same_name
            .entry(local.ident())
            .or_default()
            .push((*local, ident));
        if local.is_implicit() && ident.number().is_none() {
            edits.push(define_explicitly(*local, ident));
        }
    }
    let addresses = function.item().module().addressed_labels().filter(
        |name| matches!(name.resolve(), Some(NameTarget::Local(block)) if block.function() == function),
    );
    let own = function
        .item()
        .names()
        .filter(|name| matches!(name.kind(), NameKind::Value | NameKind::Label));
    for name in own.chain(addresses) {
        let Some(candidates) = same_name.get(&name.ident()) else {
            continue;
        };
        // Where a copied line defines a number again, a use means the last definition before it.
        let fits = candidates.iter().filter(|(local, _)| {
            (local.kind() == LocalKind::Block) == (name.kind() != NameKind::Value)
        });
        let meant = fits.clone().rfind(|(local, _)| match local.instruction() {
            _ if name.is_definition() => name.local() == Some(*local),
            Some(instruction) => instruction.span().end <= name.span().start,
            None => local.span().start <= name.span().start,
        });
        let changed = meant
            .or(fits.clone().next())
            .filter(|(_, new)| **new != name.ident());
        edits.extend(changed.map(|(_, new)| replace_name(name, new)));
    }
    edits.extend(preds_comment::rename(function, |listed| {
        let mut candidates = same_name.get(&listed.clone().into_owned())?.iter();
        let (_, new) = candidates.find(|(local, _)| local.kind() == LocalKind::Block)?;
        (*new != listed).then(|| (*new).clone())
    }));
    edits
}
