//! Defines the [`Engine`], the handle through which documents are opened, edited and read.

use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use passlens_ide::{IrFile, Llvm, Snapshot, Source};
use passlens_protocol::{Rejection, RejectionKind};
use passlens_syntax::ir::Module;
use tokio::runtime::Handle;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::{Notify, watch};
use tokio_util::task::AbortOnDropHandle;

use crate::error::Error;
use crate::event::EngineEvent;
use crate::files::read::{ReadError, read_text};
use crate::llvm::registry::{LlvmId, LlvmRegistry, StartSupervisor};
use crate::llvm::supervisor::{LlvmState, LlvmUpdate, ReadyLlvm, SetupLevel, Supervisor};
use crate::llvm::toolchain::Toolchain;
use crate::session::Session;
use crate::session::module_spec::ModuleInput;
use crate::settings::{Language, Settings};
use crate::snapshot::buffer::Buffer;
use crate::snapshot::programs::{BuildCandidates, ProgramName, Programs, names};
use crate::state::EngineState;

/// The handle is cheap to clone. Dropping the last clone ends all jobs and worker processes.
#[derive(Clone)]
pub struct Engine(Arc<Shared>);

struct Shared {
    state: Mutex<EngineState>,
    /// Signals each change of an LLVM, or of the settings that choose among them.
    llvms_changed: watch::Sender<()>,
    events: UnboundedSender<EngineEvent>,
    _driver: AbortOnDropHandle<()>,
}

impl Engine {
    /// Creates an engine inside the current tokio runtime. Each LLVM is looked for on first use.
    pub fn new(settings: Settings) -> (Engine, UnboundedReceiver<EngineEvent>) {
        let (events, receiver) = mpsc::unbounded_channel();
        let wake = Arc::new(Notify::new());
        let engine = Engine(Arc::new_cyclic(|shared| {
            let registry = LlvmRegistry::new(starter(shared.clone(), events.clone()));
            let state = EngineState::new(settings, registry, events.clone(), wake.clone());
            Shared {
                state: Mutex::new(state),
                llvms_changed: watch::Sender::default(),
                events,
                _driver: AbortOnDropHandle::new(tokio::spawn(drive(shared.clone(), wake))),
            }
        }));
        (engine, receiver)
    }

    /// Starts to look for the default LLVM, which can go on while a file is read and parsed.
    pub fn look_for_llvm(&self) {
        let mut state = self.0.state.lock();
        let settings = state.settings();
        (state.registry()).demand(&LlvmId::Default, SetupLevel::Identity, &settings);
    }

    /// Opens a document or replaces its text, parses that, and starts its jobs in the background.
    pub fn set_text(&self, source: Source, language: Language) {
        let path = source.path.clone();
        let previous = self.0.state.lock().buffer(&path);
        let buffer = Buffer::new(source, language, previous.as_ref());
        self.0.state.lock().set_buffer(&path, buffer);
    }

    /// Reads a file of text, or has the file's LLVM disassemble one of bitcode.
    pub async fn read_source(&self, path: &Path) -> Result<Source, ReadError> {
        let bitcode = match read_text(path) {
            Err(ReadError::Bitcode(bitcode)) => bitcode,
            text => return Ok(Source::new(path, None, text?.0)),
        };
        let nothing = Arc::new(Module::parse(String::new()));
        let file = IrFile::new(Source::new(path, None, String::new()), nothing);
        let disassembly = async {
            let session = self.session_without_flags(&file).await?;
            Box::pin(session.disassemble(path, &bitcode)).await
        };
        disassembly
            .await
            .map_err(|it| ReadError::Undecodable(it.to_string()))
    }

    pub fn close(&self, path: &Path) {
        self.0.state.lock().close(path);
    }

    /// Returns the latest snapshot without waiting, or None if the document is not open.
    pub fn snapshot(&self, path: &Path) -> Option<Snapshot> {
        Some(self.0.state.lock().subscribe(path)?.borrow().clone())
    }

    /// Waits until all jobs on the latest text have ended. Returns None if the document closes.
    pub async fn settled(&self, path: &Path) -> Option<Snapshot> {
        let mut snapshots = self.0.state.lock().subscribe(path)?;
        Some(snapshots.wait_for(|it| it.settled).await.ok()?.clone())
    }

    /// Waits until a document is edited or closed.
    pub(crate) async fn superseded(&self, source: &Source) {
        let snapshots = self.0.state.lock().subscribe(&source.path);
        if let Some(mut snapshots) = snapshots {
            let is_edited = |it: &Snapshot| it.source.version != source.version;
            let _ = snapshots.wait_for(is_edited).await;
        }
    }

    /// Builds a snapshot without opening the text or running a job. Its `llvm` may be pending.
    pub async fn snapshot_without_jobs(&self, source: Source, language: Language) -> Snapshot {
        let buffer = Buffer::new(source, language, None);
        // Only with `%if` do the RUN lines depend on the features of the LLVM.
        let level = match buffer.source().text.contains("%if ") {
            true => SetupLevel::Info,
            false => SetupLevel::Worker,
        };
        self.wait(|state| state.snapshot_without_jobs(&buffer, level))
            .await
    }

    /// Stops the document's jobs until its next edit.
    pub fn cancel(&self, path: &Path) {
        self.0.state.lock().cancel(path);
    }

    pub fn settings(&self) -> Settings {
        Settings::clone(&self.0.state.lock().settings())
    }

    pub fn configure(&self, settings: Settings) {
        let old = self.settings();
        if old == settings {
            return;
        }
        let is_other_llvm =
            old.llvm_config != settings.llvm_config || old.allowed_llvms != settings.allowed_llvms;
        self.0.state.lock().set_settings(settings);
        self.0.llvms_changed.send_replace(());
        if is_other_llvm {
            let _ = self.0.events.send(EngineEvent::LlvmChanged);
        }
    }

    /// Returns the default LLVM, which stays pending until something needs it.
    pub fn llvm(&self) -> Llvm {
        self.0.state.lock().registry().get(&LlvmId::Default).llvm()
    }

    /// Waits until the default LLVM is ready, which may include compiling its worker.
    pub async fn toolchain(&self) -> Result<Arc<Toolchain>, Error> {
        let llvm = self.wait_for_llvm(&LlvmId::Default, SetupLevel::Info);
        Ok(llvm.await?.toolchain.clone())
    }

    /// Returns the LLVM of a pipeline or, if there is no such pipeline, of the document.
    pub async fn toolchain_of(
        &self,
        snapshot: &Snapshot,
        pipeline: usize,
    ) -> Result<Arc<Toolchain>, Error> {
        let names = match snapshot.pipelines.get(pipeline) {
            Some(it) => vec![it.invocation.program.clone()],
            None => program_names(snapshot),
        };
        let toolchain = |it: Programs| Some(it.own_ready()?.map(|it| it.toolchain.clone()));
        self.with_programs(&snapshot.source.path, &names, SetupLevel::Worker, toolchain)
            .await
    }

    /// Waits until the LLVMs of a snapshot are known, and puts them into it. Fails if the one that
    /// reads the document's own text is not usable.
    pub async fn wait_for_llvms(&self, snapshot: &mut Snapshot) -> Result<(), Error> {
        let (names, level) = (program_names(snapshot), SetupLevel::Info);
        let known = self.with_programs(&snapshot.source.path, &names, level, |it| {
            let own = it.own_ready().filter(|_| it.has_reached(level))?;
            Some(own.map(|_| (it.own_llvm(), it.for_snapshot())))
        });
        (snapshot.llvm, snapshot.programs) = known.await?;
        Ok(())
    }

    /// Fails if the default LLVM is not found, if it was needed and is not usable, or if a plugin
    /// of the settings does not load.
    pub async fn verify_setup(&self) -> Result<(), Error> {
        let mut used = self.0.state.lock().registry().in_use();
        let default = self.0.state.lock().registry().get(&LlvmId::Default);
        if used.is_empty() || matches!(default, LlvmState::Unavailable(_)) {
            used = vec![LlvmId::Default];
        }
        for id in used {
            match self.wait_for_llvm(&id, SetupLevel::Worker).await {
                Ok(llvm) => {
                    let plugins = llvm.loadable_plugins(&self.settings().plugins);
                    llvm.toolchain.worker_with(plugins).ready().await?;
                }
                Err(error) if id == LlvmId::Default => return Err(error),
                // The files that ask for this LLVM ran on the default one, with a warning.
                Err(_) => {}
            }
        }
        Ok(())
    }

    /// Opens a session on one input of a pipeline, with that pipeline's flags and plugins.
    pub async fn session(
        &self,
        snapshot: &Snapshot,
        pipeline: usize,
        input: usize,
    ) -> Result<Session, Error> {
        let found = snapshot.pipelines.get(pipeline);
        let found = found.ok_or_else(|| Error::unsupported("there is no such pipeline"))?;
        if let Some(unsupported) = &found.invocation.unsupported {
            let message = format!(
                "passlens cannot check this RUN line: {}",
                unsupported.reason
            );
            return Err(Error::Unsupported(message));
        }
        if !found.invocation.is_runnable() {
            return Err(Error::Rejected(Rejection {
                what: RejectionKind::Pipeline,
                message: "the pipeline has errors: `passlens check` shows them".to_owned(),
                passes: Vec::new(),
            }));
        }
        let no_input = || Error::unsupported("the pipeline has no input: add an `@input` line");
        let run = found.runs.get(input).ok_or_else(no_input)?;
        let file = run.input.as_ref().map_err(|it| match &it.forbidden {
            Some(forbidden) => Error::Forbidden(forbidden.clone()),
            None => {
                Error::Unsupported(format!("cannot read {}: {}", it.path.display(), it.message))
            }
        })?;
        let (path, names) = (&snapshot.source.path, names([&*found.invocation]));
        let open = |it: Programs| it.session(path, &found.invocation);
        let session = self
            .with_programs(path, &names, SetupLevel::Worker, open)
            .await?;
        let name = found.invocation.module_name(input, &file.source.path);
        Ok(session.with_module(name, ModuleInput::of(file)))
    }

    /// Opens a session with the document's LLVM, the plugins of the settings and no flags.
    pub async fn session_without_flags(&self, file: &IrFile) -> Result<Session, Error> {
        let path = &file.source.path;
        let names = self
            .snapshot(path)
            .map_or(vec![None], |it| program_names(&it));
        let open = |it: Programs| it.session_without_flags(file, true);
        self.with_programs(path, &names[..1], SetupLevel::Worker, open)
            .await
    }

    /// Waits until `look` returns a value for the LLVMs that are selected for these programs.
    async fn with_programs<T>(
        &self,
        document: &Path,
        names: &[ProgramName],
        level: SetupLevel,
        look: impl Fn(Programs) -> Option<T>,
    ) -> T {
        let mut candidates = BuildCandidates::new(document);
        let programs =
            |state: &mut EngineState| look(state.programs(names, level, &mut candidates));
        self.wait(programs).await
    }

    async fn wait_for_llvm(&self, id: &LlvmId, level: SetupLevel) -> Result<Arc<ReadyLlvm>, Error> {
        let ready = |state: &mut EngineState| {
            let settings = state.settings();
            match state.registry().demand(id, level, &settings) {
                llvm if !llvm.has_reached(level) => None,
                LlvmState::Ready(llvm) => Some(Ok(llvm)),
                LlvmState::Unavailable(error) => Some(Err(error)),
                LlvmState::Pending => None,
            }
        };
        self.wait(ready).await
    }

    /// Calls `look` now and after each change of an LLVM, until it has an answer.
    async fn wait<T>(&self, mut look: impl FnMut(&mut EngineState) -> Option<T>) -> T {
        let mut changes = self.0.llvms_changed.subscribe();
        loop {
            if let Some(answer) = look(&mut self.0.state.lock()) {
                return answer;
            }
            let _ = changes.changed().await;
        }
    }
}

fn program_names(snapshot: &Snapshot) -> Vec<ProgramName> {
    names(snapshot.pipelines.iter().map(|it| &*it.invocation))
}

fn starter(shared: Weak<Shared>, events: UnboundedSender<EngineEvent>) -> StartSupervisor {
    let (runtime, builds) = (Handle::current(), Arc::new(AtomicUsize::new(0)));
    Box::new(move |id, serial, settings, level| {
        let supervisor = Supervisor {
            llvm_config: match id {
                LlvmId::Default => settings.llvm_config.clone(),
                LlvmId::Other(config) => Some(config.clone()),
            },
            is_default: *id == LlvmId::Default,
            plugins: settings.plugins.clone(),
            events: events.clone(),
            builds: builds.clone(),
            level,
        };
        let (shared, id) = (shared.clone(), id.clone());
        let work = supervisor.run(move |update| {
            if let Some(shared) = shared.upgrade() {
                let is_visible = matches!(update, LlvmUpdate::State(_));
                shared.state.lock().apply_update(&id, serial, update);
                shared.llvms_changed.send_replace(());
                if is_visible {
                    let _ = shared.events.send(EngineEvent::LlvmChanged);
                }
            }
        });
        AbortOnDropHandle::new(runtime.spawn(work))
    })
}

/// Updates the snapshots whenever a job has a new result or a timer is due.
async fn drive(shared: Weak<Shared>, wake: Arc<Notify>) {
    wake.notified().await;
    while let Some(pause) = shared.upgrade().map(|it| it.state.lock().advance()) {
        let _ = tokio::time::timeout(pause, wake.notified()).await;
    }
}
