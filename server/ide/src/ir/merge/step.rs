//! The plan of a merge: what happens to each piece of the buffer, and which printed pieces are
//! added.

use passlens_syntax::ir::{Name, NameKind};

use super::attachments;
use super::piece::{Piece, PieceKind};

/// How much of the user's text a merge keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MergeMode {
    /// Keep the comments, and the spelling of everything that the pass left alone.
    KeepSpelling,
    /// Keep the comments, and take LLVM's spelling for everything else.
    KeepComments,
}

/// One step in writing the new text. Each piece of the buffer is in exactly one.
pub(super) enum MergeStep<'m> {
    /// The buffer's piece `old` is equivalent to the printed piece `new`. `metadata` pairs the
    /// nodes that the two refer to.
    Keep {
        old: Piece<'m>,
        new: Piece<'m>,
        metadata: Vec<(Name<'m>, Name<'m>)>,
    },
    /// The piece is copied without a printed counterpart, as an unused type is.
    Verbatim(Piece<'m>),
    Replace {
        old: Piece<'m>,
        new: Piece<'m>,
    },
    Insert(Piece<'m>),
    Delete(Piece<'m>),
}

impl<'m> MergeStep<'m> {
    /// Returns the step that keeps the buffer's piece `old`, if it is equivalent to `after`.
    /// `before` is how LLVM printed `old`. The numbers of locals may differ only if the whole
    /// function is kept.
    pub fn keep(old: Piece<'m>, before: Piece<'m>, after: Piece<'m>) -> Option<Self> {
        let numbers = |piece: Piece<'m>| {
            let counts = move |name: &Name<'_>| match name.kind() {
                NameKind::Value | NameKind::Label => old.kind != PieceKind::Item,
                kind => !matches!(kind, NameKind::Attributes | NameKind::Metadata),
            };
            piece
                .names()
                .filter(counts)
                .filter_map(|name| name.ident().number())
        };
        if !before.equals_modulo_numbering(after) || !numbers(old).eq(numbers(after)) {
            return None;
        }
        Some(Self::Keep {
            old,
            new: after,
            metadata: attachments::pair(old, before, after)?,
        })
    }

    pub fn old(&self) -> Option<Piece<'m>> {
        match *self {
            Self::Keep { old, .. } | Self::Replace { old, .. } => Some(old),
            Self::Verbatim(old) | Self::Delete(old) => Some(old),
            Self::Insert(_) => None,
        }
    }

    /// Returns the printed piece, if its text goes into the buffer.
    pub fn written(&self) -> Option<Piece<'m>> {
        match *self {
            Self::Replace { new, .. } | Self::Insert(new) => Some(new),
            _ => None,
        }
    }
}
