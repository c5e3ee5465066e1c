//! Runs jobs on one module, under one set of flags and plugins.

mod builds;
mod checkpoint;
mod file_check;
mod mir_edits;
pub(crate) mod module_cache;
pub(crate) mod module_spec;
mod parallel_audit;
pub(crate) mod paused_replay;
mod printing;
pub(crate) mod stream;
mod text_edits;

use std::path::PathBuf;
use std::sync::Arc;

use passlens_protocol::{
    Job, JobEnd, LoadRequest, LoadResult, Outcome, OutputKind, ParseError, Request, RunId,
    TerminationCause, TraceLevel,
};
use passlens_syntax::ir::Module;
use passlens_syntax::{Invocation, Tool};
use passlens_worker::Process;
use serde::de::DeserializeOwned;

use module_cache::{CachedModule, ModuleCache};
use module_spec::{ModuleInput, ModuleSpec};
use stream::Observer;

use crate::error::Error;
use crate::files::dependencies::FileDependencies;
use crate::key::Key;
use crate::limits;
use crate::worker::{ask, retry_if_lost};

/// A session is cheap to clone. Dropping the future of a job kills that job.
#[derive(Clone)]
pub struct Session {
    spec: Arc<ModuleSpec>,
    cache: Arc<ModuleCache>,
    /// A large module is parsed once, and each job is a fork.
    cached: Option<Arc<CachedModule>>,
}

impl Session {
    /// Returns a job with no tracing, no output and the user's time limit.
    pub fn job(&self, pipeline: &str) -> Job {
        self.spec.job(pipeline)
    }

    /// Runs a job. A crash, a time-out or a rejected pipeline is the outcome's ending, not an
    /// error.
    pub async fn run(&self, job: &Job) -> Result<Outcome, Error> {
        self.symbolize(self.run_unsymbolized(job, &|_| {}).await)
            .await
    }

    /// Runs a job without finding the source lines of a crash, which can take longer than the job.
    pub(crate) async fn run_unsymbolized(
        &self,
        job: &Job,
        observer: Observer<'_>,
    ) -> Result<Outcome, Error> {
        retry_if_lost(|| async {
            let (loaded, process) = self.open().await?;
            let mut process = process.ok_or_else(|| Error::invalid(&loaded))?;
            let mut outcome = Outcome::default();
            outcome.refused = loaded.refused.clone();
            stream::run(&mut process, job, outcome, observer).await
        })
        .await
    }

    /// Returns the module after the pipeline, as `opt -S` prints it.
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
        job.output = OutputKind::Module;
        // Unboxed, this future makes those of its callers too large for a debug build's stack.
        let output = stream::output(Box::pin(self.run(&job)).await?)?;
        let lossy = |it: std::string::FromUtf8Error| String::from_utf8_lossy(it.as_bytes()).into();
        Ok(String::from_utf8(output).unwrap_or_else(lossy))
    }

    /// Reruns the pipeline as far as these pass runs, to get the IR before and after each.
    pub async fn replay(
        &self,
        pipeline: &str,
        runs: Vec<RunId>,
        whole_module: bool,
    ) -> Result<Outcome, Error> {
        let job = Job {
            watch: TraceLevel::Audit,
            snapshots: runs,
            whole_snapshots: whole_module,
            ..self.job(pipeline)
        };
        self.run(&job).await
    }

    /// Sends one request about the loaded module, and deserializes the answer's content as `T`.
    pub async fn request<T: DeserializeOwned>(
        &self,
        request: &Request,
        payload: Option<&[u8]>,
    ) -> Result<T, Error> {
        retry_if_lost(|| async {
            let (loaded, process) = self.open().await?;
            let mut process = process.ok_or_else(|| Error::invalid(&loaded))?;
            let answer = ask(&mut process, request, payload);
            let answer = self.spec.with_timeout(answer).await;
            self.release(process).await;
            answer
        })
        .await
    }

    /// Returns a session with the same flags and plugins on another module, as text or bitcode.
    pub fn with_text(&self, text: impl Into<Vec<u8>>) -> Session {
        let mut spec = ModuleSpec::clone(&self.spec);
        spec.input = ModuleInput::Bytes(text.into().into());
        spec.upstream.clear();
        Session::new(spec, &self.cache)
    }

    /// Does the same for a text of MIR. The session's tool must be `llc`.
    pub fn with_mir(&self, text: &str) -> Session {
        self.with_text(text).reading_mir(true)
    }

    /// Returns a session on the same module with other flags.
    pub fn with_flags(&self, flags: Vec<String>) -> Session {
        let mut spec = ModuleSpec::clone(&self.spec);
        spec.load.flags = flags;
        Session::new(spec, &self.cache)
    }

    /// Returns a session of `opt` without flags on the same module, which must be IR.
    pub fn as_plain_opt(&self) -> Session {
        let mut spec = ModuleSpec::clone(&self.spec);
        module_spec::set_command(&mut spec.load, &Invocation::default());
        Session::new(spec, &self.cache)
    }

    /// Returns a session of `llc` on the same module, which it reads as MIR or else as IR.
    pub(crate) fn reading_mir(&self, is_mir: bool) -> Session {
        let mut spec = ModuleSpec::clone(&self.spec);
        spec.load.is_mir = is_mir;
        Session::new(spec, &self.cache)
    }

    pub fn tool(&self) -> Tool {
        module_spec::tool_of(&self.spec.load)
    }

    /// Returns a session in which each job parses the module, which is quickest for one job.
    pub fn uncached(&self) -> Session {
        let mut spec = ModuleSpec::clone(&self.spec);
        spec.load.lcssa = false;
        Session {
            spec: Arc::new(spec),
            cache: self.cache.clone(),
            cached: None,
        }
    }

    /// Returns the pipeline's input: the text, or the output of an earlier `opt |`.
    pub(crate) async fn input(&self) -> Result<Vec<u8>, Error> {
        Ok(self.spec.payload().await?.1.into_owned())
    }

    /// Returns the input of the command before this one in the pipe.
    pub(crate) async fn upstream_input(&self) -> Result<Vec<u8>, Error> {
        let mut spec = ModuleSpec::clone(&self.spec);
        spec.upstream.pop();
        Ok(spec.payload().await?.1.into_owned())
    }

    pub fn load_request(&self) -> &LoadRequest {
        &self.spec.load
    }

    pub(crate) fn plugins(&self) -> &[PathBuf] {
        &self.spec.worker.plugins
    }

    pub(crate) fn new(spec: ModuleSpec, cache: &Arc<ModuleCache>) -> Session {
        let spec = Arc::new(spec);
        let cached = spec.tree().is_some_and(is_large).then(|| cache.get(&spec));
        Session {
            spec: cached.as_ref().map_or(spec, |it| it.spec.clone()),
            cache: cache.clone(),
            cached,
        }
    }

    /// Returns a session with the same commands on `input`, whose module gets this name.
    pub(crate) fn with_module(&self, name: String, input: ModuleInput) -> Session {
        let mut spec = ModuleSpec::clone(&self.spec);
        // The size is rounded, so that editing a comment does not change the limit and the key.
        let default = limits::memory_mib(input.bytes().len().next_power_of_two());
        spec.load.memory_mib = spec.memory_mib.unwrap_or(default);
        spec.load.refuses_newer_bitcode = matches!(input, ModuleInput::Bitcode(..));
        (spec.load.name, spec.input) = (name, input);
        Session::new(spec, &self.cache)
    }

    /// Returns a session for parsing pipelines, which depends only on the target and the flags.
    pub(crate) fn for_target(&self, target: Arc<Module>) -> Session {
        self.on_empty_ir()
            .with_module(String::new(), ModuleInput::Tree(target))
    }

    /// Returns a session with the same tool, flags and plugins on an empty module of IR.
    pub(crate) fn on_empty_ir(&self) -> Session {
        let mut spec = ModuleSpec::clone(&self.spec);
        spec.input = ModuleInput::Bytes(Arc::default());
        spec.upstream.clear();
        (spec.load.is_mir, spec.load.output_name) = (false, None);
        Session::new(spec, &self.cache)
    }

    /// Whether the module is piped through other commands, and so does not match the text.
    pub(crate) fn is_piped(&self) -> bool {
        !self.spec.upstream.is_empty()
    }

    pub(crate) fn files(&self) -> &FileDependencies {
        &self.spec.files
    }

    pub(crate) fn key(&self) -> Key {
        self.spec.key()
    }

    /// Identifies the LLVM and the plugins.
    pub(crate) fn worker_key(&self) -> Key {
        self.spec.worker.key
    }

    pub(crate) fn is_large(&self) -> bool {
        self.cached.is_some()
    }

    /// Returns the text that LLVM's offsets refer to, whose comments may be out of date.
    pub(crate) fn tree(&self) -> Option<&Arc<Module>> {
        self.spec.tree()
    }

    /// Has the worker keep forks ready, because a user will wait for more jobs like this one.
    pub(crate) fn keep_spare_forks(&self) {
        self.spec.worker.keep_spares();
    }

    /// Ends a job's process. Spare forks are made only now, so that they do not slow the job down.
    async fn release(&self, used: Process) {
        if self.spec.for_editor {
            self.spec.worker.replace(used).await;
        }
    }

    /// Loads the module, and returns LLVM's diagnostics and, if the IR is valid, the process.
    pub(crate) async fn open(&self) -> Result<(Arc<LoadResult>, Option<Process>), Error> {
        match &self.cached {
            Some(cached) => {
                self.cache.mark_used(cached);
                cached.fork().await
            }
            None => self.spec.start().await,
        }
    }

    /// Runs a job so that its output has the tool's own error messages. Those quote source lines,
    /// so `input` must be the exact text, comments included.
    pub(crate) async fn run_as_tool(
        &self,
        input: ModuleInput,
        job: &Job,
    ) -> Result<Outcome, Error> {
        let mut spec = ModuleSpec::clone(&self.spec);
        spec.input = input;
        retry_if_lost(|| spec.run_as_tool(job)).await
    }

    /// Returns the parse errors after `first`, at most one in each top-level item.
    pub(crate) async fn more_parse_errors(&self, first: &ParseError) -> Vec<ParseError> {
        let mut errors = Vec::new();
        while errors.len() < limits::PARSE_ERRORS
            && let Some(next) = self.spec.error_after(errors.last().unwrap_or(first)).await
        {
            errors.push(next);
        }
        errors
    }

    /// Runs an audited job on `process`. If an audit crashes, it reruns the job without audits. If
    /// the output is invalid and no pass was blamed, it reruns the job with thorough audits. In an
    /// editor, it also prepares for the next edit.
    pub(crate) async fn audit(
        &self,
        mut process: Process,
        job: &Job,
        observer: Observer<'_>,
    ) -> Result<Outcome, Error> {
        let outcome = match self.cached.as_ref().filter(|_| self.spec.for_editor) {
            _ if self.audits_in_parallel() => {
                Box::pin(self.audit_in_parallel(process, job, observer)).await?
            }
            Some(cached) => {
                let (checkpoints, size) = (cached.checkpoints(), self.spec.bytes().len());
                checkpoints.run(process, size, job, observer).await?
            }
            None => {
                let outcome = stream::run(&mut process, job, Outcome::default(), observer).await?;
                self.keep_spare_forks();
                self.release(process).await;
                outcome
            }
        };
        let watch = match outcome
            .termination()
            .map(|it| (it.cause, it.caused_by_finding))
        {
            Some((TerminationCause::Audit, _)) => TraceLevel::Trace,
            Some((TerminationCause::InvalidOutput, None)) => TraceLevel::Thorough,
            _ => return self.symbolize(Ok(outcome)).await,
        };
        let job = Job {
            watch,
            ..job.clone()
        };
        let again = self.run_unsymbolized(&job, observer).await;
        let mut again = self.symbolize(again).await?;
        // Both jobs number their pass runs alike, so the findings before the crash still hold.
        if watch == TraceLevel::Trace {
            let runs = again.runs.len();
            again.findings = outcome.findings;
            again.findings.retain(|it| it.run.index() < runs);
        }
        Ok(again)
    }

    async fn symbolize(&self, result: Result<Outcome, Error>) -> Result<Outcome, Error> {
        let mut outcome = match result {
            Err(Error::Rejected(rejection)) => stream::rejected(rejection),
            result => result?,
        };
        if let Some(JobEnd::Terminated(termination)) = &mut outcome.end {
            self.spec.worker.symbolize(termination).await;
        }
        Ok(outcome)
    }
}

pub(crate) fn is_large(tree: &Arc<Module>) -> bool {
    tree.text().len() >= limits::LARGE_MODULE
}
