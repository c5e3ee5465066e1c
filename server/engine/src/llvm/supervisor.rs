//! Finds one LLVM and builds its worker, and again when either of them or a plugin changes on disk.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use passlens_ide::{Llvm, UnloadablePlugin};
use passlens_protocol::{LlvmInfo, Request, WorkerInfo};
use passlens_worker::{FileStamps, SetupError, WorkerSource};
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::watch;

use super::locate::{LlvmBuild, real_llvm_config};
use super::toolchain::Toolchain;
use crate::error::Error;
use crate::event::{EngineEvent, ProgressKind};
use crate::worker::{ask, retry_if_lost};

/// How often files are checked for changes.
pub(crate) const POLL: Duration = Duration::from_secs(1);

/// How far an LLVM is set up. Each step takes time, and so is done only when it is needed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SetupLevel {
    Identity,
    Worker,
    /// The worker has listed the passes and flags of its LLVM.
    Info,
}

pub(crate) enum LlvmUpdate {
    Identity(LlvmIdentity),
    State(LlvmState),
}

/// The paths and version that identify an LLVM. They are empty if none was found.
#[derive(Default)]
pub(crate) struct LlvmIdentity {
    /// Whether the user named it, in the settings or the environment.
    pub is_explicit: bool,
    pub major: Option<u32>,
    config: Option<PathBuf>,
    opt: Option<PathBuf>,
}

#[derive(Clone, Default)]
pub(crate) enum LlvmState {
    #[default]
    Pending,
    /// Jobs can run.
    Ready(Arc<ReadyLlvm>),
    Unavailable(Error),
}

#[derive(Clone)]
pub(crate) struct ReadyLlvm {
    pub toolchain: Arc<Toolchain>,
    unloadable_plugins: Vec<UnloadablePlugin>,
    /// This is pending until the worker has listed its passes and flags, which takes a while.
    llvm: Llvm,
}

impl LlvmIdentity {
    pub fn is(&self, build: &LlvmBuild) -> bool {
        self.opt.as_ref() == Some(&build.opt)
            || (self.config.is_some() && self.config == build.config)
    }
}

impl LlvmState {
    pub fn llvm(&self) -> Llvm {
        match self {
            LlvmState::Pending => Llvm::Pending,
            LlvmState::Ready(ready) => ready.llvm.clone(),
            LlvmState::Unavailable(error) => Llvm::Unavailable(error.to_string()),
        }
    }

    /// Whether the LLVM is set up to `level`, or is known to be unusable.
    pub fn has_reached(&self, level: SetupLevel) -> bool {
        match self {
            LlvmState::Pending => false,
            LlvmState::Ready(it) if matches!(it.llvm, Llvm::Pending) => level < SetupLevel::Info,
            _ => true,
        }
    }
}

impl ReadyLlvm {
    /// Returns the plugins that are not known to be built for another LLVM.
    pub fn loadable_plugins(&self, plugins: &[PathBuf]) -> Vec<PathBuf> {
        let fits = |path: &&PathBuf| self.unloadable_plugins.iter().all(|it| it.path != **path);
        plugins.iter().filter(fits).cloned().collect()
    }
}

pub(crate) struct Supervisor {
    pub llvm_config: Option<PathBuf>,
    /// Only for the default LLVM is it an error if a plugin does not load.
    pub is_default: bool,
    pub plugins: Vec<PathBuf>,
    pub events: UnboundedSender<EngineEvent>,
    /// How many workers the supervisors of this engine are compiling.
    pub builds: Arc<AtomicUsize>,
    pub level: watch::Receiver<SetupLevel>,
}

impl Supervisor {
    pub async fn run(self, publish: impl Fn(LlvmUpdate)) {
        let mut known: Option<Arc<Toolchain>> = None;
        let mut backoff = 2 * POLL;
        loop {
            let mut watched = vec![
                WorkerSource::choice_stamps(self.llvm_config.as_deref()),
                FileStamps::of(self.plugins.iter().cloned()),
            ];
            let found = self.find(&mut known, &mut watched, &publish).await;
            // These errors can go away without a change to a watched file.
            let is_transient = matches!(
                found,
                Err(Error::WorkerLost(_)
                    | Error::Setup(SetupError::Start { .. } | SetupError::Cache { .. }))
            );
            let retry = is_transient.then(|| Instant::now() + backoff);
            backoff = if is_transient { backoff * 2 } else { 2 * POLL };
            let state = found.unwrap_or_else(LlvmState::Unavailable);
            publish(LlvmUpdate::State(state));
            changed(watched, retry).await;
        }
    }

    async fn find(
        &self,
        known: &mut Option<Arc<Toolchain>>,
        watched: &mut Vec<FileStamps>,
        publish: &impl Fn(LlvmUpdate),
    ) -> Result<LlvmState, Error> {
        let requested = self.llvm_config.clone();
        let choice =
            tokio::task::spawn_blocking(move || WorkerSource::choose(requested.as_deref()));
        let origin = choice.await.map_err(|it| Error::WorkerLost(it.to_string()));
        let origin = origin.and_then(|it| Ok(it?));
        if let Err(error) = &origin {
            // Whoever waits for the identity must see the error with it.
            publish(LlvmUpdate::State(LlvmState::Unavailable(error.clone())));
        }
        publish(LlvmUpdate::Identity(self.identify(origin.as_ref().ok())));
        let origin = origin?;
        watched.push(origin.stamps());
        self.wait_until(SetupLevel::Worker).await;

        let build = BuildProgress {
            supervisor: self,
            started: AtomicBool::new(false),
        };
        let worker = origin.executable(|| build.start()).await?;
        drop(build);
        watched.push(FileStamps::of([worker.clone()]));
        let found = Toolchain::new(origin, worker);
        let is_first = known.is_none();
        let same = known.take().filter(|it| it.key == found.key);
        let toolchain = known.insert(same.unwrap_or_else(|| found.into())).clone();
        let mut ready = ReadyLlvm {
            unloadable_plugins: self.unloadable_plugins(&toolchain).await,
            toolchain: toolchain.clone(),
            llvm: Llvm::Pending,
        };
        if is_first {
            publish(LlvmUpdate::State(LlvmState::Ready(ready.clone().into())));
            self.wait_until(SetupLevel::Info).await;
        }

        // A plugin that does not load is reported by the pipelines that need it.
        let plugins = ready.loadable_plugins(&self.plugins);
        let (info, llvm_info) = match query(&toolchain, &plugins).await {
            Err(Error::Setup(SetupError::Plugin(_))) => query(&toolchain, &[]).await?,
            result => result?,
        };
        ready.llvm = Llvm::Ready {
            ready: Arc::new(info),
            llvm_info: Arc::new(llvm_info),
            origin: match &toolchain.origin {
                WorkerSource::Llvm(llvm) => Some(llvm.config.clone()),
                WorkerSource::Prebuilt(worker) => Some(worker.clone()),
                WorkerSource::Bundled(_) => None,
            },
            opt: toolchain.opt_command(),
            plugins,
            unloadable_plugins: ready.unloadable_plugins.clone(),
        };
        Ok(LlvmState::Ready(ready.into()))
    }

    async fn wait_until(&self, level: SetupLevel) {
        let _ = self.level.clone().wait_for(|&it| it >= level).await;
    }

    fn identify(&self, origin: Option<&WorkerSource>) -> LlvmIdentity {
        let variable = |name| std::env::var_os(name).filter(|it| !it.is_empty());
        let named = (self.llvm_config.clone()).or_else(|| Some(variable("LLVM_CONFIG")?.into()));
        let llvm = origin.and_then(WorkerSource::llvm);
        // An LLVM that the user named keeps its identity even if it cannot be used.
        let broken = named.as_ref().filter(|_| origin.is_none());
        let config = llvm.map(|it| &it.config).or(broken);
        LlvmIdentity {
            is_explicit: named.is_some() || matches!(origin, Some(WorkerSource::Prebuilt(_))),
            major: llvm.map(|it| it.major),
            config: config.and_then(|it| real_llvm_config(it)),
            opt: llvm.and_then(|it| it.bindir.join("opt").canonicalize().ok()),
        }
    }

    /// Returns the plugins that do not load in this LLVM and are meant for another. A missing
    /// plugin is not among them, since that is an error with every LLVM.
    async fn unloadable_plugins(&self, toolchain: &Toolchain) -> Vec<UnloadablePlugin> {
        let same_name = |path: &PathBuf| -> Vec<PathBuf> {
            let has_same_name = |it: &&PathBuf| *it != path && it.file_name() == path.file_name();
            self.plugins.iter().filter(has_same_name).cloned().collect()
        };
        let mut unloadable = Vec::new();
        for path in self.plugins.iter().filter(|it| it.is_file()) {
            if self.is_default && same_name(path).is_empty() {
                continue;
            }
            if let Err(error) = toolchain.worker_with(vec![path.clone()]).ready().await {
                let (path, reason) = (path.clone(), error.to_string());
                unloadable.push(UnloadablePlugin { path, reason });
            }
        }
        // The default LLVM skips a plugin only if it can load another build of the same plugin.
        let failed = Vec::from_iter(unloadable.iter().map(|it| it.path.clone()));
        let has_other_build =
            |path: &PathBuf| same_name(path).iter().any(|it| !failed.contains(it));
        let may_be_skipped = |it: &&UnloadablePlugin| !self.is_default || has_other_build(&it.path);
        unloadable.iter().filter(may_be_skipped).cloned().collect()
    }
}

async fn query(
    toolchain: &Toolchain,
    plugins: &[PathBuf],
) -> Result<(WorkerInfo, LlvmInfo), Error> {
    let worker = toolchain.worker_with(plugins.to_vec());
    retry_if_lost(|| async {
        let llvm_info = ask(&mut worker.fork().await?, &Request::LlvmInfo {}, None).await?;
        Ok((worker.ready().await?, llvm_info))
    })
    .await
}

/// Waits until the deadline, or until the files have changed and a linker has stopped writing them.
async fn changed(watched: Vec<FileStamps>, deadline: Option<Instant>) {
    while watched.iter().all(FileStamps::are_current) {
        if deadline.is_some_and(|it| it <= Instant::now()) {
            return;
        }
        tokio::time::sleep(POLL).await;
    }
    loop {
        let paths = watched.iter().flat_map(FileStamps::paths);
        let now = FileStamps::of(paths.map(PathBuf::from));
        tokio::time::sleep(POLL).await;
        if now.are_current() {
            return;
        }
    }
}

/// Reports a compilation of the worker until it is dropped. Overlapping ones are reported as one.
struct BuildProgress<'a> {
    supervisor: &'a Supervisor,
    started: AtomicBool,
}

impl BuildProgress<'_> {
    fn start(&self) {
        if !self.started.swap(true, Ordering::SeqCst) {
            self.supervisor.builds.fetch_add(1, Ordering::SeqCst);
        }
        let (work, permille) = (ProgressKind::WorkerBuild, None);
        let _ = (self.supervisor.events).send(EngineEvent::Progress { work, permille });
    }
}

impl Drop for BuildProgress<'_> {
    fn drop(&mut self) {
        let Supervisor { builds, events, .. } = self.supervisor;
        if *self.started.get_mut() && builds.fetch_sub(1, Ordering::SeqCst) == 1 {
            let _ = events.send(EngineEvent::Finished(ProgressKind::WorkerBuild));
        }
    }
}
