//! Shows which analyses had to be recomputed because Polly invalidates all those of a function.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use passlens_protocol::{AnalysisEvent, AnalysisId, IrLevel, RunId};
use rustc_hash::FxHashSet;

use super::passes::function_level_run;
use crate::Markdown;
use crate::trace::RunView;
use crate::wording::{counted, duration, times};

/// A line names at most this many of the passes that needed an analysis again.
const MAX_USERS: usize = 3;

#[derive(Default)]
struct Recomputed<'s> {
    count: usize,
    nanos: u64,
    /// How often the recomputed result was the same as the invalidated one.
    same: usize,
    needed_by: BTreeSet<&'s str>,
}

pub fn write(content: &mut Markdown, view: RunView, runs: &[RunId]) {
    let outcome = view.outcome;
    let invalidates_all = |&run: &RunId| {
        let instance = view.instance(run);
        instance.pass == "scop" || instance.class == "polly::PollyFunctionPass"
    };
    let invalidating = runs.iter().map(|&it| function_level_run(view, it));
    let invalidating: FxHashSet<RunId> = invalidating.filter(invalidates_all).collect();
    let (dropped, again) = tally(view, &invalidating);
    if dropped == 0 {
        return;
    }
    let (count, nanos) =
        (again.values()).fold((0, 0), |sum, it| (sum.0 + it.count, sum.1 + it.nanos));
    content.paragraph().bold("Cost of Polly's invalidation");
    let results = counted(dropped, "cached result");
    content.text(&format!(": it invalidated {results}, and "));
    content.text(&match count {
        0 => "none was recomputed.".to_owned(),
        1 => format!("1 was recomputed, in {}.", duration(nanos)),
        _ => format!("{count} were recomputed, in {}.", duration(nanos)),
    });
    let mut again = Vec::from_iter(again);
    again.sort_by_key(|(id, it)| (Reverse(it.count), &outcome[*id]));
    for (id, it) in again {
        content.item().code(&outcome[id]);
        content.text(&format!(" {} ({}", times(it.count), duration(it.nanos)));
        if it.same > 0 {
            content.text(&format!(", {} with the same result", times(it.same)));
        }
        content.text("), for ");
        content.codes_up_to(&Vec::from_iter(it.needed_by), MAX_USERS);
    }
    content.paragraph();
}

/// Counts the function analysis results that `runs` invalidated, and those recomputed later.
fn tally<'s>(
    view: RunView<'s>,
    runs: &FxHashSet<RunId>,
) -> (usize, BTreeMap<AnalysisId, Recomputed<'s>>) {
    let outcome = view.outcome;
    let (mut dropped, mut missing) = (0, FxHashSet::default());
    let mut again: BTreeMap<AnalysisId, Recomputed> = BTreeMap::new();
    for event in &outcome.analysis_events {
        let result = (event.analysis(), event.unit());
        match event {
            AnalysisEvent::Invalidated(it) => {
                let is_of_function = outcome[it.unit].level == IrLevel::Function;
                if runs.contains(&it.run) && is_of_function && outcome.is_analysis(it.analysis) {
                    dropped += 1;
                    missing.insert(result);
                }
            }
            AnalysisEvent::Computed(it) if missing.remove(&result) => {
                let entry = again.entry(it.analysis).or_default();
                entry.count += 1;
                entry.nanos += it.nanos;
                entry.same += usize::from(it.needlessly_invalidated_by.is_some());
                entry.needed_by.insert(&view.instance(it.run).pass);
            }
            AnalysisEvent::Computed(_) | AnalysisEvent::Freed(_) => {}
        }
    }
    (dropped, again)
}
