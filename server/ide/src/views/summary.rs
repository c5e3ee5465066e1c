//! Summarises the state of one pipeline run: running, done, failed or blocked.

use passlens_protocol::{Ending, Outcome};
use passlens_syntax::Invocation;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::faults::faults;
use crate::{Blocked, Freshness, Snapshot, Trial};

#[derive(Debug, Serialize)]
pub struct Summary {
    state: State,
    /// The note says why the run failed or is blocked.
    note: Option<String>,
    /// The progress goes from 0 to 1.
    progress: f32,
    runs: usize,
    faults: usize,
    nanos: u64,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
enum State {
    Running,
    Done,
    Failed,
    Blocked,
}

pub fn summary(snapshot: &Snapshot, trial: &Trial) -> Summary {
    let empty = Outcome::default();
    let outcome = trial.outcome.as_deref().unwrap_or(&empty);
    let current = (trial.freshness == Freshness::Current).then_some(outcome);
    let ending = current.and_then(|it| it.ending.as_ref());
    let (state, note) = match (why_blocked(trial), ending) {
        (Some(reason), _) => (State::Blocked, Some(reason)),
        (_, Some(Ending::Done)) => (State::Done, None),
        (_, Some(Ending::Rejected(it))) => (State::Blocked, Some(it.message.trim().to_owned())),
        (_, Some(Ending::Died(death))) => {
            let place = death.pass.as_ref().map(|it| format!("stopped in {it}"));
            (State::Failed, place.or(Some("stopped".into())))
        }
        _ if snapshot.settled => (State::Blocked, Some("the pipeline has errors".into())),
        _ => (State::Running, None),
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

/// Returns the pipeline text or, under the legacy pass manager, the flags that name the passes.
pub fn pipeline_text(invocation: &Invocation) -> String {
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

fn why_blocked(trial: &Trial) -> Option<String> {
    let input = match &trial.input {
        Ok(input) => input,
        Err(it) if it.is_pending => return None,
        Err(it) => return Some(format!("{}: {}", it.path.display(), it.message)),
    };
    match &trial.blocked {
        Some(Blocked::Untrusted(path)) => Some(format!("{} is not allowed", path.display())),
        Some(Blocked::Forbidden(it)) => Some(format!("{} is not allowed", it.subject)),
        Some(Blocked::Toolchain(why) | Blocked::Limit(why) | Blocked::Unsupported(why)) => {
            Some(why.clone())
        }
        Some(Blocked::Cancelled) => Some("cancelled".into()),
        None => {
            let is_invalid = input.loaded.as_ref().is_some_and(|it| !it.is_runnable());
            (is_invalid && input.freshness != Freshness::OutOfDate)
                .then(|| "the IR has errors".into())
        }
    }
}
