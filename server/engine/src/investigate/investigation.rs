//! Holds what bisecting, reducing and debugging share: one pipeline on one input.

use std::sync::Arc;

use parking_lot::Mutex;
use passlens_ide::Snapshot;
use passlens_ide::trace::RunView;
use passlens_protocol::{IrSnapshot, Job, JobEnd, Outcome, RunId, TraceLevel};
use passlens_syntax::Invocation;

use super::case::Reduction;
use crate::engine::Engine;
use crate::error::Error;
use crate::llvm::toolchain::Toolchain;
use crate::session::Session;
use crate::settings::Language;

/// A callback that receives a short description of the current step.
pub type ProgressCallback<'a> = &'a (dyn Fn(String) + Sync);

/// One pipeline on one input. Dropping a future of its methods ends every process of that work.
pub struct Investigation {
    pub(super) snapshot: Snapshot,
    pub(super) pipeline: usize,
    pub(super) input: usize,
    pub(super) session: Session,
    pub(super) toolchain: Arc<Toolchain>,
    /// The progress of a reduction, which survives when the reduction is cancelled.
    pub(super) reduction: Mutex<Reduction>,
    /// The name that a reduced case gets stands for this language, if the name is known.
    pub(super) saved_as: Option<Language>,
}

impl Investigation {
    pub async fn open(
        engine: &Engine,
        snapshot: &Snapshot,
        pipeline: usize,
        input: usize,
    ) -> Result<Self, Error> {
        Ok(Self {
            session: engine.session(snapshot, pipeline, input).await?,
            toolchain: engine.toolchain_of(snapshot, pipeline).await?,
            snapshot: snapshot.clone(),
            pipeline,
            input,
            reduction: Mutex::default(),
            saved_as: None,
        })
    }

    /// Runs the pipeline and returns its pass runs, which may end in a crash.
    pub async fn trace(&self) -> Result<Outcome, Error> {
        let outcome = self.session.run(&self.traced_job()).await?;
        match outcome.end {
            Some(JobEnd::Rejected(rejection)) => Err(Error::Rejected(rejection)),
            _ => Ok(outcome),
        }
    }

    /// Pairs an outcome of this pipeline with the snapshot, so that it can be described.
    pub fn run_view<'s>(&'s self, outcome: &'s Outcome) -> Result<RunView<'s>, Error> {
        RunView::with_result(&self.snapshot, self.pipeline, self.input, outcome)
            .ok_or_else(|| Error::unsupported("the pipeline has no input"))
    }

    pub(super) fn text(&self) -> &str {
        &self.invocation().pipeline.text
    }

    pub fn invocation(&self) -> &Invocation {
        &self.snapshot.pipelines[self.pipeline].invocation
    }

    pub(super) fn traced_job(&self) -> Job {
        Job {
            watch: TraceLevel::Trace,
            ..self.session.job(self.text())
        }
    }

    /// Returns the whole module before and after a pass run, under the flags of `session`.
    pub(super) async fn ir_around(
        &self,
        session: &Session,
        run: RunId,
    ) -> Result<IrSnapshot, Error> {
        let job = Job {
            snapshots: vec![run],
            whole_snapshots: true,
            ..self.traced_job()
        };
        let snapshot = session.run(&job).await?.snapshots.pop();
        snapshot.ok_or_else(nondeterministic)
    }
}

pub(super) fn nondeterministic() -> Error {
    Error::unsupported("a pass is not deterministic: the pipeline behaved differently when rerun")
}

/// Creates a temporary folder for files that another program reads.
pub(super) fn scratch_folder() -> Result<tempfile::TempDir, Error> {
    tempfile::TempDir::with_prefix("passlens-").map_err(unwritable)
}

pub(super) fn unwritable(error: std::io::Error) -> Error {
    let folder = std::env::temp_dir();
    Error::Unsupported(format!("cannot write to {}: {error}", folder.display()))
}
