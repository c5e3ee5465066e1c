//! Follows the instructions of a function through a pipeline run, for hovers and remarks.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use lru::LruCache;
use parking_lot::Mutex;
use passlens_ide::Freshness;
use passlens_ide::trace::RunView;
use passlens_protocol::{
    InstructionChangeKind, IrPosition, Job, Outcome, TraceLevel, TrackInstructions,
};
use tokio_util::task::AbortOnDropHandle;

use crate::engine::Engine;
use crate::error::Error;
use crate::inspect::extract;
use crate::key::Key;
use crate::limits;
use crate::session::Session;

/// A pipeline that is faster than this is rerun while the user waits for a hover.
const INTERACTIVE_LIMIT: Duration = Duration::from_secs(1);

/// Caches the pipeline runs that follow instructions, since one run serves many hovers.
pub struct FollowedRunCache(Mutex<LruCache<Key, CacheEntry>>);

pub struct FollowedRun {
    pub outcome: Arc<Outcome>,
    /// This names the function if it ran without its module, so that the outcome is provisional.
    pub extracted_function: Option<String>,
}

struct CacheEntry {
    is_slow: bool,
    result: PendingOutcome,
    _task: AbortOnDropHandle<()>,
}

type PendingOutcome = Shared<BoxFuture<'static, Option<Arc<Outcome>>>>;

impl Engine {
    /// Runs the pipeline again, and follows every function through it.
    pub async fn follow(&self, view: RunView<'_>) -> Result<Arc<Outcome>, Error> {
        let piped = || Error::unsupported("its input is the output of another command");
        let session = session_of(self, view).await.ok_or_else(piped)?;
        let jobs = [true, false].map(|number_lines| job(&session, view, None, number_lines));
        Box::pin(follow(&session, jobs, view.outcome)).await
    }
}

impl Default for FollowedRunCache {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(limits::FOLLOWED_RUNS)))
    }
}

impl FollowedRunCache {
    /// Returns a run that follows every function, or None if that would be slow.
    pub async fn all_functions(&self, engine: &Engine, view: RunView<'_>) -> Option<Arc<Outcome>> {
        let is_small = view.input.text().len() < limits::FOLLOWED_WHOLE;
        (is_small && cost(view)? < INTERACTIVE_LIMIT).then_some(())?;
        self.whole_module(engine, view).await
    }

    /// Returns a run that follows every function, however long that takes.
    pub async fn whole_module(&self, engine: &Engine, view: RunView<'_>) -> Option<Arc<Outcome>> {
        self.start(engine, view, None).await?.await
    }

    /// Returns a run that follows one function, or None until the pipeline's own run has ended. A
    /// slow pipeline is rerun in the background, and meanwhile the result is that of the function
    /// alone.
    pub async fn one_function(
        &self,
        engine: &Engine,
        view: RunView<'_>,
        function: u32,
    ) -> Option<FollowedRun> {
        let whole = |outcome| FollowedRun {
            outcome,
            extracted_function: None,
        };
        if let Some(outcome) = self.all_functions(engine, view).await {
            return Some(whole(outcome));
        }
        let is_quick = cost(view)? < INTERACTIVE_LIMIT;
        let pending = self.start(engine, view, Some(function)).await?;
        if is_quick || pending.peek().is_some() {
            return pending.await.map(whole);
        }
        let (text, position) = extract(view.input, function)?;
        let session = session_of(engine, view).await?.with_text(text);
        let job = job(&session, view, Some(position), true);
        let mut outcome = session.run_unsymbolized(&job, &|_| {}).await.ok()?;
        relocate_followed(&mut outcome, position, function);
        Some(FollowedRun {
            outcome: outcome.into(),
            extracted_function: Some(view.input.tree.function(function)?.name().to_owned()),
        })
    }

    async fn start(
        &self,
        engine: &Engine,
        view: RunView<'_>,
        function: Option<u32>,
    ) -> Option<PendingOutcome> {
        let session = session_of(engine, view).await?;
        let jobs = [true, false].map(|number_lines| job(&session, view, function, number_lines));
        let key = Key::of((session.key(), &jobs[0].pipeline, function));
        let is_slow = cost(view)? >= INTERACTIVE_LIMIT;
        let mut entries = self.0.lock();
        entries.retain(|_, it| !matches!(it.result.peek(), Some(None)));
        if let Some(known) = entries.get(&key) {
            return Some(known.result.clone());
        }
        // Only one slow run may be in progress, so a new one cancels the last.
        entries.retain(|_, it| !(is_slow && it.is_slow && it.result.peek().is_none()));

        let (engine, source) = (engine.clone(), view.snapshot.source.clone());
        let real = view.run.outcome.clone()?;
        let (sender, receiver) = tokio::sync::oneshot::channel();
        let work = async move {
            tokio::select! {
                outcome = follow(&session, jobs, &real) => drop(sender.send(outcome.ok())),
                () = engine.superseded(&source) => {}
            }
        };
        let result = receiver.map(|it| it.ok().flatten()).boxed().shared();
        // The task polls the result too, so that `peek` sees it even if nobody awaits it.
        let work = futures::future::join(work, result.clone()).map(drop);
        let _task = AbortOnDropHandle::new(tokio::spawn(work));
        let entry = CacheEntry {
            is_slow,
            result: result.clone(),
            _task,
        };
        entries.put(key, entry);
        Some(result)
    }
}

/// Runs the job that gives each instruction a debug location. If those locations change what the
/// passes do, it runs the job without them instead.
async fn follow(session: &Session, jobs: [Job; 2], real: &Outcome) -> Result<Arc<Outcome>, Error> {
    let [numbered, plain] = jobs;
    let shape = |it: &passlens_protocol::PassRun| {
        (
            it.pass,
            it.end().map(|it| (it.changed, it.instruction_delta)),
        )
    };
    let mut outcome = session.run_unsymbolized(&numbered, &|_| {}).await?;
    let shapes = |it: &Outcome| Vec::from_iter(it.runs.iter().map(shape));
    if shapes(&outcome) != shapes(real) {
        outcome = session.run_unsymbolized(&plain, &|_| {}).await?;
    }
    // The last verifier may object to the made-up locations, and that is no failure of a pass.
    outcome.end = real.end.clone();
    outcome.analysis_events = Vec::new();
    Ok(outcome.into())
}

/// Returns None if the input is piped through another `opt`, and so is not the text on screen.
async fn session_of(engine: &Engine, view: RunView<'_>) -> Option<Session> {
    view.invocation().upstream.is_empty().then_some(())?;
    let session = engine.session(view.snapshot, view.pipeline, view.input_index);
    session.await.ok()
}

fn job(session: &Session, view: RunView<'_>, function: Option<u32>, number_lines: bool) -> Job {
    let mut job = Job {
        watch: TraceLevel::Trace,
        follow: Some(TrackInstructions {
            function,
            number_lines,
        }),
        ..session.job(&view.invocation().pipeline.text)
    };
    // A pass that hangs need not be waited for again.
    if job.timeout_ms != 0 && view.outcome.termination().is_some() {
        let enough = INTERACTIVE_LIMIT + 10 * cost(view).unwrap_or_default();
        job.timeout_ms = job.timeout_ms.min(enough.as_millis() as u64);
    }
    job
}

/// Returns the time that the passes took, or None unless they have run on the current text.
fn cost(view: RunView<'_>) -> Option<Duration> {
    let outcome = view.outcome;
    let has_run = outcome.end.is_some() && !outcome.runs.is_empty();
    (has_run && view.run.freshness == Freshness::Current).then_some(())?;
    let is_open = |it: &passlens_protocol::RunId| outcome[*it].end().is_none();
    let runs = outcome.runs.iter();
    let outermost = runs.filter(|it| it.parent.as_ref().is_none_or(is_open));
    let nanos = outermost.filter_map(|it| Some(it.end()?.nanos)).sum();
    Some(Duration::from_nanos(nanos))
}

/// Maps the function's index in an outcome from the extracted module to the whole one.
fn relocate_followed(outcome: &mut Outcome, from: u32, function: u32) {
    let moved =
        |place: IrPosition| (place.function == from).then_some(IrPosition { function, ..place });
    for change in &mut outcome.instruction_changes {
        change.place.function = function;
        if let InstructionChangeKind::Moved(mention)
        | InstructionChangeKind::Replaced { with: mention, .. } = &mut change.what
        {
            mention.place = mention.place.and_then(moved);
        }
    }
    // Here no callee has a definition, so the inliner's reasons are not the real ones.
    let instances = Vec::from_iter(outcome.runs.iter().map(|it| it.pass.index()));
    let is_inliner = Vec::from_iter(
        outcome
            .pass_instances
            .iter()
            .map(|it| it.pass.contains("inline")),
    );
    let remarks = &mut outcome.remarks;
    remarks.retain(|it| !is_inliner[instances[it.run.index()]]);
    for remark in remarks {
        remark.place.function = function;
        remark.inlined_at = remark.inlined_at.and_then(moved);
        for mention in &mut remark.message {
            mention.place = mention.place.and_then(moved);
        }
    }
}
