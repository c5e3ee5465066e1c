//! Finds mistakes in the YAML around MIR. LLVM reports them in YAML's terms, and often at a later
//! line, because a line that is not indented ends the IR or the body early.

use passlens_syntax::Span;
use passlens_syntax::mir::MirFile;

use super::{stray_characters, unreadable};
use crate::{Code, Diagnostic, Source};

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

fn mistake_in_line(source: &Source, mir: &MirFile, number: u32) -> Option<Diagnostic> {
    let span = source.line_span(number);
    let line = span.text(&source.text).trim_start_matches('\u{feff}');
    let content = line.trim_start_matches([' ', '\t']);
    let start = span.end - content.len() as u32;
    let is_in_body = || mir.function_at(start).is_some_and(|it| it.is_in_body(span));
    let message = match content.chars().next()? {
        ';' if content == line => {
            "a comment that is not indented starts with `#`, and cannot be inside the IR or a body"
        }
        '#' if is_in_body() || interrupts_ir(source, mir, number) => {
            "inside the IR or a body, a comment is indented and starts with `;`"
        }
        _ if line.starts_with('\t') && (mir.is_in_ir(start) || is_in_body()) => {
            "this line starts with a tab, but the IR and each body must be indented with spaces"
        }
        _ => return stray_characters::invisible_character(&source.text, start),
    };
    Some(Diagnostic::error(
        Code::Syntax,
        Span { start, ..span },
        message,
    ))
}

/// Whether the comment on this line ends the embedded IR, although indented lines follow it.
fn interrupts_ir(source: &Source, mir: &MirFile, number: u32) -> bool {
    let is_content = |it: &&str| !it.trim().is_empty() && !it.trim_start().starts_with('#');
    let mut rest = source.text[source.line_span(number).end as usize..].lines();
    mir.ir.is_some_and(|it| source.line(it.end) + 1 == number)
        && rest.find(is_content).is_some_and(|it| it.starts_with(' '))
}
