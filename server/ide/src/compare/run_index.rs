//! Finds the pass runs of one job that could change a function.

use std::ops::Range;

use passlens_protocol::{Outcome, RunId};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct RunIndex<'o> {
    outcome: &'o Outcome,
    /// The runs on the whole module are under the empty name. Adaptors are left out.
    by_function: FxHashMap<&'o str, Vec<RunId>>,
    passes: FxHashSet<&'o str>,
}

impl<'o> RunIndex<'o> {
    pub fn new(outcome: &'o Outcome) -> Self {
        let mut by_function: FxHashMap<&str, Vec<RunId>> = FxHashMap::default();
        for run in outcome
            .run_ids()
            .filter(|&it| !outcome[outcome[it].pass].adaptor)
        {
            let functions = &outcome[outcome[run].unit].functions;
            let names = functions.iter().map(String::as_str);
            for name in names.chain(functions.is_empty().then_some("")) {
                by_function.entry(name).or_default().push(run);
            }
        }
        let passes = outcome.pass_instances.iter().map(|it| &*it.pass).collect();
        Self {
            outcome,
            by_function,
            passes,
        }
    }

    pub fn pass(&self, run: RunId) -> &'o str {
        &self.outcome[self.outcome[run].pass].pass
    }

    pub fn has(&self, pass: &str) -> bool {
        self.passes.contains(pass)
    }

    /// Returns the runs within a range of ids that are on the function or on the module, in order.
    pub fn on(&self, function: &str, within: &Range<u32>) -> Vec<RunId> {
        let lists = [function, ""]
            .into_iter()
            .filter_map(|it| self.by_function.get(it));
        let mut runs = Vec::from_iter(lists.flat_map(|runs| {
            let start = runs.partition_point(|it| it.0 < within.start);
            runs[start..]
                .iter()
                .copied()
                .take_while(|it| it.0 < within.end)
        }));
        runs.sort();
        runs.dedup();
        runs
    }
}
