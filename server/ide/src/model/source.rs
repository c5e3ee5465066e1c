//! One version of a file's text, with conversions between offsets and positions.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};

use passlens_syntax::Span;

/// A source is cheap to clone.
#[derive(Clone, Debug)]
pub struct Source {
    /// The path is relative if the buffer has no file.
    pub path: Arc<Path>,
    /// The editor's version number. A text that was read from disk has none.
    pub version: Option<i32>,
    pub text: Arc<String>,
    /// The text is the disassembly of this bitcode, which is what LLVM is given.
    pub bitcode: Option<Arc<Vec<u8>>>,
    line_starts: Arc<OnceLock<Vec<u32>>>,
    /// The text before the last edit, and how many bytes at its start and end the edit left alone.
    edited_from: (Weak<String>, (u32, u32)),
}

/// A span of the snapshot's own text, of one of its inputs, or a line of any other file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub path: PathBuf,
    pub span: Span,
    /// The line, counted from zero. It is used only for another file, whose text is not loaded.
    pub line: u32,
}

/// The unit in which columns are counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColumnUnit {
    Utf8,
    #[default]
    Utf16,
}

impl Source {
    pub fn new(path: impl AsRef<Path>, version: Option<i32>, text: impl Into<Arc<String>>) -> Self {
        Self {
            path: path.as_ref().into(),
            version,
            text: text.into(),
            bitcode: None,
            line_starts: Arc::default(),
            edited_from: Default::default(),
        }
    }

    pub fn with_bitcode(self, bitcode: Arc<Vec<u8>>) -> Self {
        let bitcode = Some(bitcode);
        Self { bitcode, ..self }
    }

    /// Returns the next version, which has `text` in place of `span`.
    pub fn replaced(&self, version: Option<i32>, span: Span, text: &str) -> Self {
        let (head, tail) = (
            &self.text[..span.start as usize],
            &self.text[span.end as usize..],
        );
        let mut next = Self::new(&self.path, version, [head, text, tail].concat());
        let unchanged_ends = (head.len() as u32, tail.len() as u32);
        next.edited_from = (Arc::downgrade(&self.text), unchanged_ends);
        next.inherit_lines(self, unchanged_ends);
        next
    }

    /// Returns how many bytes at the start and at the end are known to be the same as in `earlier`.
    pub fn unchanged_ends(&self, earlier: &Source) -> (u32, u32) {
        let (text, unchanged_ends) = &self.edited_from;
        match text.as_ptr() == Arc::as_ptr(&earlier.text) {
            true => *unchanged_ends,
            false => (0, 0),
        }
    }

    pub fn location(&self, span: Span) -> Location {
        Location {
            path: self.path.to_path_buf(),
            span,
            line: 0,
        }
    }

    /// Returns the last part of the path.
    pub fn name(&self) -> String {
        let name = self.path.file_name().unwrap_or(self.path.as_os_str());
        name.to_string_lossy().into_owned()
    }

    /// Returns the line break that edits should write.
    pub fn line_end(&self) -> &'static str {
        line_end(&self.text)
    }

    /// Returns the line of `offset`, counted from zero.
    pub fn line(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32 - 1
    }

    /// Returns a line without its line break, or the end of the text if there is no such line.
    pub fn line_span(&self, line: u32) -> Span {
        let start_of = |line: usize| {
            let start = self.line_starts().get(line);
            start.map_or(self.text.len(), |&it| it as usize)
        };
        let start = start_of(line as usize);
        let content = self.text[start..start_of(line as usize + 1)].trim_end_matches(['\r', '\n']);
        Span::new(start, start + content.len())
    }

    /// Returns the line and column of `offset`, both counted from zero.
    pub fn position(&self, offset: u32, columns: ColumnUnit) -> (u32, u32) {
        let mut offset = self.text.len().min(offset as usize);
        while !self.text.is_char_boundary(offset) {
            offset -= 1;
        }
        let line = self.line(offset as u32);
        let before = &self.text[self.line_starts()[line as usize] as usize..offset];
        (line, columns.width(before))
    }

    /// Returns the offset of a position. A column past the end of its line means that end.
    pub fn offset(&self, line: u32, column: u32, columns: ColumnUnit) -> u32 {
        let span = self.line_span(line);
        span.start + columns.bytes(span.text(&self.text).chars(), column) as u32
    }

    /// Reuses the line starts of `earlier`, since scanning a large file would be most of an edit's
    /// cost.
    fn inherit_lines(&self, earlier: &Source, (head, tail): (u32, u32)) {
        let Some(old) = earlier.line_starts.get() else {
            return;
        };
        let (old_end, end) = (
            earlier.text.len() as u32 - tail,
            self.text.len() as u32 - tail,
        );
        // Whether a `\r` ends a line depends on the byte after it.
        let from = head.saturating_sub(1);
        let before = &old[..old.partition_point(|&start| start <= from)];
        let after = &old[old.partition_point(|&start| start <= old_end)..];
        let mut starts = Vec::with_capacity(old.len() + 1);
        starts.extend(before);
        starts.extend(self.starts_after_breaks(Span { start: from, end }));
        starts.extend(after.iter().map(|start| start - old_end + end));
        self.line_starts.get_or_init(|| starts);
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let later = self.starts_after_breaks(Span::new(0, self.text.len()));
            std::iter::once(0).chain(later).collect()
        })
    }

    /// Lines end at `\n`, `\r\n` and `\r`, as editors count them.
    fn starts_after_breaks(&self, span: Span) -> impl Iterator<Item = u32> {
        let bytes = &self.text.as_bytes()[span.start as usize..];
        memchr::memchr2_iter(b'\n', b'\r', &bytes[..span.len() as usize])
            .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'))
            .map(move |at| span.start + at as u32 + 1)
    }
}

impl Location {
    pub fn in_other_file(path: impl Into<PathBuf>, line: u32) -> Self {
        Self {
            path: path.into(),
            span: Span::default(),
            line,
        }
    }
}

impl ColumnUnit {
    pub fn width(self, text: &str) -> u32 {
        match self {
            ColumnUnit::Utf16 if !text.is_ascii() => text.encode_utf16().count() as u32,
            _ => text.len() as u32,
        }
    }

    /// Returns the length in bytes of the whole characters of `line` that come before `column`.
    pub fn bytes(self, line: impl Iterator<Item = char>, column: u32) -> usize {
        let mut width = 0;
        line.take_while(|&it| {
            width += match self {
                ColumnUnit::Utf8 => it.len_utf8(),
                ColumnUnit::Utf16 => it.len_utf16(),
            };
            width <= column as usize && it != '\n' && it != '\r'
        })
        .map(char::len_utf8)
        .sum()
    }
}

pub(crate) fn line_end(text: &str) -> &'static str {
    match text.find('\n') {
        Some(at) if text[..at].ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_the_chosen_unit_after_any_line_break() {
        let source = Source::new("a.ll", None, "a\r\nb\rc\n\u{c}😀é%x".to_owned());
        let offset = source.text.find('%').unwrap() as u32;
        assert_eq!(source.position(offset, ColumnUnit::Utf16), (3, 4));
        assert_eq!(source.position(offset, ColumnUnit::Utf8), (3, 7));
        assert_eq!(source.offset(3, 4, ColumnUnit::Utf16), offset);
        assert_eq!(source.offset(3, 7, ColumnUnit::Utf8), offset);
    }

    #[test]
    fn inherited_lines_are_those_found_afresh() {
        let old = Source::new("a.ll", None, "a\r\nb\r\rc\n\n".to_owned());
        old.line_starts();
        let length = old.text.len();
        for (start, end) in (0..=length).flat_map(|end| (0..=end).map(move |it| (it, end))) {
            for typed in ["", "x", "\n", "\r", "\n\r"] {
                let new = old.replaced(None, Span::new(start, end), typed);
                let fresh = Source::new("a.ll", None, new.text.clone());
                assert_eq!(new.line_starts(), fresh.line_starts(), "{:?}", new.text);
            }
        }
    }

    #[test]
    fn positions_out_of_range_are_clamped() {
        let source = Source::new("a.ll", None, "😀\r\nb".to_owned());
        assert_eq!(source.offset(0, 1, ColumnUnit::Utf16), 0);
        assert_eq!(source.offset(0, 99, ColumnUnit::Utf16), 4);
        assert_eq!(source.offset(u32::MAX, 0, ColumnUnit::Utf16), 7);
        assert_eq!(source.position(99, ColumnUnit::Utf16), (1, 1));
    }
}
