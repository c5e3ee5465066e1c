//! Reads one occurrence of a name, and resolves it to its definition.

use super::data::{NONE, NameData};
use super::{Ident, Item, Local, LocalKind, Name, NameKind, NameTarget};
use crate::Span;

impl<'m> Name<'m> {
    pub fn item(self) -> Item<'m> {
        self.item
    }

    pub fn kind(self) -> NameKind {
        self.data().kind
    }

    pub fn is_definition(self) -> bool {
        self.data().defines
    }

    /// The span includes the sigil, and excludes a label's colon.
    pub fn span(self) -> Span {
        self.item.absolute(self.data().span)
    }

    pub fn text(self) -> &'m str {
        self.span().text(self.item.module().text())
    }

    /// Returns whether this is a bare `comdat`, which takes its name from the global.
    pub fn is_implicit_comdat(self) -> bool {
        self.kind() == NameKind::Comdat && !self.text().starts_with('$')
    }

    pub fn ident(self) -> Ident<'m> {
        match self.kind() {
            NameKind::Label if self.is_definition() => Ident::bare(self.text()),
            NameKind::Comdat if self.is_implicit_comdat() => {
                Ident::parse(self.item.name().map_or("", Name::text))
            }
            _ => Ident::parse(self.text()),
        }
    }

    /// Returns the local that the name refers to in its own function.
    pub fn local(self) -> Option<Local<'m>> {
        let index = self.data().local;
        (index != NONE).then_some(Local::new(self.item.function()?, index))
    }

    pub fn resolve(self) -> Option<NameTarget<'m>> {
        let module = self.item.module();
        match self.kind() {
            NameKind::Value | NameKind::Label => self.local().map(NameTarget::Local),
            NameKind::AddressedLabel => {
                let owner = Name::new(self.item, self.index.checked_sub(1)?).ident();
                let owner = module.lookup(NameKind::Global, &owner)?.definition()?;
                Some(NameTarget::Local(owner.block(&self.ident())?.local()))
            }
            _ if self.is_definition() => Some(NameTarget::Item(self.item)),
            kind => module.lookup(kind, &self.ident()).map(NameTarget::Item),
        }
    }

    pub fn is_unresolved(self) -> bool {
        match self.kind() {
            NameKind::Value | NameKind::Label => self.data().local == NONE,
            _ => self.resolve().is_none(),
        }
    }

    pub(super) fn new(item: Item<'m>, index: u32) -> Self {
        Self { item, index }
    }

    fn data(self) -> &'m NameData {
        &self.item.data().names[self.index as usize]
    }
}

impl<'m> NameTarget<'m> {
    /// Returns the span of the defining name, which is empty for an implicit number.
    pub fn span(self) -> Span {
        match self {
            Self::Local(local) => local.span(),
            Self::Item(item) => item.name().map_or(item.span(), Name::span),
        }
    }

    /// Returns the symbol's definition and uses, in order.
    pub fn occurrences(self) -> Vec<Name<'m>> {
        match self {
            Self::Local(local) if local.kind() != LocalKind::Block => local.occurrences().collect(),
            Self::Local(block) => {
                let addresses = block.function().item().module().addressed_labels();
                let addresses = addresses.filter(|name| name.resolve() == Some(self));
                let mut names: Vec<_> = block.occurrences().chain(addresses).collect();
                names.sort_by_key(|name| name.span());
                names
            }
            Self::Item(item) => {
                let Some((kind, ident)) = item.name().map(|name| (name.kind(), name.ident()))
                else {
                    return Vec::new();
                };
                let names = item.module().items().flat_map(Item::names);
                names
                    .filter(|name| name.kind() == kind && name.ident() == ident)
                    .collect()
            }
        }
    }
}
