//! The handle through which documents are opened, edited and read.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use passlens_ide::{IrFile, Llvm, Snapshot, Source};
use passlens_protocol::{Rejected, Rejection};
use tokio::runtime::Handle;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::{Notify, watch};

use crate::schedule::{Buffer, Located, Programs, State, names};
use crate::spawned::Spawned;
use crate::supervisor::{Need, News, Supervisor, Tools};
use crate::toolchains::{LlvmId, Starter, Toolchains};
use crate::{Error, Event, Language, Session, Settings, Toolchain};

/// Cheap to clone. When the last handle goes, so do all jobs and worker processes.
#[derive(Clone)]
pub struct Engine(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    /// Signals each change of an LLVM, or of the settings that choose among them.
    llvms_changed: watch::Sender<()>,
    events: UnboundedSender<Event>,
    _driver: Spawned,
}

impl Engine {
    /// Must be called inside a tokio runtime. Each LLVM is looked for when it is first needed.
    pub fn new(settings: Settings) -> (Engine, UnboundedReceiver<Event>) {
        let (events, receiver) = mpsc::unbounded_channel();
        let wake = Arc::new(Notify::new());
        let engine = Engine(Arc::new_cyclic(|shared| {
            let toolchains = Toolchains::new(starter(shared.clone(), events.clone()));
            let state = State::new(settings, toolchains, events.clone(), wake.clone());
            Shared {
                state: Mutex::new(state),
                llvms_changed: watch::Sender::default(),
                events,
                _driver: Spawned::on(&Handle::current(), drive(shared.clone(), wake)),
            }
        }));
        (engine, receiver)
    }

    /// Opens a document or replaces its text. Parses what changed before it returns, and starts
    /// the rest.
    pub fn set_text(&self, source: Source, language: Language) {
        let path = source.path.clone();
        let earlier = self.0.state.lock().buffer(&path);
        let buffer = Buffer::new(source, language, earlier.as_ref());
        self.0.state.lock().set_buffer(&path, buffer);
    }

    pub fn close(&self, path: &Path) {
        self.0.state.lock().close(path);
    }

    /// What is known now about the latest text. None if the document is not open.
    pub fn snapshot(&self, path: &Path) -> Option<Snapshot> {
        Some(self.0.state.lock().subscribe(path)?.borrow().clone())
    }

    /// Waits until all is known about the latest text. None if the document is closed first.
    pub async fn settled(&self, path: &Path) -> Option<Snapshot> {
        let mut snapshots = self.0.state.lock().subscribe(path)?;
        Some(snapshots.wait_for(|it| it.settled).await.ok()?.clone())
    }

    /// Waits until a document is edited or closed.
    pub(crate) async fn superseded(&self, source: &Source) {
        let snapshots = self.0.state.lock().subscribe(&source.path);
        if let Some(mut snapshots) = snapshots {
            let _ = snapshots
                .wait_for(|it| it.source.version != source.version)
                .await;
        }
    }

    /// The snapshot of a text that is not opened, and on which nothing is run. Its `llvm` may
    /// still be pending.
    pub async fn survey(&self, path: &Path, language: Language, text: String) -> Snapshot {
        let buffer = Buffer::new(Source::new(path, None, text), language, None);
        // Only then do its commands depend on what this LLVM has.
        let need = match buffer.source().text.contains("%if ") {
            true => Need::Catalogue,
            false => Need::Worker,
        };
        self.wait(|state| state.survey(&buffer, need)).await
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
            let _ = self.0.events.send(Event::Llvm);
        }
    }

    /// The default LLVM. It stays pending for as long as nothing needs it.
    pub fn llvm(&self) -> Llvm {
        self.0
            .state
            .lock()
            .toolchains()
            .get(&LlvmId::Default)
            .llvm()
    }

    /// Waits until [`llvm`](Self::llvm) is known, and so for the worker to be built if it must be.
    pub async fn toolchain(&self) -> Result<Arc<Toolchain>, Error> {
        Ok(self.provided(&LlvmId::Default, Need::Catalogue).await?.0)
    }

    /// The LLVM that runs one pipeline. If there is no such pipeline, the document's own.
    pub async fn toolchain_of(
        &self,
        snapshot: &Snapshot,
        pipeline: usize,
    ) -> Result<Arc<Toolchain>, Error> {
        let invocation = snapshot.pipelines.get(pipeline).map(|it| &*it.invocation);
        let names = match invocation {
            Some(invocation) => vec![invocation.program.clone()],
            None => names(snapshot.pipelines.iter().map(|it| &*it.invocation)),
        };
        let context = self.with_programs(&snapshot.source.path, &names, Need::Worker, |it| {
            it.own_context()
        });
        Ok(context.await?.toolchain)
    }

    /// Waits until the LLVMs of a snapshot are known, and puts them into it. Fails if the one that
    /// reads the document's own text is not usable.
    pub async fn describe_llvms(&self, snapshot: &mut Snapshot) -> Result<(), Error> {
        let names = names(snapshot.pipelines.iter().map(|it| &*it.invocation));
        let known = self.with_programs(&snapshot.source.path, &names, Need::Catalogue, |it| {
            let own = it.own_context().filter(|_| it.provide(Need::Catalogue))?;
            Some(own.map(|_| (it.own_llvm(), it.for_snapshot())))
        });
        (snapshot.llvm, snapshot.programs) = known.await?;
        Ok(())
    }

    /// Fails if the default LLVM is not found, if it was needed and is not usable, or if a plugin
    /// of the settings does not load.
    pub async fn verify_setup(&self) -> Result<(), Error> {
        let mut used = self.0.state.lock().toolchains().in_use();
        let default = self.0.state.lock().toolchains().get(&LlvmId::Default);
        if used.is_empty() || matches!(default, Tools::Unavailable(_)) {
            used = vec![LlvmId::Default];
        }
        for id in used {
            match self.provided(&id, Need::Worker).await {
                Ok((toolchain, plugins)) => _ = toolchain.worker_with(plugins).ready().await?,
                Err(error) if id == LlvmId::Default => return Err(error),
                // The files that ask for it got the default LLVM, and say so.
                Err(_) => {}
            }
        }
        Ok(())
    }

    /// One input of one pipeline, under that pipeline's flags and plugins.
    pub async fn session(
        &self,
        snapshot: &Snapshot,
        pipeline: usize,
        input: usize,
    ) -> Result<Session, Error> {
        let missing = |what: &str| Error::Unsupported(what.to_owned());
        let found = snapshot.pipelines.get(pipeline);
        let found = found.ok_or_else(|| missing("there is no such pipeline"))?;
        if let Some(unsupported) = &found.invocation.unsupported {
            let reason = &unsupported.reason;
            return Err(missing(&format!("the RUN line is not followed: {reason}")));
        }
        if !found.invocation.is_runnable() {
            return Err(Error::Rejected(Rejection {
                what: Rejected::Pipeline,
                message: "the pipeline has errors".to_owned(),
                passes: Vec::new(),
            }));
        }
        let trial = found.trials.get(input);
        let trial =
            trial.ok_or_else(|| missing("the pipeline has no input: add an `@input` line"))?;
        let file = trial.input.as_ref().map_err(|it| match &it.forbidden {
            Some(forbidden) => Error::Forbidden(forbidden.clone()),
            None => missing(&format!(
                "cannot read {}: {}",
                it.path.display(),
                it.message
            )),
        })?;
        let (path, names) = (&snapshot.source.path, names([&*found.invocation]));
        let context = |it: Programs| it.context(&found.invocation);
        let context = self
            .with_programs(path, &names, Need::Worker, context)
            .await?;
        let setup = context.setup(path, &found.invocation)?;
        Ok(setup.session(input, &file.source.path, file.tree.clone()))
    }

    /// A module with no flags and with the plugins of the settings, on the LLVM of its document.
    pub async fn plain_session(&self, file: &IrFile) -> Result<Session, Error> {
        let path = &file.source.path;
        let open = self.snapshot(path);
        let pipelines = open.iter().flat_map(|it| &it.pipelines);
        let names = names(pipelines.map(|it| &*it.invocation));
        let context = self.with_programs(path, &names[..1], Need::Worker, |it| it.own_context());
        let context = context.await?;
        Ok(context.plain_session(context.plugins.clone(), path, file.tree.clone()))
    }

    /// Waits until `look` makes something of the LLVMs that these programs get in a document.
    async fn with_programs<T>(
        &self,
        document: &Path,
        names: &[Option<String>],
        need: Need,
        look: impl Fn(Programs) -> Option<T>,
    ) -> T {
        let mut located = Located::new(document);
        let programs = |state: &mut State| look(state.programs(names, need, &mut located));
        self.wait(programs).await
    }

    /// An LLVM, and the plugins of the settings that fit it.
    async fn provided(
        &self,
        id: &LlvmId,
        need: Need,
    ) -> Result<(Arc<Toolchain>, Vec<PathBuf>), Error> {
        let provided = |state: &mut State| {
            let settings = state.settings();
            match state.toolchains().demand(id, need, &settings) {
                Tools::Unavailable(error) => Some(Err(error)),
                ref tools @ Tools::Ready(ref it) if tools.provide(need) => {
                    Some(Ok((it.toolchain.clone(), it.fitting(&settings.plugins))))
                }
                _ => None,
            }
        };
        self.wait(provided).await
    }

    /// Calls `look` now and after each change of an LLVM, until it has an answer.
    async fn wait<T>(&self, mut look: impl FnMut(&mut State) -> Option<T>) -> T {
        let mut changes = self.0.llvms_changed.subscribe();
        loop {
            if let Some(answer) = look(&mut self.0.state.lock()) {
                return answer;
            }
            let _ = changes.changed().await;
        }
    }
}

fn starter(shared: Weak<Shared>, events: UnboundedSender<Event>) -> Starter {
    let (runtime, builds) = (Handle::current(), Arc::new(AtomicUsize::new(0)));
    Box::new(move |id, serial, settings, need| {
        let supervisor = Supervisor {
            llvm_config: match id {
                LlvmId::Default => settings.llvm_config.clone(),
                LlvmId::Other(config) => Some(config.clone()),
            },
            is_default: *id == LlvmId::Default,
            plugins: settings.plugins.clone(),
            events: events.clone(),
            builds: builds.clone(),
            need,
        };
        let (shared, id) = (shared.clone(), id.clone());
        let work = supervisor.run(move |news| {
            if let Some(shared) = shared.upgrade() {
                let is_visible = matches!(news, News::Tools(_));
                shared.state.lock().take_news(&id, serial, news);
                shared.llvms_changed.send_replace(());
                if is_visible {
                    let _ = shared.events.send(Event::Llvm);
                }
            }
        });
        Spawned::on(&runtime, work)
    })
}

/// Brings the snapshots up to date whenever a job has news, or time has passed.
async fn drive(shared: Weak<Shared>, wake: Arc<Notify>) {
    wake.notified().await;
    while let Some(pause) = shared.upgrade().map(|it| it.state.lock().advance()) {
        let _ = tokio::time::timeout(pause, wake.notified()).await;
    }
}
