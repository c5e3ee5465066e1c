//! Names the characters that come with pasted text and that an editor hardly shows.

use passlens_syntax::Span;

use crate::{Code, CodeAction, Diagnostic, TextEdit};

/// Reports terminal colour codes as one error, with a fix that removes them. One of them must be at
/// an offset of `errors`, since LLVM accepts the codes in a comment or a string of IR.
pub(super) fn colour_codes(
    text: &str,
    errors: impl IntoIterator<Item = u32>,
) -> Option<Diagnostic> {
    const OPENING: &str = "\x1b[";
    let code_at = |start: usize| {
        let rest = text.get(start..)?.strip_prefix(OPENING)?;
        let rest = rest.trim_start_matches(|it| matches!(it, '0'..='9' | ';' | ':'));
        let rest = rest.strip_prefix(|it: char| it.is_ascii_alphabetic())?;
        Some(Span::new(start, text.len() - rest.len()))
    };
    let first = errors.into_iter().find_map(|it| code_at(it as usize))?;
    let codes = memchr::memmem::find_iter(text.as_bytes(), OPENING).filter_map(code_at);
    let edits = codes.map(TextEdit::delete).collect();
    let message = "this text has a terminal's colour codes (ANSI escapes) in it: remove them, or \
                   print it again without colour";
    let fix = CodeAction::fix("Remove the colour codes", edits);
    Some(Diagnostic::error(Code::Syntax, first, message).with_fix(fix))
}

/// Reports the invisible character at `offset`. The fix also mends the indentation of all lines.
pub(super) fn invisible_character(text: &str, offset: u32) -> Option<Diagnostic> {
    let start = offset as usize;
    let character = text
        .get(start..)?
        .chars()
        .next()
        .filter(|it| is_invisible(*it))?;
    let (what, title, replacement) = match character.is_whitespace() && !character.is_control() {
        true => (
            "a space that LLVM does not accept",
            "Write a plain space",
            " ",
        ),
        false => ("an invisible character", "Remove the character", ""),
    };
    let span_at = |at: usize| Span::new(at, at + character.len_utf8());
    let indents = |at: usize| {
        let before = text[..at].trim_end_matches([' ', '\t', character]);
        before.is_empty() || before.ends_with(['\n', '\r'])
    };
    let places = text.match_indices(character).map(|it| it.0);
    let edits = places.filter(|&at| at == start || indents(at));
    let edits = edits.map(|at| TextEdit::replace(span_at(at), replacement));
    let message = format!("this is {what} (U+{:04X})", u32::from(character));
    let fix = CodeAction::fix(title, edits.collect());
    Some(Diagnostic::error(Code::Syntax, span_at(start), message).with_fix(fix))
}

fn is_invisible(character: char) -> bool {
    let has_no_width = matches!(character, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
    !matches!(character, ' ' | '\t' | '\n' | '\r')
        && (character.is_whitespace() || character.is_control() || has_no_width)
}
