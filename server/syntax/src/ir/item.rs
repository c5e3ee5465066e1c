//! Reads one top-level item of a module.

use super::data::{ItemData, NONE};
use super::{Function, Item, ItemKind, Module, Name, SyntaxError, Token, tokens};
use crate::Span;

impl<'m> Item<'m> {
    pub fn module(self) -> &'m Module {
        self.module
    }

    pub fn index(self) -> u32 {
        self.index
    }

    pub fn kind(self) -> ItemKind {
        self.data().kind
    }

    /// The span runs from the item's first token to its last.
    pub fn span(self) -> Span {
        self.absolute(Span::new(0, self.data().len as usize))
    }

    pub fn text(self) -> &'m str {
        self.span().text(self.module.text())
    }

    /// Comments and white space are left out.
    pub fn tokens(self) -> impl Iterator<Item = Token> + Clone + use<'m> {
        tokens(self.module.text(), self.span()).code()
    }

    /// Returns a hash of the item's tokens.
    pub fn token_hash(self) -> u64 {
        self.data().token_hash
    }

    /// Returns whether both items share one parse, which was reused across an edit.
    pub fn is_shared_with(self, other: Item<'_>) -> bool {
        std::ptr::eq(self.data(), other.data())
    }

    /// Returns the first syntax error in the item.
    pub fn syntax_error(self) -> Option<(Span, SyntaxError)> {
        let (span, syntax_error) = self.data().syntax_error?;
        Some((self.absolute(span), syntax_error))
    }

    /// Returns the name that the item defines.
    pub fn name(self) -> Option<Name<'m>> {
        let index = self.data().name;
        (index != NONE).then(|| Name::new(self, index))
    }

    /// Returns every name that the item defines or uses, in order.
    pub fn names(self) -> impl DoubleEndedIterator<Item = Name<'m>> + ExactSizeIterator + Clone {
        (0..self.data().names.len() as u32).map(move |index| Name::new(self, index))
    }

    /// Returns the names that overlap `span` or are adjacent to it.
    pub fn names_in(self, span: Span) -> impl DoubleEndedIterator<Item = Name<'m>> + Clone {
        let names = &self.data().names;
        let first = names.partition_point(|name| self.absolute(name.span).end < span.start);
        let end = names.partition_point(|name| self.absolute(name.span).start <= span.end);
        (first as u32..end as u32).map(move |index| Name::new(self, index))
    }

    /// Returns the function, if the item is a `define` or a `declare`.
    pub fn function(self) -> Option<Function<'m>> {
        self.data().function.is_some().then(|| Function::new(self))
    }

    /// Returns the function, if the item is a `define`.
    pub fn definition(self) -> Option<Function<'m>> {
        (self.kind() == ItemKind::Definition).then(|| Function::new(self))
    }

    pub(super) fn new(module: &'m Module, index: u32) -> Self {
        Self { module, index }
    }

    pub(super) fn data(self) -> &'m ItemData {
        &self.module.entries[self.index as usize].data
    }

    pub(super) fn absolute(self, span: Span) -> Span {
        span.shifted(self.module.entries[self.index as usize].start)
    }
}

impl PartialEq for Item<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.module, other.module) && self.index == other.index
    }
}

impl Eq for Item<'_> {}
