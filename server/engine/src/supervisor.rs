//! Finds one LLVM, has its worker built, and does so again when either or a plugin changes.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use passlens_ide::{Llvm, UnfitPlugin};
use passlens_protocol::{Catalogue, Ready, Request};
use passlens_worker::{Origin, SetupError, Stamps};
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::watch;

use crate::locate::{self, real_llvm_config};
use crate::worker::{ask, retrying};
use crate::{Error, Event, Toolchain, Work};

/// How often files are looked at, to notice a rebuild.
pub(crate) const POLL: Duration = Duration::from_secs(1);

/// How far an LLVM is set up. Each step takes time, and so is done only when it is needed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    Identity,
    Worker,
    Catalogue,
}

pub(crate) enum News {
    Identity(Identity),
    Tools(Tools),
}

/// What tells an LLVM from the others. It is empty if none was found.
#[derive(Default)]
pub(crate) struct Identity {
    /// Whether the user named it, in the settings or the environment.
    pub is_explicit: bool,
    pub major: Option<u32>,
    config: Option<PathBuf>,
    opt: Option<PathBuf>,
}

#[derive(Clone, Default)]
pub(crate) enum Tools {
    #[default]
    Pending,
    /// Jobs can run.
    Ready(Arc<Provided>),
    Unavailable(Error),
}

#[derive(Clone)]
pub(crate) struct Provided {
    pub toolchain: Arc<Toolchain>,
    unfit_plugins: Vec<UnfitPlugin>,
    /// Pending until the catalogue has come, which takes as long as a job.
    llvm: Llvm,
}

impl Identity {
    pub fn is(&self, build: &locate::Build) -> bool {
        self.opt.as_ref() == Some(&build.opt)
            || (self.config.is_some() && self.config == build.config)
    }
}

impl Tools {
    pub fn llvm(&self) -> Llvm {
        match self {
            Tools::Pending => Llvm::Pending,
            Tools::Ready(provided) => provided.llvm.clone(),
            Tools::Unavailable(error) => Llvm::Unavailable(error.to_string()),
        }
    }

    /// Whether there is nothing more to wait for.
    pub fn provide(&self, need: Need) -> bool {
        match self {
            Tools::Pending => false,
            Tools::Ready(it) => need < Need::Catalogue || !matches!(it.llvm, Llvm::Pending),
            Tools::Unavailable(_) => true,
        }
    }
}

impl Provided {
    /// Those of the plugins that this LLVM gets.
    pub fn fitting(&self, plugins: &[PathBuf]) -> Vec<PathBuf> {
        let fits = |path: &&PathBuf| self.unfit_plugins.iter().all(|it| it.path != **path);
        plugins.iter().filter(fits).cloned().collect()
    }
}

pub(crate) struct Supervisor {
    pub llvm_config: Option<PathBuf>,
    /// The plugins are meant for the default LLVM, so only there can it be an error if one fails.
    pub is_default: bool,
    pub plugins: Vec<PathBuf>,
    pub events: UnboundedSender<Event>,
    /// How many workers the supervisors of this engine are compiling.
    pub builds: Arc<AtomicUsize>,
    pub need: watch::Receiver<Need>,
}

impl Supervisor {
    pub async fn run(self, publish: impl Fn(News)) {
        let mut known: Option<Arc<Toolchain>> = None;
        let mut patience = 2 * POLL;
        loop {
            let mut watched = vec![
                Origin::watch_choice(self.llvm_config.as_deref()),
                Stamps::of(self.plugins.iter().cloned()),
            ];
            let found = self.find(&mut known, &mut watched, &publish).await;
            // These can mend with no change to a watched file.
            let passing = matches!(
                found,
                Err(Error::Lost(_)
                    | Error::Setup(SetupError::Start { .. } | SetupError::Cache { .. }))
            );
            let retry = passing.then(|| Instant::now() + patience);
            patience = if passing { patience * 2 } else { 2 * POLL };
            publish(News::Tools(found.unwrap_or_else(Tools::Unavailable)));
            changed(watched, retry).await;
        }
    }

    async fn find(
        &self,
        known: &mut Option<Arc<Toolchain>>,
        watched: &mut Vec<Stamps>,
        publish: &impl Fn(News),
    ) -> Result<Tools, Error> {
        let requested = self.llvm_config.clone();
        let choice = tokio::task::spawn_blocking(move || Origin::choose(requested.as_deref()));
        let origin = choice.await.map_err(|it| Error::Lost(it.to_string()));
        let origin = origin.and_then(|it| Ok(it?));
        if let Err(error) = &origin {
            // Whoever waits for the identity must see the error with it.
            publish(News::Tools(Tools::Unavailable(error.clone())));
        }
        publish(News::Identity(self.identify(origin.as_ref().ok())));
        let origin = origin?;
        watched.push(origin.watch());
        self.wait_until(Need::Worker).await;

        let build = Build {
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
        let mut provided = Provided {
            unfit_plugins: self.unfit_plugins(&toolchain).await,
            toolchain: toolchain.clone(),
            llvm: Llvm::Pending,
        };
        if is_first {
            publish(News::Tools(Tools::Ready(provided.clone().into())));
            self.wait_until(Need::Catalogue).await;
        }

        // A plugin that does not load is reported by the pipelines that need it.
        let plugins = provided.fitting(&self.plugins);
        let (ready, catalogue) = match describe(&toolchain, &plugins).await {
            Err(Error::Setup(SetupError::Plugin(_))) => describe(&toolchain, &[]).await?,
            described => described?,
        };
        provided.llvm = Llvm::Ready {
            ready: Arc::new(ready),
            catalogue: Arc::new(catalogue),
            origin: match &toolchain.origin {
                Origin::Llvm(llvm) => Some(llvm.config.clone()),
                Origin::Prebuilt(worker) => Some(worker.clone()),
                Origin::Bundled(_) => None,
            },
            opt: toolchain.opt_command(),
            plugins,
            unfit_plugins: provided.unfit_plugins.clone(),
        };
        Ok(Tools::Ready(provided.into()))
    }

    async fn wait_until(&self, need: Need) {
        let _ = self.need.clone().wait_for(|&it| it >= need).await;
    }

    fn identify(&self, origin: Option<&Origin>) -> Identity {
        let variable = |name| std::env::var_os(name).filter(|it| !it.is_empty());
        let named = (self.llvm_config.clone()).or_else(|| Some(variable("LLVM_CONFIG")?.into()));
        let llvm = origin.and_then(Origin::llvm);
        // An LLVM that the user named is that LLVM even if it cannot be used.
        let broken = named.as_ref().filter(|_| origin.is_none());
        let config = llvm.map(|it| &it.config).or(broken);
        Identity {
            is_explicit: named.is_some() || matches!(origin, Some(Origin::Prebuilt(_))),
            major: llvm.map(|it| it.major),
            config: config.and_then(|it| real_llvm_config(it)),
            opt: llvm.and_then(|it| it.bindir.join("opt").canonicalize().ok()),
        }
    }

    /// The plugins that do not load in this LLVM and are meant for another. One that does not
    /// exist is not among them, since that is an error on every LLVM.
    async fn unfit_plugins(&self, toolchain: &Toolchain) -> Vec<UnfitPlugin> {
        let namesakes = |path: &PathBuf| -> Vec<PathBuf> {
            let is_namesake = |it: &&PathBuf| *it != path && it.file_name() == path.file_name();
            self.plugins.iter().filter(is_namesake).cloned().collect()
        };
        let mut unfit = Vec::new();
        for path in self.plugins.iter().filter(|it| it.is_file()) {
            if self.is_default && namesakes(path).is_empty() {
                continue;
            }
            if let Err(error) = toolchain.worker_with(vec![path.clone()]).ready().await {
                let (path, reason) = (path.clone(), error.to_string());
                unfit.push(UnfitPlugin { path, reason });
            }
        }
        // The default LLVM goes without a plugin only if it has another build of the same one.
        let failed = Vec::from_iter(unfit.iter().map(|it| it.path.clone()));
        let has_other_build =
            |path: &PathBuf| namesakes(path).iter().any(|it| !failed.contains(it));
        let is_excused = |it: &&UnfitPlugin| !self.is_default || has_other_build(&it.path);
        unfit.iter().filter(is_excused).cloned().collect()
    }
}

async fn describe(toolchain: &Toolchain, plugins: &[PathBuf]) -> Result<(Ready, Catalogue), Error> {
    let worker = toolchain.worker_with(plugins.to_vec());
    retrying(|| async {
        let catalogue = ask(&mut worker.fork().await?, &Request::Catalogue {}, None).await?;
        Ok((worker.ready().await?, catalogue))
    })
    .await
}

/// Returns when the files have changed and come to rest, since a linker writes for a while.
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

/// Reports the compilation of the worker, and its end however that comes. Compilations that
/// overlap are reported as one.
struct Build<'a> {
    supervisor: &'a Supervisor,
    started: AtomicBool,
}

impl Build<'_> {
    fn start(&self) {
        if !self.started.swap(true, Ordering::SeqCst) {
            self.supervisor.builds.fetch_add(1, Ordering::SeqCst);
        }
        let _ = self.supervisor.events.send(Event::Progress {
            work: Work::Build,
            permille: None,
        });
    }
}

impl Drop for Build<'_> {
    fn drop(&mut self) {
        let Supervisor { builds, events, .. } = self.supervisor;
        if *self.started.get_mut() && builds.fetch_sub(1, Ordering::SeqCst) == 1 {
            let _ = events.send(Event::Finished(Work::Build));
        }
    }
}
