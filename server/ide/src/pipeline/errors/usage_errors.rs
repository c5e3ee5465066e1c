//! Explains runs that LLVM stopped because of how it was invoked, and not because a pass has a bug.

use passlens_protocol::{Termination, TerminationCause};
use passlens_syntax::Tool;
use passlens_syntax::pipeline::Element;

use super::codegen_passes;
use super::diagnostic::{error, offer_fix, unsupported_hint};
use super::run_conditions::RunConditions;
use crate::Diagnostic;
use crate::pipeline::context::{self, PipelineContext};

/// Whether this termination is reported here as a usage error, and so is not a crash.
pub fn is_usage_error(termination: &Termination) -> bool {
    termination.caused_by_finding.is_none() && kind(termination).is_some()
}

pub(super) fn explain(
    cx: &PipelineContext,
    termination: &Termination,
    conditions: &RunConditions,
) -> Option<Diagnostic> {
    let (invocation, pipeline) = (cx.invocation, cx.pipeline);
    let named = termination
        .element
        .and_then(|it| invocation.named_passes.get(it as usize));
    let span = named.map_or(invocation.span_of(termination.element), |it| it.name.span);
    let id = termination.element.filter(|it| pipeline.ids().contains(it));
    let pass = termination
        .pass
        .as_deref()
        .unwrap_or(invocation.tool.name());
    let words = words(termination);
    let diagnostic = match kind(termination).filter(|_| is_usage_error(termination))? {
        UsageErrorKind::MissingFile => {
            let named = invocation.flags.iter().find_map(|flag| {
                let value = flag.flag_value().unwrap_or_else(|| flag.clone());
                (value.text.contains(['/', '.']) && words.contains(&value.text))
                    .then_some(value.span)
            });
            let reason = format!("`{pass}` cannot read a file: {words}");
            return Some(unsupported_hint(named.unwrap_or(span), &reason));
        }
        UsageErrorKind::MemorySsa
            if id.is_some_and(|id| cx.nesting.lacks_memoryssa(pipeline, id)) =>
        {
            return None;
        }
        UsageErrorKind::Other if conditions.is_skipped_by_lit => {
            let reason = format!("`{pass}` refuses to run: {words}");
            return Some(unsupported_hint(span, &reason));
        }
        UsageErrorKind::Other if invocation.tool == Tool::Llc && termination.pass.is_some() => {
            let unit = termination
                .unit
                .as_ref()
                .filter(|it| !it.starts_with(['[', '(']));
            let input = unit.map_or("this module".to_owned(), |it| format!("@{it}"));
            error(span, format!("`{pass}` cannot compile {input}: {words}"))
        }
        UsageErrorKind::MemorySsa | UsageErrorKind::Other => {
            error(span, format!("`{pass}` refuses to run as asked: {words}"))
        }
        UsageErrorKind::Fixpoint => {
            let unit = termination.unit.as_ref().map(|it| format!(" in @{it}"));
            let message = format!(
                "`{pass}` did not reach a fixpoint{}: one more iteration would change the IR \
                 again\n\
                 `instcombine` checks this only when it is named, not inside `default<O2>`.",
                unit.unwrap_or_default()
            );
            let mut diagnostic = error(span, message);
            if let Some(element) = id.map(|id| &pipeline[id])
                && element.name() == "instcombine"
            {
                let edits = context::replace_span(
                    invocation,
                    element.span,
                    &without_fixpoint_check(element),
                );
                let title = "Change to `instcombine<no-verify-fixpoint>`";
                offer_fix(&mut diagnostic, title, edits);
            }
            diagnostic
        }
    };
    Some(Diagnostic {
        pass: termination.pass.clone(),
        ..diagnostic
    })
}

pub(super) fn is_about_a_missing_file(message: &str) -> bool {
    let message = message.to_lowercase();
    [
        "no such file or directory",
        "couldn't load the file",
        "could not open",
        "can't open file",
        "failed to open",
    ]
    .iter()
    .any(|it| message.contains(it))
}

enum UsageErrorKind {
    MissingFile,
    MemorySsa,
    Fixpoint,
    Other,
}

/// LLVM 19 does not mark usage errors, so its fatal errors are classified by their messages.
fn kind(termination: &Termination) -> Option<UsageErrorKind> {
    use TerminationCause::{ErrorDiagnostic, Exit, FatalError, UsageError};
    let words = words(termination);
    match termination.cause {
        UsageError | FatalError | ErrorDiagnostic | Exit if is_about_a_missing_file(words) => {
            Some(UsageErrorKind::MissingFile)
        }
        UsageError | FatalError if words.contains("requires MemorySSA") => {
            Some(UsageErrorKind::MemorySsa)
        }
        UsageError | FatalError if words.contains("did not reach a fixpoint") => {
            Some(UsageErrorKind::Fixpoint)
        }
        FatalError if codegen_passes::unregistered_name(words).is_some() => {
            Some(UsageErrorKind::Other)
        }
        FatalError if termination.message.contains(BAD_JSCOP) => Some(UsageErrorKind::Other),
        UsageError | ErrorDiagnostic => Some(UsageErrorKind::Other),
        _ => None,
    }
}

/// Polly says this of a missing file too, and prints the cause on the line before.
const BAD_JSCOP: &str = "malformed jscop file";

fn words(termination: &Termination) -> &str {
    let mut printed = termination.printed.trim().lines().rev();
    match termination.message.trim() {
        "" => printed.next().unwrap_or_default(),
        message if message.contains(BAD_JSCOP) => printed
            .find(|it| !it.contains(BAD_JSCOP))
            .unwrap_or(message),
        message => message,
    }
}

fn without_fixpoint_check(instcombine: &Element) -> String {
    let parameters = instcombine.parameters.iter().map(|it| it.text.as_str());
    let mut kept = Vec::from_iter(parameters.filter(|it| *it != "verify-fixpoint"));
    kept.push("no-verify-fixpoint");
    format!("instcombine<{}>", kept.join(";"))
}
