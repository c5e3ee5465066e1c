//! Finds the definition and the uses of a name, and the callers and callees of a function.

use passlens_syntax::Span;
use passlens_syntax::ir::{Function, Item, Module, Name, NameTarget as Target};

use super::call::Call;
use super::outline::item_symbol;
use super::place::Entity;
use crate::{Calls, Reference, Symbol};

pub(super) fn definition(module: &Module, offset: u32) -> Option<Span> {
    Some(match module.name_at(offset)?.resolve()? {
        Target::Local(local) if local.is_implicit() => Entity::of_local(local).head(),
        target => target.span(),
    })
}

pub(super) fn references(module: &Module, offset: u32) -> Vec<Reference> {
    let Some(name) = module.name_at(offset) else {
        return Vec::new();
    };
    let names = name.resolve().map(Target::occurrences).unwrap_or_else(|| {
        let same_name = module.unresolved().filter(|other| {
            let shares_scope = !name.kind().is_local() || other.item() == name.item();
            shares_scope && other.kind() == name.kind() && other.ident() == name.ident()
        });
        same_name.collect()
    });
    let reference = |name: Name<'_>| Reference {
        span: name.span(),
        is_definition: name.is_definition(),
    };
    names.into_iter().map(reference).collect()
}

pub(super) fn callable(module: &Module, offset: u32) -> Option<Symbol> {
    item_symbol(function_named_at(module, offset)?.item())
}

pub(super) fn callers(module: &Module, offset: u32) -> Vec<Calls> {
    let Some(callee) = function_named_at(module, offset) else {
        return Vec::new();
    };
    let uses = Target::Item(callee.item()).occurrences().into_iter();
    let calls = uses.filter(|name| Call::with_callee(*name).is_some());
    grouped(calls.map(|name| (name.item(), name.span())))
}

pub(super) fn callees(module: &Module, offset: u32) -> Vec<Calls> {
    let statements = function_named_at(module, offset)
        .into_iter()
        .flat_map(Function::statements);
    let calls = statements.filter_map(Call::of);
    grouped(calls.filter_map(|call| Some((call.function()?.item(), call.callee.span()))))
}

fn function_named_at(module: &Module, offset: u32) -> Option<Function<'_>> {
    match module.name_at(offset)?.resolve()? {
        Target::Item(item) => item.function(),
        Target::Local(_) => None,
    }
}

fn grouped<'m>(sites: impl Iterator<Item = (Item<'m>, Span)>) -> Vec<Calls> {
    let mut sites: Vec<_> = sites.collect();
    sites.sort_by_key(|(function, _)| function.index());
    let groups = sites.chunk_by(|left, right| left.0 == right.0);
    let calls = |group: &[(Item<'m>, Span)]| {
        Some(Calls {
            function: item_symbol(group[0].0)?,
            sites: group.iter().map(|(_, site)| *site).collect(),
        })
    };
    groups.filter_map(calls).collect()
}
