//! The plan of a merge: what happens to each piece of the buffer, and which printed pieces are added.

use passlens_syntax::ir::{Name, NameKind};
use rustc_hash::FxHashSet;

use super::piece::{Piece, Role, node_of};

/// How much of the user's text a merge keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preserve {
    /// The comments, and the spelling of all that the pass left alone.
    Spelling,
    /// The comments, and what is spelled as LLVM prints it.
    Comments,
}

/// One step in writing the new text. Each piece of the buffer is in exactly one.
pub(super) enum Step<'m> {
    /// The buffer's piece means what the printed one does, given that each of its metadata numbers
    /// stands for the printed one beside it.
    Keep {
        old: Piece<'m>,
        new: Piece<'m>,
        metadata: Vec<(Name<'m>, Name<'m>)>,
    },
    /// A piece that LLVM does not print and that does no harm, such as an unused type.
    Leave(Piece<'m>),
    Replace {
        old: Piece<'m>,
        new: Piece<'m>,
    },
    Insert(Piece<'m>),
    Delete(Piece<'m>),
}

impl<'m> Step<'m> {
    /// The step that keeps this piece of the buffer, if it can stand for `after`. `before` is how
    /// LLVM printed it. Locals may be numbered otherwise only if the whole function is kept.
    pub fn keep(old: Piece<'m>, before: Piece<'m>, after: Piece<'m>) -> Option<Self> {
        let numbers = |piece: Piece<'m>| {
            let counts = move |name: &Name<'_>| match name.kind() {
                NameKind::Value | NameKind::Label => old.role != Role::Item,
                kind => !matches!(kind, NameKind::Attributes | NameKind::Metadata),
            };
            piece
                .names()
                .filter(counts)
                .filter_map(|name| name.ident().number())
        };
        if !before.is_like(after) || !numbers(old).eq(numbers(after)) {
            return None;
        }
        let (mut own, mut earlier) = (old.attachments()?, before.attachments()?);
        let mut metadata = Vec::new();
        for (kind, printed) in after.attachments()? {
            match own.remove(kind) {
                Some(own) if own.len() == printed.len() => {
                    metadata.extend(own.into_iter().zip(printed));
                }
                // The buffer spells these nodes in place, so they must not have changed.
                None if are_same_nodes(earlier.remove(kind)?, printed) => {}
                _ => return None,
            }
        }
        metadata.sort_by_key(|(own, _)| own.span());
        own.is_empty().then_some(Self::Keep {
            old,
            new: after,
            metadata,
        })
    }

    pub fn old(&self) -> Option<Piece<'m>> {
        match *self {
            Self::Keep { old, .. } | Self::Replace { old, .. } => Some(old),
            Self::Leave(old) | Self::Delete(old) => Some(old),
            Self::Insert(_) => None,
        }
    }

    /// The printed piece, if its text goes into the buffer.
    pub fn written(&self) -> Option<Piece<'m>> {
        match *self {
            Self::Replace { new, .. } | Self::Insert(new) => Some(new),
            _ => None,
        }
    }
}

/// Whether each pair holds the same, to any depth.
fn are_same_nodes<'m>(left: Vec<Name<'m>>, right: Vec<Name<'m>>) -> bool {
    let mut pending: Vec<_> = left.into_iter().zip(right).collect();
    let mut seen = FxHashSet::default();
    while let Some((left, right)) = pending.pop() {
        if seen.insert((left.ident(), right.ident())) {
            match node_of(left).zip(node_of(right)) {
                Some((left, right)) if left.is_like(right) => {
                    pending.extend(left.nodes().zip(right.nodes()));
                }
                _ => return false,
            }
        }
    }
    true
}
