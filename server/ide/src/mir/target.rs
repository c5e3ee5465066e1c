//! Decides which target a MIR file is written for.

use std::sync::Arc;

use passlens_protocol::TargetRequest;
use passlens_syntax::ir::{Item, ItemKind, Module};
use passlens_syntax::{Invocation, Tool};

/// The flags of the first `llc` command override the triple of the embedded IR.
pub fn target_request(invocations: &[Arc<Invocation>], ir: &Module) -> TargetRequest {
    let llc = invocations.iter().find(|it| it.tool == Tool::Llc);
    let flag = |name| Some(llc?.flag_values(name).last()?.1.text).filter(|it| !it.is_empty());
    let stated = || {
        let headers = ir.items().filter(|it| it.kind() == ItemKind::Header);
        let is_triple = |it: &Item| {
            it.tokens()
                .nth(1)
                .is_some_and(|it| it.text(ir.text()) == "triple")
        };
        headers.filter(is_triple).last()?.text().split('"').nth(1)
    };
    TargetRequest {
        triple: flag("mtriple")
            .or_else(|| stated().map(String::from))
            .unwrap_or_default(),
        arch: flag("march").unwrap_or_default(),
        cpu: flag("mcpu").unwrap_or_default(),
    }
}
