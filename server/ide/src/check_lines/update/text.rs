//! Converts between a document and the normalised text that an update works on.

use passlens_syntax::Span;
use similar::{DiffTag, TextDiff};

use super::options;
use crate::{Source, TextEdit};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Returns the text without a byte order mark and with each line ending in `\n`. Fails if the test
/// says that its checks must not come from `update_test_checks.py`.
pub fn normalized_text(source: &Source) -> Result<String, String> {
    let lines = lines(source).into_iter().map(|it| it.0);
    let text = String::from_iter(lines.flat_map(|it| [it, "\n"]));
    let first_line = text.lines().next().unwrap_or_default();
    match first_line.split_once(options::NOTE) {
        _ if first_line.contains("NOTE: Do not autogenerate") => {
            Err("The first line says that these checks must not be generated.".to_owned())
        }
        Some((_, rest)) if !rest.contains("update_test_checks.py") => Err(format!(
            "The first line says that these checks come from {}. Run that, or remove the line.",
            rest.split(' ').next().unwrap_or_default()
        )),
        _ => Ok(text),
    }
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
