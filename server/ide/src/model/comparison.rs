//! Texts that are shown read-only, alone or side by side.

use passlens_protocol::SnapshotLanguage;
use passlens_syntax::Span;
use similar::TextDiff;

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub title: String,
    pub before: MarkedText,
    pub after: MarkedText,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MarkedText {
    /// The name on the editor's tab, such as "before licm".
    pub name: String,
    pub text: String,
    pub marks: Vec<Mark>,
    pub language: SnapshotLanguage,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    pub span: Span,
    pub label: String,
}

impl Comparison {
    /// Returns a unified diff, with the marks as comments.
    pub fn unified(&self) -> String {
        let (before, after) = (self.before.annotated(), self.after.annotated());
        let diff = TextDiff::from_lines(&before, &after);
        let mut unified = diff.unified_diff();
        unified.header(&self.before.name, &self.after.name);
        format!("{}\n{unified}", self.title)
    }
}

impl MarkedText {
    /// Makes a text of IR.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            marks: Vec::new(),
            language: SnapshotLanguage::Ir,
        }
    }

    /// Makes a text of what `llc` wrote, which is MIR if it stopped early, and otherwise assembly.
    pub fn of_llc_output(name: impl Into<String>, text: String) -> Self {
        let language = match text.starts_with("---") {
            true => SnapshotLanguage::Mir,
            false => SnapshotLanguage::Assembly,
        };
        Self::new(name, text).in_language(language)
    }

    pub fn in_language(self, language: SnapshotLanguage) -> Self {
        Self { language, ..self }
    }

    /// Returns the text with each mark as a comment at the end of its line.
    pub fn annotated(&self) -> String {
        let comment = |mark: &Mark| {
            let rest = &self.text[mark.span.start as usize..];
            let line_end = mark.span.start + rest.find('\n').unwrap_or(rest.len()) as u32;
            crate::TextEdit::insert(line_end, format!(" ; <-- {}", mark.label))
        };
        let comments: Vec<_> = self.marks.iter().map(comment).collect();
        crate::TextEdit::apply(&comments, &self.text)
    }
}
