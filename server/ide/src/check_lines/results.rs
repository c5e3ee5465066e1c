//! Shows FileCheck's result for each RUN line as diagnostics, a lens and hovers.

use passlens_protocol::{CheckNoteKind, FileCheckResult};
use passlens_syntax::Span;

use super::directive::CheckDirective;
use super::failure;
use super::status::{CheckCommand, CheckStatus, ToolExit};
use crate::model::missing_target;
use crate::{Code, Diagnostic, Hover, Lens, Markdown, Severity, Snapshot};

pub(super) fn diagnostics(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let mut all = Vec::from_iter(CheckCommand::all(snapshot).flat_map(diagnose));
    for diagnostic in all.iter_mut().filter(|it| it.severity == Severity::Error) {
        if snapshot.script.expected_failure.is_some() {
            diagnostic.severity = Severity::Hint;
        } else if snapshot.script.is_skipped() {
            diagnostic.severity = Severity::Warning;
            diagnostic.message += "\nThis is only a warning, since lit would skip this test.";
        }
    }
    all
}

pub(super) fn lenses(snapshot: &Snapshot) -> Vec<Lens> {
    let lenses = CheckCommand::all(snapshot).filter_map(|check| {
        let mut title = title(check)?;
        let lacks_target = |it| missing_target(snapshot, it).is_some();
        if title.starts_with('✗') && check.pipeline.is_some_and(lacks_target) {
            return None;
        }
        if title.starts_with('✗') && snapshot.script.is_skipped() {
            title += " (lit would skip this test)";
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
    for check in CheckCommand::all(snapshot) {
        let CheckStatus::Evaluated(_, result) = check.status() else {
            continue;
        };
        let notes = || result.notes.iter().filter(|it| it.line == Some(line));
        let run_line = snapshot.source.line(check.command.anchor.start) + 1;
        let output = format!(
            "`{}`'s output for the RUN line on line {run_line}",
            check.tool()
        );
        let is_failing = failure::all(result).any(|it| it.line == Some(line));
        let matched = notes()
            .filter(|it| it.kind == CheckNoteKind::Matched && it.note.is_empty() && !is_failing);
        for note in matched.take(5) {
            let sentence = format!("Matches line {} of {output}:", note.input_line + 1);
            content.paragraph().prose(&sentence);
            content.code_block("llvm", &note.matched);
        }
        if !is_failing && notes().any(|it| it.kind == CheckNoteKind::Absent) {
            let sentence = format!("Passes: nothing matches in {output}.");
            content.paragraph().prose(&sentence);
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

fn title(check: CheckCommand) -> Option<String> {
    let expected = check.expected_exit();
    let tool_failed = |why: &str| format!("✗ Fails before FileCheck: {} {why}", check.tool());
    let (passed, line) = match check.status() {
        CheckStatus::Unreported | CheckStatus::NotEvaluated(..) => return None,
        CheckStatus::ToolFailed(ToolExit::Crash) => return Some(tool_failed("crashes")),
        CheckStatus::ToolFailed(_) if expected == ToolExit::Crash => {
            return Some(tool_failed("exits without the expected crash"));
        }
        CheckStatus::ToolFailed(_) => return Some(tool_failed("fails")),
        CheckStatus::Evaluated(end, _) if end != expected => {
            return Some(tool_failed("succeeds despite `not`"));
        }
        CheckStatus::InvalidArgument(_) => (false, None),
        CheckStatus::Evaluated(_, result) => {
            (result.passed, failure::all(result).find_map(|it| it.line))
        }
    };
    Some(match (passed, check.command.expects_failure, line) {
        (true, false, _) => "✓ FileCheck passes".to_owned(),
        (false, true, _) => "✓ FileCheck fails, as `not` expects".to_owned(),
        (true, true, _) => "✗ FileCheck passes despite `not`".to_owned(),
        (false, false, Some(line)) => format!("✗ FileCheck fails on line {}", line + 1),
        (false, false, None) => "✗ FileCheck fails".to_owned(),
    })
}

fn diagnose(check: CheckCommand) -> Vec<Diagnostic> {
    match check.status() {
        CheckStatus::Unreported => Vec::new(),
        CheckStatus::NotEvaluated(span, reason) => {
            let message = format!("passlens cannot evaluate this FileCheck command: {reason}");
            let hint = Diagnostic::new(Severity::Hint, Code::Unsupported, span, message);
            vec![hint]
        }
        CheckStatus::InvalidArgument(_) if check.command.expects_failure => Vec::new(),
        CheckStatus::InvalidArgument(argument) => {
            vec![failure::invalid_argument(argument, check.snapshot.text())]
        }
        CheckStatus::ToolFailed(end) => Vec::from_iter(unexpected_exit(check, end)),
        CheckStatus::Evaluated(end, result) => match unexpected_exit(check, end) {
            Some(error) => vec![error],
            None => mismatches(check, result),
        },
    }
}

/// Reports an exit that `not` does not expect. Without `not`, a failing `opt` has its own error.
fn unexpected_exit(check: CheckCommand, end: ToolExit) -> Option<Diagnostic> {
    let message = match (check.expected_exit(), end) {
        (ToolExit::Failure | ToolExit::Crash, ToolExit::Success) => {
            "succeeds, but `not` expects it to fail"
        }
        (ToolExit::Failure, ToolExit::Crash) => "crashes, which only `not --crash` accepts",
        (ToolExit::Crash, ToolExit::Failure) => {
            "fails without the crash that `not --crash` expects"
        }
        _ => return None,
    };
    let anchor = check.pipeline?.invocation.anchor;
    let message = format!("`{}` {message}", check.tool());
    Some(Diagnostic::error(Code::CheckLine, anchor, message))
}

fn mismatches(check: CheckCommand, result: &FileCheckResult) -> Vec<Diagnostic> {
    if result.passed != check.command.expects_failure {
        return Vec::new();
    }
    let mut found = failure::messages(result);
    if found.is_empty() {
        let message = match result.passed {
            true => "FileCheck passes, but `not` expects it to fail",
            false => "FileCheck fails",
        };
        found.push((None, message.to_owned()));
    }
    let warnings = check
        .pipeline_run()
        .map(|it| failure::warnings_of_tool(check.tool(), it));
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

/// FileCheck finds a directive anywhere in a line, so this falls back to the whole line.
fn directive_span(snapshot: &Snapshot, line: u32) -> Span {
    let directive = CheckDirective::on_line(&snapshot.source, line);
    directive.map_or(snapshot.source.line_span(line), |it| it.span)
}
