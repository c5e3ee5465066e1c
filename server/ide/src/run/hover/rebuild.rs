//! Says whether a pass does the same as before LLVM or a plugin was rebuilt.

use std::collections::BTreeSet;

use passlens_protocol::{FunctionState, Outcome};
use rustc_hash::FxHashSet;

use super::hovered::{HoveredPass, name_some};
use crate::trace::states::by_function;
use crate::{Markdown, demangle};

/// One change to a function: the pass, and the hashes before and after it.
type Transition<'o> = (&'o str, u64, u64);

pub fn write(content: &mut Markdown, hovered: &HoveredPass) {
    let (now, run) = (hovered.view.outcome, hovered.view.run);
    let Some(earlier) = run
        .before_rebuild
        .as_deref()
        .filter(|_| hovered.view.is_final())
    else {
        return;
    };
    // The pipeline's text is the same, so its elements have the same numbers in both outcomes.
    let runs = hovered.runs.iter().flat_map(|&it| hovered.view.subtree(it));
    let elements = FxHashSet::from_iter(runs.map(|it| hovered.view.instance(it).element));
    let is_hovered = |outcome: &Outcome, state: &FunctionState| {
        state
            .run
            .is_some_and(|it| elements.contains(&outcome[outcome[it].pass].element))
    };
    let (mut changed, mut other_input) = (BTreeSet::new(), false);
    let (old_states, new_states) = (by_function(earlier), by_function(now));
    for (function, new) in &new_states {
        let old = old_states.get(function).map_or(&[][..], Vec::as_slice);
        for (outcome, own, theirs, their_outcome) in
            [(now, &new[..], old, earlier), (earlier, old, new, now)]
        {
            let known = FxHashSet::from_iter(theirs.iter().map(|it| it.hash));
            let others =
                FxHashSet::from_iter(theirs.windows(2).map(|it| transition(their_outcome, it)));
            for pair in own.windows(2).filter(|it| is_hovered(outcome, it[1])) {
                match known.contains(&pair[0].hash) {
                    true if others.contains(&transition(outcome, pair)) => {}
                    true => _ = changed.insert(*function),
                    false => other_input = true,
                }
            }
        }
    }
    content.paragraph().bold("Since the rebuild").text(": ");
    let name = |it: &&str| match *it {
        "" => "the globals".to_owned(),
        function => demangle::short(function),
    };
    match (changed.is_empty(), other_input) {
        (true, false) => _ = content.text("its result is the same."),
        (true, true) => _ = content.text("its input changed, because of an earlier pass."),
        (false, _) => {
            content.text("its result changed for the same input, in ");
            name_some(content, &Vec::from_iter(changed.iter().map(name)));
            content.text(".");
        }
    }
}

fn transition<'o>(outcome: &'o Outcome, pair: &[&FunctionState]) -> Transition<'o> {
    let pass = pair[1].run.map_or("", |it| &outcome[outcome[it].pass].pass);
    (pass, pair[0].hash, pair[1].hash)
}
