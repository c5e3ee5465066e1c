//! Declares the types of a parsed module, which refer to each other. Their methods are in `module`,
//! `item`, `function` and `name`.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::data::{ItemEntry, NameKind};
use super::ident::Ident;

pub struct Module {
    pub(super) text: Arc<String>,
    pub(super) entries: Vec<ItemEntry>,
    /// Versions that define the same names in the same order share the index.
    pub(super) index: Arc<OnceLock<Index>>,
    /// These items use a name that is not defined, or a label that another item defines.
    pub(super) unresolved: OnceLock<Vec<u32>>,
    pub(super) token_hash: OnceLock<u64>,
    pub(super) unchanged_ends: (u32, u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Item<'m> {
    pub(super) module: &'m Module,
    pub(super) index: u32,
}

/// A definition or a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Function<'m> {
    pub(super) item: Item<'m>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block<'m> {
    pub(super) function: Function<'m>,
    pub(super) index: u32,
}

/// An instruction, or another statement of a body: see [`StatementKind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction<'m> {
    pub(super) function: Function<'m>,
    pub(super) index: u32,
}

/// An argument, a block or a result, with a name or a number that may be implicit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local<'m> {
    pub(super) function: Function<'m>,
    pub(super) index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name<'m> {
    pub(super) item: Item<'m>,
    pub(super) index: u32,
}

/// The local or the item that a name refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameTarget<'m> {
    Local(Local<'m>),
    Item(Item<'m>),
}

#[derive(Default)]
pub(super) struct Index {
    pub names: FxHashMap<(NameKind, Ident<'static>), u32>,
    pub functions: Vec<u32>,
}
