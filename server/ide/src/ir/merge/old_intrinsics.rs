//! Keeps the declarations of intrinsics valid while untouched functions still call their old forms.
//!
//! LLVM upgrades an old call only if its declaration is also old, or is missing. A new call needs a
//! declaration that is also new, or none.

use passlens_syntax::ir::{Function, Ident, ItemKind, Module, Name, NameKind};
use rustc_hash::FxHashSet;

use super::piece::{Piece, PieceKind};
use super::step::MergeStep;
use crate::ir::brackets::split_list;
use crate::ir::call::Call;

pub(super) fn reconcile(steps: &mut Vec<MergeStep<'_>>, before: &Module) {
    upgrade_calls(steps);
    reconcile_declarations(steps, before);
}

/// Writes old calls as LLVM prints them, unless an untouched function would be left with some.
fn upgrade_calls(steps: &mut [MergeStep<'_>]) {
    let is_old = |step: &MergeStep<'_>, kind| match *step {
        MergeStep::Keep { old, new, .. } if old.kind == kind => {
            let calls = |piece| calls(piece).filter(|(name, _)| !name.starts_with("llvm.dbg."));
            !calls(old).eq(calls(new))
        }
        _ => false,
    };
    if steps.iter().any(|step| is_old(step, PieceKind::Item)) {
        return;
    }
    for step in steps
        .iter_mut()
        .filter(|step| is_old(step, PieceKind::Statement))
    {
        if let MergeStep::Keep { old, new, .. } = *step {
            *step = MergeStep::Replace { old, new };
        }
    }
}

fn reconcile_declarations(steps: &mut Vec<MergeStep<'_>>, before: &Module) {
    let kept = steps
        .iter()
        .filter(|it| matches!(it, MergeStep::Keep { .. }));
    let kept: FxHashSet<_> = kept.filter_map(MergeStep::old).flat_map(calls).collect();
    let written = steps.iter().filter_map(MergeStep::written).flat_map(calls);
    let written: FxHashSet<_> = written.map(|(name, _)| name).collect();
    let printed = |name: &Ident<'_>| before.lookup(NameKind::Global, name)?.function();
    let is_old = |(name, count): &&(Ident<'_>, usize)| {
        !name.starts_with("llvm.dbg.") && printed(name).is_none_or(|it| !takes(it, *count))
    };
    let mut old: FxHashSet<_> = kept.iter().filter(is_old).map(|it| it.0.clone()).collect();
    // A call whose name does not fit its types gets another name, unless its own is declared.
    for step in steps.iter() {
        if let MergeStep::Keep { old: own, new, .. } = *step {
            let [own, new] = [own, new].map(|piece| {
                let names = calls(piece).map(|(name, _)| name);
                Vec::from_iter(names.filter(|name| !name.starts_with("llvm.dbg.")))
            });
            if own.len() == new.len() {
                old.extend(
                    own.into_iter()
                        .zip(new)
                        .filter(|(own, new)| own != new)
                        .map(|it| it.0),
                );
            }
        }
    }
    // An operand bundle can name an intrinsic too, and LLVM does not declare one for that use.
    let staying = steps
        .iter()
        .filter(|it| matches!(it, MergeStep::Keep { .. }));
    let called = intrinsics_in(staying.filter_map(MergeStep::old));
    let mut named = FxHashSet::default();
    for piece in steps.iter().filter_map(|step| match *step {
        MergeStep::Keep { old, .. } => Some(old),
        _ => step.written(),
    }) {
        named.extend(
            uses(piece)
                .filter(|it| Call::with_callee(*it).is_none())
                .map(Name::ident),
        );
    }
    let used_in_print = intrinsics_in(before.items().map(Piece::whole));

    steps.retain_mut(|step| {
        let piece = step.old().or(step.written());
        let item = piece
            .map(|it| it.item)
            .filter(|it| it.kind() == ItemKind::Declaration);
        let Some(name) = item.and_then(|it| it.name()).map(Name::ident) else {
            return true;
        };
        if named.contains(&name) {
            return true;
        }
        let (is_old, is_written) = (old.contains(&name), written.contains(&name));
        let is_used = is_written || called.contains(&name);
        let count = |piece: Piece<'_>| piece.item.function().map(|it| it.parameters().len());
        *step = match *step {
            // An upgrade leaves unused declarations behind, and will again.
            MergeStep::Insert(_) => {
                let is_leftover = || printed(&name).is_some() && !used_in_print.contains(&name);
                return !is_old && (is_used || old.is_empty() || !is_leftover());
            }
            MergeStep::Keep { old, .. } | MergeStep::Replace { old, .. } if is_old => {
                match is_written {
                    true => MergeStep::Delete(old),
                    false => MergeStep::Verbatim(old),
                }
            }
            MergeStep::Keep { old, new, .. } if count(old) != count(new) => {
                MergeStep::Replace { old, new }
            }
            MergeStep::Verbatim(old) if !called.contains(&name) => MergeStep::Delete(old),
            _ => return true,
        };
        true
    });
}

/// Yields the name and the argument count of each intrinsic call in a piece.
fn calls<'m>(piece: Piece<'m>) -> impl Iterator<Item = (Ident<'m>, usize)> {
    uses(piece).filter_map(|name| {
        Some((
            name.ident(),
            split_list(&Call::with_callee(name)?.arguments).len(),
        ))
    })
}

fn uses<'m>(piece: Piece<'m>) -> impl Iterator<Item = Name<'m>> {
    let globals = piece.names().filter(|name| name.kind() == NameKind::Global);
    globals.filter(|name| !name.is_definition() && name.ident().starts_with("llvm."))
}

fn intrinsics_in<'m>(pieces: impl Iterator<Item = Piece<'m>>) -> FxHashSet<Ident<'m>> {
    pieces.flat_map(uses).map(Name::ident).collect()
}

fn takes(function: Function<'_>, count: usize) -> bool {
    function.parameters().len() == count || function.item().text().contains("...)")
}
