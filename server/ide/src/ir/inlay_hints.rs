//! Shows the numbers that LLVM gives to unnamed values and blocks, as inlay hints.

use passlens_syntax::Span;
use passlens_syntax::ir::{Local, LocalKind, Module};

use crate::{HintKind, InlayHint, Markdown};

pub(super) fn implicit_numbers(module: &Module, visible: Span) -> Vec<InlayHint> {
    let functions = module
        .items_in(visible)
        .filter_map(|item| item.definition());
    let implicit = functions.flat_map(|function| {
        // A block's number is shown only if it is used, or if the function has other numbers.
        let numbered = function
            .locals()
            .filter(|it| it.ident().number().is_some())
            .count();
        let matters = move |it: &Local<'_>| {
            it.kind() != LocalKind::Block || numbered > 1 || it.occurrences().next().is_some()
        };
        function
            .locals()
            .filter(|local| local.is_implicit())
            .filter(matters)
    });
    implicit.map(hint).collect()
}

fn hint(local: Local<'_>) -> InlayHint {
    let (label, what) = match local.kind() {
        LocalKind::Argument => (local.operand(), "argument"),
        LocalKind::Block => (format!("{}:", local.ident()), "block"),
        LocalKind::Result => (format!("{} =", local.operand()), "result"),
    };
    let mut tooltip = Markdown::new();
    tooltip.text(&format!(
        "This {what} has no name, so LLVM gives it the next number."
    ));
    InlayHint {
        tooltip: Some(tooltip),
        space_before: local.kind() == LocalKind::Argument,
        space_after: local.kind() != LocalKind::Argument,
        ..InlayHint::new(HintKind::ImplicitNumbers, local.span().start, label)
    }
}
