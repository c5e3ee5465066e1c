//! Parses a module, reparses it incrementally after an edit, and finds its items.

use std::fmt;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::data::ItemEntry;
use super::parser::Parser;
use super::tree::Index;
use super::{Function, Ident, Item, ItemKind, Module, Name, NameKind, Tokens, tokens};
use crate::Span;

impl Module {
    pub fn parse(text: impl Into<Arc<String>>) -> Module {
        let text = text.into();
        let entries = super::parallel::parse(&text);
        Module::new(text, entries)
    }

    /// Gives the same result as [`Module::parse`], but parses only the items between the first and
    /// the last byte in which `text` differs from this version. The first `head` and the last
    /// `tail` bytes must be the same in both, and are not compared.
    pub fn reparse(&self, text: Arc<String>, (head, tail): (u32, u32)) -> Module {
        let [old, new] =
            [&self.text, &text].map(|it| &it.as_bytes()[head as usize..it.len() - tail as usize]);
        let (prefix, suffix) = common_prefix_and_suffix(old, new);
        let (prefix, suffix) = (head + prefix, tail + suffix);
        let growth = (text.len() as u32).wrapping_sub(self.text.len() as u32);
        let first =
            (self.entries).partition_point(|old| old.start + old.data.lookahead_end <= prefix);
        let mut entries = Vec::with_capacity(self.entries.len() + 1);
        entries.extend_from_slice(&self.entries[..first]);

        let from = match first {
            0 => 0,
            _ => self.entries[first].start,
        };
        let mut parser = Parser::new(&text, from);
        let mut resumed = self.entries.len();
        while let Some(start) = parser.next_start() {
            let old_start = start.wrapping_sub(growth);
            if start > text.len() as u32 - suffix
                && let Ok(old) = self
                    .entries
                    .binary_search_by_key(&old_start, |old| old.start)
            {
                resumed = old;
                break;
            }
            entries.push(ItemEntry::new(start, parser.item()));
        }
        let parsed = first as u32..entries.len() as u32;
        entries.extend(self.entries[resumed..].iter().map(|old| ItemEntry {
            start: old.start.wrapping_add(growth),
            data: old.data.clone(),
        }));

        let mut module = Module::new(text, entries);
        module.inherit(self, parsed);
        module.unchanged_ends = (prefix, suffix);
        module
    }

    /// Returns how many bytes at the start and at the end the last edit left unchanged.
    pub fn unchanged_ends(&self) -> (u32, u32) {
        self.unchanged_ends
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns a hash of the tokens, which comments and white space do not affect.
    pub fn token_hash(&self) -> u64 {
        *self.token_hash.get_or_init(|| {
            let hashes = self
                .entries
                .iter()
                .map(|it| it.data.token_hash.to_le_bytes());
            xxh3_64(hashes.collect::<Vec<_>>().as_flattened())
        })
    }

    /// Maps `offset` to the same token in a version with the same [`token_hash`](Self::token_hash).
    pub fn map_offset(&self, offset: u32, to: &Module) -> u32 {
        let end = to.text.len() as u32;
        let index = self.entries.partition_point(|entry| entry.end() <= offset) as u32;
        let (Some(here), Some(there)) = (self.item(index), to.item(index)) else {
            return end;
        };
        (here.tokens().zip(there.tokens()))
            .find(|(here, _)| offset < here.span.end)
            .map_or(end, |(here, there)| {
                let within = offset.saturating_sub(here.span.start);
                (there.span.start + within).min(there.span.end)
            })
    }

    /// Lexes up to the end of `span`, from the last item that starts at or before `span`.
    pub fn tokens_around(&self, span: Span) -> Tokens<'_> {
        let after = self.entries.partition_point(|it| it.start <= span.start);
        let start = after.checked_sub(1).map_or(0, |at| self.entries[at].start);
        tokens(&self.text, Span { start, ..span })
    }

    pub fn items(&self) -> impl DoubleEndedIterator<Item = Item<'_>> + ExactSizeIterator + Clone {
        (0..self.entries.len() as u32).map(|index| Item::new(self, index))
    }

    pub fn item(&self, index: u32) -> Option<Item<'_>> {
        ((index as usize) < self.entries.len()).then(|| Item::new(self, index))
    }

    /// Returns the items that overlap `span` or are adjacent to it.
    pub fn items_in(&self, span: Span) -> impl DoubleEndedIterator<Item = Item<'_>> {
        let first = self.entries.partition_point(|it| it.end() < span.start);
        let end = self.entries.partition_point(|it| it.start <= span.end);
        (first as u32..end as u32).map(|index| Item::new(self, index))
    }

    pub fn item_at(&self, offset: u32) -> Option<Item<'_>> {
        self.items_in(Span::empty(offset)).next_back()
    }

    /// Returns the function definitions, without the declarations.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = Function<'_>> + Clone {
        let indices = self.index().functions.iter();
        indices.map(|&index| Function::new(Item::new(self, index)))
    }

    /// Returns the definition with this index among the definitions.
    pub fn function(&self, position: u32) -> Option<Function<'_>> {
        let index = *self.index().functions.get(position as usize)?;
        Some(Function::new(Item::new(self, index)))
    }

    /// Finds the definition of a name such as `@f`, however either is quoted.
    pub fn function_named(&self, name: &str) -> Option<Function<'_>> {
        self.lookup(NameKind::Global, &Ident::parse(name))?
            .definition()
    }

    pub fn function_at(&self, offset: u32) -> Option<Function<'_>> {
        self.item_at(offset)?.definition()
    }

    /// Finds the first item that defines a name.
    pub fn lookup(&self, kind: NameKind, ident: &Ident<'_>) -> Option<Item<'_>> {
        let names: &FxHashMap<(NameKind, Ident<'_>), u32> = &self.index().names;
        let index = *names.get(&(kind, ident.clone()))?;
        Some(Item::new(self, index))
    }

    pub fn name_at(&self, offset: u32) -> Option<Name<'_>> {
        self.item_at(offset)?
            .names_in(Span::empty(offset))
            .next_back()
    }

    /// Returns each use of a name that is not defined, whether or not LLVM would reject it.
    pub fn unresolved(&self) -> impl Iterator<Item = Name<'_>> {
        self.unresolved_candidates()
            .filter(|name| name.is_unresolved())
    }

    /// Returns the label of each `blockaddress`.
    pub fn addressed_labels(&self) -> impl Iterator<Item = Name<'_>> {
        self.unresolved_candidates()
            .filter(|name| name.kind() == NameKind::AddressedLabel)
    }

    fn unresolved_candidates(&self) -> impl Iterator<Item = Name<'_>> {
        let all = 0..self.entries.len() as u32;
        let items = self
            .unresolved
            .get_or_init(|| self.unresolved_in(all).collect());
        items
            .iter()
            .flat_map(|&index| Item::new(self, index).names())
    }

    pub(super) fn position_of(&self, function: Item<'_>) -> u32 {
        let functions = &self.index().functions;
        functions.partition_point(|&index| index < function.index()) as u32
    }

    fn new(text: Arc<String>, entries: Vec<ItemEntry>) -> Module {
        Module {
            text,
            entries,
            index: Arc::default(),
            unresolved: OnceLock::new(),
            token_hash: OnceLock::new(),
            unchanged_ends: (0, 0),
        }
    }

    /// Reuses the name tables of `old`, if the reparsed items define the same names as before.
    fn inherit(&mut self, old: &Module, parsed: std::ops::Range<u32>) {
        let same = |index| {
            let (old, new) = (Item::new(old, index), Item::new(self, index));
            old.kind() == new.kind() && old.name().map(Name::ident) == new.name().map(Name::ident)
        };
        if self.entries.len() != old.entries.len() || !parsed.clone().all(same) {
            return;
        }
        self.index = old.index.clone();
        if let Some(items) = old.unresolved.get() {
            let mut items = items.clone();
            items.extend(parsed);
            items.sort_unstable();
            items.dedup();
            self.unresolved = Vec::from_iter(self.unresolved_in(items.into_iter())).into();
        }
    }

    fn unresolved_in(&self, items: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
        let is_candidate =
            |name: Name<'_>| name.kind() == NameKind::AddressedLabel || name.is_unresolved();
        items.filter(move |&index| Item::new(self, index).names().any(is_candidate))
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            index.names.reserve(self.entries.len());
            for item in self.items() {
                if let Some(name) = item.name() {
                    let key = (name.kind(), name.ident().into_owned());
                    index.names.entry(key).or_insert(item.index());
                }
                if item.kind() == ItemKind::Definition {
                    index.functions.push(item.index());
                }
            }
            index
        })
    }
}

impl PartialEq for Module {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text && self.entries == other.entries
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Module({} bytes)", self.text.len())
    }
}

/// Returns the lengths of the longest common prefix, and of the longest common suffix of the rest.
fn common_prefix_and_suffix(old: &[u8], new: &[u8]) -> (u32, u32) {
    fn equal<T: PartialEq>(old: impl Iterator<Item = T>, new: impl Iterator<Item = T>) -> usize {
        old.zip(new).take_while(|(old, new)| old == new).count()
    }
    const CHUNK: usize = 1024;
    let mut prefix = CHUNK * equal(old.chunks_exact(CHUNK), new.chunks_exact(CHUNK));
    prefix += equal(old[prefix..].iter(), new[prefix..].iter());
    let (old, new) = (&old[prefix..], &new[prefix..]);
    let mut suffix = CHUNK * equal(old.rchunks_exact(CHUNK), new.rchunks_exact(CHUNK));
    let (old, new) = (&old[..old.len() - suffix], &new[..new.len() - suffix]);
    suffix += equal(old.iter().rev(), new.iter().rev());
    (prefix as u32, suffix as u32)
}
