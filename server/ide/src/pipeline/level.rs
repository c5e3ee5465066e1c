//! The levels of LLVM's pass managers, and the adaptors that lead from one to another.

use passlens_protocol::Level;
use passlens_syntax::pipeline::pass_name;

/// An element that holds a pipeline. `opt -print-passes` lists none of them.
pub(super) struct Adaptor {
    pub name: &'static str,
    /// The levels of the pass managers that can contain it.
    pub outer: &'static [Level],
    pub inner: Level,
    pub parameters: &'static [&'static str],
}

/// The levels that have a pass manager, in the order in which LLVM looks for a name. `Other` is
/// Polly's SCoP.
pub(super) const MANAGERS: [Level; 6] = [
    Level::Module,
    Level::Cgscc,
    Level::Function,
    Level::Loop,
    Level::MachineFunction,
    Level::Other,
];

pub(super) const ADAPTORS: &[Adaptor] = {
    use Level::*;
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
pub(super) fn manager(level: Level) -> Level {
    match level {
        Level::LoopNest => Level::Loop,
        other => other,
    }
}

/// Returns the word for a level, as in "a function pass".
pub(super) fn noun(level: Level) -> &'static str {
    match level {
        Level::Module => "module",
        Level::Cgscc => "CGSCC",
        Level::Function => "function",
        Level::LoopNest => "loop-nest",
        Level::Loop => "loop",
        Level::MachineFunction => "machine-function",
        Level::Other => "SCoP",
    }
}

/// Returns the adaptors that lead from a pipeline of level `from` down to the element `text` of
/// level `to`, outermost first, or None if there is no such path.
pub(super) fn path(from: Level, to: Level, text: &str) -> Option<Vec<&'static str>> {
    let (above, adaptor) = match manager(to) {
        to if to == from => return Some(Vec::new()),
        Level::Cgscc if from == Level::Module => return Some(vec!["cgscc"]),
        Level::Function if from < Level::Function => return Some(vec!["function"]),
        Level::Loop if needs_memoryssa(text) => (Level::Function, "loop-mssa"),
        Level::Loop => (Level::Function, "loop"),
        Level::MachineFunction => (Level::Function, "machine-function"),
        Level::Other => (Level::Function, "scop"),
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
    outer: &'static [Level],
    inner: Level,
    parameters: &'static [&'static str],
) -> Adaptor {
    Adaptor {
        name,
        outer,
        inner,
        parameters,
    }
}
