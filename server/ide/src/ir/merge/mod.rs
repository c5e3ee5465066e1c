//! Brings what a pass did into the user's text, and leaves the rest of that text alone.
//!
//! This is a three-way merge. LLVM prints the module before and after the pass. Where the two
//! prints agree the buffer keeps its own spelling, and elsewhere it takes the second print's. The
//! buffer also keeps its comments, and its numbers for attribute groups, metadata and types.

mod body;
mod compare;
mod intrinsics;
mod items;
mod layout;
mod numbering;
mod pairs;
mod piece;
mod render;
mod renumber;
mod types;

use passlens_syntax::Span;
use passlens_syntax::ir::{Module, Name};

pub use compare::is_same_module;
pub use renumber::{renumbered_after, renumbered_module};

use crate::TextEdit;
use piece::Piece;

/// How much of the user's text a merge keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preserve {
    /// The comments, and the spelling of all that the pass left alone.
    Spelling,
    /// The comments, and what is spelled as LLVM prints it.
    Comments,
}

/// The edits that make `buffer` mean `after`. `before` is `buffer` as LLVM prints it after no pass.
/// Only LLVM can tell whether they do, so it must read the result before the user gets them.
pub fn merge(buffer: &Module, before: &str, after: &str, preserve: Preserve) -> Vec<TextEdit> {
    let [before, after] =
        [before, after].map(|text| types::numbered_like(buffer, Module::parse(text.to_owned())));
    let mut steps = items::plan(buffer, &before, &after, preserve);
    let numbering = numbering::Numbering::choose(buffer, &after, &steps);
    numbering.plan_definitions(&mut steps);
    let merged = layout::write(buffer, &steps, &numbering, preserve);
    line_edits(buffer.text(), &merged)
}

/// One step in writing the new text. Each piece of the buffer is in exactly one.
enum Step<'m> {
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
    fn old(&self) -> Option<Piece<'m>> {
        match *self {
            Self::Keep { old, .. } | Self::Replace { old, .. } => Some(old),
            Self::Leave(old) | Self::Delete(old) => Some(old),
            Self::Insert(_) => None,
        }
    }

    /// The printed piece, if its text goes into the buffer.
    fn written(&self) -> Option<Piece<'m>> {
        match *self {
            Self::Replace { new, .. } | Self::Insert(new) => Some(new),
            _ => None,
        }
    }
}

/// Small edits let the editor keep its cursors and folds.
fn line_edits(old: &str, new: &str) -> Vec<TextEdit> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let ends = old.iter().scan(0, |end, line| {
        *end += line.len();
        Some(*end)
    });
    let starts: Vec<_> = std::iter::once(0).chain(ends).collect();
    let mut kept = pairs::certain(&old, &new);
    kept.push((old.len(), new.len()));
    let (mut old_from, mut new_from) = (0, 0);
    let mut edits = Vec::new();
    for (old_to, new_to) in kept {
        let (left, right) = (&old[old_from..old_to], &new[new_from..new_to]);
        let is_equal = |(left, right): &(&&str, &&str)| left == right;
        let head = left.iter().zip(right).take_while(is_equal).count();
        let backwards = left[head..].iter().rev().zip(right[head..].iter().rev());
        let tail = backwards.take_while(is_equal).count();
        let span = Span::new(starts[old_from + head], starts[old_to - tail]);
        let text = right[head..right.len() - tail].concat();
        if !(span.is_empty() && text.is_empty()) {
            edits.push(TextEdit::replace(span, text.replace("\r\n", "\n")));
        }
        (old_from, new_from) = (old_to + 1, new_to + 1);
    }
    edits
}
