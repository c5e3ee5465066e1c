//! Gives the unnamed types of a printed module the numbers that they have in another text.
//!
//! LLVM numbers such types in the order of their first use, whatever they were called. Any
//! numbering is right as long as no two types share a number. A good one changes few lines.

use std::collections::VecDeque;

use passlens_syntax::ir::{Ident, Item, ItemKind, Module, Name, NameKind, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::piece::Piece;
use super::render::number_edit;
use crate::TextEdit;

pub(super) fn renumbered_to_match(reference: &Module, printed: Module) -> Module {
    if definitions(&printed).next().is_none() {
        return printed;
    }
    let mut numbers = pair(reference, &printed);
    let last = definitions(reference).map(|(number, _)| number).max();
    let mut free = last.map_or(0, |it| it.saturating_add(1))..=u32::MAX;
    for (number, _) in definitions(&printed) {
        (numbers.entry(number)).or_insert_with(|| free.next().unwrap_or(number));
    }
    let names = printed.items().flat_map(unnamed_types);
    let edits = names.filter_map(|(name, number)| number_edit(name, *numbers.get(&number)?));
    Module::parse(TextEdit::apply(&Vec::from_iter(edits), printed.text()))
}

/// Maps printed numbers to those of `reference`. Types with equal members are told apart by their
/// users.
fn pair(reference: &Module, printed: &Module) -> FxHashMap<u32, u32> {
    let mut candidates = VecDeque::new();
    let numbers_in = |item| unnamed_types(item).map(|(_, number)| number);
    for new in printed.items() {
        let name = new.name().filter(|it| it.ident().number().is_none());
        let old = name.and_then(|it| reference.lookup(it.kind(), &it.ident()));
        candidates.extend(old.into_iter().flat_map(numbers_in).zip(numbers_in(new)));
    }
    let (mut numbers, mut taken) = (FxHashMap::default(), FxHashSet::default());
    let members_of = |module, number| {
        let item = Module::lookup(module, NameKind::Type, &Ident::Number(number))?;
        Some((members(item), item))
    };
    while let Some((own, number)) = candidates.pop_front() {
        if !numbers.contains_key(&number)
            && !taken.contains(&own)
            && let Some((old, new)) = members_of(reference, own).zip(members_of(printed, number))
            && old.0 == new.0
        {
            numbers.insert(number, own);
            taken.insert(own);
            candidates.extend(numbers_in(old.1).zip(numbers_in(new.1)));
        }
    }

    let mut spare: FxHashMap<_, VecDeque<_>> = FxHashMap::default();
    for (own, item) in definitions(reference).filter(|(own, _)| !taken.contains(own)) {
        spare.entry(members(item)).or_default().push_back(own);
    }
    for (number, item) in definitions(printed) {
        if !numbers.contains_key(&number) {
            let own = spare.get_mut(&members(item)).and_then(VecDeque::pop_front);
            numbers.extend(own.map(|own| (number, own)));
        }
    }
    numbers
}

/// Returns the tokens of a type's definition, without the numbers of types.
fn members(definition: Item<'_>) -> Vec<&str> {
    let piece = Piece::whole(definition);
    let words = piece.tokens().map(|it| (it.kind, it.text(piece.source())));
    let word = |(kind, text)| match kind {
        TokenKind::Local if Ident::parse(text).number().is_some() => "%",
        _ => text,
    };
    words.map(word).collect()
}

fn definitions(module: &Module) -> impl Iterator<Item = (u32, Item<'_>)> {
    let types = module.items().filter(|it| it.kind() == ItemKind::Type);
    types.filter_map(|item| Some((item.name()?.ident().number()?, item)))
}

fn unnamed_types(item: Item<'_>) -> impl Iterator<Item = (Name<'_>, u32)> {
    let types = item.names().filter(|name| name.kind() == NameKind::Type);
    types.filter_map(|name| Some((name, name.ident().number()?)))
}
