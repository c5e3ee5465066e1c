//! What kept a pipeline from running, or from doing all that it asks for.

use std::path::Path;

use passlens_protocol::{Ending, Rejected};
use passlens_syntax::{Invocation, Span};

use super::confinement;
use crate::run::tried::Tried;
use crate::{
    ActionKind, Blocked, Code, CodeAction, Command, Diagnostic, IrFile, Llvm, Severity, Snapshot,
    Unreadable, ir,
};

pub fn missing_llvm(snapshot: &Snapshot) -> Option<Diagnostic> {
    let Llvm::Unavailable(message) = &snapshot.llvm else {
        return None;
    };
    let (severity, span) = match snapshot.pipelines.first() {
        Some(pipeline) => (Severity::Error, pipeline.invocation.anchor),
        None => (Severity::Warning, Span::default()),
    };
    Some(Diagnostic::new(severity, Code::Toolchain, span, message))
}

pub fn of_trial(snapshot: &Snapshot, pipeline: usize, input: usize) -> Vec<Diagnostic> {
    let invocation = &snapshot.pipelines[pipeline].invocation;
    let trial = &snapshot.pipelines[pipeline].trials[input];
    let input_span = invocation
        .inputs
        .get(input)
        .map(|it| it.span)
        .filter(|it| !it.is_empty());
    let input_span = input_span.unwrap_or(invocation.anchor);
    let mut diagnostics = Vec::new();
    match &trial.input {
        Ok(file) if file.source.path == snapshot.source.path => {}
        Ok(file) => diagnostics.extend(invalid_input(snapshot, file, input_span)),
        Err(unreadable) if unreadable.is_pending => {}
        Err(Unreadable {
            forbidden: Some(forbidden),
            ..
        }) => {
            diagnostics.push(confinement::forbidden(forbidden, input_span));
        }
        Err(unreadable) => {
            let (path, cause) = (unreadable.path.display(), &unreadable.message);
            diagnostics.push(match snapshot.pipeline_file() {
                Some(_) => {
                    let message = format!("Cannot read the input {path}: {cause}");
                    Diagnostic::error(Code::Pipeline, input_span, message)
                }
                None => {
                    let message = format!("This line is not followed: cannot read {path}: {cause}");
                    Diagnostic::new(Severity::Hint, Code::Unsupported, input_span, message)
                }
            });
        }
    }
    let is_told = matches!(snapshot.llvm, Llvm::Unavailable(_));
    let reason = trial
        .blocked
        .iter()
        .filter(|it| !(is_told && matches!(it, Blocked::Toolchain(_))));
    diagnostics.extend(reason.map(|it| blocked(invocation, it)));

    diagnostics.extend(confinement::refusals(invocation, &trial.refusals()));
    diagnostics
}

pub fn of_outcome(tried: Tried) -> Option<Diagnostic> {
    let Some(Ending::Rejected(rejection)) = &tried.outcome.ending else {
        return None;
    };
    let (invocation, message) = (tried.invocation(), rejection.message.trim());
    let (span, message) = match rejection.what {
        Rejected::Plugin => (
            invocation
                .plugins
                .first()
                .map_or(invocation.anchor, |it| it.span),
            format!("A plugin cannot be loaded: {message}"),
        ),
        Rejected::Request => (invocation.anchor, format!("A bug in passlens: {message}")),
        _ => return None,
    };
    Some(Diagnostic::error(Code::Toolchain, span, message))
}

/// The input has its own diagnostics when it is open, so the first error stands for all.
fn invalid_input(snapshot: &Snapshot, file: &IrFile, span: Span) -> Option<Diagnostic> {
    let mut errors = ir::diagnostics(file, &snapshot.llvm);
    errors.retain(|it| it.severity == Severity::Error);
    let first = errors.iter().min_by_key(|it| it.span)?;
    let message = format!(
        "The pipeline cannot run on {}, which has an error on line {}: {}",
        file.source.name(),
        file.source.line(first.span.start) + 1,
        first.message
    );
    let mut diagnostic = Diagnostic::error(first.code, span, message);
    if snapshot.pipeline_file().is_none() {
        diagnostic = Diagnostic {
            severity: Severity::Hint,
            code: Code::Unsupported,
            ..diagnostic
        };
    }
    for error in &errors {
        diagnostic = diagnostic.with_related(file.source.location(error.span), &error.message);
    }
    Some(diagnostic)
}

fn blocked(invocation: &Invocation, reason: &Blocked) -> Diagnostic {
    let anchor = invocation.anchor;
    match reason {
        Blocked::Untrusted(path) => untrusted(invocation, path),
        Blocked::Toolchain(message) => {
            let names = |path: &Path| message.contains(&*path.to_string_lossy());
            let plugin = invocation.plugins.iter().find(|it| names(&it.path));
            Diagnostic::error(
                Code::Toolchain,
                plugin.map_or(anchor, |it| it.span),
                message,
            )
        }
        Blocked::Forbidden(it) => {
            confinement::forbidden(it, confinement::span_of(invocation, &it.subject))
        }
        Blocked::Limit(message) => Diagnostic::error(Code::Limit, anchor, message),
        Blocked::Unsupported(message) => {
            Diagnostic::new(Severity::Hint, Code::Unsupported, anchor, message)
        }
        Blocked::Cancelled => {
            let message = "This run was cancelled. The next edit starts it again.";
            Diagnostic::new(Severity::Information, Code::Skipped, anchor, message)
        }
    }
}

fn untrusted(invocation: &Invocation, path: &Path) -> Diagnostic {
    let plugin = invocation
        .plugins
        .iter()
        .find(|it| it.path.file_name() == path.file_name());
    let span = plugin.map_or(invocation.anchor, |it| it.span);
    let message = format!(
        "The plugin {} is not allowed, so this pipeline did not run\n\
         A plugin can do anything that you can. To allow it, name it with `--plugin` or in the \
         `plugins` setting.",
        path.display()
    );
    let allow = Command::AllowPlugin {
        path: path.to_owned(),
    };
    Diagnostic::new(Severity::Warning, Code::Untrusted, span, message).with_fix(
        CodeAction::command(ActionKind::QuickFix, "Allow this plugin…", allow),
    )
}
