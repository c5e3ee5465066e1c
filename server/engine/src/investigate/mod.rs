//! From a fault to its cause: bisecting a pipeline, reducing a case, and stopping in a debugger.

mod bisect;
mod debug;
mod reduce;
mod test_command;
mod user_test;

use std::sync::Arc;

use passlens_ide::Snapshot;
use passlens_ide::run::Tried;
use passlens_protocol::{Job, Outcome, RunId, Watch};

pub use bisect::{Bisection, Culprit, Search};
pub use debug::Debuggee;
pub use reduce::Reduced;
pub use user_test::UserTest;

use crate::{Engine, Error, Session, Toolchain};

/// Is told in a few words what is being done.
pub type Reporter<'a> = &'a (dyn Fn(String) + Sync);

/// One pipeline on one input. Dropping a future of its methods ends every process of that work.
pub struct Investigation {
    snapshot: Snapshot,
    pipeline: usize,
    input: usize,
    session: Session,
    toolchain: Arc<Toolchain>,
    /// How far a reduction has come. It outlives the future that reduces.
    reduction: parking_lot::Mutex<Option<reduce::Reduction>>,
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
            reduction: parking_lot::Mutex::default(),
        })
    }

    /// The runs of the pipeline, numbered as everywhere. It may end in a death.
    pub async fn trace(&self) -> Result<Outcome, Error> {
        let outcome = self.session.run(&self.traced_job()).await?;
        match outcome.ending {
            Some(passlens_protocol::Ending::Rejected(rejection)) => Err(Error::Rejected(rejection)),
            _ => Ok(outcome),
        }
    }

    /// An outcome of this pipeline, with what it takes to put it into words.
    pub fn tried<'s>(&'s self, outcome: &'s Outcome) -> Result<Tried<'s>, Error> {
        Tried::with(&self.snapshot, self.pipeline, self.input, outcome)
            .ok_or_else(|| Error::Unsupported("the pipeline has no input".to_owned()))
    }

    fn text(&self) -> &str {
        let invocation = &self.snapshot.pipelines[self.pipeline].invocation;
        &invocation.pipeline.text
    }

    fn traced_job(&self) -> Job {
        Job {
            watch: Watch::Trace,
            ..self.session.job(self.text())
        }
    }

    /// The whole module around a run, under the flags of `session`.
    async fn around(
        &self,
        session: &Session,
        run: RunId,
    ) -> Result<passlens_protocol::IrSnapshot, Error> {
        let job = Job {
            snapshots: vec![run],
            whole_snapshots: true,
            ..self.traced_job()
        };
        let snapshot = session.run(&job).await?.snapshots.pop();
        snapshot.ok_or_else(not_repeatable)
    }
}

fn not_repeatable() -> Error {
    let message =
        "run again, the pipeline did something else: one of its passes is not deterministic";
    Error::Unsupported(message.to_owned())
}

/// A folder for what another program is to read. It goes when it is dropped.
fn scratch_folder() -> Result<tempfile::TempDir, Error> {
    tempfile::TempDir::with_prefix("passlens-").map_err(unwritable)
}

fn unwritable(error: std::io::Error) -> Error {
    let folder = std::env::temp_dir();
    Error::Unsupported(format!("cannot write to {}: {error}", folder.display()))
}
