//! Describes a module with its flags, plugins and upstream commands, and loads it into a process.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use passlens_ide::IrFile;
use passlens_protocol::{
    Event, Job, LoadRequest, LoadResult, Outcome, OutputKind, ParseError, Request, Termination,
    TerminationCause, WorkerTool,
};
use passlens_syntax::ir::{Module, is_unresolved_at_end};
use passlens_syntax::{Invocation, Tool};
use passlens_worker::Process;

use super::stream;
use crate::error::Error;
use crate::files::dependencies::FileDependencies;
use crate::key::Key;
use crate::limits;
use crate::worker::{Worker, unexpected};

#[derive(Clone)]
pub(crate) struct ModuleSpec {
    pub worker: Arc<Worker>,
    pub load: LoadRequest,
    pub input: ModuleInput,
    /// The commands that the input is piped through first, each with its own LLVM.
    pub upstream: Vec<(Invocation, Arc<Worker>)>,
    /// The plugins, and the files that flags and passes read, such as profiles.
    pub files: FileDependencies,
    pub timeout: Duration,
    /// Without a limit from the user, the limit follows from the module's size.
    pub memory_mib: Option<u64>,
    pub for_editor: bool,
}

#[derive(Clone)]
pub(crate) enum ModuleInput {
    Tree(Arc<Module>),
    /// The text is MIR, whose tree has only the embedded IR.
    Mir(Arc<String>),
    Bytes(Arc<Vec<u8>>),
    /// The tree is that of the bitcode's disassembly.
    Bitcode(Arc<Vec<u8>>, Arc<Module>),
}

impl ModuleInput {
    pub fn of(file: &IrFile) -> ModuleInput {
        match (&file.mir, &file.source.bitcode) {
            (Some(_), _) => ModuleInput::Mir(file.source.text.clone()),
            (None, Some(bitcode)) => ModuleInput::Bitcode(bitcode.clone(), file.tree.clone()),
            (None, None) => ModuleInput::Tree(file.tree.clone()),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            ModuleInput::Tree(tree) => tree.text().as_bytes(),
            ModuleInput::Mir(text) => text.as_bytes(),
            ModuleInput::Bytes(bytes) | ModuleInput::Bitcode(bytes, _) => bytes,
        }
    }
}

impl ModuleSpec {
    /// Returns a key that ignores the comments and white space of the IR.
    pub fn key(&self) -> Key {
        let workers = Vec::from_iter(self.upstream.iter().map(|it| it.1.key));
        Key::of((self.input_key(), self.worker.key, workers, &self.files))
    }

    /// Returns the part of the key that stays the same when LLVM or a plugin is rebuilt.
    pub fn input_key(&self) -> Key {
        let input = match &self.input {
            ModuleInput::Tree(tree) => Key::of(tree.token_hash()),
            other => Key::of(other.bytes()),
        };
        let upstream = Vec::from_iter(self.upstream.iter().map(|it| command_key(&it.0)));
        Key::of((&self.load, self.timeout, self.memory_mib, input, upstream))
    }

    pub fn tree(&self) -> Option<&Arc<Module>> {
        match &self.input {
            ModuleInput::Tree(tree) | ModuleInput::Bitcode(_, tree) => Some(tree),
            _ => None,
        }
    }

    pub fn job(&self, pipeline: &str) -> Job {
        Job {
            pipeline: pipeline.to_owned(),
            timeout_ms: self.timeout.as_micros().div_ceil(1000) as u64,
            ..Job::default()
        }
    }

    /// Loads the module, and returns LLVM's diagnostics and, if the IR is valid, the process.
    pub async fn start(&self) -> Result<(Arc<LoadResult>, Option<Process>), Error> {
        tracing::debug!("reading {}", self.load.name);
        let (load, payload) = self.payload().await?;
        self.load(load, &payload).await
    }

    /// Runs the earlier commands of the pipe, and returns the load request with the bytes to load.
    pub async fn payload(&self) -> Result<(LoadRequest, Cow<'_, [u8]>), Error> {
        let first = self.upstream.first();
        // LLVM's YAML parser accepts a byte order mark, and would take blanks for indentation.
        let mut payload = match first.map_or(self.load.is_mir, |it| it.0.reads_mir) {
            true => with_final_line_break(self.bytes()),
            false => without_bom(self.bytes()),
        };
        let mut load = self.load.clone();
        for (command, worker) in &self.upstream {
            set_command(&mut load, command);
            let spec = ModuleSpec {
                worker: worker.clone(),
                ..self.clone()
            };
            payload = Cow::Owned(spec.pipe(&command.pipeline.text, &load, &payload).await?);
            load.name = "<stdin>".to_owned();
        }
        let load = LoadRequest {
            name: load.name,
            ..self.load.clone()
        };
        Ok((load, payload))
    }

    /// Loads the module and runs the job so that the output has the tool's own error messages.
    pub async fn run_as_tool(&self, job: &Job) -> Result<Outcome, Error> {
        let (mut load, payload) = self.payload().await?;
        load.output = job.output;
        let mut process = self.fork().await?;
        process.send(&Request::Load(load), Some(&payload)).await;
        let outcome = stream::run(&mut process, job, Outcome::default(), &|_| {});
        self.with_timeout(outcome).await
    }

    /// Returns the parse error that LLVM would report next if it did not stop at `last`.
    pub async fn error_after(&self, last: &ParseError) -> Option<ParseError> {
        let text = self
            .tree()?
            .text_for_next_error(last.offset?, &last.message)?;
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
        mut load: LoadRequest,
        payload: &[u8],
    ) -> Result<(Arc<LoadResult>, Option<Process>), Error> {
        load.in_background = self.for_editor && payload.len() >= limits::BACKGROUND_MODULE;
        let mut process = self.fork().await?;
        let answer = self.with_timeout(async {
            process.send(&Request::Load(load), Some(payload)).await;
            Ok(process.receive().await?.event)
        });
        let loaded = match answer.await? {
            Event::Loaded(loaded) => loaded,
            event => match unexpected(event) {
                Error::Terminated(termination) => self.explain(*termination)?,
                error => return Err(error),
            },
        };
        let process = loaded.is_runnable().then_some(process);
        Ok((Arc::new(loaded), process))
    }

    /// Puts a time limit on work outside any pass, for which the worker has no limit of its own.
    pub async fn with_timeout<T>(
        &self,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        if self.timeout.is_zero() {
            return work.await;
        }
        let megabytes = self.bytes().len() as u32 >> 20;
        let limit = self.timeout.max(limits::DEFAULT_TIMEOUT);
        let limit = limit.saturating_mul(1 + megabytes);
        let late = |_| Error::Limit(format!("LLVM did not answer within {} s", limit.as_secs()));
        tokio::time::timeout(limit, work).await.map_err(late)?
    }

    pub fn bytes(&self) -> &[u8] {
        self.input.bytes()
    }

    async fn pipe(
        &self,
        pipeline: &str,
        load: &LoadRequest,
        payload: &[u8],
    ) -> Result<Vec<u8>, Error> {
        let job = Job {
            output: OutputKind::Stdout,
            ..self.job(pipeline)
        };
        let output = async {
            let (loaded, process) = self.load(load.clone(), payload).await?;
            let mut process = process.ok_or_else(|| Error::invalid(&loaded))?;
            stream::output(stream::run(&mut process, &job, Outcome::default(), &|_| {}).await?)
        };
        output.await.map_err(|error| match error {
            Error::InvalidIr(_) | Error::Rejected(_) | Error::Terminated(_) => Error::Unsupported(
                format!("an earlier `{}` in the pipe fails: {error}", tool_of(load)),
            ),
            error => error,
        })
    }

    /// Turns a crash of LLVM while it loads the module into a parse error or an exceeded limit.
    fn explain(&self, termination: Termination) -> Result<LoadResult, Error> {
        let message = match termination.cause {
            TerminationCause::StackOverflow => {
                let message = "the IR is nested too deeply: reading it overflows LLVM's stack";
                return Err(Error::Limit(message.to_owned()));
            }
            TerminationCause::Memory => {
                let limit = self.load.memory_mib;
                let message = format!("reading the IR takes more than the limit of {limit} MiB");
                return Err(Error::Limit(message));
            }
            TerminationCause::Exit if termination.status == "0" => {
                let tool = tool_of(&self.load);
                let message = format!("with these flags, `{tool}` exits before it reads its input");
                return Err(Error::Unsupported(message));
            }
            _ if termination.message.is_empty() => {
                format!(
                    "LLVM crashes ({}) as it reads this module",
                    termination.status
                )
            }
            _ => termination.message,
        };
        let offset = None;
        Ok(LoadResult {
            parse_error: Some(ParseError { offset, message }),
            ..LoadResult::default()
        })
    }
}

/// Makes `load` stand for this command's tool and flags.
pub(crate) fn set_command(load: &mut LoadRequest, command: &Invocation) {
    let is_llc = command.tool == Tool::Llc;
    load.tool = if is_llc {
        WorkerTool::Llc
    } else {
        WorkerTool::Opt
    };
    load.flags = command.flag_texts();
    load.identifier = command
        .inputs
        .first()
        .and_then(|it| it.assembled_name.clone());
    load.is_mir = command.reads_mir;
    load.output_name = command.output_name.clone().filter(|_| is_llc);
}

pub(crate) fn tool_of(load: &LoadRequest) -> Tool {
    match load.tool {
        WorkerTool::Opt => Tool::Opt,
        WorkerTool::Llc => Tool::Llc,
    }
}

/// Returns a key for what a command does, which stays the same when its line moves.
pub(crate) fn command_key(command: &Invocation) -> Key {
    let plugins = Vec::from_iter(command.plugins.iter().map(|it| &it.path));
    Key::of((
        (command.tool, command.reads_mir, &command.program),
        &command.pipeline.text,
        command.flag_texts(),
        plugins,
    ))
}

/// LLVM refuses a byte order mark. Blanks in its place keep every offset.
fn without_bom(bytes: &[u8]) -> Cow<'_, [u8]> {
    match bytes.strip_prefix("\u{feff}".as_bytes()) {
        Some(rest) => Cow::Owned([b"   ", rest].concat()),
        None => Cow::Borrowed(bytes),
    }
}

/// LLVM's YAML parser takes `...` for the end of a document only if something follows it.
fn with_final_line_break(bytes: &[u8]) -> Cow<'_, [u8]> {
    match bytes.ends_with(b"...") {
        true => Cow::Owned([bytes, b"\n"].concat()),
        false => Cow::Borrowed(bytes),
    }
}
