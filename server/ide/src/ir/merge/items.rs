//! Decides which top-level items a merge keeps, deletes, inserts or moves.

use std::collections::BTreeMap;

use passlens_syntax::ir::{Ident, Item, ItemKind, Module, NameKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::piece::Piece;
use super::step::{MergeMode, MergeStep};
use super::{align, matching, old_intrinsics};

/// Attribute groups and numbered metadata are left as they are, for `Numbering` to update.
pub(super) fn plan<'m>(
    buffer: &'m Module,
    before: &'m Module,
    after: &'m Module,
    mode: MergeMode,
) -> Vec<MergeStep<'m>> {
    let (own, earlier, later) = (by_key(buffer), by_key(before), by_key(after));
    let (anchors, mut insertions) = arrange(buffer, after, &own);
    let keeps_spelling = mode == MergeMode::KeepSpelling;
    // LLVM closes the gaps between the numbers of unnamed globals, and puts the variables first.
    let has_same_numbers = unnamed_globals(buffer) == unnamed_globals(before);
    let is_comparable =
        |item: &Item<'_>| match item.name().filter(|it| it.ident().number().is_some()) {
            Some(name) => has_same_numbers && name.kind() == NameKind::Global,
            None => true,
        };
    let mut steps = Vec::new();
    let merge = |new: Item<'m>, steps: &mut Vec<MergeStep<'m>>| {
        let key = key(new);
        let printed = earlier.get(&key).copied();
        match own.get(&key) {
            Some(&old) => {
                let printed = printed.filter(|it| keeps_spelling && is_comparable(it));
                align::plan(old, printed, new, steps);
            }
            // LLVM derives this line from the file's name.
            None if new.text().starts_with("source_filename")
                && printed.is_some_and(|it| it.token_hash() == new.token_hash()) => {}
            None => steps.extend(Piece::split(new).into_iter().map(MergeStep::Insert)),
        }
    };
    for index in 0..=buffer.items().len() as u32 {
        let mut inserted = insertions.remove(&index).unwrap_or_default();
        inserted.sort_by_key(|(follows, item)| (!follows, section(*item)));
        inserted
            .into_iter()
            .for_each(|(_, new)| merge(new, &mut steps));
        let Some(old) = buffer.item(index) else {
            break;
        };
        let key = key(old);
        if key.0.is_numbered() {
            steps.push(MergeStep::Verbatim(Piece::whole(old)));
        } else if key.0 == Section::Other || own[&key] != old || !later.contains_key(&key) {
            let may_be_needed = keeps_spelling && !earlier.contains_key(&key);
            steps.push(match can_stay(old, may_be_needed) {
                true => MergeStep::Verbatim(Piece::whole(old)),
                false => MergeStep::Delete(Piece::whole(old)),
            });
        } else if anchors.contains(&index) {
            merge(later[&key], &mut steps);
        }
    }
    if keeps_spelling {
        old_intrinsics::reconcile(&mut steps, before);
    }
    steps
}

fn unnamed_globals(module: &Module) -> Vec<(ItemKind, u32)> {
    let names = module.items().filter_map(Item::name);
    let globals = names.filter(|name| name.kind() == NameKind::Global);
    Vec::from_iter(globals.filter_map(|name| Some((name.item().kind(), name.ident().number()?))))
}

/// The parts of a module, in the order in which LLVM prints them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Section {
    Header,
    Asm,
    Types,
    Comdats,
    Variables,
    Aliases,
    Functions,
    Attributes,
    NamedMetadata,
    Metadata,
    Other,
}

impl Section {
    fn is_numbered(self) -> bool {
        matches!(self, Self::Attributes | Self::Metadata)
    }
}

pub(super) fn section(item: Item<'_>) -> Section {
    match item.kind() {
        ItemKind::Header => Section::Header,
        ItemKind::Asm => Section::Asm,
        ItemKind::Type => Section::Types,
        ItemKind::Comdat => Section::Comdats,
        ItemKind::Variable => Section::Variables,
        ItemKind::Alias => Section::Aliases,
        ItemKind::Definition | ItemKind::Declaration => Section::Functions,
        ItemKind::Attributes => Section::Attributes,
        ItemKind::NamedMetadata => Section::NamedMetadata,
        ItemKind::Metadata => Section::Metadata,
        ItemKind::Summary | ItemKind::UseListOrder | ItemKind::Unknown => Section::Other,
    }
}

/// A key identifies the same item in different texts.
type ItemKey<'m> = (Section, Ident<'m>);

fn key(item: Item<'_>) -> ItemKey<'_> {
    let ident = match (item.name(), item.kind()) {
        (Some(name), _) => name.ident(),
        (None, ItemKind::Header) => {
            let setting = item.text().split('=').next().unwrap_or("");
            Ident::bare(setting.split_whitespace().last().unwrap_or(""))
        }
        // Lines of assembly may repeat, so they are identified by their position.
        (None, kind @ ItemKind::Asm) => {
            let earlier = item.module().items().take(item.index() as usize);
            Ident::Number(earlier.filter(|it| it.kind() == kind).count() as u32)
        }
        (None, _) => Ident::Number(item.index()),
    };
    (section(item), ident)
}

fn by_key(module: &Module) -> FxHashMap<ItemKey<'_>, Item<'_>> {
    module.items().map(|item| (key(item), item)).collect()
}

/// Maps the index of a buffer's item to the printed items that are inserted before it. The flag
/// says that an item belongs with the preceding one.
type Insertions<'m> = FxHashMap<u32, Vec<(bool, Item<'m>)>>;

/// Returns the indices of the buffer's items that keep their place, and where the other printed
/// items go.
fn arrange<'m>(
    buffer: &'m Module,
    after: &'m Module,
    own: &FxHashMap<ItemKey<'m>, Item<'m>>,
) -> (FxHashSet<u32>, Insertions<'m>) {
    use Section::*;
    let mut parts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for item in after.items() {
        parts.entry(section(item)).or_default().push(item);
    }
    parts.retain(|part, _| !part.is_numbered() && *part != Other);
    let mut anchors = FxHashSet::default();
    let mut insertions = Insertions::default();
    for (part, new) in parts {
        let mut places: Vec<_> = new
            .iter()
            .map(|it| own.get(&key(*it)).map(|it| it.index()))
            .collect();
        let later = buffer
            .items()
            .find(|it| section(*it) > part && (part < Functions || section(*it) != Metadata));
        let mut next = later.map_or(buffer.items().len() as u32, Item::index);
        let has_order = !matches!(part, Header | Types | Comdats);
        if has_order {
            let mut sorted: Vec<_> = places.iter().copied().filter(Option::is_some).collect();
            sorted.sort_unstable();
            let in_order: FxHashSet<_> = matching::certain(&sorted, &places)
                .into_iter()
                .map(|it| it.1)
                .collect();
            for (at, place) in places.iter_mut().enumerate() {
                *place = place.filter(|_| in_order.contains(&at));
            }
            next = places.iter().find_map(|place| *place).unwrap_or(next);
        }
        let mut follows = false;
        for (item, place) in new.into_iter().zip(places) {
            match place {
                Some(index) if has_order => (next, follows) = (index + 1, true),
                Some(_) => {}
                None => insertions.entry(next).or_default().push((follows, item)),
            }
            anchors.extend(place);
        }
    }
    (anchors, insertions)
}

/// Whether an item that LLVM no longer prints can stay. Kept text may need it: a type behind a
/// typed pointer, or an old intrinsic that LLVM replaced as it read the buffer.
fn can_stay(item: Item<'_>, may_be_needed: bool) -> bool {
    let is_numbered = item.names().any(|name| {
        name.kind() != NameKind::Attributes
            && !name.kind().is_local()
            && name.ident().number().is_some()
    });
    match item.kind() {
        ItemKind::Type | ItemKind::Header => true,
        ItemKind::Comdat | ItemKind::Declaration => may_be_needed && !is_numbered,
        _ => false,
    }
}
