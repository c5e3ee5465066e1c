//! The features that come from running a pipeline: diagnostics that blame a pass, the hover on what
//! a pass did, and the lenses that apply passes.

mod apply;
mod assembly;
mod diagnostics;
mod hover;
mod investigate;
mod lenses;
mod mir_test;
mod replay;

pub use apply::{ApplySpec, passes_for_one_function};
pub use assembly::FunctionAssembly;
pub use diagnostics::confinement::{explain_forbidden, refusals};
pub use mir_test::{MirTest, PassSelection};
pub use replay::Replay;

use passlens_syntax::Span;

use crate::{CodeAction, Diagnostic, Hover, Lens, Provider, Snapshot};

pub(crate) struct RunProvider;

impl Provider for RunProvider {
    fn diagnostics(&self, snapshot: &Snapshot) -> Vec<Diagnostic> {
        diagnostics::all(snapshot)
    }

    fn hover(&self, snapshot: &Snapshot, offset: u32) -> Option<Hover> {
        hover::at(snapshot, offset)
    }

    fn code_actions(&self, snapshot: &Snapshot, span: Span) -> Vec<CodeAction> {
        let mut actions = lenses::actions(snapshot, span);
        actions.extend(assembly::action(snapshot, span));
        actions.extend(investigate::test_actions(snapshot, span));
        actions
    }

    fn lenses(&self, snapshot: &Snapshot) -> Vec<Lens> {
        lenses::all(snapshot)
    }
}

/// Whether `offset` is on a pass, so that a hover there should wait for the pipeline to run.
pub fn is_on_pass(snapshot: &Snapshot, offset: u32) -> bool {
    crate::trace::PassElement::at(snapshot, offset).is_some()
}
