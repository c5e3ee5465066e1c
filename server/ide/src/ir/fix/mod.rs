//! Offers quick fixes and rewrites for IR.

mod declare;
mod loops;
mod numbers;
mod phi;

use passlens_syntax::Span;
use passlens_syntax::ir::Module;

pub(super) use declare::declare;
pub(super) use loops::form_lcssa;
pub(super) use numbers::renumber;
pub(super) use phi::phi_entries;

use crate::CodeAction;

/// Returns the actions that are offered without a diagnostic.
pub(super) fn actions(module: &Module, span: Span) -> Vec<CodeAction> {
    let mut actions = Vec::from_iter(
        module
            .name_at(span.start)
            .and_then(declare::declare_intrinsic),
    );
    if let Some(function) = module.function_at(span.start) {
        actions.extend(function.block_at(span.start).and_then(loops::simplify));
        actions.extend(renumber(function));
        actions.extend(numbers::name_all(function));
    }
    actions
}
