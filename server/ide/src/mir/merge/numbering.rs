//! Gives LLVM's prints the numbers that the user wrote.
//!
//! LLVM numbers virtual registers, blocks, stack slots and metadata afresh as it reads MIR, so the
//! user's `%7` may be printed as `%0`.

use passlens_syntax::ir::{self, Ident, Module};
use passlens_syntax::mir::{NameKind, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::parsed::{Function, Numbered, Parsed};
use crate::TextEdit;

/// Maps each name in a print to its number in the user's text.
type Numbers = FxHashMap<Numbered, u32>;

/// Renumbers the prints from before and after the pass. Metadata keeps LLVM's numbers unless
/// `keeps_ir` says that the user's IR, which defines it, stays.
pub(super) fn as_written(written: &Parsed, prints: [Parsed; 2], keeps_ir: bool) -> [Parsed; 2] {
    let mut functions = FxHashMap::default();
    let mut metadata = Vec::new();
    for own in written.functions() {
        let printed = prints.each_ref().map(|it| it.function(&own.tree.name));
        let Some(before) = printed[0] else { continue };
        let mut numbers = corresponding(own, before);
        let nodes = numbers.extract_if(|it, _| it.0 == NameKind::Metadata);
        metadata.extend(nodes.map(|((_, printed), written)| (printed, written)));
        add_new_names(&mut numbers, own, printed.into_iter().flatten());
        functions.insert(own.tree.name.clone(), numbers);
    }
    let metadata = match keeps_ir {
        true => with_operands(metadata, written, &prints[0]),
        false => Numbers::default(),
    };
    prints.map(|print| {
        let mut edits = Vec::new();
        for function in print.functions() {
            let local = functions.get(&function.tree.name);
            edits.extend(function.tree.names.iter().filter_map(|name| {
                let key = function.numbered(name)?;
                let number = metadata.get(&key).or_else(|| local?.get(&key))?;
                Some(TextEdit::replace(name.id, number.to_string()))
            }));
        }
        Parsed::new(TextEdit::apply(&edits, &print.text))
    })
}

/// Pairs the names that are at the same place in the user's function and in its print.
fn corresponding(written: Function, printed: Function) -> Numbers {
    let mut numbers = Numbers::default();
    for (own, block) in written.tree.blocks.iter().zip(&printed.tree.blocks) {
        numbers.insert((NameKind::Block, block.number), own.number);
        for (own, instruction) in own.instructions.iter().zip(&block.instructions) {
            let mut names = [(written, own), (printed, instruction)]
                .map(|(function, it)| Vec::from_iter(function.numbered_in(it.span)));
            // Metadata that is written in line can have its fields in any order.
            if !names[0]
                .iter()
                .map(|it| it.0)
                .eq(names[1].iter().map(|it| it.0))
            {
                for names in &mut names {
                    names.retain(|it| it.0 != NameKind::Metadata);
                }
            }
            for (own, name) in names[0].iter().zip(&names[1]).filter(|it| it.0.0 == it.1.0) {
                numbers.entry(*name).or_insert(own.1);
            }
        }
    }
    // LLVM numbers declarations in their order, except that fixed stack slots count backwards.
    let names = written.tree.names.iter();
    let declared = names.filter(|it| it.role == Role::Declaration);
    let declared = Vec::from_iter(declared.filter_map(|it| written.numbered(it)));
    for same in declared.chunk_by(|a, b| a.0 == b.0) {
        for (index, &(kind, own)) in same.iter().enumerate() {
            let number = match kind {
                NameKind::FixedStackSlot => same.len() - 1 - index,
                _ => index,
            };
            numbers.entry((kind, number as u32)).or_insert(own);
        }
    }
    numbers
}

/// A name that the pass made keeps LLVM's number, unless the user's text has that number.
fn add_new_names<'a>(
    numbers: &mut Numbers,
    written: Function,
    prints: impl Iterator<Item = Function<'a>>,
) {
    let taken = FxHashSet::from_iter(written.numbered_in(written.tree.span));
    let printed = prints.flat_map(|it| it.numbered_in(it.tree.span));
    let printed = Vec::from_iter(printed.filter(|it| it.0 != NameKind::Metadata));
    let mut highest: FxHashMap<NameKind, u32> = FxHashMap::default();
    for &(kind, number) in taken.iter().chain(&printed) {
        let known = highest.entry(kind).or_default();
        *known = number.max(*known);
    }
    for name in printed {
        numbers.entry(name).or_insert_with(|| {
            if !taken.contains(&name) {
                return name.1;
            }
            let last = highest.entry(name.0).or_default();
            *last = last.saturating_add(1);
            *last
        });
    }
}

/// Extends pairs of a printed and a written node to their operands, which a pass can bring into an
/// instruction, as the scope of a merged location.
fn with_operands(mut pending: Vec<(u32, u32)>, written: &Parsed, printed: &Parsed) -> Numbers {
    let mut numbers = Numbers::default();
    if pending.is_empty() {
        return numbers;
    }
    let [written, printed] = [written, printed].map(|it| Module::parse(it.ir()));
    let operands = |module: &Module, number: u32| {
        let node = module.lookup(ir::NameKind::Metadata, &Ident::Number(number));
        let names = node.into_iter().flat_map(ir::Item::names);
        let nodes = names.filter(|it| it.kind() == ir::NameKind::Metadata);
        Vec::from_iter(nodes.filter_map(|it| it.ident().number()))
    };
    // The pairs from instructions are certain, so they come first.
    while !pending.is_empty() {
        for (node, own) in std::mem::take(&mut pending) {
            if numbers.contains_key(&(NameKind::Metadata, node)) {
                continue;
            }
            numbers.insert((NameKind::Metadata, node), own);
            let (left, right) = (operands(&printed, node), operands(&written, own));
            if left.len() == right.len() {
                pending.extend(left.into_iter().zip(right));
            }
        }
    }
    numbers
}
