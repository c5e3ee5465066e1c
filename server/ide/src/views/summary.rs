//! Summarises the state of one pipeline run: running, done, failed or blocked.

use passlens_protocol::{JobEnd, Outcome};
use passlens_syntax::{Invocation, Tool};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::faults::faults;
use crate::{Blocked, Freshness, PipelineRun, Snapshot};

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Summary {
    state: SummaryState,
    /// The note says why the run failed or is blocked.
    note: Option<String>,
    /// The progress goes from 0 to 1.
    progress: f32,
    runs: usize,
    faults: usize,
    nanos: u64,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
enum SummaryState {
    Running,
    Done,
    Failed,
    Blocked,
}

pub fn summary(snapshot: &Snapshot, pipeline_run: &PipelineRun) -> Summary {
    let empty = Outcome::default();
    let outcome = pipeline_run.outcome.as_deref().unwrap_or(&empty);
    let current = (pipeline_run.freshness == Freshness::Current).then_some(outcome);
    let end = current.and_then(|it| it.end.as_ref());
    let (state, note) = match (why_blocked(pipeline_run), end) {
        (Some(reason), _) => (SummaryState::Blocked, Some(reason)),
        (_, Some(JobEnd::Done)) => (SummaryState::Done, None),
        (_, Some(JobEnd::Rejected(it))) => {
            (SummaryState::Blocked, Some(it.message.trim().to_owned()))
        }
        (_, Some(JobEnd::Terminated(termination))) => {
            let place = termination
                .pass
                .as_ref()
                .map(|it| format!("stopped in {it}"));
            (SummaryState::Failed, place.or(Some("stopped".into())))
        }
        _ if snapshot.settled => (
            SummaryState::Blocked,
            Some("the pipeline has errors".into()),
        ),
        _ => (SummaryState::Running, None),
    };
    let top = outcome.children(None).filter_map(|it| outcome[it].end());
    Summary {
        state,
        note,
        progress: current.map_or(0.0, |it| f32::from(it.progress) / 1000.0),
        runs: outcome.runs.len(),
        faults: faults(outcome).len(),
        nanos: top.map(|it| it.nanos).sum(),
    }
}

/// Returns the pipeline text or, under the legacy pass manager, the flags that name the passes. For
/// `llc`, whose passes depend on all its flags, it returns the command.
pub fn pipeline_text(invocation: &Invocation) -> String {
    if invocation.tool == Tool::Llc {
        let mut words = invocation.flag_texts();
        words.insert(0, invocation.tool.to_string());
        let pipeline = Some(&invocation.pipeline).filter(|it| !it.is_empty());
        words.extend(pipeline.map(|it| format!("-passes={}", it.text)));
        return words.join(" ");
    }
    match invocation.pipeline.is_empty() {
        true => invocation.flag_texts().join(" "),
        false => invocation.pipeline.text.clone(),
    }
}

/// Returns the functions that passes ran on, in the order of their first run.
pub fn functions(outcome: &Outcome) -> Vec<&str> {
    let mut seen = FxHashSet::default();
    let all = outcome.units.iter().flat_map(|it| &it.functions);
    all.map(String::as_str)
        .filter(|it| seen.insert(*it))
        .collect()
}

fn why_blocked(pipeline_run: &PipelineRun) -> Option<String> {
    let input = match &pipeline_run.input {
        Ok(input) => input,
        Err(it) if it.is_pending => return None,
        Err(it) => return Some(format!("{}: {}", it.path.display(), it.message)),
    };
    match &pipeline_run.blocked {
        Some(Blocked::Untrusted(path)) => Some(format!("{} is not allowed", path.display())),
        Some(Blocked::Forbidden(it)) => Some(format!("{} is not allowed", it.subject)),
        Some(Blocked::Toolchain(why) | Blocked::Limit(why) | Blocked::Unsupported(why)) => {
            Some(why.clone())
        }
        Some(Blocked::Cancelled) => Some("cancelled".into()),
        None => {
            let is_invalid = input.loaded.as_ref().is_some_and(|it| !it.is_runnable());
            let language = if input.mir.is_some() { "MIR" } else { "IR" };
            (is_invalid && input.freshness != Freshness::OutOfDate)
                .then(|| format!("the {language} has errors"))
        }
    }
}
