//! Finds the IR instruction behind the node that instruction selection cannot select.

use std::sync::LazyLock;

use passlens_protocol::{CANNOT_SELECT, Termination};
use passlens_syntax::ir::{Instruction, NameKind};
use regex_lite::{Captures, Regex};

use crate::Location;
use crate::trace::RunView;

/// The message names no instruction, so this goes by the node's name: `AArch64ISD::VSLI` comes from
/// a call of `@llvm.aarch64.neon.vsli`, and `fmul` from `fmul`. It finds nothing if that is not
/// the name of exactly one instruction.
pub fn instruction(view: RunView, termination: &Termination) -> Option<Location> {
    let node = termination.message.strip_prefix(CANNOT_SELECT)?;
    let name = node_name(node.lines().next()?)?;
    let place = view.unit(view.outcome.running()?).origin?;
    let function = view.input.tree.function(place.function)?;
    let token = |instruction: Instruction| {
        if instruction.opcode() == name {
            return Some(instruction.head());
        }
        let globals = instruction
            .operands()
            .filter(|it| it.kind() == NameKind::Global);
        let mut spans = globals.map(|it| it.span());
        spans.find(|it| is_intrinsic_of(it.text(view.input.text()), &name))
    };
    let tokens = Vec::from_iter(
        function
            .blocks()
            .flat_map(|it| it.instructions())
            .filter_map(token),
    );
    let &[only] = &tokens[..] else { return None };
    Some(view.input.source.location(only))
}

/// Returns the message without the addresses of nodes, which differ from run to run.
pub fn without_addresses(message: &str) -> String {
    if !message.starts_with(CANNOT_SELECT) {
        return message.to_owned();
    }
    static ADDRESS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("0x[0-9a-f]{8,}").expect("it is valid"));
    let mut seen = Vec::new();
    let number = |found: &Captures| {
        let known = seen.iter().position(|it| *it == found[0]);
        seen.extend(known.is_none().then(|| found[0].to_owned()));
        format!("t{}", known.unwrap_or(seen.len() - 1))
    };
    ADDRESS.replace_all(message, number).into_owned()
}

/// Reads `intrinsic %llvm.x` and `t5: v4i32 = AArch64ISD::VSLI t2, t4`.
fn node_name(node: &str) -> Option<String> {
    if let Some(intrinsic) = node.strip_prefix("intrinsic %llvm.") {
        return Some(intrinsic.trim().to_owned());
    }
    let opcode = node.split_once(" = ")?.1.split([' ', '<']).next()?;
    Some(opcode.rsplit("::").next()?.to_lowercase())
}

fn is_intrinsic_of(callee: &str, name: &str) -> bool {
    let parts = callee.strip_prefix("@llvm").map(|it| format!("{it}."));
    parts.is_some_and(|it| it.contains(&format!(".{name}.")))
}
