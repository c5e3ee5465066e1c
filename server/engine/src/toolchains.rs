//! The LLVMs that one engine holds, and the choice among them for one `opt` command.

use std::path::{Path, PathBuf};

use passlens_ide::Selection;
use rustc_hash::FxHashMap;
use tokio::sync::watch;

use crate::Settings;
use crate::locate::Build;
use crate::spawned::Spawned;
use crate::supervisor::{Identity, Need, News, Tools};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LlvmId {
    /// The LLVM of the settings, which a plain `opt` outside a checkout gets.
    Default,
    /// The LLVM of this `llvm-config`, which a file asks for.
    Other(PathBuf),
}

/// Starts the supervisor of an LLVM. Its news must come back with the serial number.
pub(crate) type Starter =
    Box<dyn Fn(&LlvmId, u64, &Settings, watch::Receiver<Need>) -> Spawned + Send>;

pub(crate) struct Toolchains {
    held: FxHashMap<LlvmId, Held>,
    /// None until the default LLVM has been looked for.
    default: Option<Identity>,
    start: Starter,
    started: u64,
}

struct Held {
    tools: Tools,
    need: watch::Sender<Need>,
    /// Tells the news of this supervisor from the late news of one that it replaced.
    serial: u64,
    _supervisor: Spawned,
}

impl Toolchains {
    pub fn new(start: Starter) -> Self {
        Self {
            held: FxHashMap::default(),
            default: None,
            start,
            started: 0,
        }
    }

    /// The present state of an LLVM, which does not start any work on it.
    pub fn get(&self, id: &LlvmId) -> Tools {
        (self.held.get(id)).map_or(Tools::Pending, |it| it.tools.clone())
    }

    /// The present state of an LLVM, whose supervisor from now on provides what is needed.
    pub fn demand(&mut self, id: &LlvmId, need: Need, settings: &Settings) -> Tools {
        if !self.held.contains_key(id) {
            self.supervise(id, need, settings);
        }
        let held = &self.held[id];
        if *held.need.borrow() < need {
            held.need.send_replace(need);
        }
        held.tools.clone()
    }

    /// The LLVMs that have been asked to run something.
    pub fn in_use(&self) -> Vec<LlvmId> {
        let held = self.held.iter();
        let used = held.filter(|(_, it)| *it.need.borrow() >= Need::Worker);
        used.map(|(id, _)| id.clone()).collect()
    }

    pub fn take(&mut self, id: &LlvmId, serial: u64, news: News) {
        let Some(held) = self.held.get_mut(id).filter(|it| it.serial == serial) else {
            return;
        };
        match news {
            News::Tools(tools) => held.tools = tools,
            News::Identity(identity) if *id == LlvmId::Default => self.default = Some(identity),
            News::Identity(_) => {}
        }
    }

    pub fn reconfigure(&mut self, old: &Settings, new: &Settings) {
        let is_other_llvm = old.llvm_config != new.llvm_config;
        let is_outdated = is_other_llvm || old.plugins != new.plugins;
        // The others start again when a document asks for them.
        self.held.retain(|id, _| match id {
            LlvmId::Default => true,
            LlvmId::Other(it) => !is_outdated && old.allows_llvm(it) == new.allows_llvm(it),
        });
        if is_outdated && let Some(before) = self.held.remove(&LlvmId::Default) {
            let need = *before.need.borrow();
            let held = self.supervise(&LlvmId::Default, need, new);
            match is_other_llvm {
                true => self.default = None,
                false => held.tools = before.tools,
            }
        }
    }

    /// The LLVM for `program`, which is None for a plain `opt`. `builds` are those that it may
    /// stand for. None while that depends on the default LLVM, which is still being looked for.
    pub fn choose(
        &mut self,
        program: Option<&str>,
        builds: &[Build],
        settings: &Settings,
    ) -> Option<(LlvmId, Selection)> {
        let fall_back = |selection| Some((LlvmId::Default, selection));
        if program.is_none() && builds.is_empty() {
            return fall_back(Selection::AsAsked);
        }
        self.demand(&LlvmId::Default, Need::Identity, settings);
        let default = self.default.as_ref()?;
        let version = program.filter(|it| !it.contains('/'));
        let version = version.and_then(passlens_syntax::major_version_of);
        let is_users_choice = default.is_explicit && version.is_some() && version == default.major;
        if is_users_choice || builds.iter().any(|it| default.is(it)) {
            return fall_back(Selection::AsAsked);
        }

        let usable = || {
            builds
                .iter()
                .filter_map(|it| Some((it.config.as_ref()?, it)))
        };
        let allowed = usable().find(|it| settings.allows_llvm(it.0) == Some(true));
        let allowed = allowed.map(|(it, _)| (it, Selection::Allowed(it.clone())));
        // A checkout only suggests an LLVM, so there the user's own choice goes before `PATH`.
        let follows_path = program.is_some() || !default.is_explicit;
        let on_path = usable().find(|it| follows_path && it.1.is_on_path);
        let on_path = on_path.map(|(it, _)| (it, Selection::AsAsked));
        let Some((config, selection)) = allowed.or(on_path) else {
            let configs = Vec::from_iter(usable().map(|it| it.0.clone()));
            return fall_back(match builds.first() {
                None => Selection::Missing,
                Some(build) if configs.is_empty() => Selection::NoLlvmConfig(folder(&build.opt)),
                Some(_) => Selection::NotAllowed {
                    was_declined: configs.iter().any(|it| settings.allows_llvm(it).is_some()),
                    configs,
                },
            });
        };
        let id = LlvmId::Other(config.clone());
        match self.get(&id) {
            Tools::Unavailable(error) => fall_back(Selection::Unusable(error.to_string())),
            _ => Some((id, selection)),
        }
    }

    fn supervise(&mut self, id: &LlvmId, need: Need, settings: &Settings) -> &mut Held {
        self.started += 1;
        let (need, needed) = watch::channel(need);
        let held = Held {
            tools: Tools::Pending,
            need,
            serial: self.started,
            _supervisor: (self.start)(id, self.started, settings, needed),
        };
        self.held.entry(id.clone()).insert_entry(held).into_mut()
    }
}

fn folder(path: &Path) -> PathBuf {
    path.parent().unwrap_or(path).to_owned()
}
