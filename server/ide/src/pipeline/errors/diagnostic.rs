//! Builds the diagnostics and quick fixes that the checks in this folder report.

use passlens_syntax::Span;

use crate::{Code, CodeAction, Diagnostic, Severity, TextEdit};

pub(super) fn error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::Pipeline, span, message)
}

pub(super) fn unsupported_hint(span: Span, reason: &str) -> Diagnostic {
    let message = format!("passlens cannot check this command: {reason}");
    Diagnostic::new(Severity::Hint, Code::Unsupported, span, message)
}

/// Adds a fix, if the pipeline is written so that it can be edited.
pub(super) fn offer_fix(
    diagnostic: &mut Diagnostic,
    title: impl Into<String>,
    edits: Option<Vec<TextEdit>>,
) {
    let fix = edits.map(|edits| CodeAction::fix(title, edits));
    diagnostic.fixes.extend(fix);
}

/// Returns "; did you mean `a` or `b`?", or an empty string if there are no names.
pub(super) fn did_you_mean(names: &[impl AsRef<str>]) -> String {
    let names = Vec::from_iter(names.iter().map(|it| format!("`{}`", it.as_ref())));
    match names.is_empty() {
        true => String::new(),
        false => format!("; did you mean {}?", names.join(" or ")),
    }
}

/// Deletes a word with the blanks before it.
pub(super) fn delete_word(span: Span, text: &str) -> TextEdit {
    let before = text.get(..span.start as usize).unwrap_or_default();
    let start = before.trim_end_matches([' ', '\t']).len();
    TextEdit::delete(Span::new(start, span.end as usize))
}
