//! Builds one function's analysis timeline, which has a column for each pass run that can change
//! it.

use passlens_protocol::{AnalysisId, IrLevel, Outcome, RunId};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::faults::faults;
use super::summary::functions;
use super::timeline_rows::{ColumnEvents, Row, rows};
use crate::trace::units::{covers, is_inside_function, is_same_unit, label};
use crate::trace::{RunView, analyses, is_added};

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Timeline {
    /// This is `None` if no pass ran on a function.
    function: Option<String>,
    /// This is the function's name in the source.
    label: Option<String>,
    columns: Vec<Column>,
    bands: Vec<Band>,
    rows: Vec<Row>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Column {
    #[cfg_attr(feature = "typescript", ts(as = "u32"))]
    run: RunId,
    pass: String,
    unit: String,
    /// The run contains others, and has this column for what it computed or invalidated between
    /// them.
    adaptor: bool,
    implicit: bool,
    changed: bool,
    skipped: bool,
    fault: bool,
    growth: i32,
    nanos: u64,
}

/// A heading that spans neighbouring columns under one adaptor, or on one loop, region or
/// machine function.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Band {
    #[cfg_attr(feature = "typescript", ts(type = "'adaptor' | 'unit'"))]
    kind: &'static str,
    label: String,
    first: usize,
    last: usize,
}

/// Builds the timeline of `function`. If no pass ran on that, it takes the first function with a
/// fault, or else with a change. `hide_quiet` leaves out the passes that neither changed the IR nor
/// computed an analysis or took one out of the cache.
pub fn timeline(view: RunView, function: Option<&str>, hide_quiet: bool) -> Timeline {
    let outcome = view.outcome;
    let at_fault: Vec<_> = faults(outcome).iter().map(|it| it.run).collect();
    let known = functions(outcome);
    let changed = outcome.run_ids().filter(|&it| outcome[it].changed());
    let notable = at_fault.iter().copied().chain(changed);
    let mut notable = notable.filter_map(|it| view.unit(it).functions.first());
    let function = (function.filter(|it| known.contains(it)))
        .or_else(|| notable.next().map(String::as_str))
        .or(known.first().copied());

    let at_fault = FxHashSet::from_iter(at_fault);
    let mut columns = column_events(outcome, function, &at_fault);
    columns.retain(|(run, events)| {
        !hide_quiet || !events.is_empty() || outcome[*run].changed() || at_fault.contains(run)
    });
    let runs: Vec<_> = columns.iter().map(|it| it.0).collect();
    Timeline {
        label: function.map(crate::demangle::short),
        function: function.map(str::to_owned),
        columns: runs
            .iter()
            .map(|it| column(view, *it, at_fault.contains(it)))
            .collect(),
        bands: bands(view, &runs),
        rows: rows(outcome, function, &columns),
    }
}

fn column_events(
    outcome: &Outcome,
    function: Option<&str>,
    at_fault: &FxHashSet<RunId>,
) -> Vec<ColumnEvents> {
    let units = outcome.units.iter();
    let covered: Vec<_> = units
        .map(|it| function.is_none_or(|name| covers(it, name)))
        .collect();
    let names = (0..outcome.analysis_names.len() as u32).map(AnalysisId);
    let has_row: Vec<_> = names.map(|it| analyses::is_shown(outcome, it)).collect();
    let mut events = (outcome.analysis_events.iter().enumerate())
        .filter(|(_, it)| covered[it.unit().index()] && has_row[it.analysis().index()])
        .peekable();
    let passes = outcome.run_ids().filter(|&run| {
        let is_shown = !is_container(outcome, run) || at_fault.contains(&run);
        covered[outcome[run].unit.index()] && is_shown
    });

    let mut columns: Vec<ColumnEvents> = Vec::new();
    for run in passes.map(Some).chain([None]) {
        let before = run.map_or(usize::MAX, |it| outcome.events_before(it));
        while let Some((index, event)) = events.next_if(|it| it.0 < before) {
            match columns.last_mut() {
                Some((last, events)) if *last == event.run() => events.push(index),
                _ => columns.push((event.run(), vec![index])),
            }
        }
        columns.extend(run.map(|it| (it, Vec::new())));
    }
    columns
}

fn is_container(outcome: &Outcome, run: RunId) -> bool {
    outcome[outcome[run].pass].adaptor || outcome.children(Some(run)).next().is_some()
}

fn column(view: RunView, id: RunId, fault: bool) -> Column {
    let outcome = view.outcome;
    let run = &outcome[id];
    let instance = &outcome[run.pass];
    let adaptor = is_container(outcome, id);
    let end = run.end().filter(|_| !adaptor);
    Column {
        run: id,
        pass: instance.pass.clone(),
        unit: label(view.unit(id), view.input),
        adaptor,
        implicit: is_added(instance),
        changed: end.is_some_and(|it| it.changed),
        skipped: run.skipped(),
        fault,
        growth: end.map_or(0, |it| it.instruction_delta),
        nanos: end.map_or(0, |it| it.nanos),
    }
}

fn bands(view: RunView, runs: &[RunId]) -> Vec<Band> {
    let outcome = view.outcome;
    let adaptor = |run: RunId| match is_container(outcome, run) {
        true => Some(run),
        false => outcome[run].parent,
    };
    let inner_unit = |run| {
        let unit = view.unit(run);
        let has_band = is_inside_function(unit) || unit.level == IrLevel::MachineFunction;
        has_band.then_some(outcome[run].unit)
    };
    let under_one = |a, b| adaptor(a) == adaptor(b);
    let on_one = |a, b| match (inner_unit(a), inner_unit(b)) {
        (Some(first), Some(second)) => under_one(a, b) && is_same_unit(outcome, first, second),
        _ => false,
    };
    let adaptor_name = |run| Some(view.instance(adaptor(run)?).pass.clone());
    let unit_name = |run| {
        let name = label(&outcome[inner_unit(run)?], view.input);
        Some(name.strip_prefix("loop ").unwrap_or(&name).to_owned())
    };
    let mut bands = bands_of_kind("adaptor", runs, under_one, adaptor_name);
    bands.extend(bands_of_kind("unit", runs, on_one, unit_name));
    bands
}

fn bands_of_kind(
    kind: &'static str,
    runs: &[RunId],
    together: impl Fn(RunId, RunId) -> bool,
    name: impl Fn(RunId) -> Option<String>,
) -> Vec<Band> {
    let mut end = 0;
    let band = |stretch: &[RunId]| {
        let first = end;
        end += stretch.len();
        let label = name(stretch[0])?;
        Some(Band {
            kind,
            label,
            first,
            last: end - 1,
        })
    };
    runs.chunk_by(|a, b| together(*a, *b))
        .filter_map(band)
        .collect()
}
