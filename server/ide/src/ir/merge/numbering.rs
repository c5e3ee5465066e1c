//! Gives the printed attribute groups and metadata nodes the numbers that they have in the buffer.
//!
//! Any numbering is right as long as no two nodes share a number. A good one changes few lines.

use std::collections::{BTreeMap, VecDeque};
use std::hash::BuildHasher;

use passlens_syntax::ir::{Ident, Item, ItemKind, Module, Name, NameKind, TokenKind};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::items::{Section, section};
use super::piece::{Piece, attribute_group_body, is_expression, node_definition};
use super::step::MergeStep;

pub(super) struct Numbering<'m> {
    buffer: &'m Module,
    after: &'m Module,
    /// Maps printed numbers to the buffer's, for every group and node that the merged text uses.
    numbers: FxHashMap<(NameKind, u32), u32>,
}

impl<'m> Numbering<'m> {
    pub fn choose(buffer: &'m Module, after: &'m Module, steps: &[MergeStep<'m>]) -> Self {
        let mut numbering = Self::empty(buffer, after);
        let written = steps.iter().filter_map(MergeStep::written);
        numbering.number_groups(written.clone());
        // Kept text stays as it is, even where the pass changed the nodes that it uses.
        numbering.number_nodes(steps, written, false);
        numbering
    }

    /// Numbers all of `after`. A node that changed gets a new number unless it is distinct, so that
    /// the lines that use it show the change.
    pub fn for_diff(before: &'m Module, after: &'m Module, steps: &[MergeStep<'m>]) -> Self {
        let mut numbering = Self::empty(before, after);
        let all = after.items().map(Piece::whole);
        numbering.number_groups(all.clone());
        numbering.number_nodes(steps, all, true);
        numbering
    }

    fn empty(buffer: &'m Module, after: &'m Module) -> Self {
        let numbers = FxHashMap::default();
        Self {
            buffer,
            after,
            numbers,
        }
    }

    /// Returns the number that a printed group or node has in the merged text.
    pub fn number(&self, printed: Name<'_>) -> Option<u32> {
        self.numbers
            .get(&(printed.kind(), printed.ident().number()?))
            .copied()
    }

    /// Adds, replaces and deletes definitions of groups and nodes, as the merged text needs them.
    pub fn plan_definitions(&self, steps: &mut Vec<MergeStep<'m>>) {
        let needed = self
            .numbers
            .iter()
            .filter_map(|(&(kind, printed), &number)| {
                let item = self.after.lookup(kind, &Ident::Number(printed))?;
                Some(((kind, number), Piece::whole(item)))
            });
        let mut needed: BTreeMap<_, _> = needed.collect();
        let staying = steps
            .iter()
            .filter(|step| matches!(step, MergeStep::Keep { .. } | MergeStep::Verbatim(_)));
        let still_used = used_groups(staying.filter_map(MergeStep::old));
        let kept = steps
            .iter()
            .filter(|it| matches!(it, MergeStep::Keep { .. }));
        let nodes = kept.filter_map(MergeStep::old).flat_map(Piece::nodes);
        let expressions = nodes.filter(|it| is_expression(*it));
        let expressions: FxHashSet<_> = expressions.filter_map(|it| it.ident().number()).collect();
        let once_used = used_groups(self.buffer.items().map(Piece::whole));

        for step in steps.iter_mut() {
            let MergeStep::Verbatim(old) = *step else {
                continue;
            };
            let name = old
                .item
                .name()
                .and_then(|it| Some((it.kind(), it.ident().number()?)));
            let Some((kind @ (NameKind::Attributes | NameKind::Metadata), number)) = name else {
                continue;
            };
            let can_stay = still_used.contains(&number) || !once_used.contains(&number);
            match (kind, needed.remove(&(kind, number))) {
                (NameKind::Metadata, Some(new)) if !self.is_written_as(old, new) => {
                    *step = MergeStep::Replace { old, new };
                }
                (NameKind::Attributes, None) if can_stay => {}
                (NameKind::Metadata, None) if expressions.contains(&number) => {}
                (_, None) => *step = MergeStep::Delete(old),
                (_, Some(_)) => {}
            }
        }
        for part in [Section::Attributes, Section::Metadata] {
            let is_earlier = |piece: Piece<'_>| section(piece.item) <= part;
            let last = steps
                .iter()
                .rposition(|it| it.old().or(it.written()).is_some_and(is_earlier));
            let at = last.map_or(steps.len(), |last| last + 1);
            let new = needed.values().filter(|it| section(it.item) == part);
            steps.splice(at..at, new.copied().map(MergeStep::Insert));
        }
    }

    fn is_written_as(&self, old: Piece<'_>, new: Piece<'_>) -> bool {
        let own = old.nodes().map(|name| name.ident().number());
        old.equals_modulo_numbering(new) && own.eq(new.nodes().map(|name| self.number(name)))
    }

    /// Attribute groups with equal contents are interchangeable, so one in the buffer is reused.
    fn number_groups(&mut self, written: impl Iterator<Item = Piece<'m>>) {
        let kind = NameKind::Attributes;
        let names = self
            .buffer
            .items()
            .flat_map(Item::names)
            .filter(|it| it.kind() == kind);
        let mut defined = FxHashMap::default();
        let mut free = 0;
        for name in names {
            let number = name.ident().number().unwrap_or(0);
            free = free.max(number.saturating_add(1));
            if name.is_definition() {
                defined
                    .entry(attribute_group_body(self.buffer, name.text()))
                    .or_insert(number);
            }
        }
        let written = written.flat_map(Piece::names);
        for name in written.filter(|name| name.kind() == kind) {
            let number = defined
                .entry(attribute_group_body(self.after, name.text()))
                .or_insert_with(|| {
                    free = free.saturating_add(1);
                    free - 1
                });
            self.numbers.extend(
                name.ident()
                    .number()
                    .map(|printed| ((kind, printed), *number)),
            );
        }
    }

    /// Pairs nodes by where kept text uses them, then by their operands, then by structural hash.
    fn number_nodes(
        &mut self,
        steps: &[MergeStep<'m>],
        written: impl Iterator<Item = Piece<'m>>,
        only_unchanged: bool,
    ) {
        let mut pairs = VecDeque::new();
        let nodes = written.flat_map(Piece::names);
        let mut used: Vec<_> = nodes.filter(|it| it.kind() == NameKind::Metadata).collect();
        for step in steps {
            if let MergeStep::Keep { metadata, .. } = step {
                pairs.extend(metadata.iter().copied());
                used.extend(metadata.iter().map(|(_, printed)| *printed));
            }
        }
        let [own_hashes, printed_hashes] = [self.buffer, self.after].map(structural_hashes);
        let mut replaced = Vec::new();
        for step in steps {
            if let MergeStep::Replace { old, new } = step {
                replaced.extend(old.nodes().zip(new.nodes()));
            }
        }
        let has_same_hash = |own: Name<'_>, printed: Name<'_>| {
            let own = own.ident().number().and_then(|it| own_hashes.get(&it));
            own == printed
                .ident()
                .number()
                .and_then(|it| printed_hashes.get(&it))
        };
        replaced.retain(|&(own, printed)| has_same_hash(own, printed));

        let mut taken = FxHashSet::default();
        for mut pairs in [pairs, replaced.into()] {
            while let Some((own, printed)) = pairs.pop_front() {
                if let Some((old, new)) = node_definition(own).zip(node_definition(printed))
                    && (!only_unchanged
                        || has_same_hash(own, printed)
                        || (is_distinct(old) && is_distinct(new)))
                    && self.assign(printed, own.ident().number(), &mut taken)
                {
                    let mut own = fields(old);
                    for (field, printed) in fields(new) {
                        pairs.extend(own.remove(field).into_iter().flatten().zip(printed));
                    }
                }
            }
        }

        let mut spare: FxHashMap<u64, VecDeque<u32>> = FxHashMap::default();
        for (&number, &hash) in own_hashes.iter().filter(|it| !taken.contains(it.0)) {
            spare.entry(hash).or_default().push_back(number);
        }
        let mut free = own_hashes
            .keys()
            .last()
            .map_or(0, |it| it.saturating_add(1));
        for (printed, name) in reachable_nodes(used) {
            if !self.numbers.contains_key(&(NameKind::Metadata, printed)) {
                let alike = printed_hashes
                    .get(&printed)
                    .and_then(|it| spare.get_mut(it));
                let number = alike.and_then(VecDeque::pop_front).unwrap_or_else(|| {
                    free = free.saturating_add(1);
                    free - 1
                });
                self.assign(name, Some(number), &mut taken);
            }
        }
    }

    fn assign(
        &mut self,
        printed: Name<'_>,
        number: Option<u32>,
        taken: &mut FxHashSet<u32>,
    ) -> bool {
        let Some((printed, number)) = printed.ident().number().zip(number) else {
            return false;
        };
        let key = (NameKind::Metadata, printed);
        let is_new = !self.numbers.contains_key(&key) && taken.insert(number);
        if is_new {
            self.numbers.insert(key, number);
        }
        is_new
    }
}

fn used_groups<'m>(pieces: impl Iterator<Item = Piece<'m>>) -> FxHashSet<u32> {
    let names = pieces.flat_map(Piece::names);
    let uses = names.filter(|name| name.kind() == NameKind::Attributes && !name.is_definition());
    uses.filter_map(|name| name.ident().number()).collect()
}

/// Maps each node's number to a hash of the node and a few levels of its operands. A distinct node
/// keeps its identity when its operands change, so those are not hashed.
fn structural_hashes(module: &Module) -> BTreeMap<u32, u64> {
    const LEVELS: usize = 4;
    let nodes = module.items().filter(|it| it.kind() == ItemKind::Metadata);
    let nodes = nodes.filter_map(|item| {
        let node = Piece::whole(item);
        let operands = node.nodes().filter(|_| !is_distinct(node));
        let operands = Vec::from_iter(operands.filter_map(|it| it.ident().number()));
        Some((item.name()?.ident().number()?, node.shape(), operands))
    });
    let nodes: Vec<_> = nodes.collect();
    let mut hashes: FxHashMap<u32, u64> = FxHashMap::default();
    for _ in 0..LEVELS {
        let deeper = nodes.iter().map(|(number, shape, operands)| {
            let below = Vec::from_iter(operands.iter().map(|it| hashes.get(it)));
            (*number, FxBuildHasher.hash_one((shape, below)))
        });
        hashes = deeper.collect();
    }
    hashes.into_iter().collect()
}

fn is_distinct(node: Piece<'_>) -> bool {
    node.tokens()
        .nth(2)
        .is_some_and(|it| it.text(node.source()) == "distinct")
}

/// Returns the nodes that are reachable from `pending`, by number.
fn reachable_nodes<'m>(mut pending: Vec<Name<'m>>) -> BTreeMap<u32, Name<'m>> {
    let mut reached = BTreeMap::new();
    while let Some(name) = pending.pop() {
        if let Some((number, node)) = name.ident().number().zip(node_definition(name))
            && reached.insert(number, name).is_none()
        {
            pending.extend(node.nodes());
        }
    }
    reached
}

/// Groups a node's operands by the field that holds them. A tuple has one field, without a name.
fn fields(node: Piece<'_>) -> BTreeMap<&str, Vec<Name<'_>>> {
    let mut fields: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut labels = node
        .tokens()
        .filter(|token| token.kind == TokenKind::Label)
        .peekable();
    let mut field = "";
    for name in node.nodes() {
        while let Some(label) = labels.next_if(|label| label.span < name.span()) {
            field = label.text(node.source());
        }
        fields.entry(field).or_default().push(name);
    }
    fields
}
