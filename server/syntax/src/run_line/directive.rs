//! Finds lit's directives in a file and joins their continuation lines.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::{memchr_iter, memchr2, memmem, memrchr2};
use regex_lite::Regex;

use crate::{Span, Word};

pub(super) struct LitDirective {
    pub keyword: Keyword,
    pub span: Span,
    pub body: Word,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Keyword {
    Run,
    /// `DEFINE:` and `REDEFINE:`.
    Define,
    Requires,
    Unsupported,
    Xfail,
}

pub(super) fn scan(text: &str) -> Vec<LitDirective> {
    let mut directives: Vec<LitDirective> = Vec::new();
    let mut line_end = 0;
    // Lines are counted only as far as a directive needs them, since a module may be huge.
    let (mut counted, mut line_number) = (0, 1);
    for (start, length, keyword) in keywords(text) {
        // Only the first keyword of a line counts.
        if start < line_end {
            continue;
        }
        let bytes = text.as_bytes();
        let line_start = memrchr2(b'\n', b'\r', &bytes[..start]).map_or(0, |at| at + 1);
        line_end = memchr2(b'\n', b'\r', &bytes[start..]).map_or(text.len(), |at| start + at);
        if is_in_string(&text[line_start..start]) {
            continue;
        }
        let end = start + text[start..line_end].trim_end().len();
        let mut body = Word::verbatim(text, start + length..end);
        if body.text.contains("%(line") {
            line_number += memchr_iter(b'\n', &bytes[counted..start]).count() as i64;
            counted = start;
            body = with_line_numbers(&body, line_number);
        }
        let span = Span::new(start, end);
        let mut recent = directives.iter_mut().rev().take(MAX_CONTINUATION_GAP);
        let continued = recent.find(|it| it.keyword == keyword);
        match continued.filter(|it| it.body.text.ends_with('\\')) {
            Some(earlier) => {
                earlier.body.pop();
                earlier.body.append(&body);
                earlier.span = earlier.span.cover(span);
            }
            None => directives.push(LitDirective {
                keyword,
                span,
                body,
            }),
        }
    }
    directives
}

/// Expands `%(line)`, `%(line+N)` and `%(line-N)`, which lit does before it joins lines.
fn with_line_numbers(body: &Word, line_number: i64) -> Word {
    static LINE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"%\(line(?: *([+-]) *(\d{1,18}))?\)").unwrap());
    let (mut expanded, mut at) = (Word::synthetic("", body.span), 0);
    for found in LINE.captures_iter(&body.text) {
        let whole = found.get(0).unwrap().range();
        let offset = found.get(2).map_or(0, |it| it.as_str().parse().unwrap());
        let number = match found.get(1).map(|it| it.as_str()) {
            Some("-") => line_number - offset,
            _ => line_number + offset,
        };
        expanded.push(body, at..whole.start);
        at = whole.end;
        expanded.append(&Word::synthetic(&number.to_string(), body.span_of(whole)));
    }
    expanded.push(body, at..body.text.len());
    expanded
}

/// Returns the end of the last line with a keyword, among the lines that `range` touches.
pub(super) fn last_line_end(text: &str, range: Range<usize>) -> Option<usize> {
    let bytes = text.as_bytes();
    let start = memrchr2(b'\n', b'\r', &bytes[..range.start]).map_or(0, |at| at + 1);
    let end_of_line =
        |from: usize| memchr2(b'\n', b'\r', &bytes[from..]).map_or(text.len(), |at| from + at);
    let (last, ..) = all_keywords(&text[start..end_of_line(range.end)]).next_back()?;
    Some(end_of_line(start + last))
}

/// This many directives of other kinds may stand between a line and its continuation.
const MAX_CONTINUATION_GAP: usize = 8;

/// Returns the start and length of each keyword before `END.`, in order.
fn keywords(text: &str) -> Vec<(usize, usize, Keyword)> {
    let mut found: Vec<_> = all_keywords(text).collect();
    let ends_line = |at: &usize| {
        let rest = text[at + "END.".len()..].trim_start_matches([' ', '\t']);
        rest.starts_with(['\n', '\r'])
    };
    let script = &text.as_bytes()[..found.last().map_or(0, |it| it.0)];
    if let Some(end) = memmem::find_iter(script, "END.").find(ends_line) {
        found.retain(|it| it.0 < end);
    }
    found
}

fn all_keywords(text: &str) -> impl DoubleEndedIterator<Item = (usize, usize, Keyword)> {
    const NAMES: [(&str, Keyword); 5] = [
        ("RUN:", Keyword::Run),
        ("DEFINE:", Keyword::Define),
        ("REQUIRES:", Keyword::Requires),
        ("UNSUPPORTED:", Keyword::Unsupported),
        ("XFAIL:", Keyword::Xfail),
    ];
    // A module may be huge, so the text is scanned once for all of them.
    let bytes = text.as_bytes();
    let colons =
        memchr_iter(b':', bytes).filter(|&at| at > 0 && bytes[at - 1].is_ascii_uppercase());
    colons.filter_map(|at| {
        let (name, keyword) = NAMES.iter().find(|it| text[..=at].ends_with(it.0))?;
        Some((at + 1 - name.len(), name.len(), *keyword))
    })
}

/// Returns whether `before`, the start of a line of IR, ends inside a string.
fn is_in_string(before: &str) -> bool {
    let mut open = false;
    for byte in before.bytes() {
        match byte {
            b'"' => open = !open,
            b';' if !open => return false,
            _ => {}
        }
    }
    open
}
