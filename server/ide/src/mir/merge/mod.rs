//! Applies what a machine pass changed to the user's MIR, and leaves the rest of that text alone.
//!
//! As for IR, this is a three-way merge of the buffer with what LLVM prints before and after the
//! pass. Both prints must be made with `-simplify-mir`, so that they have no default values.

mod body;
mod compare;
mod numbering;
mod parsed;
mod properties;

use passlens_syntax::Span;
use passlens_syntax::ir::Module;

pub use compare::is_same_mir;

use crate::TextEdit;
use crate::ir::{self, MergeMode};
use parsed::{Function, Parsed, whole_lines};

/// How much of the user's text a merge keeps. Each mode keeps less than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MirMergeMode {
    /// Whatever the pass did not change stays as it is written.
    KeepSpelling,
    /// A property that LLVM would infer, such as `isSSA`, is written out if the pass changed it.
    StateChangedProperties,
    /// All such properties are written out.
    StateInferredProperties,
    /// A changed function gets LLVM's spelling throughout, and keeps its comments.
    KeepComments,
}

impl MirMergeMode {
    pub const ALL: [Self; 4] = [
        Self::KeepSpelling,
        Self::StateChangedProperties,
        Self::StateInferredProperties,
        Self::KeepComments,
    ];
}

/// Returns the edits that turn `buffer` into the MIR `after`. `before` is `buffer` as LLVM prints
/// it. The caller must have LLVM parse and compare the result before the user gets the edits.
pub fn merge(buffer: &str, before: &str, after: &str, mode: MirMergeMode) -> Vec<TextEdit> {
    let mut text = buffer.replace("\r\n", "\n");
    let is_unterminated = !text.ends_with('\n');
    text.extend(is_unterminated.then_some('\n'));
    let [written, before, after] = [text, before.into(), after.into()].map(Parsed::new);

    let changes_ir = before.ir() != after.ir();
    let replaces_ir =
        changes_ir && (mode == MirMergeMode::KeepComments || written.file.ir.is_none());
    let mut edits = Vec::from_iter(match changes_ir {
        true => ir_edit(&written, &before, &after, replaces_ir),
        false => None,
    });
    let [before, after] = numbering::as_written(&written, [before, after], !replaces_ir);
    for function in written.functions() {
        let name = &function.tree.name;
        match (before.function(name), after.function(name)) {
            (Some(old), Some(new)) if old.document() == new.document() && !replaces_ir => {}
            (Some(old), Some(new)) if function.has_blocks() && new.has_blocks() => {
                edits.extend(properties::edits(function, old, new, mode));
                edits.extend(body::edits(function, old, new, mode));
            }
            (_, new) => edits.push(TextEdit::replace(
                whole_lines(function.text, function.tree.span),
                new.map_or("", Function::document),
            )),
        }
    }
    // LLVM prints an empty machine function for each function of the IR that has none.
    let is_new = |it: &Function| it.has_blocks() && written.function(&it.tree.name).is_none();
    let end = written.text.len() as u32;
    let added = after.functions().filter(is_new);
    edits.extend(added.map(|it| TextEdit::insert(end, it.document())));

    let mut merged = TextEdit::apply(&edits, &written.text);
    if is_unterminated {
        merged.pop();
    }
    if buffer.contains("\r\n") {
        merged = merged.replace('\n', "\r\n");
    }
    ir::line_edits(buffer, &merged)
}

/// Changes the embedded IR, or adds it to a file that has none.
fn ir_edit(written: &Parsed, before: &Parsed, after: &Parsed, replaces: bool) -> Option<TextEdit> {
    let mut text = after.ir();
    if !replaces {
        let buffer = Module::parse(written.ir());
        let edits = ir::merge(&buffer, &before.ir(), &text, MergeMode::KeepSpelling);
        text = TextEdit::apply(&edits, buffer.text());
    }
    let Some(span) = written.file.ir else {
        let first = whole_lines(&written.text, written.file.functions.first()?.span);
        let document = format!("--- |\n{}...\n", indented(&text, 2));
        return Some(TextEdit::insert(first.start, document));
    };
    if span.is_empty() {
        let lines = format!("\n{}", indented(&text, 2).trim_end());
        return Some(TextEdit::replace(Span::empty(span.end), lines));
    }
    // A line that the merge keeps must also keep its blanks, which differ only on empty lines.
    let (old, span) = (written.ir(), whole_lines(&written.text, span));
    let lines = Vec::from_iter(span.text(&written.text).split_inclusive('\n'));
    let line_of = |offset: u32| old[..offset as usize].matches('\n').count();
    let (mut merged, mut copied) = (String::new(), 0);
    for edit in ir::line_edits(&old, &text) {
        merged.extend(lines[copied..line_of(edit.span.start)].iter().copied());
        merged += &indented(&edit.text, written.ir_indentation());
        copied = line_of(edit.span.end);
    }
    merged.extend(lines[copied..].iter().copied());
    Some(TextEdit::replace(span, merged))
}

fn indented(text: &str, width: usize) -> String {
    let indent = |line: &str| match line.trim().is_empty() {
        true => "\n".to_owned(),
        false => format!("{:width$}{line}\n", ""),
    };
    text.lines().map(indent).collect()
}
