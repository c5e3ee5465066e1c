//! Collects the data for the page that `passlens trace --format html` writes.

use std::collections::BTreeMap;
use std::time::Duration;

use passlens_protocol::{IrSnapshot, RunId};
use rustc_hash::FxHashSet;
use serde::Serialize;
use similar::TextDiff;

use super::faults::faults;
use super::summary::{functions, pipeline_text};
use super::timeline::{Timeline, timeline};
use super::tree::{Filter, Tree};
use crate::ir;
use crate::trace::RunView;

/// These limits keep a page small enough to attach to a review.
const MAX_FUNCTIONS: usize = 200;
const MAX_DIFFS: usize = 2000;
const MAX_LINES: usize = 2000;

#[derive(Debug, Serialize)]
pub struct HtmlReport {
    file: String,
    pipeline: String,
    /// The notes list the faults, and say what the page leaves out.
    notes: Vec<String>,
    timelines: Vec<Timeline>,
    diffs: BTreeMap<u32, String>,
    /// The caller replays these runs, and passes each snapshot to [`HtmlReport::add_diff`].
    #[serde(skip)]
    pub runs_to_replay: Vec<RunId>,
}

impl HtmlReport {
    /// Functions and runs that are at fault come first, so that no limit leaves them out.
    pub fn new(view: RunView) -> Self {
        let outcome = view.outcome;
        let faults = faults(outcome);
        let functions_of = |run: RunId| &view.unit(run).functions;
        let note = |run: RunId, sentence: &str| {
            let (pass, unit) = (&view.instance(run).pass, view.unit_name_of(run));
            format!("{pass} on {unit}: {sentence}")
        };
        let mut notes: Vec<_> = faults.iter().map(|it| note(it.run, &it.sentence)).collect();

        let faulty = faults.iter().flat_map(|it| functions_of(it.run));
        let faulty: FxHashSet<_> = faulty.map(String::as_str).collect();
        let mut names = functions(outcome);
        names.sort_by_key(|it| !faulty.contains(it));
        cap(&mut names, MAX_FUNCTIONS, "functions", &mut notes);
        let mut timelines = Vec::from_iter(names.iter().map(|it| timeline(view, Some(it), false)));
        timelines.extend(names.is_empty().then(|| timeline(view, None, false)));

        let names: FxHashSet<_> = names.into_iter().collect();
        let is_shown = |run: &RunId| {
            let functions = functions_of(*run);
            functions.is_empty() || functions.iter().any(|it| names.contains(it.as_str()))
        };
        let mut runs_to_replay: Vec<_> = Tree::new(view, &Filter::default())
            .changes()
            .filter(is_shown)
            .collect();
        runs_to_replay.sort_by_key(|&run| !faults.iter().any(|it| it.run == run));
        cap(&mut runs_to_replay, MAX_DIFFS, "diffs", &mut notes);
        runs_to_replay.sort();
        Self {
            file: view.input.source.name(),
            pipeline: pipeline_text(view.invocation()),
            notes,
            timelines,
            diffs: BTreeMap::new(),
            runs_to_replay,
        }
    }

    pub fn add_diff(&mut self, snapshot: &IrSnapshot) {
        let diff = match &ir::renumbered_after(snapshot, snapshot) {
            Some(after) => {
                // A diff that times out is still correct, but may be longer than it needs to be.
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
        let mut shown = Vec::from_iter(lines.by_ref().take(MAX_LINES)).join("\n");
        if let rest @ 1.. = lines.count() {
            shown += &format!("\n@@ {rest} more lines are left out. @@");
        }
        self.diffs.insert(snapshot.run.0, shown);
    }
}

fn cap<T>(items: &mut Vec<T>, most: usize, what: &str, notes: &mut Vec<String>) {
    let count = items.len();
    if count > most {
        notes.push(format!("This page has the first {most} of {count} {what}."));
        items.truncate(most);
    }
}
