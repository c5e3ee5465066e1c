//! Finds mistakes in the YAML around MIR. LLVM reports them in YAML's terms, and often at a later
//! line, because a line that is not indented ends the IR or the body early.

use passlens_syntax::Span;
use passlens_syntax::mir::MirFile;

use super::{stray_characters, unreadable};
use crate::{Code, Diagnostic, Severity, Source};

/// Returns the cause of LLVM's error at `offset`, if it is one of the common ones.
pub(super) fn cause_of_error(source: &Source, mir: &MirFile, offset: u32) -> Option<Diagnostic> {
    let text = &source.text;
    let last = source.line(offset);
    let other_language = || {
        let message = unreadable::other_language_than_mir(text, mir)?;
        Some(Diagnostic::error(
            Code::Syntax,
            source.line_span(last),
            message,
        ))
    };
    stray_characters::colour_codes(text, [offset])
        .or_else(other_language)
        .or_else(|| (0..=last).find_map(|line| mistake_in_line(source, mir, line)))
        .or_else(|| stray_characters::invisible_character(text, offset))
}

/// LLVM takes a line that starts with `%` for a directive of YAML. At one that it does not know, it
/// stops reading and reports nothing.
pub(super) fn ignored_rest(source: &Source) -> Option<Diagnostic> {
    let text = &source.text;
    let is_unknown_directive = |&at: &usize| {
        let is_known = ["%YAML ", "%TAG "].map(|it| text[at..].starts_with(it));
        (at == 0 || text[..at].ends_with(['\n', '\r'])) && !is_known.contains(&true)
    };
    let start = memchr::memchr_iter(b'%', text.as_bytes()).find(is_unknown_directive)?;
    let span = source.line_span(source.line(start as u32));
    let message = "LLVM ignores the rest of the file, because this line starts with `%`: indent it";
    Some(Diagnostic::new(
        Severity::Warning,
        Code::Syntax,
        span,
        message,
    ))
}

fn mistake_in_line(source: &Source, mir: &MirFile, number: u32) -> Option<Diagnostic> {
    let span = source.line_span(number);
    let line = span.text(&source.text).trim_start_matches('\u{feff}');
    let content = line.trim_start_matches([' ', '\t']);
    let start = span.end - content.len() as u32;
    if let Some(invisible) = stray_characters::invisible_character(&source.text, start) {
        return Some(invisible);
    }
    let is_in_body = || mir.function_at(start).is_some_and(|it| it.is_in_body(span));
    let follows_ir = mir.ir.is_some_and(|it| source.line(it.end) + 1 == number);
    let ends_ir = || {
        follows_ir
            && !["...", "---", "name:"]
                .iter()
                .any(|it| line.starts_with(it))
    };
    let message = match content.chars().next()? {
        ';' if content == line => {
            "a comment that is not indented starts with `#`, and cannot be inside the IR or a body"
        }
        '#' if is_in_body() || follows_ir && is_indented_after(source, span) => {
            "inside the IR or a body, a comment is indented and starts with `;`"
        }
        '#' => return None,
        _ if line.starts_with([' ', '%']) => return None,
        _ if mir.is_in_ir(start) || ends_ir() || is_in_body() || line.starts_with("bb.") => {
            "each line of the IR or of a body must be indented with spaces"
        }
        _ => return None,
    };
    Some(Diagnostic::error(
        Code::Syntax,
        Span { start, ..span },
        message,
    ))
}

/// Whether the next line that is neither blank nor a comment is indented.
fn is_indented_after(source: &Source, line: Span) -> bool {
    let is_content = |it: &&str| !it.trim().is_empty() && !it.trim_start().starts_with('#');
    let mut rest = source.text[line.end as usize..].lines();
    rest.find(is_content).is_some_and(|it| it.starts_with(' '))
}
