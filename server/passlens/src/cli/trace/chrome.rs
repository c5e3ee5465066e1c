//! Writes pass runs in Chrome's trace event format, which Perfetto opens.
//!
//! The trace has durations, which leave out the audits, and no times of day. So each run starts
//! where the one before it ended, and a run's analyses are drawn at its start.

use std::io::{self, Write};

use passlens_ide::trace::RunView;
use passlens_ide::views::own_costs;
use passlens_protocol::{AnalysisEvent, RunId};
use serde_json::{Value, json};

/// `shown` must be sorted.
pub fn write(mut out: impl Write, view: RunView, shown: &[RunId]) -> io::Result<()> {
    let (outcome, own) = (view.outcome, own_costs(view.outcome));
    let mut analyses = vec![Vec::new(); outcome.runs.len()];
    for event in &outcome.analysis_events {
        if let AnalysisEvent::Computed(it) = event {
            analyses[it.run.index()].push(it);
        }
    }
    let name = json!({"ph": "M", "pid": 1, "name": "process_name", "args": {"name": view.input.source.name()}});
    write!(
        out,
        "{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{name}"
    )?;
    let mut size = view
        .input
        .loaded
        .as_ref()
        .map_or(0, |it| it.instructions as i64);
    // Each run has the time at which its next nested run starts. The last entry is for the top.
    let mut next_start = vec![0; outcome.runs.len() + 1];
    for run in outcome.run_ids() {
        let around = outcome[run].parent.map_or(outcome.runs.len(), RunId::index);
        let (start, nanos) = (
            next_start[around],
            outcome[run].end().map_or(0, |it| it.nanos),
        );
        next_start[around] += nanos;
        size += own[run.index()].growth;
        let unit = view.unit_name_of(run);
        let details = json!({"unit": unit, "changed": outcome[run].changed()});
        let mut events = vec![span(
            &view.instance(run).pass,
            "pass",
            start,
            nanos,
            details,
        )];
        next_start[run.index()] = start;
        for it in &analyses[run.index()] {
            let cause = it
                .needlessly_invalidated_by
                .map(|it| &view.instance(it).pass);
            let details =
                json!({"unit": view.unit_name(it.unit), "needlessly invalidated by": cause});
            if outcome.is_analysis(it.analysis) {
                events.push(span(
                    &outcome[it.analysis],
                    "analysis",
                    next_start[run.index()],
                    it.nanos,
                    details,
                ));
                next_start[run.index()] += it.nanos;
            }
        }
        if shown.binary_search(&run).is_err() || outcome[run].skipped() {
            events.clear();
        }
        if own[run.index()].growth != 0 {
            let at = micros(start + own[run.index()].nanos);
            events.push(json!({"ph": "C", "pid": 1, "name": "instructions", "ts": at, "args": {"count": size}}));
        }
        events.iter().try_for_each(|it| write!(out, ",\n{it}"))?;
    }
    writeln!(out, "\n]}}")?;
    out.flush()
}

fn span(name: &str, category: &str, start: u64, nanos: u64, details: Value) -> Value {
    json!({"ph": "X", "pid": 1, "tid": 1, "name": name, "cat": category, "ts": micros(start), "dur": micros(nanos), "args": details})
}

fn micros(nanos: u64) -> f64 {
    nanos as f64 / 1e3
}
