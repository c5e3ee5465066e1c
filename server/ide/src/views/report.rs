//! What the page of `passlens trace --format html` shows.

use std::collections::BTreeMap;
use std::time::Duration;

use passlens_protocol::{IrSnapshot, RunId};
use rustc_hash::FxHashSet;
use serde::Serialize;
use similar::TextDiff;

use super::{Filter, Timeline, Tree, faults, functions, pipeline_text, timeline};
use crate::ir;
use crate::run::Tried;

/// Beyond these, a page is too large to attach to a review.
const MAX_FUNCTIONS: usize = 200;
const MAX_DIFFS: usize = 2000;
const MAX_LINES: usize = 2000;

#[derive(Debug, Serialize)]
pub struct Report {
    file: String,
    pipeline: String,
    /// Faults, and what the page leaves out.
    notes: Vec<String>,
    timelines: Vec<Timeline>,
    diffs: BTreeMap<u32, String>,
    /// The runs to replay for [`Report::add_diff`].
    #[serde(skip)]
    pub wanted: Vec<RunId>,
}

impl Report {
    /// Functions and runs that are at fault come first, so that no limit leaves them out.
    pub fn new(tried: Tried) -> Self {
        let outcome = tried.outcome;
        let faults = faults(outcome);
        let functions_of = |run: RunId| &outcome[outcome[run].unit].functions;
        let note = |run: RunId, sentence: &str| {
            format!(
                "{} on {}: {sentence}",
                tried.slot(run).pass,
                tried.unit_name(outcome[run].unit)
            )
        };
        let mut notes: Vec<_> = faults.iter().map(|it| note(it.run, &it.sentence)).collect();

        let faulty = faults.iter().flat_map(|it| functions_of(it.run));
        let faulty: FxHashSet<_> = faulty.map(String::as_str).collect();
        let mut names = functions(outcome);
        names.sort_by_key(|it| !faulty.contains(it));
        cap(&mut names, MAX_FUNCTIONS, "functions", &mut notes);
        let mut timelines: Vec<_> = names
            .iter()
            .map(|it| timeline(tried, Some(it), false))
            .collect();
        timelines.extend(names.is_empty().then(|| timeline(tried, None, false)));

        let names: FxHashSet<_> = names.into_iter().collect();
        let is_shown = |run: &RunId| {
            let functions = functions_of(*run);
            functions.is_empty() || functions.iter().any(|it| names.contains(it.as_str()))
        };
        let mut wanted: Vec<_> = Tree::new(tried, &Filter::default())
            .changes()
            .filter(is_shown)
            .collect();
        wanted.sort_by_key(|&run| !faults.iter().any(|it| it.run == run));
        cap(&mut wanted, MAX_DIFFS, "diffs", &mut notes);
        wanted.sort();
        Self {
            file: tried.input.source.name(),
            pipeline: pipeline_text(tried.invocation()),
            notes,
            timelines,
            diffs: BTreeMap::new(),
            wanted,
        }
    }

    pub fn add_diff(&mut self, snapshot: &IrSnapshot) {
        let diff = match &ir::renumbered_after(snapshot, snapshot) {
            Some(after) => {
                // Past the deadline a diff is still right, and only less tight.
                let mut config = TextDiff::configure();
                let diff = config
                    .timeout(Duration::from_secs(1))
                    .diff_lines(&snapshot.before, after);
                diff.unified_diff().to_string()
            }
            None => format!(
                "@@ The pass did not finish. This was its input. @@\n{}",
                snapshot.before
            ),
        };
        let mut lines = diff.lines();
        let mut shown = lines
            .by_ref()
            .take(MAX_LINES)
            .collect::<Vec<_>>()
            .join("\n");
        if let rest @ 1.. = lines.count() {
            shown += &format!("\n@@ {rest} more lines are left out. @@");
        }
        self.diffs.insert(snapshot.run.0, shown);
    }
}

fn cap<T>(items: &mut Vec<T>, most: usize, what: &str, notes: &mut Vec<String>) {
    if items.len() > most {
        notes.push(format!(
            "This page has the first {most} of {} {what}.",
            items.len()
        ));
        items.truncate(most);
    }
}
