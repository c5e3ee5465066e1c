//! Offers "Update CHECK lines", and does the parts of an update that run no process.

mod comments;
mod generator;
mod layout;
mod options;
mod pattern;
mod plan;
mod printed_ir;
pub mod script;
mod stable_names;
mod text;
mod verify;

pub use layout::{checks_belong_at_end, write};
pub use options::SCRIPT;
pub use plan::{CheckedRunLine, UpdatePlan, arguments_of_opt};
pub use text::{edits_to, normalized_text};
pub use verify::{new_failure, verify_update};

use passlens_syntax::Span;

use super::directive::CheckDirective;
use crate::{ActionKind, CodeAction, Command, Lens, Snapshot};

const TITLE: &str = "Update CHECK lines";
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
    let first = invocations.find(|it| plan::pipes_ir(it))?;
    Some(first.check.as_ref()?.anchor)
}
