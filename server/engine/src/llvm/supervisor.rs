//! Finds one LLVM and builds its worker, and again when either of them or a plugin changes on disk.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use passlens_ide::{Llvm, UnfitPlugin};
use passlens_protocol::{Catalogue, Ready, Request};
use passlens_worker::{Origin, SetupError, Stamps};
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::watch;

use super::locate::{LlvmBuild, real_llvm_config};
use super::toolchain::Toolchain;
use crate::error::Error;
use crate::event::{Event, Work};
use crate::worker::{ask, retry_if_lost};

/// How often files are checked for changes.
pub(crate) const POLL: Duration = Duration::from_secs(1);

/// How far an LLVM is set up. Each step takes time, and so is done only when it is needed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SetupLevel {
    Identity,
    Worker,
    /// The worker has listed the passes and flags of its LLVM.
    Catalogue,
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
    unfit_plugins: Vec<UnfitPlugin>,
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
            LlvmState::Ready(it) if matches!(it.llvm, Llvm::Pending) => {
                level < SetupLevel::Catalogue
            }
            _ => true,
        }
    }
}

impl ReadyLlvm {
    /// Returns the plugins that are not known to be built for another LLVM.
    pub fn loadable_plugins(&self, plugins: &[PathBuf]) -> Vec<PathBuf> {
        let fits = |path: &&PathBuf| self.unfit_plugins.iter().all(|it| it.path != **path);
        plugins.iter().filter(fits).cloned().collect()
    }
}

pub(crate) struct Supervisor {
    pub llvm_config: Option<PathBuf>,
    /// Only for the default LLVM is it an error if a plugin does not load.
    pub is_default: bool,
    pub plugins: Vec<PathBuf>,
    pub events: UnboundedSender<Event>,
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
                Origin::watch_choice(self.llvm_config.as_deref()),
                Stamps::of(self.plugins.iter().cloned()),
            ];
            let found = self.find(&mut known, &mut watched, &publish).await;
            // These errors can go away without a change to a watched file.
            let is_transient = matches!(
                found,
                Err(Error::Lost(_)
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
        watched: &mut Vec<Stamps>,
        publish: &impl Fn(LlvmUpdate),
    ) -> Result<LlvmState, Error> {
        let requested = self.llvm_config.clone();
        let choice = tokio::task::spawn_blocking(move || Origin::choose(requested.as_deref()));
        let origin = choice.await.map_err(|it| Error::Lost(it.to_string()));
        let origin = origin.and_then(|it| Ok(it?));
        if let Err(error) = &origin {
            // Whoever waits for the identity must see the error with it.
            publish(LlvmUpdate::State(LlvmState::Unavailable(error.clone())));
        }
        publish(LlvmUpdate::Identity(self.identify(origin.as_ref().ok())));
        let origin = origin?;
        watched.push(origin.watch());
        self.wait_until(SetupLevel::Worker).await;

        let build = BuildProgress {
            supervisor: self,
            started: AtomicBool::new(false),
        };
        let worker = origin.provide(|| build.start()).await?;
        drop(build);
        watched.push(Stamps::of([worker.clone()]));
        let found = Toolchain::new(origin, worker);
        let is_first = known.is_none();
        let same = known.take().filter(|it| it.key == found.key);
        let toolchain = known.insert(same.unwrap_or_else(|| found.into())).clone();
        let mut ready = ReadyLlvm {
            unfit_plugins: self.unfit_plugins(&toolchain).await,
            toolchain: toolchain.clone(),
            llvm: Llvm::Pending,
        };
        if is_first {
            publish(LlvmUpdate::State(LlvmState::Ready(ready.clone().into())));
            self.wait_until(SetupLevel::Catalogue).await;
        }

        // A plugin that does not load is reported by the pipelines that need it.
        let plugins = ready.loadable_plugins(&self.plugins);
        let (info, catalogue) = match query(&toolchain, &plugins).await {
            Err(Error::Setup(SetupError::Plugin(_))) => query(&toolchain, &[]).await?,
            result => result?,
        };
        ready.llvm = Llvm::Ready {
            ready: Arc::new(info),
            catalogue: Arc::new(catalogue),
            origin: match &toolchain.origin {
                Origin::Llvm(llvm) => Some(llvm.config.clone()),
                Origin::Prebuilt(worker) => Some(worker.clone()),
                Origin::Bundled(_) => None,
            },
            opt: toolchain.opt_command(),
            plugins,
            unfit_plugins: ready.unfit_plugins.clone(),
        };
        Ok(LlvmState::Ready(ready.into()))
    }

    async fn wait_until(&self, level: SetupLevel) {
        let _ = self.level.clone().wait_for(|&it| it >= level).await;
    }

    fn identify(&self, origin: Option<&Origin>) -> LlvmIdentity {
        let variable = |name| std::env::var_os(name).filter(|it| !it.is_empty());
        let named = (self.llvm_config.clone()).or_else(|| Some(variable("LLVM_CONFIG")?.into()));
        let llvm = origin.and_then(Origin::llvm);
        // An LLVM that the user named keeps its identity even if it cannot be used.
        let broken = named.as_ref().filter(|_| origin.is_none());
        let config = llvm.map(|it| &it.config).or(broken);
        LlvmIdentity {
            is_explicit: named.is_some() || matches!(origin, Some(Origin::Prebuilt(_))),
            major: llvm.map(|it| it.major),
            config: config.and_then(|it| real_llvm_config(it)),
            opt: llvm.and_then(|it| it.bindir.join("opt").canonicalize().ok()),
        }
    }

    /// Returns the plugins that do not load in this LLVM and are meant for another. A missing
    /// plugin is not among them, since that is an error with every LLVM.
    async fn unfit_plugins(&self, toolchain: &Toolchain) -> Vec<UnfitPlugin> {
        let same_name = |path: &PathBuf| -> Vec<PathBuf> {
            let has_same_name = |it: &&PathBuf| *it != path && it.file_name() == path.file_name();
            self.plugins.iter().filter(has_same_name).cloned().collect()
        };
        let mut unfit = Vec::new();
        for path in self.plugins.iter().filter(|it| it.is_file()) {
            if self.is_default && same_name(path).is_empty() {
                continue;
            }
            if let Err(error) = toolchain.worker_with(vec![path.clone()]).ready().await {
                let (path, reason) = (path.clone(), error.to_string());
                unfit.push(UnfitPlugin { path, reason });
            }
        }
        // The default LLVM skips a plugin only if it can load another build of the same plugin.
        let failed = Vec::from_iter(unfit.iter().map(|it| it.path.clone()));
        let has_other_build =
            |path: &PathBuf| same_name(path).iter().any(|it| !failed.contains(it));
        let may_be_skipped = |it: &&UnfitPlugin| !self.is_default || has_other_build(&it.path);
        unfit.iter().filter(may_be_skipped).cloned().collect()
    }
}

async fn query(toolchain: &Toolchain, plugins: &[PathBuf]) -> Result<(Ready, Catalogue), Error> {
    let worker = toolchain.worker_with(plugins.to_vec());
    retry_if_lost(|| async {
        let catalogue = ask(&mut worker.fork().await?, &Request::Catalogue {}, None).await?;
        Ok((worker.ready().await?, catalogue))
    })
    .await
}

/// Waits until the deadline, or until the files have changed and a linker has stopped writing them.
async fn changed(watched: Vec<Stamps>, deadline: Option<Instant>) {
    while watched.iter().all(Stamps::are_current) {
        if deadline.is_some_and(|it| it <= Instant::now()) {
            return;
        }
        tokio::time::sleep(POLL).await;
    }
    loop {
        let paths = watched.iter().flat_map(Stamps::paths);
        let now = Stamps::of(paths.map(PathBuf::from));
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
        let (work, permille) = (Work::Build, None);
        let _ = (self.supervisor.events).send(Event::Progress { work, permille });
    }
}

impl Drop for BuildProgress<'_> {
    fn drop(&mut self) {
        let Supervisor { builds, events, .. } = self.supervisor;
        if *self.started.get_mut() && builds.fetch_sub(1, Ordering::SeqCst) == 1 {
            let _ = events.send(Event::Finished(Work::Build));
        }
    }
}
