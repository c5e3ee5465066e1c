//! One module under one set of flags and plugins, and the jobs that can be run on it.

mod checkpoint;
mod edit;
mod recipe;
mod resident;
mod stream;

use std::path::PathBuf;
use std::sync::Arc;

use passlens_protocol::{
    DeathCause, Ending, Job, Load, Loaded, Outcome, Output, ParseError, Request, RunId, Watch,
};
use passlens_syntax::ir::Module;
use passlens_worker::Process;
use serde::de::DeserializeOwned;

pub(crate) use recipe::{Input, Recipe};
pub(crate) use resident::Residents;
pub(crate) use stream::Observer;

use crate::key::Key;
use crate::worker::{ask, retrying};
use crate::{Error, limits};
use resident::Resident;

/// Cheap to clone. Dropping the future of a job kills that job.
#[derive(Clone)]
pub struct Session {
    recipe: Arc<Recipe>,
    /// A large module is parsed once, and each job is a fork.
    resident: Option<Arc<Resident>>,
}

impl Session {
    /// A job that is not watched and has no output, with the user's time limit.
    pub fn job(&self, pipeline: &str) -> Job {
        self.recipe.job(pipeline)
    }

    /// A crash, a time-out or a pipeline that LLVM refuses is the outcome's ending, and no error.
    pub async fn run(&self, job: &Job) -> Result<Outcome, Error> {
        self.run_observed(job, &|_| {}).await
    }

    /// As [`run`](Self::run), and shows `observer` the outcome so far, a few times a second.
    pub async fn run_observed(&self, job: &Job, observer: Observer<'_>) -> Result<Outcome, Error> {
        self.conclude(self.run_quickly(job, observer).await).await
    }

    /// Gives the frames of a crash no source lines, which can take longer than the job.
    pub(crate) async fn run_quickly(
        &self,
        job: &Job,
        observer: Observer<'_>,
    ) -> Result<Outcome, Error> {
        retrying(|| async {
            let (loaded, process) = self.open().await?;
            let mut process = process.ok_or_else(|| Error::invalid(&loaded))?;
            let mut outcome = Outcome::default();
            outcome.refused = loaded.refused.clone();
            stream::run(&mut process, job, outcome, observer).await
        })
        .await
    }

    /// The module after the pipeline, as `opt -S` prints it.
    pub async fn transform(
        &self,
        pipeline: &str,
        only_function: Option<&str>,
    ) -> Result<String, Error> {
        let job = Job {
            only_function: only_function.map(str::to_owned),
            ..self.job(pipeline)
        };
        self.module_after(job).await
    }

    pub async fn module_after(&self, mut job: Job) -> Result<String, Error> {
        job.output = Output::Module;
        // Unboxed, this future makes those of its callers too large for a debug build's stack.
        let output = stream::output(Box::pin(self.run(&job)).await?)?;
        let lossy = |it: std::string::FromUtf8Error| String::from_utf8_lossy(it.as_bytes()).into();
        Ok(String::from_utf8(output).unwrap_or_else(lossy))
    }

    /// Runs the pipeline again as far as these runs, for the IR before and after each.
    pub async fn replay(
        &self,
        pipeline: &str,
        runs: Vec<RunId>,
        whole_module: bool,
    ) -> Result<Outcome, Error> {
        let job = Job {
            watch: Watch::Audit,
            snapshots: runs,
            whole_snapshots: whole_module,
            ..self.job(pipeline)
        };
        self.run(&job).await
    }

    /// Puts one request to a process that has the module loaded. `T` is what stands under the
    /// answer's name.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        request: &Request,
        payload: Option<&[u8]>,
    ) -> Result<T, Error> {
        retrying(|| async {
            let mut process = self.process().await?;
            let answer = self
                .recipe
                .in_time(ask(&mut process, request, payload))
                .await;
            self.retire(process).await;
            answer
        })
        .await
    }

    /// A process of the caller's own that has the module loaded.
    pub async fn process(&self) -> Result<Process, Error> {
        let (loaded, process) = self.open().await?;
        process.ok_or_else(|| Error::invalid(&loaded))
    }

    /// The same flags and plugins on another module, as text or bitcode.
    pub fn with_text(&self, text: impl Into<Vec<u8>>) -> Session {
        let mut recipe = Recipe::clone(&self.recipe);
        recipe.input = Input::Bytes(text.into().into());
        recipe.earlier.clear();
        Session::new(recipe)
    }

    /// The same module under other flags.
    pub fn with_flags(&self, flags: Vec<String>) -> Session {
        let mut recipe = Recipe::clone(&self.recipe);
        recipe.load.flags = flags;
        Session::new(recipe)
    }

    /// The same, but each job parses the module for itself. That is quickest for a single job.
    pub fn unshared(&self) -> Session {
        let mut recipe = Recipe::clone(&self.recipe);
        recipe.load.lcssa = false;
        Session {
            recipe: Arc::new(recipe),
            resident: None,
        }
    }

    /// The module that the pipeline is given: the text, or what an earlier `opt |` made of it.
    pub(crate) async fn input(&self) -> Result<Vec<u8>, Error> {
        Ok(self.recipe.payload().await?.1.into_owned())
    }

    pub fn load(&self) -> &Load {
        &self.recipe.load
    }

    pub fn plugins(&self) -> &[PathBuf] {
        &self.recipe.worker.plugins
    }

    pub(crate) fn new(recipe: Recipe) -> Session {
        let recipe = Arc::new(recipe);
        let is_large = recipe.tree().is_some_and(is_large);
        match is_large.then(|| recipe.worker.residents.share(&recipe)) {
            Some(resident) => Session {
                recipe: resident.recipe.clone(),
                resident: Some(resident),
            },
            None => Session {
                recipe,
                resident: None,
            },
        }
    }

    pub(crate) fn key(&self) -> Key {
        self.recipe.key()
    }

    pub(crate) fn is_large(&self) -> bool {
        self.resident.is_some()
    }

    /// The text that LLVM's offsets count in. Its comments may be those of an earlier version.
    pub(crate) fn tree(&self) -> Option<&Arc<Module>> {
        self.recipe.tree()
    }

    /// Says that a user waits for jobs like this one, time and again.
    pub(crate) fn expect_more(&self) {
        self.recipe.worker.keep_spares();
    }

    /// Called as a job ends, so that warming up takes nothing from it.
    async fn retire(&self, used: Process) {
        if self.recipe.for_editor {
            self.recipe.worker.replace(used).await;
        }
    }

    /// What LLVM thinks of the module, and a process that has it loaded if it can be run.
    pub(crate) async fn open(&self) -> Result<(Arc<Loaded>, Option<Process>), Error> {
        match &self.resident {
            Some(resident) => resident.fork().await,
            None => self.recipe.start().await,
        }
    }

    /// For a job that `opt` may refuse, with this very text, since its words quote lines.
    pub(crate) async fn run_as_opt(&self, tree: Arc<Module>, job: &Job) -> Result<Outcome, Error> {
        let mut recipe = Recipe::clone(&self.recipe);
        recipe.input = Input::Tree(tree);
        retrying(|| recipe.run_as_opt(job)).await
    }

    /// The parse errors after `first`, at most one in each item.
    pub(crate) async fn more_parse_errors(&self, first: &ParseError) -> Vec<ParseError> {
        let mut errors = Vec::new();
        while errors.len() < limits::PARSE_ERRORS
            && let Some(next) = self
                .recipe
                .error_after(errors.last().unwrap_or(first))
                .await
        {
            errors.push(next);
        }
        errors
    }

    /// Runs an audited job on `process`, and again with other means if it ends without a culprit.
    /// In an editor, it also prepares for the next version of the module or the pipeline.
    pub(crate) async fn audit(
        &self,
        mut process: Process,
        job: &Job,
        observer: Observer<'_>,
    ) -> Result<Outcome, Error> {
        let outcome = match self.resident.as_ref().filter(|_| self.recipe.for_editor) {
            Some(resident) => resident.checkpoints().run(process, job, observer).await?,
            None => {
                let outcome = stream::run(&mut process, job, Outcome::default(), observer).await?;
                self.expect_more();
                self.retire(process).await;
                outcome
            }
        };
        let watch = match outcome.death().map(|it| (it.cause, it.victim_of)) {
            Some((DeathCause::Audit, _)) => Watch::Trace,
            Some((DeathCause::InvalidOutput, None)) => Watch::Thorough,
            _ => return self.conclude(Ok(outcome)).await,
        };
        let job = Job {
            watch,
            ..job.clone()
        };
        let mut again = self.run_observed(&job, observer).await?;
        // Runs are numbered alike, and what the audits found before one of them died still holds.
        if watch == Watch::Trace {
            let runs = again.runs.len();
            again.findings = outcome.findings;
            again.findings.retain(|it| it.run.index() < runs);
        }
        Ok(again)
    }

    async fn conclude(&self, result: Result<Outcome, Error>) -> Result<Outcome, Error> {
        let mut outcome = match result {
            Err(Error::Rejected(rejection)) => stream::rejected(rejection),
            result => result?,
        };
        if let Some(Ending::Died(death)) = &mut outcome.ending {
            self.recipe.worker.symbolize(death).await;
        }
        Ok(outcome)
    }
}

pub(crate) use stream::rejected;

pub(crate) fn is_large(tree: &Arc<Module>) -> bool {
    tree.text().len() >= limits::LARGE_MODULE
}
