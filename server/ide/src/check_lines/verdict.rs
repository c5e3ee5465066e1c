//! FileCheck's verdict on each RUN line, as diagnostics, a lens and hovers.

use passlens_protocol::{CheckNoteKind, FileCheckResult};
use passlens_syntax::Span;

use super::directive::Directive;
use super::failure;
use super::status::{Check, End, Status};
use crate::{Code, Diagnostic, Hover, Lens, Markdown, Severity, Snapshot};

pub(super) fn diagnostics(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let mut all = Vec::from_iter(Check::all(snapshot).flat_map(diagnose));
    for diagnostic in all.iter_mut().filter(|it| it.severity == Severity::Error) {
        if snapshot.script.expected_failure.is_some() {
            diagnostic.severity = Severity::Hint;
        } else if snapshot.script.is_skipped() {
            diagnostic.severity = Severity::Warning;
            diagnostic.message += "\nThis is no error, since lit skips this test here.";
        }
    }
    all
}

pub(super) fn lenses(snapshot: &Snapshot) -> Vec<Lens> {
    let lenses = Check::all(snapshot).filter_map(|check| {
        let mut title = title(check)?;
        let lacks_target = |it| crate::pipeline::lacks_target(snapshot, it);
        if title.starts_with('✗') && check.pipeline.is_some_and(lacks_target) {
            return None;
        }
        if title.starts_with('✗') && snapshot.script.is_skipped() {
            title += " (lit skips this test here)";
        }
        Some(Lens {
            span: check.command.anchor,
            title,
            command: None,
        })
    });
    lenses.collect()
}

pub(super) fn hover(snapshot: &Snapshot, offset: u32) -> Option<Hover> {
    let line = snapshot.source.line(offset);
    let mut content = Markdown::new();
    for check in Check::all(snapshot) {
        let Status::Judged(_, result) = check.status() else {
            continue;
        };
        let notes = || result.notes.iter().filter(|it| it.line == Some(line));
        let run = format!(
            "the RUN line on line {}",
            snapshot.source.line(check.command.anchor.start) + 1
        );
        let is_failing = failure::all(result).any(|it| it.line == Some(line));
        let matched = notes()
            .filter(|it| it.kind == CheckNoteKind::Matched && it.note.is_empty() && !is_failing);
        for note in matched.take(5) {
            content.paragraph().text(&format!(
                "Matches line {} of the output of {run}:",
                note.input_line + 1
            ));
            content.code_block("llvm", &note.matched);
        }
        if !is_failing && notes().any(|it| it.kind == CheckNoteKind::Absent) {
            content.paragraph().text(&format!(
                "Absent, as it should be, from the output of {run}."
            ));
        }
        let mut values: Vec<_> = notes()
            .filter(|it| it.kind != CheckNoteKind::Discarded)
            .filter_map(failure::value)
            .collect();
        values.dedup();
        for (name, value) in values {
            content.item().code(name).text(" = ").code(&value);
        }
    }
    let span = directive_span(snapshot, line);
    (!content.is_empty() && span.touches(offset)).then_some(Hover { span, content })
}

fn title(check: Check) -> Option<String> {
    let expected = check.expected_end();
    let moot = |why: &str| format!("✗ FileCheck is moot: opt {why}");
    let (passed, line) = match check.status() {
        Status::Silent | Status::Unknown(..) => return None,
        Status::Failed(End::Crash) => return Some(moot("crashes")),
        Status::Failed(_) if expected == End::Crash => return Some(moot("fails without a crash")),
        Status::Failed(_) => return Some(moot("fails")),
        Status::Judged(end, _) if end != expected => return Some(moot("succeeds, against `not`")),
        Status::Refused(_) => (false, None),
        Status::Judged(_, result) => (result.passed, failure::all(result).find_map(|it| it.line)),
    };
    Some(match (passed, check.command.expects_failure, line) {
        (true, false, _) => "✓ FileCheck passes".to_owned(),
        (false, true, _) => "✓ FileCheck fails, as `not` expects".to_owned(),
        (true, true, _) => "✗ FileCheck matches, against `not`".to_owned(),
        (false, false, Some(line)) => format!("✗ FileCheck fails on line {}", line + 1),
        (false, false, None) => "✗ FileCheck fails".to_owned(),
    })
}

fn diagnose(check: Check) -> Vec<Diagnostic> {
    match check.status() {
        Status::Silent => Vec::new(),
        Status::Unknown(span, reason) => {
            let message = format!("This FileCheck is not evaluated: {reason}");
            let hint = Diagnostic::new(Severity::Hint, Code::Unsupported, span, message);
            vec![hint]
        }
        Status::Refused(_) if check.command.expects_failure => Vec::new(),
        Status::Refused(argument) => vec![failure::refusal(argument, check.snapshot.text())],
        Status::Failed(end) => Vec::from_iter(unexpected_end(check, end)),
        Status::Judged(end, result) => match unexpected_end(check, end) {
            Some(error) => vec![error],
            None => mismatches(check, result),
        },
    }
}

/// Without `not`, a failure of `opt` has an error of its own.
fn unexpected_end(check: Check, end: End) -> Option<Diagnostic> {
    let message = match (check.expected_end(), end) {
        (End::Failure | End::Crash, End::Success) => "`opt` succeeds, but `not` expects it to fail",
        (End::Failure, End::Crash) => "`opt` crashes, which only `not --crash` accepts",
        (End::Crash, End::Failure) => "`opt` fails without the crash that `not --crash` expects",
        _ => return None,
    };
    let anchor = check.pipeline?.invocation.anchor;
    Some(Diagnostic::error(Code::CheckLine, anchor, message))
}

fn mismatches(check: Check, result: &FileCheckResult) -> Vec<Diagnostic> {
    if result.passed != check.command.expects_failure {
        return Vec::new();
    }
    let failures = failure::all(result).map(|it| (it.line, failure::explain(result, it)));
    let errors = (result.error.iter()).map(|it| (it.line, format!("FileCheck: {}", it.message)));
    let mut found = Vec::from_iter(failures.chain(errors));
    if found.is_empty() {
        let message = match result.passed {
            true => "FileCheck matches, although `not` expects it to fail",
            false => "FileCheck fails",
        };
        found.push((None, message.to_owned()));
    }
    let warnings = check.trial().map(failure::warnings_of_opt);
    found[0].1 += &warnings.unwrap_or_default();

    let (snapshot, anchor) = (check.snapshot, check.command.anchor);
    let diagnostics = found.into_iter().map(|(line, message)| match line {
        Some(line) => Diagnostic::error(Code::CheckLine, directive_span(snapshot, line), message)
            .with_related(
                snapshot.source.location(anchor),
                "the RUN line that checks it",
            ),
        None => Diagnostic::error(Code::CheckLine, anchor, message),
    });
    diagnostics.collect()
}

/// FileCheck finds a directive anywhere in a line, so this falls back on all of it.
fn directive_span(snapshot: &Snapshot, line: u32) -> Span {
    let directive = Directive::on_line(&snapshot.source, line);
    directive.map_or(snapshot.source.line_span(line), |it| it.span)
}
