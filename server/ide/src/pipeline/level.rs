//! The levels of LLVM's pass managers, and the adaptors that lead from one to another.

use passlens_protocol::IrLevel;
use passlens_syntax::pipeline::pass_name;

/// An element that holds a pipeline. `opt -print-passes` lists none of them.
pub(super) struct Adaptor {
    pub name: &'static str,
    /// The levels of the pass managers that can contain it.
    pub outer: &'static [IrLevel],
    pub inner: IrLevel,
    pub parameters: &'static [&'static str],
}

/// The levels that have a pass manager, in the order in which LLVM looks for a name. `Other` is
/// Polly's SCoP.
pub(super) const MANAGERS: [IrLevel; 6] = [
    IrLevel::Module,
    IrLevel::Cgscc,
    IrLevel::Function,
    IrLevel::Loop,
    IrLevel::MachineFunction,
    IrLevel::Other,
];

pub(super) const ADAPTORS: &[Adaptor] = {
    use IrLevel::*;
    &[
        adaptor(
            "function",
            &[Module, Cgscc, Function],
            Function,
            &["eager-inv", "no-rerun"],
        ),
        adaptor("loop", &[Function, Loop], Loop, &[]),
        adaptor("loop-mssa", &[Function], Loop, &[]),
        adaptor("cgscc", &[Module, Cgscc], Cgscc, &[]),
        adaptor("devirt", &[Cgscc], Cgscc, &["4"]),
        adaptor("module", &[Module], Module, &[]),
        adaptor("coro-cond", &[Module], Module, &[]),
        adaptor(
            "machine-function",
            &[Function, MachineFunction],
            MachineFunction,
            &[],
        ),
        adaptor("scop", &[Function], Other, &[]),
    ]
};

impl Adaptor {
    pub fn named(text: &str) -> Option<&'static Adaptor> {
        ADAPTORS.iter().find(|it| it.name == pass_name(text))
    }
}

/// Returns the level of the pass manager that runs passes of this level.
pub(super) fn manager(level: IrLevel) -> IrLevel {
    match level {
        IrLevel::LoopNest => IrLevel::Loop,
        other => other,
    }
}

/// Returns the word for a level, as in "a function pass".
pub(super) fn noun(level: IrLevel) -> &'static str {
    match level {
        IrLevel::Module => "module",
        IrLevel::Cgscc => "CGSCC",
        IrLevel::Function => "function",
        IrLevel::LoopNest => "loop-nest",
        IrLevel::Loop => "loop",
        IrLevel::MachineFunction => "machine-function",
        IrLevel::Other => "SCoP",
    }
}

/// Returns the adaptors that lead from a pipeline of level `from` down to the element `text` of
/// level `to`, outermost first, or None if there is no such path.
pub(super) fn path(from: IrLevel, to: IrLevel, text: &str) -> Option<Vec<&'static str>> {
    let (above, adaptor) = match manager(to) {
        to if to == from => return Some(Vec::new()),
        IrLevel::Cgscc if from == IrLevel::Module => return Some(vec!["cgscc"]),
        IrLevel::Function if from < IrLevel::Function => return Some(vec!["function"]),
        IrLevel::Loop if needs_memoryssa(text) => (IrLevel::Function, "loop-mssa"),
        IrLevel::Loop => (IrLevel::Function, "loop"),
        IrLevel::MachineFunction => (IrLevel::Function, "machine-function"),
        IrLevel::Other => (IrLevel::Function, "scop"),
        _ => return None,
    };
    let mut adaptors = path(from, above, text)?;
    adaptors.push(adaptor);
    Some(adaptors)
}

/// Wraps `text` in `adaptors`, which are given outermost first.
pub(super) fn wrap(adaptors: &[impl AsRef<str>], text: &str) -> String {
    let opening: String = adaptors
        .iter()
        .map(|it| format!("{}(", it.as_ref()))
        .collect();
    opening + text + &")".repeat(adaptors.len())
}

/// LLVM's parser picks `loop-mssa` for these two passes, but only if they start the pipeline.
pub(super) fn needs_memoryssa(text: &str) -> bool {
    matches!(pass_name(text), "licm" | "lnicm")
}

const fn adaptor(
    name: &'static str,
    outer: &'static [IrLevel],
    inner: IrLevel,
    parameters: &'static [&'static str],
) -> Adaptor {
    Adaptor {
        name,
        outer,
        inner,
        parameters,
    }
}
