//! Applies what a pass changed to the user's text, and leaves the rest of that text alone.
//!
//! This is a three-way merge of the buffer, which is the user's text, with the module as LLVM
//! prints it before and after the pass. Where the two prints agree the buffer keeps its own
//! spelling, and elsewhere it takes the second print's. The buffer also keeps its comments, and its
//! numbers for attribute groups, metadata and types.

mod align;
mod attachments;
mod compare;
mod diff_numbers;
mod items;
mod layout;
mod matching;
mod numbering;
mod old_intrinsics;
mod piece;
mod render;
mod step;
mod unnamed_types;

use passlens_syntax::Span;
use passlens_syntax::ir::Module;

pub use compare::is_same_module;
pub use diff_numbers::{renumbered_after, renumbered_module};
pub use step::MergeMode;

use crate::TextEdit;

/// Returns the edits that turn `buffer` into the module `after`. `before` is `buffer` as LLVM
/// prints it. The caller must have LLVM parse and compare the result before the user gets the
/// edits.
pub fn merge(buffer: &Module, before: &str, after: &str, mode: MergeMode) -> Vec<TextEdit> {
    let [before, after] = [before, after]
        .map(|text| unnamed_types::renumbered_to_match(buffer, Module::parse(text.to_owned())));
    let mut steps = items::plan(buffer, &before, &after, mode);
    let numbering = numbering::Numbering::choose(buffer, &after, &steps);
    numbering.plan_definitions(&mut steps);
    let merged = layout::write(buffer, &steps, &numbering, mode);
    line_edits(buffer.text(), &merged)
}

/// Small edits let the editor keep its cursors and folds.
pub(crate) fn line_edits(old: &str, new: &str) -> Vec<TextEdit> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let ends = old.iter().scan(0, |end, line| {
        *end += line.len();
        Some(*end)
    });
    let starts: Vec<_> = std::iter::once(0).chain(ends).collect();
    let mut kept = matching::certain(&old, &new);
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
