//! Finds the pass runs at which the functions of two jobs part ways.
//!
//! The states of each function are aligned, and not the pass runs. So a pass that changes nothing,
//! or whose work the other side does later, cannot put the rest out of step.

use std::collections::BTreeSet;

use passlens_protocol::{FunctionState, IrLevel, Outcome, RunId};
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::run_index::RunIndex;
use crate::trace::states::by_function;

/// A point at which a function is equal on both sides, and then no longer is.
#[derive(Clone, Debug, PartialEq)]
pub struct Divergence {
    /// The name is empty for the module's variables and declarations.
    pub function: String,
    /// This side's run is the first whose result differs.
    pub side: usize,
    pub run: RunId,
    /// The function's differing states come from these runs, or else from the input.
    pub results: [Option<RunId>; 2],
    pub end: DivergenceEnd,
    /// This is about how far each side had come, for putting divergences in order.
    position: [u32; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DivergenceEnd {
    /// The function still differs at the end.
    Lasts,
    /// Both sides delete the function, which may have been inlined.
    Deleted,
    /// A later pass makes the function equal again.
    Converges,
}

/// Returns all divergences in the order of the pipeline.
pub fn divergences(outcomes: [&Outcome; 2]) -> Vec<Divergence> {
    let (indexes, states) = (outcomes.map(RunIndex::new), outcomes.map(by_function));
    let functions = BTreeSet::from_iter(states.iter().flat_map(|it| it.keys()));
    let mut all = Vec::new();
    for function in functions {
        let states = [0, 1].map(|side| states[side].get(function).map_or(&[][..], Vec::as_slice));
        let keys = keys(states);
        let steps = capture_diff_slices(Algorithm::Myers, &keys[0], &keys[1]);
        let is_equal = |it: &DiffOp| matches!(it, DiffOp::Equal { .. });
        let mut start = [0, 0];
        for (index, step) in steps.iter().enumerate() {
            if !is_equal(step) && (index == 0 || is_equal(&steps[index - 1])) {
                let end = match steps[index..].iter().find(|it| is_equal(it)) {
                    None => DivergenceEnd::Lasts,
                    Some(it) if keys[0][it.old_range().start] == 0 => DivergenceEnd::Deleted,
                    Some(_) => DivergenceEnd::Converges,
                };
                all.extend(blame(&indexes, function, states, start, end));
            }
            start = [
                start[0] + step.old_range().len(),
                start[1] + step.new_range().len(),
            ];
        }
    }
    all.sort_by_key(|it| it.position);
    all
}

/// Returns the divergence from which the difference between the two results stems.
pub fn first_lasting<'d>(outcomes: [&Outcome; 2], all: &'d [Divergence]) -> Option<&'d Divergence> {
    let instance = |it: &Divergence| &outcomes[it.side][outcomes[it.side][it.run].pass];
    // A declaration that a function pass adds is noticed only when its adaptor ends.
    let candidates = || all.iter().filter(|it| !instance(it).adaptor);
    let first = |end| candidates().find(|it| it.end == end);
    match first(DivergenceEnd::Lasts) {
        // An inliner passes on the differences of a callee that it deletes.
        Some(lasting) if instance(lasting).level <= IrLevel::Cgscc => {
            candidates().find(|it| it.end != DivergenceEnd::Converges)
        }
        Some(lasting) => Some(lasting),
        None => all
            .iter()
            .find(|it| it.end == DivergenceEnd::Lasts)
            .or(all.last()),
    }
}

/// Returns what the states are compared by. If the input itself has two hashes, the two versions of
/// LLVM read it in ways that the hash does not allow for, and only the opcodes are compared.
fn keys(states: [&[&FunctionState]; 2]) -> [Vec<u64>; 2] {
    let inputs = states.map(|it| it.first().filter(|it| it.run.is_none()).map(|it| it.hash));
    let is_spelt_alike = inputs[0].zip(inputs[1]).is_none_or(|(a, b)| a == b);
    let key = |state: &&FunctionState| match state.run {
        _ if is_spelt_alike => state.hash,
        Some(_) => state.opcodes,
        None => 1,
    };
    states.map(|it| it.iter().map(key).collect())
}

/// Decides which side made the first difference. `next` indexes each side's first state after the
/// last common one, which a side may lack.
fn blame(
    indexes: &[RunIndex; 2],
    function: &str,
    states: [&[&FunctionState]; 2],
    next: [usize; 2],
    end: DivergenceEnd,
) -> Option<Divergence> {
    let common = [0, 1].map(|side| states[side][next[side].checked_sub(1)?].run);
    let changes = [0, 1].map(|side| states[side].get(next[side])?.run);
    // These runs saw the common state, and all but the last left it as it was.
    let runs = [0, 1].map(|side| {
        let within =
            common[side].map_or(0, |it| it.0 + 1)..changes[side].map_or(u32::MAX, |it| it.0 + 1);
        indexes[side].on(function, &within)
    });
    let counterpart = |side: usize, run: RunId| {
        let (pass, other) = (indexes[side].pass(run), 1 - side);
        let same = |it: &RunId| indexes[other].pass(*it) == pass;
        changes[other]
            .filter(same)
            .or_else(|| runs[other].iter().copied().find(same))
    };
    let changers = || (0..2).filter_map(|side| Some((side, changes[side]?)));
    let (side, run) = (changers().find(|&(side, run)| counterpart(side, run).is_some()))
        .or_else(|| changers().find(|&(side, run)| !indexes[1 - side].has(indexes[side].pass(run))))
        .or_else(|| changers().next())?;

    let (mut results, mut position) = (common, [0; 2]);
    let matched = counterpart(side, run);
    results[side] = Some(run);
    results[1 - side] = matched.or(common[1 - side]);
    let nearest = matched.or_else(|| {
        runs[side]
            .iter()
            .rev()
            .find_map(|&it| counterpart(side, it))
    });
    position[side] = run.0;
    position[1 - side] = nearest.or(common[1 - side]).map_or(0, |it| it.0);
    Some(Divergence {
        function: function.to_owned(),
        side,
        run,
        results,
        end,
        position,
    })
}
