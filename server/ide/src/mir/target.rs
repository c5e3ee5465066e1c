//! Decides which target a MIR file is written for.

use passlens_protocol::TargetRequest;
use passlens_syntax::Invocation;
use passlens_syntax::ir::{Item, ItemKind, Module};

/// `llc` is the file's first `llc` command, whose flags override the triple of the embedded IR.
pub fn target_request(llc: Option<&Invocation>, ir: &Module) -> TargetRequest {
    let flag = |name| flag_value(llc?, name).filter(|it| !it.is_empty());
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
        triple: flag("mtriple").or_else(stated).unwrap_or("").into(),
        arch: flag("march").unwrap_or("").into(),
        cpu: flag("mcpu").unwrap_or("").into(),
    }
}

/// The value follows `=`, or is the next argument.
fn flag_value<'i>(invocation: &'i Invocation, name: &str) -> Option<&'i str> {
    let flags = &invocation.flags;
    let index = flags.iter().rposition(|it| it.flag_name() == Some(name))?;
    match flags[index].text.split_once('=') {
        Some((_, value)) => Some(value),
        None => Some(&flags.get(index + 1)?.text),
    }
}
