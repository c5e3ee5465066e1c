//! Gives each kind of job its key, and decides when the job may start.

use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use passlens_ide::{CheckRun, IrFile, SearchState, Source};
use passlens_protocol::{
    DropAudit, FileCheckRequest, Job, LlvmInfo, Outcome, Request, TargetInfo, TargetRequest,
    TraceLevel,
};
use passlens_syntax::Invocation;
use passlens_syntax::ir::Module;
use tokio::sync::{Notify, Semaphore};

use super::audit::JobResult;
use super::cache::{JobCache, JobStatus, JobValue};
use super::file_check::CheckInput;
use super::parse_pipelines::ParsedPipelines;
use super::rebuilds::RebuildHistory;
use super::{audit, file_check, miscompiles, parse_pipelines, target_info};
use crate::error::Error;
use crate::key::Key;
use crate::session::Session;

pub(crate) struct Scheduler {
    audits: JobCache<JobResult>,
    parsed_pipelines: JobCache<Option<ParsedPipelines>>,
    llvm_infos: JobCache<Option<Arc<LlvmInfo>>>,
    target_infos: JobCache<Option<Arc<TargetInfo>>>,
    checks: JobCache<Option<Arc<CheckRun>>>,
    searches: JobCache<SearchState>,
    drop_audits: JobCache<Option<Arc<Outcome>>>,
    disassemblies: JobCache<Option<Result<IrFile, Error>>>,
    pub rebuilds: RebuildHistory,
    /// Small modules have a queue of their own, so that they never wait for a large one.
    small: Arc<Semaphore>,
    large: Arc<Semaphore>,
}

#[derive(Clone, Copy)]
pub(crate) enum Start {
    /// The job starts without waiting in a queue.
    AtOnce,
    /// The job starts when this long has passed without another edit, and a core is free.
    After(Duration),
    /// The job does not start, and only a cached result is used.
    Never,
}

impl Scheduler {
    pub fn new(wake: &Arc<Notify>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            audits: JobCache::new(wake.clone()),
            parsed_pipelines: JobCache::new(wake.clone()),
            llvm_infos: JobCache::new(wake.clone()),
            target_infos: JobCache::new(wake.clone()),
            checks: JobCache::new(wake.clone()),
            searches: JobCache::new(wake.clone()),
            drop_audits: JobCache::new(wake.clone()),
            disassemblies: JobCache::new(wake.clone()),
            rebuilds: RebuildHistory::default(),
            small: Arc::new(Semaphore::new(2 * cores + 2)),
            large: Arc::new(Semaphore::new(cores.max(2))),
        }
    }

    /// Without a job, the module is only loaded.
    pub fn audit(
        &mut self,
        session: &Session,
        job: &Option<Job>,
        start: Start,
    ) -> Option<JobStatus<JobResult>> {
        let key = Key::of((session.key(), job));
        let wait = match start {
            Start::AtOnce => None,
            Start::After(delay) => Some((delay, self.queue(session).clone())),
            Start::Never => return self.audits.finished(key),
        };
        Some(self.audits.demand(key, |slot| {
            let (session, job) = (session.clone(), job.clone());
            async move {
                let mut _permit = None;
                if let Some((delay, queue)) = wait {
                    // Even a sleep of no length lasts until the timer's next tick.
                    if !delay.is_zero() {
                        tokio::time::sleep(delay).await;
                    }
                    _permit = queue.acquire_owned().await.ok();
                }
                let pipeline = job.as_ref().map_or("nothing", |it| &it.pipeline);
                tracing::debug!("running {pipeline} on {}", session.load_request().name);
                audit::run(&session, job.as_ref(), &slot).await;
            }
        }))
    }

    /// Looks for wrong code in a pipeline or, without one, between the module's `@src` and `@tgt`.
    pub fn miscompiles(
        &mut self,
        session: &Session,
        pipeline: Option<&str>,
    ) -> JobStatus<SearchState> {
        let queue = self.queue(session).clone();
        self.searches
            .demand(Key::of((session.key(), pipeline)), |slot| {
                let (session, pipeline) = (session.clone(), pipeline.map(str::to_owned));
                async move {
                    let _permit = queue.acquire().await;
                    let found = match pipeline {
                        Some(pipeline) => miscompiles::in_pipeline(&session, &pipeline).await,
                        None => miscompiles::in_pairs(&session).await,
                    };
                    slot.update(|it| *it = found);
                }
            })
    }

    /// Runs the pipeline on a copy of the module that has every location, or every weight.
    pub fn drops(
        &mut self,
        session: &Session,
        pipeline: &str,
        audit: DropAudit,
    ) -> JobStatus<Option<Arc<Outcome>>> {
        let job = Job {
            watch: TraceLevel::Trace,
            find_drops: Some(audit),
            ..session.job(pipeline)
        };
        let queue = self.queue(session).clone();
        self.drop_audits
            .demand(Key::of((session.key(), &job)), |slot| {
                let session = session.clone();
                async move {
                    let _permit = queue.acquire().await;
                    let outcome = session.run_unsymbolized(&job, &|_| {}).await;
                    slot.update(|it| *it = outcome.ok().map(|it| audit::finalize(&session, it)));
                }
            })
    }

    /// Only the session's LLVM matters.
    pub fn disassembly(
        &mut self,
        session: &Session,
        path: &Path,
        bitcode: &Arc<Vec<u8>>,
    ) -> JobStatus<Option<Result<IrFile, Error>>> {
        let key = Key::of((session.worker_key(), path, bitcode));
        self.disassemblies.demand(key, |slot| {
            let (session, path, bitcode) = (session.clone(), path.to_owned(), bitcode.clone());
            async move {
                let parse = |it: Source| IrFile::new(it.clone(), Arc::new(Module::parse(it.text)));
                let file = session.disassemble(&path, &bitcode).await.map(parse);
                slot.update(|it| *it = Some(file));
            }
        })
    }

    fn queue(&self, session: &Session) -> &Arc<Semaphore> {
        match session.is_large() {
            true => &self.large,
            false => &self.small,
        }
    }

    /// Lists the passes and flags of the session's tool and plugins, or None if those do not load.
    pub fn llvm_info(&mut self, session: &Session) -> JobStatus<Option<Arc<LlvmInfo>>> {
        let session = session.on_empty_ir().with_flags(Vec::new());
        self.llvm_infos.demand(session.key(), |slot| async move {
            let llvm_info = session.request(&Request::LlvmInfo {}, None).await;
            slot.update(|it| *it = llvm_info.ok().map(Arc::new));
        })
    }

    /// Only the session's LLVM matters, so all documents for one target share the job.
    pub fn target_info(
        &mut self,
        session: &Session,
        target: TargetRequest,
    ) -> JobStatus<Option<Arc<TargetInfo>>> {
        let key = Key::of((session.worker_key(), &target));
        self.target_infos.demand(key, |slot| {
            let session = session.clone();
            async move {
                let target_info = target_info::run(&session, target).await;
                slot.update(|it| *it = target_info);
            }
        })
    }

    pub fn parsed_pipelines(
        &mut self,
        session: Session,
        invocation: &Arc<Invocation>,
        llvm_info: &Arc<LlvmInfo>,
    ) -> JobStatus<Option<ParsedPipelines>> {
        let pipeline = &invocation.pipeline;
        let conflicts: Vec<_> = invocation
            .extra_pipelines
            .iter()
            .map(|it| &it.pipeline)
            .collect();
        let errors = pipeline.errors.len();
        let key = Key::of((session.key(), &pipeline.text, errors, conflicts));
        self.parsed_pipelines.demand(key, |slot| {
            let (invocation, llvm_info) = (invocation.clone(), llvm_info.clone());
            let queue = self.small.clone();
            async move {
                let _permit = queue.acquire().await;
                let parsed_pipelines = parse_pipelines::run(session, &invocation, &llvm_info).await;
                slot.update(|it| *it = parsed_pipelines.ok());
            }
        })
    }

    /// `key` must cover the text `checks`, which is not hashed again, and the job that made
    /// `source`.
    pub fn file_check(
        &mut self,
        session: &Session,
        source: CheckInput,
        mut request: FileCheckRequest,
        checks: &Arc<String>,
        key: Key,
    ) -> JobStatus<Option<Arc<CheckRun>>> {
        // A job that ran out of time or memory may well end otherwise the next time.
        let termination = match &source {
            CheckInput::Ran(outcome) => outcome.termination().map(|it| it.cause as u8),
            CheckInput::ToRun { .. } => None,
        };
        let key = Key::of((key, session.key(), &request, termination));
        self.checks.demand(key, |slot| {
            let (session, checks) = (session.clone(), checks.clone());
            let queue = self.small.clone();
            async move {
                let _permit = queue.acquire().await;
                request.checks = checks.to_string();
                let checked = file_check::run(session, source, request).await;
                slot.update(|it| *it = checked.ok().map(Arc::new));
            }
        })
    }
}

impl JobValue for Option<Result<IrFile, Error>> {
    /// A text is kept only by the documents that use it.
    fn cache_size(&self) -> Option<usize> {
        None
    }
}
