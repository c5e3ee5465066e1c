//! Builds the rows of a timeline, which show what happens to each analysis in each column.

use std::collections::BTreeMap;

use passlens_protocol::{
    AnalysisEvent, AnalysisId, ComputedAnalysis, InvalidatedAnalysis, IrLevel, Outcome,
    ProblemKind, RunId, UnitId,
};
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::trace::analyses::{explain_invalidation, rank};

/// The pass run of one column, and the indexes of its analysis events.
pub(super) type ColumnEvents = (RunId, Vec<usize>);

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Row {
    analysis: String,
    #[cfg_attr(
        feature = "typescript",
        ts(type = "'module' | 'cgscc' | 'function' | 'loop' | 'machine_function' | 'other'")
    )]
    level: IrLevel,
    /// Only columns with an event have a cell. In the others, the last cell's `after` still holds.
    cells: Vec<Cell>,
    computed: u32,
    nanos: u64,
    recomputed: u32,
    recomputed_nanos: u64,
    /// The number of cached results. A loop analysis has one for each loop.
    #[serde(skip)]
    cached: u32,
    #[serde(skip)]
    ever_cached: FxHashSet<UnitId>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Cell {
    column: usize,
    events: Vec<RowEvent>,
    after: CacheState,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct RowEvent {
    kind: RowEventKind,
    detail: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
enum RowEventKind {
    Computed,
    Recomputed,
    /// The analysis was recomputed although nothing that it reads had changed.
    Wasted,
    Invalidated,
    /// The legacy pass manager dropped the result after its last user.
    Freed,
    Stale,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
enum CacheState {
    Cached,
    Stale,
    Absent,
}

/// Function analyses come first, with the main ones on top and those never invalidated last.
pub(super) fn rows(
    outcome: &Outcome,
    function: Option<&str>,
    columns: &[ColumnEvents],
) -> Vec<Row> {
    let mut rows = BTreeMap::<(IrLevel, AnalysisId), Row>::new();
    for (column, (run, events)) in columns.iter().enumerate() {
        for event in events.iter().map(|&it| &outcome.analysis_events[it]) {
            let level = match outcome[event.unit()].level {
                IrLevel::LoopNest => IrLevel::Loop,
                level => level,
            };
            let row = rows.entry((level, event.analysis()));
            let row = row.or_insert_with(|| Row::new(&outcome[event.analysis()], level));
            match event {
                AnalysisEvent::Computed(it) => row.compute(outcome, column, it),
                AnalysisEvent::Invalidated(it) => row.invalidate(outcome, column, it),
                AnalysisEvent::Freed(_) => row.free(column),
            }
        }
        let found = outcome.findings.iter().filter(|it| it.run == *run);
        for problem in found.map(|it| &it.problem) {
            let is_here = problem.function.is_none() || problem.function.as_deref() == function;
            let is_stale =
                |row: &&mut Row| row.cached > 0 && problem.analyses.contains(&row.analysis);
            if problem.kind == ProblemKind::StaleAnalysis && is_here {
                for row in rows.values_mut().filter(is_stale) {
                    row.note(column, RowEventKind::Stale, problem.detail.clone());
                }
            }
        }
    }
    let mut rows: Vec<_> = rows.into_values().collect();
    rows.sort_by_key(|row| {
        let order = [
            IrLevel::Function,
            IrLevel::Loop,
            IrLevel::MachineFunction,
            IrLevel::Other,
            IrLevel::Cgscc,
            IrLevel::Module,
        ];
        let place = order.iter().position(|it| *it == row.level);
        let is_constant = row.cached == row.computed;
        (place, rank(&row.analysis), is_constant, row.cells[0].column)
    });
    rows
}

impl Row {
    fn new(analysis: &str, level: IrLevel) -> Self {
        Self {
            analysis: analysis.to_owned(),
            level,
            cells: Vec::new(),
            computed: 0,
            nanos: 0,
            recomputed: 0,
            recomputed_nanos: 0,
            cached: 0,
            ever_cached: FxHashSet::default(),
        }
    }

    fn compute(&mut self, outcome: &Outcome, column: usize, event: &ComputedAnalysis) {
        let is_first = self.ever_cached.insert(event.unit);
        self.cached += 1;
        self.computed += 1;
        self.nanos += event.nanos;
        if !is_first {
            self.recomputed += 1;
            self.recomputed_nanos += event.nanos;
        }
        let asker = event
            .needed_by
            .map(|it| format!("{} needs it", &outcome[it]));
        let (kind, detail) = match event.needlessly_invalidated_by {
            Some(run) => {
                let pass = &outcome[outcome[run].pass].pass;
                let detail = format!("the same result that {pass} invalidated");
                (RowEventKind::Wasted, Some(detail))
            }
            None if is_first => (RowEventKind::Computed, asker),
            None => (RowEventKind::Recomputed, asker),
        };
        self.note(column, kind, detail.unwrap_or_default());
    }

    fn invalidate(&mut self, outcome: &Outcome, column: usize, event: &InvalidatedAnalysis) {
        self.cached = self.cached.saturating_sub(1);
        let detail = explain_invalidation(outcome, event).replace('`', "");
        self.note(column, RowEventKind::Invalidated, detail);
    }

    fn free(&mut self, column: usize) {
        self.cached = self.cached.saturating_sub(1);
        let detail = "no later pass uses this result".to_owned();
        self.note(column, RowEventKind::Freed, detail);
    }

    fn note(&mut self, column: usize, kind: RowEventKind, detail: String) {
        let after = match (&kind, self.cached) {
            (RowEventKind::Stale, _) => CacheState::Stale,
            (_, 0) => CacheState::Absent,
            _ => CacheState::Cached,
        };
        let last = self.cells.pop_if(|it| it.column == column);
        let mut events = last.map_or(Vec::new(), |it| it.events);
        events.push(RowEvent { kind, detail });
        self.cells.push(Cell {
            column,
            events,
            after,
        });
    }
}
