//! Ranks passes, analyses and functions by the time that they took themselves.
//!
//! A pass's own time leaves out the passes that it ran and the analyses that it asked for. The
//! worker has already taken out the time of the audits.

use passlens_protocol::{AnalysisEvent, Outcome, RunId};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Filter, Tree};
use crate::demangle;
use crate::trace::RunView;

/// The size is shown at this many points of the pipeline at most, besides its peak.
const SIZE_POINTS: usize = 12;

#[derive(Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Costs {
    /// This is the time of all the passes and analyses that the filter lets through.
    pub nanos: u64,
    pub passes: Vec<Cost>,
    pub analyses: Vec<Cost>,
    pub functions: Vec<Cost>,
    /// These analyses were computed again, although what they read had not changed.
    pub recomputed: Vec<Cost>,
    /// This is the number of instructions in the whole module, in the order of the pipeline.
    pub sizes: Vec<SizePoint>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Cost {
    /// A function is named as in the IR.
    pub name: String,
    pub label: String,
    /// This pass invalidated the analysis needlessly. Only `recomputed` has it.
    pub cause: Option<String>,
    pub nanos: u64,
    /// This counts the pass runs, or the times that the analysis was computed.
    pub count: usize,
    /// The number of instructions changed by this much.
    pub growth: i64,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct SizePoint {
    pub label: String,
    pub instructions: i64,
}

/// What one pass run took and changed itself.
#[derive(Clone, Copy, Default)]
pub struct OwnCost {
    pub nanos: u64,
    pub growth: i64,
}

/// Returns the own cost of each pass run, by its index.
pub fn own_costs(outcome: &Outcome) -> Vec<OwnCost> {
    let mut own = vec![OwnCost::default(); outcome.runs.len()];
    for (index, run) in outcome.runs.iter().enumerate() {
        let Some(end) = run.end() else { continue };
        let (nanos, growth) = (end.nanos, i64::from(end.instruction_delta));
        own[index] = OwnCost { nanos, growth };
        if let Some(parent) = run.parent.filter(|&it| outcome[it].end().is_some()) {
            let parent = &mut own[parent.index()];
            parent.nanos = parent.nanos.saturating_sub(nanos);
            parent.growth -= growth;
        }
    }
    for event in &outcome.analysis_events {
        if let AnalysisEvent::Computed(it) = event {
            let run = &mut own[it.run.index()];
            run.nanos = run.nanos.saturating_sub(it.nanos);
        }
    }
    own
}

/// Returns the `most` costliest entries of each kind.
pub fn costs(view: RunView, filter: &Filter, most: usize) -> Costs {
    let (outcome, tree) = (view.outcome, Tree::new(view, filter));
    let own = own_costs(outcome);
    let [mut passes, mut analyses, mut functions, mut recomputed] = <[Ranking; 4]>::default();
    // With a filter, the share of one function in a module pass is not known.
    let counts = |run: RunId| {
        let is_shared = filter.function.is_some() && view.unit(run).functions.is_empty();
        (*filter == Filter::default() || tree.matches(run)) && !is_shared
    };
    let function = |run: RunId| view.unit(run).functions.first().map_or("", String::as_str);
    for run in outcome
        .run_ids()
        .filter(|&it| counts(it) && !outcome[it].skipped())
    {
        // An adaptor's own time is mostly that of telling passlens about its passes.
        if !view.instance(run).adaptor {
            passes.add(&view.instance(run).pass, None, own[run.index()], 1);
            functions.add(function(run), None, own[run.index()], 1);
        }
    }
    for event in outcome.analysis_events.iter().filter(|it| counts(it.run())) {
        let AnalysisEvent::Computed(it) = event else {
            continue;
        };
        if !outcome.is_analysis(it.analysis) {
            continue;
        }
        let (name, cost) = (
            &outcome[it.analysis],
            OwnCost {
                nanos: it.nanos,
                growth: 0,
            },
        );
        analyses.add(name, None, cost, 1);
        functions.add(
            outcome[it.unit]
                .functions
                .first()
                .map_or("", String::as_str),
            None,
            cost,
            0,
        );
        if let Some(cause) = it.needlessly_invalidated_by {
            recomputed.add(name, Some(&view.instance(cause).pass), cost, 1);
        }
    }
    let mut costs = Costs {
        nanos: functions.0.values().map(|it| it.nanos).sum(),
        passes: passes.top(most),
        analyses: analyses.top(most),
        functions: functions.top(most),
        recomputed: recomputed.top(most),
        sizes: sizes(view, &own),
    };
    for cost in &mut costs.functions {
        cost.label = match &*cost.name {
            "" => "(the whole module)".to_owned(),
            name => demangle::short(name),
        };
    }
    costs
}

#[derive(Default)]
struct Ranking<'o>(FxHashMap<(&'o str, Option<&'o str>), Cost>);

impl<'o> Ranking<'o> {
    fn add(&mut self, name: &'o str, cause: Option<&'o str>, own: OwnCost, count: usize) {
        let total = self.0.entry((name, cause)).or_default();
        total.nanos += own.nanos;
        total.growth += own.growth;
        total.count += count;
    }

    fn top(self, most: usize) -> Vec<Cost> {
        let mut all = Vec::from_iter(self.0);
        all.sort_by_key(|(key, it)| (std::cmp::Reverse(it.nanos), *key));
        let named = |((name, cause), cost): ((&str, Option<&str>), Cost)| Cost {
            name: name.to_owned(),
            label: name.to_owned(),
            cause: cause.map(str::to_owned),
            ..cost
        };
        all.into_iter().take(most).map(named).collect()
    }
}

/// Returns the size at the start, after the top-level passes that changed it most, at its peak and
/// at the end.
fn sizes(view: RunView, own: &[OwnCost]) -> Vec<SizePoint> {
    let outcome = view.outcome;
    let start = view
        .input
        .loaded
        .as_ref()
        .map_or(0, |it| it.instructions as i64);
    let mut size = start;
    let after = Vec::from_iter(own.iter().map(|it| {
        size += it.growth;
        size
    }));
    let growth = |run: RunId| outcome[run].end().map_or(0, |it| it.instruction_delta);
    let mut top = Vec::from_iter(outcome.children(None).filter(|&it| growth(it) != 0));
    top.sort_by_key(|&it| std::cmp::Reverse(growth(it).abs()));
    let mut points = Vec::from_iter(top.into_iter().take(SIZE_POINTS).map(|run| {
        let last = outcome.descendants(run).next_back().unwrap_or(run);
        let largest = view
            .subtree(run)
            .max_by_key(|it| own[it.index()].growth.abs());
        let label = match largest.filter(|it| *it != run) {
            Some(inner) => format!(
                "after {}(… {} …)",
                view.instance(run).pass,
                view.instance(inner).pass
            ),
            None => format!("after {}", view.instance(run).pass),
        };
        (last, label)
    }));
    let peak = outcome.run_ids().rev().max_by_key(|it| after[it.index()]);
    if let Some(run) = peak.filter(|it| after[it.index()] > start.max(size)) {
        let (pass, unit) = (&view.instance(run).pass, view.unit_name_of(run));
        points.push((run, format!("at the peak, after {pass} on {unit}")));
    }
    points.sort();
    let point = |label: &str, instructions| SizePoint {
        label: label.to_owned(),
        instructions,
    };
    let between = points
        .iter()
        .map(|(run, label)| point(label, after[run.index()]));
    let all = [point("at the start", start)].into_iter().chain(between);
    all.chain([point("at the end", size)]).collect()
}
