//! Reports why a pipeline did not run, such as a missing LLVM, a bad input or an untrusted plugin.

use std::path::Path;

use passlens_protocol::{JobEnd, RejectionKind};
use passlens_syntax::{Invocation, Span, Tool};

use super::confinement;
use crate::trace::RunView;
use crate::{
    ActionKind, Blocked, Code, CodeAction, Command, Diagnostic, Freshness, IrFile, Llvm, Severity,
    Snapshot, UnreadableInput, ir,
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

pub fn of_pipeline_run(snapshot: &Snapshot, pipeline: usize, input: usize) -> Vec<Diagnostic> {
    let invocation = &snapshot.pipelines[pipeline].invocation;
    let pipeline_run = &snapshot.pipelines[pipeline].runs[input];
    let input_span = match invocation.inputs.get(input) {
        Some(it) if !it.span.is_empty() => it.span,
        _ => invocation.anchor,
    };
    let mut diagnostics = Vec::new();
    match &pipeline_run.input {
        Ok(file) if file.source.path == snapshot.source.path => {
            diagnostics.extend(invalid_for_target(snapshot, invocation, file))
        }
        Ok(file) => diagnostics.extend(invalid_input(snapshot, file, input_span)),
        Err(unreadable) if unreadable.is_pending => {}
        Err(UnreadableInput {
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
                    let message =
                        format!("passlens cannot check this command: cannot read {path}: {cause}");
                    Diagnostic::new(Severity::Hint, Code::Unsupported, input_span, message)
                }
            });
        }
    }
    match (&pipeline_run.blocked, &snapshot.llvm) {
        // A missing LLVM is reported once for the whole document.
        (None, _) | (Some(Blocked::Toolchain(_)), Llvm::Unavailable(_)) => {}
        (Some(reason), _) => diagnostics.push(blocked(invocation, reason)),
    }

    diagnostics.extend(confinement::refusals(invocation, &pipeline_run.refusals()));
    diagnostics
}

pub fn rejection(view: RunView) -> Option<Diagnostic> {
    let Some(JobEnd::Rejected(rejection)) = &view.outcome.end else {
        return None;
    };
    let (invocation, message) = (view.invocation(), rejection.message.trim());
    let (span, message) = match rejection.what {
        RejectionKind::Plugin => (
            plugin_span(invocation, |_| true),
            format!("A plugin cannot be loaded: {message}"),
        ),
        RejectionKind::Request => (invocation.anchor, format!("A bug in passlens: {message}")),
        _ => return None,
    };
    Some(Diagnostic::error(Code::Toolchain, span, message))
}

/// Quotes only the input's first error, since the input shows them all when it is opened.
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
        (diagnostic.severity, diagnostic.code) = (Severity::Hint, Code::Unsupported);
    }
    for error in &errors {
        diagnostic = diagnostic.with_related(file.source.location(error.span), &error.message);
    }
    Some(diagnostic)
}

/// The text shows the errors that its first command finds. Another `llc` may have another target.
fn invalid_for_target(
    snapshot: &Snapshot,
    invocation: &Invocation,
    file: &IrFile,
) -> Option<Diagnostic> {
    let is_valid = |it: &IrFile| it.loaded.as_ref().is_none_or(|it| it.is_runnable());
    let is_own_fault =
        invocation.tool == Tool::Llc && !is_valid(file) && snapshot.ir().is_some_and(is_valid);
    if !is_own_fault || invocation.expects_failure || file.freshness != Freshness::Current {
        return None;
    }
    let mut errors = ir::diagnostics(file, &snapshot.llvm).into_iter();
    let error = errors.find(|it| it.severity == Severity::Error)?;
    Some(error.with_related(
        file.source.location(invocation.anchor),
        "this command refuses the file",
    ))
}

fn blocked(invocation: &Invocation, reason: &Blocked) -> Diagnostic {
    let anchor = invocation.anchor;
    match reason {
        Blocked::Untrusted(path) => untrusted(invocation, path),
        Blocked::Toolchain(message) => {
            let span = plugin_span(invocation, |it| message.contains(&*it.to_string_lossy()));
            Diagnostic::error(Code::Toolchain, span, message)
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

fn plugin_span(invocation: &Invocation, is_wanted: impl Fn(&Path) -> bool) -> Span {
    let plugin = invocation.plugins.iter().find(|it| is_wanted(&it.path));
    plugin.map_or(invocation.anchor, |it| it.span)
}

fn untrusted(invocation: &Invocation, path: &Path) -> Diagnostic {
    let span = plugin_span(invocation, |it| it.file_name() == path.file_name());
    let message = format!(
        "The plugin {} is not allowed, so this pipeline did not run\n\
         A plugin is native code that runs with your rights. To allow it, name it with `--plugin` \
         or in the `plugins` setting.",
        path.display()
    );
    let allow = Command::AllowPlugin {
        path: path.to_owned(),
    };
    Diagnostic::new(Severity::Warning, Code::Untrusted, span, message).with_fix(
        CodeAction::command(ActionKind::QuickFix, "Allow this plugin…", allow),
    )
}
