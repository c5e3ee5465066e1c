//! Defines `Word`, a text that remembers where in the file each of its bytes came from.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::Span;

/// A command-line word, or any other text after unquoting and substitution.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    pub text: String,
    /// The span covers the word as it is written, with its quotes.
    pub span: Span,
    /// Each byte of `text` came from one of these spans. An expanded `%s` repeats its own span.
    origins: Vec<Span>,
}

/// Returns the name in `-name` or `--name=value`.
pub fn flag_name(argument: &str) -> Option<&str> {
    let bare = argument.strip_prefix("--").or(argument.strip_prefix('-'))?;
    bare.split('=').next().filter(|it| !it.is_empty())
}

impl Word {
    /// Copies `range` of `source` unchanged.
    pub fn verbatim(source: &str, range: Range<usize>) -> Self {
        Self {
            text: source[range.clone()].to_owned(),
            span: Span::new(range.start, range.end),
            origins: range.map(|at| Span::new(at, at + 1)).collect(),
        }
    }

    /// Makes a word that is not written in the file, and attributes all of it to `span`.
    pub fn synthetic(text: &str, span: Span) -> Self {
        Self {
            text: text.to_owned(),
            span,
            origins: vec![span; text.len()],
        }
    }

    /// Returns where a part of the text was written, or its first piece if they are out of order.
    pub fn span_of(&self, range: Range<usize>) -> Span {
        let Some((first, rest)) = self.origins[range.clone()].split_first() else {
            return Span::empty(match range.start.checked_sub(1) {
                Some(before) => self.origins[before].end,
                None => self.origins.first().map_or(self.span.end, |it| it.start),
            });
        };
        let last = rest.last().filter(|last| last.start >= first.start);
        last.map_or(*first, |last| first.cover(*last))
    }

    /// Returns whether a part of the text is written literally in the file, and so can be edited.
    pub fn is_verbatim(&self, range: Range<usize>) -> bool {
        let origins = &self.origins[range];
        origins.iter().all(|it| it.len() == 1)
            && origins.windows(2).all(|pair| pair[0].end == pair[1].start)
    }

    pub fn slice(&self, range: Range<usize>) -> Word {
        Word {
            text: self.text[range.clone()].to_owned(),
            span: self.span_of(range.clone()),
            origins: self.origins[range].to_vec(),
        }
    }

    /// Splits a comma-separated list, and trims each item.
    pub fn split_at_commas(&self) -> impl Iterator<Item = Word> + '_ {
        let mut next = 0;
        self.text.split(',').map(move |item| {
            let start = next;
            next += item.len() + 1;
            self.slice(start..start + item.len()).trimmed()
        })
    }

    /// Returns the name in `-name` or `--name=value`.
    pub fn flag_name(&self) -> Option<&str> {
        flag_name(&self.text)
    }

    pub fn flag_name_span(&self) -> Option<Span> {
        self.flag_name_range().map(|range| self.span_of(range))
    }

    /// Returns the value in `-name=value`.
    pub fn flag_value(&self) -> Option<Word> {
        let end = self.flag_name_range()?.end;
        (end < self.text.len()).then(|| self.slice(end + 1..self.text.len()))
    }

    /// Resolves the text against `folder`, unless it starts with a substitution such as `%S`.
    pub(crate) fn path_from(&self, folder: &Path) -> PathBuf {
        match self.is_verbatim(0..self.text.len().min(1)) {
            true => folder.join(&self.text),
            false => PathBuf::from(&self.text),
        }
    }

    /// Appends a part of `other`. The caller must update `span`.
    pub(crate) fn push(&mut self, other: &Word, range: Range<usize>) {
        self.text.push_str(&other.text[range.clone()]);
        self.origins.extend_from_slice(&other.origins[range]);
    }

    pub(crate) fn append(&mut self, other: &Word) {
        self.push(other, 0..other.text.len());
    }

    pub(crate) fn pop(&mut self) {
        self.text.pop();
        self.origins.truncate(self.text.len());
    }

    pub(crate) fn trimmed(&self) -> Word {
        let end = self.text.trim_end().len();
        self.slice(end - self.text[..end].trim_start().len()..end)
    }

    fn flag_name_range(&self) -> Option<Range<usize>> {
        let name = flag_name(&self.text)?;
        let start = 1 + usize::from(self.text.starts_with("--"));
        Some(start..start + name.len())
    }
}
