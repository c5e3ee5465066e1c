//! Explains a pass name that `llc` does not know, in `-run-pass`, `-stop-after` and their like.

use passlens_protocol::JobEnd;

use super::diagnostic::{did_you_mean, error, offer_fix, unsupported_hint};
use super::run_conditions::RunConditions;
use crate::pipeline::context::PipelineContext;
use crate::pipeline::suggest;
use crate::{Diagnostic, TextEdit};

/// `llc` refuses a name in `-run-pass` itself, and the code generator the others by a fatal error.
pub(super) fn unregistered_name(message: &str) -> Option<&str> {
    let rest = message.trim().strip_suffix(" is not registered.")?;
    rest.strip_prefix("run-pass ")
        .or_else(|| rest.strip_prefix('"')?.strip_suffix("\" pass"))
}

pub(super) fn unknown(
    cx: &PipelineContext,
    conditions: &RunConditions,
    end: &JobEnd,
) -> Option<Diagnostic> {
    let name = match end {
        JobEnd::Rejected(it) => unregistered_name(&it.message)?,
        JobEnd::Terminated(it) => unregistered_name(&it.message)?,
        _ => return None,
    };
    let mut named = cx.invocation.named_passes.iter().map(|it| &it.name);
    let word = named.find(|it| it.text == name)?;
    if conditions.is_skipped_by_lit {
        return Some(unsupported_hint(
            word.span,
            &format!("this LLVM has no pass `{name}`"),
        ));
    }
    let known = cx.registry.llvm_info.codegen_passes.iter();
    let names = suggest::nearest(name, known.map(|it| it.name.as_str()));
    let message = format!(
        "This LLVM's `llc` has no pass `{name}`{}",
        did_you_mean(&names)
    );
    let mut diagnostic = error(word.span, message).with_pass(name);
    for other in names {
        let edits = word
            .is_verbatim(0..name.len())
            .then(|| vec![TextEdit::replace(word.span, other)]);
        offer_fix(&mut diagnostic, format!("Change to `{other}`"), edits);
    }
    Some(diagnostic)
}
