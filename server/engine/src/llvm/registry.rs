//! Holds the LLVMs of one engine, and chooses among them for each `opt` command.

use std::path::{Path, PathBuf};

use passlens_ide::LlvmSelection;
use rustc_hash::FxHashMap;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use super::locate::LlvmBuild;
use super::supervisor::{LlvmIdentity, LlvmState, LlvmUpdate, SetupLevel};
use crate::settings::Settings;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LlvmId {
    /// The LLVM of the settings, which a plain `opt` outside a checkout gets.
    Default,
    /// The LLVM of this `llvm-config`, which a file asks for.
    Other(PathBuf),
}

/// Starts the supervisor of an LLVM, whose updates must carry the given serial number.
pub(crate) type StartSupervisor = Box<
    dyn Fn(&LlvmId, u64, &Settings, watch::Receiver<SetupLevel>) -> AbortOnDropHandle<()> + Send,
>;

pub(crate) struct LlvmRegistry {
    llvms: FxHashMap<LlvmId, SupervisedLlvm>,
    /// This is None until the default LLVM has been looked for.
    default: Option<LlvmIdentity>,
    start: StartSupervisor,
    started: u64,
}

struct SupervisedLlvm {
    state: LlvmState,
    level: watch::Sender<SetupLevel>,
    /// This number tells updates of this supervisor from late updates of the one that it replaced.
    serial: u64,
    _supervisor: AbortOnDropHandle<()>,
}

impl LlvmRegistry {
    pub fn new(start: StartSupervisor) -> Self {
        Self {
            llvms: FxHashMap::default(),
            default: None,
            start,
            started: 0,
        }
    }

    /// Returns the state of an LLVM without starting any work on it.
    pub fn get(&self, id: &LlvmId) -> LlvmState {
        (self.llvms.get(id)).map_or(LlvmState::Pending, |it| it.state.clone())
    }

    /// Returns the state of an LLVM, and has its supervisor set it up at least to `level`.
    pub fn demand(&mut self, id: &LlvmId, level: SetupLevel, settings: &Settings) -> LlvmState {
        if !self.llvms.contains_key(id) {
            self.supervise(id, level, settings);
        }
        let llvm = &self.llvms[id];
        if *llvm.level.borrow() < level {
            llvm.level.send_replace(level);
        }
        llvm.state.clone()
    }

    /// Returns the LLVMs that have been asked to run something.
    pub fn in_use(&self) -> Vec<LlvmId> {
        let used = self
            .llvms
            .iter()
            .filter(|(_, it)| *it.level.borrow() >= SetupLevel::Worker);
        used.map(|(id, _)| id.clone()).collect()
    }

    pub fn apply_update(&mut self, id: &LlvmId, serial: u64, update: LlvmUpdate) {
        let Some(llvm) = self.llvms.get_mut(id).filter(|it| it.serial == serial) else {
            return;
        };
        match update {
            LlvmUpdate::State(state) => llvm.state = state,
            LlvmUpdate::Identity(it) if *id == LlvmId::Default => self.default = Some(it),
            LlvmUpdate::Identity(_) => {}
        }
    }

    pub fn reconfigure(&mut self, old: &Settings, new: &Settings) {
        let is_other_llvm = old.llvm_config != new.llvm_config;
        let is_outdated = is_other_llvm || old.plugins != new.plugins;
        // The other LLVMs are set up again when a document asks for them.
        self.llvms.retain(|id, _| match id {
            LlvmId::Default => true,
            LlvmId::Other(it) => !is_outdated && old.allows_llvm(it) == new.allows_llvm(it),
        });
        if is_outdated && let Some(before) = self.llvms.remove(&LlvmId::Default) {
            let level = *before.level.borrow();
            let llvm = self.supervise(&LlvmId::Default, level, new);
            match is_other_llvm {
                true => self.default = None,
                false => llvm.state = before.state,
            }
        }
    }

    /// Chooses the LLVM for `program`, which is None for a plain `opt` and may refer to any of
    /// `builds`. Returns None while the choice has to wait for the default LLVM to be found.
    pub fn choose(
        &mut self,
        program: Option<&str>,
        builds: &[LlvmBuild],
        settings: &Settings,
    ) -> Option<(LlvmId, LlvmSelection)> {
        let fall_back = |selection| Some((LlvmId::Default, selection));
        if program.is_none() && builds.is_empty() {
            return fall_back(LlvmSelection::AsAsked);
        }
        self.demand(&LlvmId::Default, SetupLevel::Identity, settings);
        let default = self.default.as_ref()?;
        let version = program.filter(|it| !it.contains('/'));
        let version = version.and_then(passlens_syntax::major_version_of);
        let is_users_choice = default.is_explicit && version.is_some() && version == default.major;
        if is_users_choice || builds.iter().any(|it| default.is(it)) {
            return fall_back(LlvmSelection::AsAsked);
        }

        let usable = || {
            builds
                .iter()
                .filter_map(|it| it.config.as_ref().zip(Some(it)))
        };
        let allowed = usable().find(|it| settings.allows_llvm(it.0) == Some(true));
        let allowed = allowed.map(|(it, _)| (it, LlvmSelection::Allowed(it.clone())));
        // A checkout only suggests an LLVM, so there the user's own choice goes before `PATH`.
        let follows_path = program.is_some() || !default.is_explicit;
        let on_path = usable().find(|it| follows_path && it.1.is_on_path);
        let on_path = on_path.map(|(it, _)| (it, LlvmSelection::AsAsked));
        let Some((config, selection)) = allowed.or(on_path) else {
            let configs = Vec::from_iter(usable().map(|it| it.0.clone()));
            return fall_back(match builds.first() {
                None => LlvmSelection::Missing,
                Some(build) if configs.is_empty() => {
                    LlvmSelection::NoLlvmConfig(folder(&build.opt))
                }
                Some(_) => LlvmSelection::NotAllowed {
                    was_declined: configs.iter().any(|it| settings.allows_llvm(it).is_some()),
                    configs,
                },
            });
        };
        let id = LlvmId::Other(config.clone());
        match self.get(&id) {
            LlvmState::Unavailable(error) => fall_back(LlvmSelection::Unusable(error.to_string())),
            _ => Some((id, selection)),
        }
    }

    fn supervise(
        &mut self,
        id: &LlvmId,
        level: SetupLevel,
        settings: &Settings,
    ) -> &mut SupervisedLlvm {
        self.started += 1;
        let (level, requested) = watch::channel(level);
        let llvm = SupervisedLlvm {
            state: LlvmState::Pending,
            level,
            serial: self.started,
            _supervisor: (self.start)(id, self.started, settings, requested),
        };
        self.llvms.entry(id.clone()).insert_entry(llvm).into_mut()
    }
}

fn folder(path: &Path) -> PathBuf {
    path.parent().unwrap_or(path).to_owned()
}
