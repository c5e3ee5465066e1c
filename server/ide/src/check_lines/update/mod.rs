//! "Update CHECK lines": where it is offered, and all of its work that needs no process.

mod blocks;
mod comments;
mod layout;
mod listing;
mod options;
mod pattern;
mod plan;
mod renaming;
mod review;
pub mod script;

pub use options::SCRIPT;
pub use plan::{Plan, Run, arguments_of_opt};
pub use review::review;

use passlens_protocol::FileCheckResult;
use passlens_syntax::Span;
use passlens_syntax::ir::Module;
use similar::{DiffTag, TextDiff};

use super::directive::Directive;
use super::failure;
use crate::{ActionKind, CodeAction, Command, Lens, Snapshot, Source, TextEdit};

const TITLE: &str = "Update CHECK lines";
const BYTE_ORDER_MARK: char = '\u{feff}';

/// The text that an update starts from: it has no byte order mark, and each line ends in `\n`.
/// Fails if the test says that its checks must come from elsewhere.
pub fn plain_text(source: &Source) -> Result<String, String> {
    let lines = lines(source).into_iter().map(|it| it.0);
    let text = String::from_iter(lines.flat_map(|it| [it, "\n"]));
    let first_line = text.lines().next().unwrap_or_default();
    match first_line.split_once(options::NOTE) {
        _ if first_line.contains("NOTE: Do not autogenerate") => {
            Err("The first line says that these checks must not be generated.".to_owned())
        }
        Some((_, rest)) if !rest.contains("update_test_checks.py") => Err(format!(
            "The first line says that these checks come from {}. Run that, or remove the line.",
            rest.split(' ').next().unwrap_or_default()
        )),
        _ => Ok(text),
    }
}

/// The test with new checks for the outputs of `runs`. `text` is as [`plain_text`] gives it.
pub fn write(text: &str, runs: &[Run]) -> Result<String, String> {
    layout::write(text, &outputs(runs))
}

/// Whether the script must be given `--include-generated-funcs` to write checks that pass and that
/// cover all that the old ones did.
pub fn belong_at_end(text: &str, runs: &[Run]) -> bool {
    layout::belong_at_end(&Module::parse(text.to_owned()), &outputs(runs))
}

fn outputs(runs: &[Run]) -> Vec<blocks::Output<'_>> {
    let outputs = runs.iter().map(|run| blocks::Output {
        prefixes: &run.prefixes,
        has_messages: run.has_messages,
        listing: listing::Listing::parse(run.output.as_deref().unwrap_or_default()),
    });
    outputs.collect()
}

/// Says what fails under the new checks and did not fail in the same way under the old ones. Each
/// argument is a test and FileCheck's verdict under it.
pub fn new_failure(old: (&str, &FileCheckResult), new: (&str, &FileCheckResult)) -> Option<String> {
    let [old, new] = [old, new].map(|(text, result)| {
        let failures = failure::all(result).map(|it| (it.line, failure::explain(result, it)));
        let errors = result.error.iter().map(|it| (it.line, it.message.clone()));
        let lines = Vec::from_iter(text.lines());
        let directive = |line: Option<u32>| Some(lines.get(line? as usize)?.trim());
        Vec::from_iter(failures.chain(errors).map(|it| (directive(it.0), it.1)))
    });
    // The old checks may have failed before `--implicit-check-not` could.
    let is_known = |directive: Option<&str>| {
        old.iter()
            .any(|it| it.0 == directive || directive.is_none())
    };
    let (directive, message) = new.into_iter().find(|it| !is_known(it.0))?;
    let reason = message.lines().next().unwrap_or_default();
    Some(match directive {
        Some(directive) => format!("`{directive}` fails. {reason}"),
        None => reason.to_owned(),
    })
}

/// Replaces only the lines that differ, so that cursors and the other lines' ends stay.
pub fn edits_to(source: &Source, updated: &str) -> Vec<TextEdit> {
    let (old, mut starts): (Vec<_>, Vec<_>) = lines(source).into_iter().unzip();
    starts.push(source.text.len());
    let new = Vec::from_iter(updated.lines());
    let diff = TextDiff::from_slices(&old, &new);
    let changes = diff.ops().iter().filter(|it| it.tag() != DiffTag::Equal);
    let edits = changes.map(|change| {
        let (start, end) = (change.old_range().start, change.old_range().end);
        let follows_open_line = start > 0 && !source.text[..starts[start]].ends_with(['\n', '\r']);
        let lines = new[change.new_range()].iter().flat_map(|it| [*it, "\n"]);
        let text = follows_open_line.then_some("\n").into_iter().chain(lines);
        TextEdit::replace(
            Span::new(starts[start], starts[end]),
            text.collect::<String>(),
        )
    });
    edits.collect()
}

pub(super) fn lens(snapshot: &Snapshot) -> Option<Lens> {
    Some(Lens::new(
        first_check(snapshot)?,
        TITLE,
        Command::UpdateChecks {},
    ))
}

/// On a RUN line or a directive.
pub(super) fn action(snapshot: &Snapshot, span: Span) -> Option<CodeAction> {
    first_check(snapshot)?;
    Directive::on_line(&snapshot.source, snapshot.source.line(span.start))?;
    Some(CodeAction::command(
        ActionKind::Rewrite,
        TITLE,
        Command::UpdateChecks {},
    ))
}

fn first_check(snapshot: &Snapshot) -> Option<Span> {
    let mut invocations = snapshot.script.invocations.iter();
    let first = invocations.find(|it| plan::pipes_ir(it))?;
    Some(first.check.as_ref()?.anchor)
}

/// Each line without its break or a byte order mark, and where it starts.
fn lines(source: &Source) -> Vec<(&str, usize)> {
    let last = source.line(source.text.len().saturating_sub(1) as u32);
    let lines = (0..=last).map(|line| {
        let span = source.line_span(line);
        let text = span.text(&source.text).trim_start_matches(BYTE_ORDER_MARK);
        (text, span.end as usize - text.len())
    });
    lines.collect()
}
