//! Builds the messages that say why FileCheck fails: a directive that does not match, or an
//! argument that it refuses.

use passlens_protocol::{CheckNote, CheckNoteKind, FileCheckResult};
use passlens_syntax::{BadArgument, Tool};

use crate::{Code, CodeAction, Diagnostic, PipelineRun, TextEdit};

/// A message quotes at most this many characters of the output.
const MAX_QUOTE_LENGTH: usize = 240;
const MAX_WARNINGS: usize = 3;

/// Returns one note for each failure.
pub(super) fn all(result: &FileCheckResult) -> impl Iterator<Item = &CheckNote> {
    use CheckNoteKind::*;
    result.notes.iter().filter(|it| match it.kind {
        Excluded | WrongLine | NotFound => it.note.is_empty(),
        // FileCheck uses the same kind for the search range and for the values of variables.
        MatchError | InvalidPattern => !it.note.is_empty() && value(it).is_none(),
        Matched | Discarded | Absent | Nearest => false,
    })
}

/// Returns a message for each failure, with the line of its directive if it has one.
pub(super) fn messages(result: &FileCheckResult) -> Vec<(Option<u32>, String)> {
    let failures = all(result).map(|it| (it.line, explain(result, it)));
    let errors = (result.error.iter()).map(|it| (it.line, format!("FileCheck: {}", it.message)));
    failures.chain(errors).collect()
}

fn explain(result: &FileCheckResult, failure: &CheckNote) -> String {
    let same_line = || result.notes.iter().filter(|it| it.line == failure.line);
    let (line, text) = (failure.input_line + 1, quote(&failure.matched));
    let mut message = match failure.kind {
        CheckNoteKind::Excluded => {
            format!("Line {line} of the output matches a forbidden pattern: `{text}`")
        }
        CheckNoteKind::WrongLine => {
            format!("This matches line {line} of the output, which is the wrong line: `{text}`")
        }
        CheckNoteKind::NotFound => match same_line().find(|it| it.kind == CheckNoteKind::Nearest) {
            Some(nearest) => format!(
                "No match in the output; the closest is output line {}: `{}`",
                nearest.input_line + 1,
                quote(&nearest.matched)
            ),
            None => format!("No match in the output, searching from output line {line}"),
        },
        _ => format!("FileCheck cannot use this pattern: {}", failure.note),
    };
    let notes = same_line().filter(|it| it.kind == failure.kind);
    for (name, value) in notes.filter_map(value) {
        message += &format!("\n{name} = {value}");
    }
    message
}

/// Returns lines to append to a failure, since a warning often explains unexpected output.
pub(super) fn warnings_of_tool(tool: Tool, pipeline_run: &PipelineRun) -> String {
    let reading = pipeline_run.input.iter().flat_map(|it| &it.loaded);
    let running = pipeline_run.outcome.iter().flat_map(|it| &it.printed);
    let printed = (reading.map(|it| &it.printed)).chain(running.map(|it| &it.text));
    let mut warnings = Vec::new();
    for warning in printed.flat_map(|it| it.lines()).filter_map(warning) {
        if warnings.len() < MAX_WARNINGS && !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    let lines = warnings.iter().map(|it| format!("\n`{tool}` warns: {it}"));
    lines.collect()
}

pub(super) fn invalid_argument(argument: &BadArgument, text: &str) -> Diagnostic {
    let message = format!("FileCheck refuses this command: {}", argument.reason);
    let mut diagnostic = Diagnostic::error(Code::CheckLine, argument.span, message);
    let distance = |name: &str| strsim::osa_distance(name, argument.span.text(text));
    let nearest = argument.alternatives.iter().min_by_key(|it| distance(it));
    if let Some(&name) = nearest.filter(|it| distance(it) <= 2) {
        let edit = TextEdit::replace(argument.span, name);
        let fix = CodeAction::fix(format!("Change to `--{name}`"), vec![edit]);
        diagnostic.fixes.push(fix);
    }
    diagnostic
}

/// Extracts a variable and its value from `captured var "X"` or `with "X" equal to "%a"`.
pub(super) fn value(note: &CheckNote) -> Option<(&str, String)> {
    if let Some(name) = note.note.strip_prefix("captured var \"") {
        return Some((name.strip_suffix('"')?, note.matched.clone()));
    }
    let (name, value) = note
        .note
        .strip_prefix("with \"")?
        .split_once("\" equal to \"")?;
    Some((name, value.rsplit_once('"')?.0.replace("\\\"", "\"")))
}

/// Extracts the message from a line such as `warning: …` or `opt: WARNING: …`.
fn warning(line: &str) -> Option<&str> {
    let (before, text) = ["warning: ", "WARNING: ", "Warning: "]
        .iter()
        .find_map(|it| line.split_once(it))?;
    // The module is printed too, and one of its strings may hold the word.
    let is_heading = before.is_empty() || before.ends_with(": ") && !before.contains('"');
    is_heading.then(|| text.trim_start_matches("<unknown>:0:0: ").trim())
}

/// Returns the first line, cut after a whole word if it is long.
fn quote(text: &str) -> String {
    let line = text.trim().lines().next().unwrap_or_default();
    match line.char_indices().nth(MAX_QUOTE_LENGTH) {
        Some((end, _)) => format!("{} …", &line[..line[..end].rfind(' ').unwrap_or(end)]),
        None => line.to_owned(),
    }
}
