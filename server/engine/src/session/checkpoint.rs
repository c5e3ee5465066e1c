//! Reuses the unchanged start of an edited pipeline.
//!
//! A checkpoint is a process that is paused between two module passes, with its IR and its cached
//! analyses. A fork of it continues exactly as the whole pipeline would have.

use std::sync::Arc;

use parking_lot::Mutex;
use passlens_protocol::{Job, JobEnd, Outcome, OutputKind};
use passlens_syntax::pipeline::Pipeline;
use passlens_worker::{ForkServer, Process};

use super::stream;
use super::stream::Observer;
use crate::error::Error;
use crate::limits;

/// A module up to this size also gets a checkpoint at the end, in case the user appends a pass.
const MAX_SIZE_FOR_FINAL_CHECKPOINT: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Checkpoints(Mutex<History>);

#[derive(Default)]
struct History {
    /// The top-level elements of the last pipeline.
    last: Vec<String>,
    /// Each checkpoint is a fork of the one before it.
    chain: Vec<Arc<Checkpoint>>,
}

struct Checkpoint {
    prefix: Vec<String>,
    parent: ForkServer,
    outcome: Outcome,
}

impl Checkpoints {
    /// Runs a job from the last checkpoint that matches it, or else on `fresh`, which has the
    /// module loaded and has run nothing. All jobs must have the same `watch`.
    pub async fn run(
        &self,
        fresh: Process,
        module_size: usize,
        job: &Job,
        observer: Observer<'_>,
    ) -> Result<Outcome, Error> {
        let (mut process, mut outcome) = (fresh, Outcome::default());
        let elements = top_level_elements(&job.pipeline);
        // A checkpoint lacks what its passes printed, so a job with output starts afresh.
        if elements.is_empty() || job.output != OutputKind::Nothing {
            return stream::run(&mut process, job, outcome, observer).await;
        }
        let (mut chain, pauses) = self.plan(&elements, module_size);
        if let Some(checkpoint) = chain.last() {
            let reused = checkpoint.prefix.len();
            tracing::debug!("going on after {reused} of {} elements", elements.len());
            (process, outcome) = (checkpoint.parent.fork()?, checkpoint.outcome.clone());
        }
        for count in pauses {
            let prefix = Job {
                pause_after: Some(count as u32),
                ..job.clone()
            };
            outcome = stream::run(&mut process, &prefix, outcome, observer).await?;
            // If LLVM put all elements into one adaptor, the job could not pause and has ended.
            if outcome.end != Some(JobEnd::Paused) {
                return Ok(outcome);
            }
            let parent = process.into_fork_server();
            process = parent.fork()?;
            chain.push(Arc::new(Checkpoint {
                prefix: elements[..count].to_vec(),
                parent,
                outcome: outcome.clone(),
            }));
            self.0.lock().chain = chain.clone();
        }
        stream::run(&mut process, job, outcome, observer).await
    }

    /// Returns the checkpoints that match this pipeline, and the numbers of elements after which to
    /// make new ones. A new one goes just before the edited element, or at first near the end,
    /// since the next edit is likely to be there.
    fn plan(&self, elements: &[String], size: usize) -> (Vec<Arc<Checkpoint>>, Vec<usize>) {
        let mut history = self.0.lock();
        let last = std::mem::replace(&mut history.last, elements.to_vec());
        let chain = history.chain.iter();
        let chain = chain.take_while(|it| elements.starts_with(&it.prefix) && it.parent.is_alive());
        let chain: Vec<_> = chain.cloned().collect();

        let pairs = last.iter().zip(elements);
        let mut pauses = match pairs.take_while(|(old, new)| old == new).count() {
            0 => vec![elements.len() - 1],
            unchanged => vec![unchanged],
        };
        if last.is_empty() && size <= MAX_SIZE_FOR_FINAL_CHECKPOINT {
            pauses.push(elements.len());
        }
        let reused = chain.last().map_or(0, |it| it.prefix.len());
        pauses.retain(|&count| count > reused);
        pauses.truncate(limits::CHECKPOINTS - chain.len());
        (chain, pauses)
    }
}

fn top_level_elements(text: &str) -> Vec<String> {
    let pipeline = Pipeline::parse_str(text);
    let top_level = pipeline.children(None).map(|id| pipeline.text_of(id));
    top_level.collect()
}
