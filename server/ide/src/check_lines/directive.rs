//! Finds what looks like a FileCheck directive in the comments of a test.

use passlens_syntax::{FileCheckCommand, Span};

use crate::{Snapshot, Source};

pub(super) const SUFFIXES: [&str; 6] = ["-NEXT", "-SAME", "-NOT", "-DAG", "-LABEL", "-EMPTY"];

#[derive(Clone, Copy)]
pub(crate) struct CheckDirective<'a> {
    pub prefix: &'a str,
    /// The suffix, such as `-NEXT`, is empty for a plain directive.
    pub suffix: &'a str,
    /// The span runs from the prefix to the end of the pattern.
    pub span: Span,
    pub pattern: Span,
    /// Whether the directive has `{LITERAL}`, which makes brackets in the pattern plain text.
    pub is_literal: bool,
}

impl<'a> CheckDirective<'a> {
    /// Parses the line's comment as a directive, if a colon ends its first word.
    pub fn on_line(source: &'a Source, line: u32) -> Option<Self> {
        Self::in_span(&source.text, source.line_span(line))
    }

    /// Works like `on_line` for a part of one line.
    pub fn in_span(text: &'a str, span: Span) -> Option<Self> {
        let line = span.text(text).trim_end();
        let end = span.start as usize + line.len();
        // Outside its IR and its bodies, a MIR file has the comments of YAML.
        let yaml = line.trim_start().strip_prefix('#');
        (yaml.and_then(|it| Self::in_comment(it.trim_start_matches('#'), end)))
            .or_else(|| Self::in_comment(line.split_once(';')?.1, end))
    }

    /// The comment ends at the offset `end`.
    fn in_comment(comment: &'a str, end: usize) -> Option<Self> {
        let comment = comment.trim_start_matches([';', ' ', '\t']);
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
        is_name.then(|| Self {
            prefix,
            suffix: &name[prefix.len()..],
            span: Span::new(end - comment.len(), end),
            pattern: Span::new(end - pattern.trim_start().len(), end),
            is_literal: name != word,
        })
    }

    /// Finds nothing in a file without RUN lines, since that may be a compiler's huge output.
    pub fn all(snapshot: &'a Snapshot) -> impl Iterator<Item = Self> {
        let source = &snapshot.source;
        let lines = match snapshot.script.lines.is_empty() {
            true => 0,
            false => source.line(source.text.len() as u32) + 1,
        };
        (0..lines).filter_map(move |line| Self::on_line(source, line))
    }

    pub fn prefix_span(&self) -> Span {
        let start = self.span.start as usize;
        Span::new(start, start + self.prefix.len())
    }
}

/// Returns the prefixes of the directives that a FileCheck command reads.
pub(super) fn prefixes_of(check: &FileCheckCommand) -> impl Iterator<Item = &str> {
    let default = check.prefixes.is_empty().then_some("CHECK");
    let given = check.prefixes.iter().map(|it| it.text.as_str());
    given.chain(default)
}
