//! Offers "Update CHECK lines", and does the parts of an update that run no process.

mod comments;
mod form;
mod generator;
mod layout;
mod machine;
mod options;
mod pattern;
mod plan;
mod printed_ir;
pub mod script;
mod stable_names;
mod text;
mod verify;

pub use form::CheckForm;
pub use layout::checks_belong_at_end;
pub use plan::{CheckedRunLine, UpdatePlan, tool_and_arguments};
pub use text::{edits_to, normalized_text};
pub use verify::new_failure;

use passlens_syntax::Span;

use super::directive::CheckDirective;
use crate::{ActionKind, CodeAction, Command, Lens, Snapshot};

const TITLE: &str = "Update CHECK lines";

/// Returns the test with new checks for the outputs of the plan's RUN lines. The lines of `text`
/// must end in `\n`. Fails on what only LLVM's script supports.
pub fn write(text: &str, plan: &UpdatePlan) -> Result<String, String> {
    match plan.form {
        CheckForm::Ir => layout::write(text, &plan.run_lines),
        CheckForm::Assembly | CheckForm::Mir => machine::write(text, plan),
    }
}

/// Fails if an update has changed the code or lost checks. Otherwise it returns warnings.
pub fn verify_update(old: &str, new: &str, plan: &UpdatePlan) -> Result<Vec<String>, String> {
    match plan.form {
        CheckForm::Ir => verify::verify_update(old, new, &plan.run_lines),
        CheckForm::Assembly | CheckForm::Mir => machine::verify_update(old, new, plan),
    }
}

pub(super) fn lens(snapshot: &Snapshot) -> Option<Lens> {
    let span = first_check(snapshot)?;
    Some(Lens::new(span, TITLE, Command::UpdateChecks {}))
}

/// Offers the update on a RUN line or a directive.
pub(super) fn action(snapshot: &Snapshot, span: Span) -> Option<CodeAction> {
    first_check(snapshot)?;
    CheckDirective::on_line(&snapshot.source, snapshot.source.line(span.start))?;
    let command = Command::UpdateChecks {};
    Some(CodeAction::command(ActionKind::Rewrite, TITLE, command))
}

fn first_check(snapshot: &Snapshot) -> Option<Span> {
    let mut invocations = snapshot.script.invocations.iter();
    let first = invocations.find(|it| CheckForm::of_output(it).is_some())?;
    Some(first.check.as_ref()?.anchor)
}
