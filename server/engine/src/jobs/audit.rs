//! Runs the main job behind a snapshot, which loads one module and audits one pipeline on it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use passlens_protocol::{
    AnalysisEvent, IrPosition, Job, LoadResult, Outcome, ParseError, PassRun, TerminationCause,
};
use passlens_syntax::ir::Module;

use super::cache::{JobValue, ResultSlot};
use crate::error::Error;
use crate::session::Session;
use crate::session::stream::rejected;
use crate::worker::retry_if_lost;

#[derive(Clone, Default)]
pub(crate) struct JobResult {
    pub parsed: Option<Arc<ParseResult>>,
    /// The outcome has no ending while the job runs.
    pub outcome: Option<Arc<Outcome>>,
    pub error: Option<Error>,
    /// How long loading the module and running the pipeline took.
    pub cost: Option<Duration>,
}

/// What LLVM's parser and verifier report about a text.
pub(crate) struct ParseResult {
    pub loaded: Arc<LoadResult>,
    pub more_parse_errors: Vec<ParseError>,
    /// The version of the text that the offsets of the parse errors refer to, if there are any.
    pub tree: Option<Arc<Module>>,
}

/// Without a job, the module is only loaded.
pub(crate) async fn run(session: &Session, job: Option<&Job>, slot: &ResultSlot<JobResult>) {
    match retry_if_lost(|| attempt(session, job, slot)).await {
        Ok(()) => {}
        Err(Error::Rejected(rejection)) => {
            slot.update(|it| it.outcome = Some(Arc::new(rejected(rejection))));
        }
        Err(error) => slot.update(|it| (it.outcome, it.error) = (None, Some(error))),
    }
}

async fn attempt(
    session: &Session,
    job: Option<&Job>,
    slot: &ResultSlot<JobResult>,
) -> Result<(), Error> {
    let started = Instant::now();
    let (loaded, process) = session.open().await?;
    match session.is_piped() {
        true if process.is_none() => {
            let error = Error::invalid(&loaded);
            let reason = format!("the earlier command in the pipe prints unusable IR: {error}");
            return Err(Error::Unsupported(reason));
        }
        true => {}
        false => record_parse(session, loaded, slot).await,
    }
    let (Some(process), Some(job)) = (process, job) else {
        return Ok(());
    };

    let shown = Mutex::new((Duration::ZERO, 0));
    let observer = |outcome: &Outcome| {
        slot.report_progress(outcome.progress);
        // Publishing copies the whole outcome so far, so the intervals grow.
        let now = (started.elapsed(), outcome.findings.len());
        let mut shown = shown.lock();
        if now.0 > shown.0 * 2 || (now.1 > shown.1 && now.0 > shown.0.mul_f32(1.1)) {
            *shown = now;
            let outcome = finalize(session, outcome.clone());
            slot.update(|it| it.outcome = Some(outcome));
        }
    };
    let audit = session.audit(process, job, &observer);
    let outcome = finalize(session, audit.await?);
    slot.update(|it| (it.outcome, it.cost) = (Some(outcome), Some(started.elapsed())));
    Ok(())
}

async fn record_parse(session: &Session, loaded: Arc<LoadResult>, slot: &ResultSlot<JobResult>) {
    let mut parsed = ParseResult {
        loaded,
        more_parse_errors: Vec::new(),
        tree: None,
    };
    if let Some(first) = &parsed.loaded.parse_error {
        parsed.more_parse_errors = session.more_parse_errors(first).await;
        parsed.tree = session.tree().cloned();
    }
    slot.update(|it| it.parsed = Some(Arc::new(parsed)));
}

pub(super) fn finalize(session: &Session, mut outcome: Outcome) -> Arc<Outcome> {
    if session.is_piped() {
        relocate_outcome(&mut outcome, |_| None);
    }
    outcome.runs.shrink_to_fit();
    outcome.analysis_events.shrink_to_fit();
    Arc::new(outcome)
}

impl JobValue for JobResult {
    fn cache_size(&self) -> Option<usize> {
        let termination = self.outcome.as_ref().and_then(|it| it.termination());
        let may_differ = termination.is_some_and(|it| {
            use TerminationCause::{JobTimeout, Memory, Timeout};
            matches!(it.cause, Timeout | JobTimeout | Memory)
        });
        if may_differ || self.error.is_some() {
            return None;
        }
        let tree = self.parsed.as_ref().and_then(|it| it.tree.as_ref());
        let text = tree.map_or(0, |it| 3 * it.text().len());
        Some(text + self.outcome.as_deref().map_or(0, size_in_bytes))
    }
}

impl JobValue for Option<Arc<Outcome>> {
    fn cache_size(&self) -> Option<usize> {
        self.as_deref()
            .filter(|it| it.termination().is_none())
            .map(size_in_bytes)
    }
}

fn size_in_bytes(outcome: &Outcome) -> usize {
    /// This estimates the bytes of one entry, including its strings.
    const TABLE_ENTRY: usize = 200;
    let entries = outcome.units.len()
        + outcome.pass_instances.len()
        + outcome.preserved_sets.len()
        + outcome.states.len() / 2;
    let printed: usize = outcome.printed.iter().map(|it| it.text.len()).sum();
    outcome.runs.len() * size_of::<PassRun>()
        + outcome.analysis_events.len() * size_of::<AnalysisEvent>()
        + (entries + 4 * outcome.findings.len()) * TABLE_ENTRY
        + outcome.output.as_ref().map_or(0, Vec::len)
        + printed
}

/// Maps the function index of each place in an outcome, and drops a place if `position` gives None.
pub(crate) fn relocate_outcome(outcome: &mut Outcome, position: impl Fn(u32) -> Option<u32>) {
    for unit in &mut outcome.units {
        relocate_place(&mut unit.origin, &position);
    }
    for finding in &mut outcome.findings {
        let values = finding.problem.values.iter_mut();
        values.for_each(|it| relocate_place(&mut it.origin, &position));
    }
    outcome.polly.relocate(|place| {
        let function = position(place.function)?;
        Some(IrPosition { function, ..place })
    });
}

pub(crate) fn relocate_place(
    place: &mut Option<IrPosition>,
    position: impl Fn(u32) -> Option<u32>,
) {
    *place = place.and_then(|place| {
        let function = position(place.function)?;
        Some(IrPosition { function, ..place })
    });
}
