//! Finds what looks like a FileCheck directive in the comments of a test.

use passlens_syntax::Span;

use crate::{Snapshot, Source};

const SUFFIXES: [&str; 6] = ["-NEXT", "-SAME", "-NOT", "-DAG", "-LABEL", "-EMPTY"];

#[derive(Clone, Copy)]
pub(crate) struct Directive<'a> {
    pub prefix: &'a str,
    /// Such as `-NEXT`. Empty for a plain directive.
    pub suffix: &'a str,
    /// From the prefix to the end of the pattern.
    pub span: Span,
    pub pattern: Span,
    /// `{LITERAL}`: brackets in the pattern are text.
    pub is_literal: bool,
}

impl<'a> Directive<'a> {
    /// The first word of the line's comment, if a colon ends it.
    pub fn on_line(source: &'a Source, line: u32) -> Option<Self> {
        Self::in_span(&source.text, source.line_span(line))
    }

    /// The same for a part of one line.
    pub fn in_span(text: &'a str, span: Span) -> Option<Self> {
        let text = span.text(text).trim_end();
        let comment = text[text.find(';')?..].trim_start_matches([';', ' ', '\t']);
        let (word, pattern) = comment.split_once(':')?;
        let name = word.strip_suffix("{LITERAL}").unwrap_or(word);
        let is_name = name.starts_with(|it: char| it.is_ascii_alphabetic())
            && name
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || "-_".contains(it));
        let prefix = SUFFIXES.iter().find_map(|it| name.strip_suffix(it));
        let prefix = prefix
            .or(name.rsplit_once("-COUNT-").map(|it| it.0))
            .unwrap_or(name);
        let end = span.start as usize + text.len();
        is_name.then(|| Self {
            prefix,
            suffix: &name[prefix.len()..],
            span: Span::new(end - comment.len(), end),
            pattern: Span::new(end - pattern.trim_start().len(), end),
            is_literal: name != word,
        })
    }

    /// None in a file without RUN lines, which may be a compiler's huge output.
    pub fn all(snapshot: &'a Snapshot) -> impl Iterator<Item = Self> {
        let source = &snapshot.source;
        let lines = match snapshot.script.lines.is_empty() {
            true => 0,
            false => source.line(source.text.len() as u32) + 1,
        };
        (0..lines).filter_map(move |line| Self::on_line(source, line))
    }

    pub fn prefix_span(&self) -> Span {
        Span::new(
            self.span.start as usize,
            self.span.start as usize + self.prefix.len(),
        )
    }
}
