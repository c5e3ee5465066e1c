//! Converts between a document and the normalised text that an update works on.

use passlens_syntax::Span;
use similar::{DiffTag, TextDiff};

use crate::{Source, TextEdit};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Returns the text without a byte order mark and with each line ending in `\n`.
pub fn normalized_text(source: &Source) -> String {
    let lines = lines(source).into_iter().map(|it| it.0);
    lines.flat_map(|it| [it, "\n"]).collect()
}

/// Replaces only the lines that differ, so that cursors and the other lines' ends are kept.
pub fn edits_to(source: &Source, updated: &str) -> Vec<TextEdit> {
    let (old, mut starts): (Vec<_>, Vec<_>) = lines(source).into_iter().unzip();
    starts.push(source.text.len());
    let new = Vec::from_iter(updated.lines());
    let diff = TextDiff::from_slices(&old, &new);
    let changes = diff.ops().iter().filter(|it| it.tag() != DiffTag::Equal);
    let edits = changes.map(|change| {
        let (start, end) = (change.old_range().start, change.old_range().end);
        let follows_open_line = start > 0 && !source.text[..starts[start]].ends_with(['\n', '\r']);
        let lines = new[change.new_range()].iter().flat_map(|it| [*it, "\n"]);
        let text = follows_open_line.then_some("\n").into_iter().chain(lines);
        TextEdit::replace(
            Span::new(starts[start], starts[end]),
            text.collect::<String>(),
        )
    });
    edits.collect()
}

/// Returns each line and its offset, without its line end or a byte order mark.
fn lines(source: &Source) -> Vec<(&str, usize)> {
    let last = source.line(source.text.len().saturating_sub(1) as u32);
    let lines = (0..=last).map(|line| {
        let span = source.line_span(line);
        let text = span.text(&source.text).trim_start_matches(BYTE_ORDER_MARK);
        (text, span.end as usize - text.len())
    });
    lines.collect()
}
