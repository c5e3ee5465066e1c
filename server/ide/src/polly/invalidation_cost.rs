//! Shows which analyses had to be recomputed because Polly invalidates all those of a function.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use passlens_protocol::{AnalysisEvent, Level, NameId, RunId};
use rustc_hash::FxHashSet;

use super::passes::function_level_run;
use crate::Markdown;
use crate::trace::Tried;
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

pub fn write(content: &mut Markdown, view: Tried, runs: &[RunId]) {
    let outcome = view.outcome;
    let invalidates_all = |&run: &RunId| {
        let slot = view.slot(run);
        slot.pass == "scop" || slot.class == "polly::PollyFunctionPass"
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
    view: Tried<'s>,
    runs: &FxHashSet<RunId>,
) -> (usize, BTreeMap<NameId, Recomputed<'s>>) {
    let outcome = view.outcome;
    let (mut dropped, mut missing) = (0, FxHashSet::default());
    let mut again: BTreeMap<NameId, Recomputed> = BTreeMap::new();
    for event in &outcome.analysis_events {
        let result = (event.analysis(), event.unit());
        match event {
            AnalysisEvent::Dropped(it) => {
                let is_of_function = outcome[it.unit].level == Level::Function;
                if runs.contains(&it.run) && is_of_function && outcome.is_analysis(it.analysis) {
                    dropped += 1;
                    missing.insert(result);
                }
            }
            AnalysisEvent::Computed(it) if missing.remove(&result) => {
                let entry = again.entry(it.analysis).or_default();
                entry.count += 1;
                entry.nanos += it.nanos;
                entry.same += usize::from(it.same_as_dropped_by.is_some());
                entry.needed_by.insert(&view.slot(it.run).pass);
            }
            AnalysisEvent::Computed(_) => {}
        }
    }
    (dropped, again)
}
