//! An editor's copy of a text. It counts positions by itself, to check the server's counting.

use std::ops::Range;

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Buffer {
    pub text: String,
    pub version: i64,
    /// Columns count bytes if this is true, and else UTF-16 units.
    pub utf8: bool,
}

impl Buffer {
    /// Finds the first occurrence of `pattern`. A `|` in it moves the start to that point.
    #[track_caller]
    pub fn find(&self, pattern: &str) -> Range<usize> {
        let (before, after) = pattern.split_once('|').unwrap_or(("", pattern));
        let whole = format!("{before}{after}");
        let start = self
            .text
            .find(&whole)
            .unwrap_or_else(|| panic!("no {whole:?} in\n{}", self.text));
        start + before.len()..start + whole.len()
    }

    pub fn position(&self, offset: usize) -> Value {
        let before = &self.text[..offset];
        let on_line = before.rsplit('\n').next().unwrap();
        let column: usize = on_line.chars().map(|it| self.width(it)).sum();
        json!({"line": before.matches('\n').count(), "character": column})
    }

    pub fn range(&self, bytes: Range<usize>) -> Value {
        json!({"start": self.position(bytes.start), "end": self.position(bytes.end)})
    }

    pub fn bytes(&self, range: &Value) -> Range<usize> {
        self.offset(&range["start"])..self.offset(&range["end"])
    }

    /// Applies a list of LSP's `TextEdit`s as one new version.
    pub fn apply(&mut self, edits: &Value) {
        let edits = edits.as_array().unwrap().iter();
        let mut edits: Vec<_> = edits
            .map(|it| (self.bytes(&it["range"]), &it["newText"]))
            .collect();
        edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        assert!(
            edits.windows(2).all(|it| it[0].0.end <= it[1].0.start),
            "overlap in {edits:?}"
        );
        for (bytes, text) in edits.into_iter().rev() {
            self.text.replace_range(bytes, text.as_str().unwrap());
        }
        self.version += 1;
    }

    fn offset(&self, position: &Value) -> usize {
        let number = |name: &str| position[name].as_u64().unwrap() as usize;
        let lines = self.text.split_inclusive('\n').take(number("line"));
        let mut offset: usize = lines.map(str::len).sum();
        let mut column = 0;
        while column < number("character") {
            let next = self.text[offset..].chars().next().filter(|&it| it != '\n');
            let next = next.unwrap_or_else(|| panic!("{position} is past the end of its line"));
            (offset, column) = (offset + next.len_utf8(), column + self.width(next));
        }
        offset
    }

    fn width(&self, character: char) -> usize {
        if self.utf8 {
            character.len_utf8()
        } else {
            character.len_utf16()
        }
    }
}
