//! Merges the YAML properties of a machine function, such as `registers:` and `frameInfo:`.

use passlens_syntax::Span;

use super::MirMergeMode;
use super::parsed::{Function, indentation, lines, on_one_line, whole_lines};
use crate::TextEdit;

/// LLVM derives these from the body if they are not written.
const INFERRED: [&str; 4] = ["noPhis", "isSSA", "noVRegs", "hasFakeUses"];

pub(super) fn edits(
    written: Function,
    before: Function,
    after: Function,
    mode: MirMergeMode,
) -> Vec<TextEdit> {
    let [written, before, after] = [written, before, after].map(|function| {
        let spans = function.tree.properties.iter().map(|it| it.span);
        let span = spans.reduce(Span::cover).unwrap_or_default();
        let mut entries = entries(function.text, whole_lines(function.text, span));
        entries.retain(|it| it.key != Some("body"));
        entries
    });
    let mut merge = Merge {
        mode,
        edits: Vec::new(),
    };
    merge.entries(None, &written, &before, &after);
    merge.edits
}

/// A key with its value, or an element of a sequence.
struct Entry<'a> {
    /// The key of an element is its `id`, if it has one.
    key: Option<&'a str>,
    /// The span covers whole lines.
    span: Span,
    text: &'a str,
    /// A value that starts on the key's line has no children.
    children: Vec<Entry<'a>>,
}

struct Merge {
    mode: MirMergeMode,
    edits: Vec<TextEdit>,
}

impl Merge {
    fn entries(
        &mut self,
        parent: Option<&str>,
        written: &[Entry],
        before: &[Entry],
        after: &[Entry],
    ) {
        let Some(first) = written.first() else { return };
        let width = indentation(first.text);
        for gone in before.iter().filter(|it| it.find_in(after).is_none()) {
            let own = gone.find_in(written);
            self.edits.extend(own.map(|it| TextEdit::delete(it.span)));
        }
        let mut place = first.span.start;
        for new in after {
            let old = new.find_in(before);
            let Some(own) = new.find_in(written) else {
                // A list of registers gets the new ones, even if their classes are in the body.
                let text = match parent == Some("registers") && old.is_none() {
                    true => new.text.to_owned(),
                    false => self.addition(parent, old, new),
                };
                let text = reindented(&text, width);
                self.edits.push(TextEdit::insert(place, text));
                continue;
            };
            place = own.span.end;
            if self.is_unchanged(old, new) {
                continue;
            }
            if own.has_keyed_children() && new.has_keyed_children() {
                let old = old.map_or(&[][..], |it| &it.children);
                self.entries(new.key, &own.children, old, &new.children);
            } else if on_one_line(own.text) != on_one_line(new.text) {
                let text = reindented(new.text, width);
                self.edits.push(TextEdit::replace(own.span, text));
            }
        }
    }

    /// Returns the part of an entry that must be added to a text that lacks the entry.
    fn addition(&self, parent: Option<&str>, old: Option<&Entry>, new: &Entry) -> String {
        let is_inferred = parent.is_none() && new.key.is_some_and(|it| INFERRED.contains(&it));
        let is_only_a_class = parent == Some("registers") && new.text.matches(':').count() <= 2;
        match self.mode {
            MirMergeMode::KeepComments => new.text.to_owned(),
            MirMergeMode::StateInferredProperties if is_inferred => new.text.to_owned(),
            MirMergeMode::KeepSpelling if is_inferred => String::new(),
            _ if is_only_a_class || self.is_unchanged(old, new) => String::new(),
            _ if !new.has_keyed_children() => new.text.to_owned(),
            _ => {
                let children = new.children.iter().map(|child| {
                    let old = old.and_then(|it| child.find_in(&it.children));
                    self.addition(new.key, old, child)
                });
                let children: String = children.collect();
                let header = new.text.lines().next().filter(|_| !children.is_empty());
                header.map_or(String::new(), |it| format!("{it}\n{children}"))
            }
        }
    }

    fn is_unchanged(&self, old: Option<&Entry>, new: &Entry) -> bool {
        self.mode != MirMergeMode::KeepComments
            && old.is_some_and(|it| on_one_line(it.text) == on_one_line(new.text))
    }
}

impl Entry<'_> {
    fn find_in<'e, 'a>(&self, entries: &'e [Entry<'a>]) -> Option<&'e Entry<'a>> {
        entries.iter().find(|it| it.key == self.key)
    }

    fn has_keyed_children(&self) -> bool {
        !self.children.is_empty() && self.children.iter().all(|it| it.key.is_some())
    }
}

/// Splits whole lines of YAML at those that are indented no further than the first.
fn entries(text: &str, span: Span) -> Vec<Entry<'_>> {
    let content = |line: Span| line.text(text).trim();
    let is_element = |line: Span| content(line).starts_with('-');
    let has_content = |&it: &Span| !content(it).is_empty() && !content(it).starts_with('#');
    let lines = Vec::from_iter(lines(text, span).filter(has_content));
    let Some(&first) = lines.first() else {
        return Vec::new();
    };
    // The elements of a sequence need not be indented further than its key.
    let continues = |_: &Span, &line: &Span| {
        indentation(line.text(text)) > indentation(first.text(text))
            || is_element(line) && !is_element(first)
    };
    let entry = |lines: &[Span]| {
        let (head, span) = (lines[0], lines[0].cover(lines[lines.len() - 1]));
        let (key, value) = content(head).split_once(':').unwrap_or_default();
        let is_nested = value.trim().is_empty() || value.trim().starts_with('#');
        let below = Span {
            start: head.end,
            ..span
        };
        Entry {
            key: match is_element(head) {
                true => id(span.text(text)),
                false => Some(key.trim()),
            },
            span,
            text: span.text(text),
            children: match is_nested && !is_element(head) {
                true => entries(text, below),
                false => Vec::new(),
            },
        }
    };
    lines.chunk_by(continues).map(entry).collect()
}

fn id(element: &str) -> Option<&str> {
    let words = element.split(|it: char| it.is_whitespace() || "{},".contains(it));
    let mut words = words.filter(|it| !it.is_empty());
    words.find(|it| *it == "id:").and(words.next())
}

/// Shifts the lines of `text`, so that the first is indented by `width`.
fn reindented(text: &str, width: usize) -> String {
    let own = indentation(text);
    let shift = |line: &str| format!("{:width$}{}\n", "", &line[indentation(line).min(own)..]);
    text.lines().map(shift).collect()
}
