//! Runs the searches for wrong code: in a pipeline, and between `@src` and `@tgt`.

use std::sync::Arc;

use passlens_ide::SearchState;
use passlens_protocol::{Job, JobEnd, MiscompileSearch, Refinement, Request, TraceLevel};

use super::cache::JobValue;
use crate::error::Error;
use crate::session::Session;

/// Runs the pipeline again, so that nothing that happens in the search can delay or lose the
/// results of the other audits.
pub(crate) async fn in_pipeline(session: &Session, pipeline: &str) -> SearchState {
    let search = async |suspects| {
        let job = Job {
            watch: TraceLevel::Trace,
            omits_runs: true,
            find_miscompiles: Some(MiscompileSearch { suspects }),
            ..session.job(pipeline)
        };
        let outcome = session.run_unsymbolized(&job, &|_| {}).await?;
        match outcome.end {
            Some(JobEnd::Terminated(termination)) => Err(Error::Terminated(Box::new(termination))),
            _ => Ok(outcome.refinement.unwrap_or_default()),
        }
    };
    state(match search(Vec::new()).await {
        Ok(found) if !found.suspects.is_empty() => search(found.suspects).await,
        result => result,
    })
}

pub(crate) async fn in_pairs(session: &Session) -> SearchState {
    match session.request(&Request::ComparePairs {}, None).await {
        // The file's own diagnostics say what is invalid.
        Err(Error::InvalidIr(_)) => SearchState::Off,
        result => state(result),
    }
}

fn state(result: Result<Refinement, Error>) -> SearchState {
    match result {
        Ok(refinement) => SearchState::Done(Arc::new(refinement)),
        Err(error) => SearchState::Failed(format!("the search failed: {error}")),
    }
}

impl JobValue for SearchState {
    fn cache_size(&self) -> Option<usize> {
        /// These estimate the bytes of one check and of one witness, including their strings.
        const CHECK: usize = 150;
        const WITNESS: usize = 10_000;
        let witnesses = self.checks().iter().filter(|it| it.witness.is_some());
        let size = self.checks().len() * CHECK + witnesses.count() * WITNESS;
        matches!(self, SearchState::Done(_)).then_some(size)
    }
}
