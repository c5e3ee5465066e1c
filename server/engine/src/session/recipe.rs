//! All that it takes to give a process a module, and doing so.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use passlens_protocol::{
    Death, DeathCause, Event, Job, Load, Loaded, Outcome, Output, ParseError, Request,
};
use passlens_syntax::Stage;
use passlens_syntax::ir::{Module, is_unresolved_at_end};
use passlens_worker::Process;

use super::stream;
use crate::files::UsedFiles;
use crate::key::Key;
use crate::worker::{Worker, unexpected};
use crate::{Error, limits};

#[derive(Clone)]
pub(crate) struct Recipe {
    pub worker: Arc<Worker>,
    pub load: Load,
    pub input: Input,
    /// The `opt` commands that the input is piped through first, each with its own LLVM.
    pub earlier: Vec<(Stage, Arc<Worker>)>,
    /// The plugins, and the files that flags and passes read, such as profiles.
    pub files: UsedFiles,
    pub timeout: Duration,
    /// As in the settings.
    pub for_editor: bool,
}

#[derive(Clone)]
pub(crate) enum Input {
    Tree(Arc<Module>),
    Bytes(Arc<Vec<u8>>),
}

impl Recipe {
    /// Comments and white space do not count.
    pub fn key(&self) -> Key {
        let input = match &self.input {
            Input::Tree(tree) => Key::of(tree.meaning()),
            Input::Bytes(bytes) => Key::of(bytes),
        };
        let setting = (self.worker.key, &self.load, &self.files, self.timeout);
        let earlier = Vec::from_iter(self.earlier.iter().map(|(stage, it)| (stage, it.key)));
        Key::of((setting, input, earlier))
    }

    pub fn tree(&self) -> Option<&Arc<Module>> {
        match &self.input {
            Input::Tree(tree) => Some(tree),
            Input::Bytes(_) => None,
        }
    }

    pub fn job(&self, pipeline: &str) -> Job {
        Job {
            pipeline: pipeline.to_owned(),
            timeout_ms: self.timeout.as_micros().div_ceil(1000) as u64,
            ..Job::default()
        }
    }

    /// What LLVM thinks of the module, and the process that holds it if it can be run.
    pub async fn start(&self) -> Result<(Arc<Loaded>, Option<Process>), Error> {
        tracing::debug!("reading {}", self.load.name);
        let (load, payload) = self.payload().await?;
        self.load(load, &payload).await
    }

    /// The input after the earlier commands of the pipe, and how to load that.
    pub async fn payload(&self) -> Result<(Load, Cow<'_, [u8]>), Error> {
        let mut payload = without_bom(self.bytes());
        let mut load = self.load.clone();
        for (stage, worker) in &self.earlier {
            load.flags = stage.flags.clone();
            let recipe = Recipe {
                worker: worker.clone(),
                ..self.clone()
            };
            payload = Cow::Owned(recipe.pipe(stage, &load, &payload).await?);
            load.name = "<stdin>".to_owned();
        }
        load.flags = self.load.flags.clone();
        Ok((load, payload))
    }

    /// Reads the module and runs the job as `opt` does, so that the job's output has `opt`'s words
    /// for a refusal of either.
    pub async fn run_as_opt(&self, job: &Job) -> Result<Outcome, Error> {
        let (mut load, payload) = self.payload().await?;
        load.output = job.output;
        let mut process = self.fork().await?;
        process.send(&Request::Load(load), Some(&payload)).await;
        let outcome = stream::run(&mut process, job, Outcome::default(), &|_| {});
        self.in_time(outcome).await
    }

    /// The parse error that LLVM would find next, if it did not stop at `last`.
    pub async fn error_after(&self, last: &ParseError) -> Option<ParseError> {
        let text = self.tree()?.text_past(last.offset?, &last.message)?;
        let payload = without_bom(text.as_bytes());
        let (loaded, _) = self.load(self.load.clone(), &payload).await.ok()?;
        let next = loaded.parse_error.clone()?;
        (next.offset > last.offset && !is_unresolved_at_end(&next.message)).then_some(next)
    }

    async fn fork(&self) -> Result<Process, Error> {
        let mut process = self.worker.fork().await?;
        process.record_lookups(self.files.recorder());
        Ok(process)
    }

    async fn load(
        &self,
        mut load: Load,
        payload: &[u8],
    ) -> Result<(Arc<Loaded>, Option<Process>), Error> {
        load.in_background = self.for_editor && payload.len() >= limits::BACKGROUND_MODULE;
        let mut process = self.fork().await?;
        let answer = self.in_time(async {
            process.send(&Request::Load(load), Some(payload)).await;
            Ok(process.receive().await?.event)
        });
        let loaded = match answer.await? {
            Event::Loaded(loaded) => loaded,
            event => match unexpected(event) {
                Error::Died(death) => self.explain(*death)?,
                error => return Err(error),
            },
        };
        let process = loaded.is_runnable().then_some(process);
        Ok((Arc::new(loaded), process))
    }

    /// Bounds work that is no pass, and so has no deadline in the worker.
    pub async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        if self.timeout.is_zero() {
            return work.await;
        }
        let megabytes = self.bytes().len() as u32 >> 20;
        let limit = self.timeout.max(limits::DEFAULT_TIMEOUT);
        let limit = limit.saturating_mul(1 + megabytes);
        let late = |_| Error::Limit(format!("LLVM gave no answer in {} s", limit.as_secs()));
        tokio::time::timeout(limit, work).await.map_err(late)?
    }

    fn bytes(&self) -> &[u8] {
        match &self.input {
            Input::Tree(tree) => tree.text().as_bytes(),
            Input::Bytes(bytes) => bytes,
        }
    }

    async fn pipe(&self, stage: &Stage, load: &Load, payload: &[u8]) -> Result<Vec<u8>, Error> {
        let job = Job {
            output: Output::Stdout,
            ..self.job(&stage.pipeline)
        };
        let output = async {
            let (loaded, process) = self.load(load.clone(), payload).await?;
            let mut process = process.ok_or_else(|| Error::invalid(&loaded))?;
            stream::output(stream::run(&mut process, &job, Outcome::default(), &|_| {}).await?)
        };
        output.await.map_err(|error| match error {
            Error::Invalid(_) | Error::Rejected(_) | Error::Died(_) => {
                Error::Unsupported(format!("an earlier `opt` in the pipe fails: {error}"))
            }
            error => error,
        })
    }

    /// What it says about a module that LLVM died of reading it.
    fn explain(&self, death: Death) -> Result<Loaded, Error> {
        let message = match death.cause {
            DeathCause::StackOverflow => {
                let message = "the IR is nested too deeply: reading it overflows LLVM's stack";
                return Err(Error::Limit(message.to_owned()));
            }
            DeathCause::Memory => {
                let limit = self.load.memory_mib;
                let message = format!("reading the IR takes more than the limit of {limit} MiB");
                return Err(Error::Limit(message));
            }
            DeathCause::Exit if death.status == "0" => {
                let message = "with these flags, `opt` exits before it reads its input";
                return Err(Error::Unsupported(message.to_owned()));
            }
            _ if death.message.is_empty() => {
                format!("LLVM crashes ({}) as it reads this module", death.status)
            }
            _ => death.message,
        };
        let offset = None;
        Ok(Loaded {
            parse_error: Some(ParseError { offset, message }),
            ..Loaded::default()
        })
    }
}

/// LLVM refuses a byte order mark. Blanks in its place keep every offset.
fn without_bom(bytes: &[u8]) -> Cow<'_, [u8]> {
    match bytes.strip_prefix("\u{feff}".as_bytes()) {
        Some(rest) => Cow::Owned([b"   ", rest].concat()),
        None => Cow::Borrowed(bytes),
    }
}
