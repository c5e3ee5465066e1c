//! What a pipeline's run adds to the features: who is at fault, what each pass did, and the lenses
//! that apply passes.

mod apply;
mod diagnostics;
mod hover;
mod investigate;
mod lenses;
mod passage;
mod replay;
mod tried;
pub mod wording;

pub use apply::{Application, passes_for_one_function};
pub use diagnostics::confinement::{explain_forbidden, refusals};
pub use investigate::first_fault;
pub(crate) use passage::Passage;
pub use passage::is_added;
pub use replay::Replay;
pub use tried::Tried;

use passlens_syntax::Span;

use crate::{CodeAction, Diagnostic, Hover, Lens, Provider, Snapshot};

pub(crate) struct Runs;

impl Provider for Runs {
    fn diagnostics(&self, snapshot: &Snapshot) -> Vec<Diagnostic> {
        diagnostics::all(snapshot)
    }

    fn hover(&self, snapshot: &Snapshot, offset: u32) -> Option<Hover> {
        hover::at(snapshot, offset)
    }

    fn code_actions(&self, snapshot: &Snapshot, span: Span) -> Vec<CodeAction> {
        let mut actions = lenses::actions(snapshot, span);
        actions.extend(investigate::test_actions(snapshot, span));
        actions
    }

    fn lenses(&self, snapshot: &Snapshot) -> Vec<Lens> {
        lenses::all(snapshot)
    }
}

/// Whether a hover at `offset` tells of a run, and so is worth waiting for.
pub fn is_on_pass(snapshot: &Snapshot, offset: u32) -> bool {
    passage::Passage::all(snapshot).any(|it| it.is_at(offset))
}
