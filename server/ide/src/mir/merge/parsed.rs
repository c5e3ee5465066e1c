//! Keeps a MIR text together with its tree, and cuts it into lines.

use passlens_syntax::Span;
use passlens_syntax::mir::{MachineFunction, MirFile, Name, NameKind};

pub(super) struct Parsed {
    pub text: String,
    pub file: MirFile,
}

#[derive(Clone, Copy)]
pub(super) struct Function<'a> {
    /// The text of the whole file.
    pub text: &'a str,
    pub tree: &'a MachineFunction,
}

/// A name that LLVM numbers afresh when it reads MIR, such as `%7`, `%bb.2` or `!12`.
pub(super) type Numbered = (NameKind, u32);

impl Parsed {
    pub fn new(text: String) -> Self {
        let file = MirFile::parse(&text);
        Self { text, file }
    }

    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        let text = &self.text;
        (self.file.functions.iter()).map(move |tree| Function { text, tree })
    }

    pub fn function(&self, name: &str) -> Option<Function<'_>> {
        self.functions().find(|it| it.tree.name == name)
    }

    /// Returns the embedded IR without the indentation that YAML needs.
    pub fn ir(&self) -> String {
        let width = self.ir_indentation();
        let outdent = |line: &str| format!("{}\n", &line[indentation(line).min(width)..]);
        self.ir_lines().map(outdent).collect()
    }

    pub fn ir_indentation(&self) -> usize {
        let first = self.ir_lines().find(|it| !it.trim().is_empty());
        first.map_or(2, indentation)
    }

    fn ir_lines(&self) -> impl Iterator<Item = &str> {
        let span = self.file.ir.filter(|it| !it.is_empty());
        let lines = span.map_or("", |it| whole_lines(&self.text, it).text(&self.text));
        lines.lines()
    }
}

impl<'a> Function<'a> {
    /// Returns the lines from `---` to `...`.
    pub fn document(self) -> &'a str {
        whole_lines(self.text, self.tree.span).text(self.text)
    }

    pub fn has_blocks(self) -> bool {
        !self.tree.blocks.is_empty()
    }

    pub fn numbered(self, name: &Name) -> Option<Numbered> {
        let is_numbered = name.kind == NameKind::Metadata || name.kind.local_prefix().is_some();
        let number = name.id.text(self.text).parse().ok();
        Some((name.kind, number.filter(|_| is_numbered)?))
    }

    pub fn numbered_in(self, span: Span) -> impl Iterator<Item = Numbered> + 'a {
        (self.tree.names_in(span).iter()).filter_map(move |it| self.numbered(it))
    }
}

/// Extends `span` to the start of its first line, and past the line break of its last.
pub(super) fn whole_lines(text: &str, span: Span) -> Span {
    let (start, end) = (span.start as usize, span.end as usize);
    Span::new(
        text[..start].rfind('\n').map_or(0, |it| it + 1),
        text[end..].find('\n').map_or(text.len(), |it| end + it + 1),
    )
}

/// Returns the span of each line of `span`, with its line break.
pub(super) fn lines(text: &str, span: Span) -> impl Iterator<Item = Span> {
    let lines = span.text(text).split_inclusive('\n');
    lines.scan(span.start as usize, |start, line| {
        *start += line.len();
        Some(Span::new(*start - line.len(), *start))
    })
}

pub(super) fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// Joins the words of `text` with single blanks, since YAML wraps long lines wherever they fill up.
pub(super) fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
