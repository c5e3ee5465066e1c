//! Keeps the text of each document that the editor has open, and applies the editor's changes to
//! it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::{Position, Range, TextDocumentContentChangeEvent, TextDocumentItem, Url};
use passlens_engine::{Language, ReadError, read_text};
use passlens_ide::{ColumnUnit, Source};
use passlens_syntax::Span;
use ropey::Rope;

/// A command says this when the text that it worked on is no longer the document's.
pub const CHANGED: &str = "The buffer changed meanwhile, so nothing was done. Try again.";

/// The extension uses this scheme for the read-only texts that it shows, such as the sides of a
/// diff.
const READ_ONLY_SCHEME: &str = "passlens";

/// The extension uses this scheme for IR that comes from bitcode or from a compiler. Such a text
/// cannot be edited, but is analysed as a file is. Its query says where it comes from.
const GENERATED_SCHEME: &str = "passlens-ir";

/// Maps the path of each open document to its URI, as the editor spells it.
pub type OpenUris = Arc<HashMap<PathBuf, Url>>;

#[derive(Default)]
pub struct Documents {
    by_path: HashMap<PathBuf, Document>,
    pub uris: OpenUris,
}

pub struct Document {
    pub language: Language,
    /// Whether the editor has changed the text since it opened the document.
    pub was_edited: bool,
    source: Source,
}

/// Returns the path under which the engine knows a document. A buffer without a file gets a
/// relative path, which is in no folder.
pub fn path_of(uri: &Url) -> PathBuf {
    match uri.to_file_path() {
        // The name has `.ll` added, by which the editor knows the language.
        Ok(path) if is_bitcode(uri) => path.with_extension(""),
        Ok(path) if uri.scheme() == "file" || is_generated(uri) => path,
        _ => uri.as_str().replace('/', "%2F").into(),
    }
}

pub fn is_generated(uri: &Url) -> bool {
    uri.scheme() == GENERATED_SCHEME
}

fn is_bitcode(uri: &Url) -> bool {
    is_generated(uri) && uri.query() == Some("bitcode")
}

/// Gives the disassembly of a file of bitcode that file's bytes, on which the passes then run.
pub fn with_bitcode(uri: &Url, source: Source) -> Source {
    match is_bitcode(uri).then(|| read_text(&source.path)) {
        Some(Err(ReadError::Bitcode(bitcode))) => source.with_bitcode(bitcode),
        _ => source,
    }
}

impl Documents {
    pub fn open(&mut self, item: TextDocumentItem) -> (Source, Language) {
        let (uri, path) = (item.uri.clone(), path_of(&item.uri));
        let language = match &*item.language_id {
            "llvm" => Language::Ir,
            "llvm-mir" => Language::Mir,
            "llvm-pipeline" => Language::Pipeline,
            _ => Language::of(Path::new(uri.path())),
        };
        let language = match language {
            _ if uri.scheme() != READ_ONLY_SCHEME => language,
            Language::Mir => Language::ReadOnlyMir,
            _ => Language::ReadOnlyIr,
        };
        let source = Source::new(&path, Some(item.version), item.text);
        let document = Document {
            language,
            was_edited: false,
            source: source.clone(),
        };
        Arc::make_mut(&mut self.uris).insert(path.clone(), uri);
        self.by_path.insert(path, document);
        (source, language)
    }

    pub fn close(&mut self, path: &Path) -> Option<Url> {
        self.by_path.remove(path);
        Arc::make_mut(&mut self.uris).remove(path)
    }

    pub fn get(&self, path: &Path) -> Option<&Document> {
        self.by_path.get(path)
    }

    pub fn get_mut(&mut self, path: &Path) -> Option<&mut Document> {
        self.by_path.get_mut(path)
    }
}

impl Document {
    /// Returns the new text. A position out of range means the nearest one in range.
    pub fn edit(
        &mut self,
        version: i32,
        changes: &[TextDocumentContentChangeEvent],
        columns: ColumnUnit,
    ) -> Source {
        self.was_edited = true;
        let mut changes = changes;
        if let Some(at) = changes.iter().rposition(|it| it.range.is_none()) {
            self.source = Source::new(&self.source.path, None, changes[at].text.clone());
            changes = &changes[at + 1..];
        }
        // Only the lines that the changes can reach become a rope, so a large text costs one copy.
        let ranges = changes
            .iter()
            .filter_map(|it| Some((ordered(it.range?), &it.text)));
        let lines = self.affected_lines(ranges.clone().map(|it| it.0));
        let span = Span {
            start: self.source.line_span(lines.start).start,
            end: self.source.line_span(lines.end).start,
        };
        let mut rope = Rope::from_str(span.text(&self.source.text));
        for (range, text) in ranges {
            let [start, end] =
                [range.start, range.end].map(|it| char_at(&rope, lines.start, it, columns));
            rope.remove(start..end);
            rope.insert(start, text);
        }
        self.source = self
            .source
            .replaced(Some(version), span, &String::from(rope));
        self.source.clone()
    }

    /// Returns lines that include all those which the changes can affect. Each range refers to the
    /// text after the changes before it.
    fn affected_lines(&self, ranges: impl Iterator<Item = Range>) -> std::ops::Range<u32> {
        let last = self.source.line(self.source.text.len() as u32);
        let (mut first, mut end, mut removed) = (last, 0, 0u32);
        for (from, to) in ranges.map(|it| (it.start, it.end)) {
            // Two more lines are included, since a `\r` and a `\n` may join at either end of the
            // new text.
            removed = removed
                .saturating_add(to.line - from.line)
                .saturating_add(2);
            first = first.min(from.line);
            end = end.max(to.line.saturating_add(removed));
        }
        first.saturating_sub(1)..end.max(first).min(last + 1)
    }
}

fn ordered(Range { start, end }: Range) -> Range {
    Range::new(start.min(end), start.max(end))
}

/// The rope starts at `first_line` of the text.
fn char_at(rope: &Rope, first_line: u32, position: Position, columns: ColumnUnit) -> usize {
    let line = (position.line - first_line) as usize;
    let Some(text) = rope.get_line(line) else {
        return rope.len_chars();
    };
    let bytes = columns.bytes(text.chars(), position.character);
    rope.line_to_char(line) + text.byte_to_char(bytes)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn change() -> impl Strategy<Value = TextDocumentContentChangeEvent> {
        let position =
            || (0..30u32, 0..3u32).prop_map(|(line, column)| Position::new(line, column));
        let range = (position(), -1..3i32, position()).prop_map(|(start, lines, end)| {
            Range::new(
                start,
                Position::new(start.line.saturating_add_signed(lines), end.character),
            )
        });
        (proptest::option::weighted(0.95, range), "[a😀\r\n]{0,3}").prop_map(|(range, text)| {
            TextDocumentContentChangeEvent {
                range,
                range_length: None,
                text,
            }
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 3000,
            rng_seed: RngSeed::Fixed(0),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn changes_give_what_they_give_one_by_one_on_the_whole_text(
            mut text in "[a😀\r\n]{0,70}",
            changes in prop::collection::vec(change(), 0..6),
        ) {
            let uri = Url::parse("untitled:a").unwrap();
            let mut documents = Documents::default();
            let (opened, _) = documents.open(TextDocumentItem::new(uri, "llvm".into(), 1, text.clone()));
            let edited = documents.get_mut(&opened.path).unwrap().edit(2, &changes, ColumnUnit::Utf16);
            for change in &changes {
                let source = Source::new("a", None, text.clone());
                let offset = |it: Position| source.offset(it.line, it.character, ColumnUnit::Utf16) as usize;
                let range = change.range.map(ordered);
                text.replace_range(range.map_or(0..text.len(), |it| offset(it.start)..offset(it.end)), &change.text);
            }
            prop_assert_eq!(&*edited.text, &text);
        }
    }
}
