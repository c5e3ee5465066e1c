//! Selects the LLVM for each `opt` program that a document names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use passlens_ide::{Llvm, LlvmSelection, OptProgram};
use passlens_syntax::Invocation;

use crate::error::Error;
use crate::files::project::Project;
use crate::limits;
use crate::llvm::locate;
use crate::llvm::locate::LlvmBuild;
use crate::llvm::registry::{LlvmId, LlvmRegistry};
use crate::llvm::supervisor::{LlvmState, ReadyLlvm, SetupLevel};
use crate::settings::Settings;

/// The name of a program as a RUN line writes it. None stands for a plain `opt`.
pub(crate) type ProgramName = Option<String>;

/// The builds of LLVM on disk that each program of one document may refer to.
pub(crate) struct BuildCandidates {
    document: PathBuf,
    builds: BTreeMap<ProgramName, Vec<LlvmBuild>>,
}

/// The LLVM of each program of one document, at one moment.
pub(crate) struct Programs {
    /// The program whose LLVM reads the document's own text.
    own: ProgramName,
    chosen: BTreeMap<ProgramName, (LlvmState, LlvmSelection)>,
    pub(super) settings: Arc<Settings>,
}

impl BuildCandidates {
    pub fn new(document: &Path) -> Self {
        Self {
            document: document.to_owned(),
            builds: BTreeMap::new(),
        }
    }

    pub fn is_current(&self) -> bool {
        let mut all = self.builds.iter();
        all.all(|(name, builds)| *builds == locate::builds(&self.document, name.as_deref()))
    }

    /// Returns None while the default LLVM is being looked for.
    pub fn choose(
        &mut self,
        name: &ProgramName,
        registry: &mut LlvmRegistry,
        settings: &Settings,
    ) -> Option<(LlvmId, LlvmSelection)> {
        let locate = || locate::builds(&self.document, name.as_deref());
        let builds = self.builds.entry(name.clone()).or_insert_with(locate);
        registry.choose(name.as_deref(), builds, settings)
    }
}

impl Programs {
    /// Selects the LLVMs and has them set up to `level`. The first one parses the document.
    pub fn demand(
        names: &[ProgramName],
        level: SetupLevel,
        candidates: &mut BuildCandidates,
        registry: &mut LlvmRegistry,
        settings: &Arc<Settings>,
    ) -> Self {
        (candidates.builds).retain(|name, _| name.is_none() || names.contains(name));
        let chosen = names.iter().map(|name| {
            let chosen = candidates.choose(name, registry, settings);
            let chosen = chosen.map(|(id, how)| (registry.demand(&id, level, settings), how));
            (name.clone(), chosen.unwrap_or_default())
        });
        Self {
            own: names.first().cloned().flatten(),
            chosen: chosen.collect(),
            settings: settings.clone(),
        }
    }

    /// Whether each LLVM is set up to `level`, or is known to be unusable.
    pub fn has_reached(&self, level: SetupLevel) -> bool {
        self.chosen
            .values()
            .all(|(state, _)| state.has_reached(level))
    }

    /// Whether a command gets another LLVM than the file asks for.
    pub fn has_fallback(&self) -> bool {
        self.chosen.values().any(|(_, how)| how.is_fallback())
    }

    /// Returns the LLVM of this program, or else the one that parses the document.
    pub fn llvm(&self, name: &ProgramName) -> Llvm {
        self.get(name).map_or(Llvm::Pending, |it| it.0.llvm())
    }

    pub fn own_llvm(&self) -> Llvm {
        self.llvm(&self.own)
    }

    pub fn for_snapshot(&self) -> Arc<BTreeMap<ProgramName, OptProgram>> {
        let programs = self.chosen.iter().map(|(name, (state, selection))| {
            let (llvm, selection) = (state.llvm(), selection.clone());
            (name.clone(), OptProgram { llvm, selection })
        });
        Arc::new(programs.collect())
    }

    pub fn project(&self, document: &Path) -> Project {
        Project::of(document, &self.settings)
    }

    /// Returns the LLVM that parses the document's own text, or None while it is pending.
    pub fn own_ready(&self) -> Option<Result<&ReadyLlvm, Error>> {
        self.ready(&self.own)
    }

    pub(super) fn ready(&self, name: &ProgramName) -> Option<Result<&ReadyLlvm, Error>> {
        match &self.get(name)?.0 {
            LlvmState::Pending => None,
            LlvmState::Unavailable(error) => Some(Err(error.clone())),
            LlvmState::Ready(ready) => Some(Ok(ready)),
        }
    }

    pub(super) fn get(&self, name: &ProgramName) -> Option<&(LlvmState, LlvmSelection)> {
        self.chosen.get(name).or_else(|| self.chosen.get(&self.own))
    }
}

/// Returns the programs of the runnable commands in source order, or else a plain `opt`.
pub(crate) fn names<'a>(invocations: impl IntoIterator<Item = &'a Invocation>) -> Vec<ProgramName> {
    let followed = (invocations.into_iter()).filter(|it| it.unsupported.is_none());
    let mut names = Vec::new();
    for invocation in followed.take(limits::PIPELINE_RUNS) {
        let upstream = invocation.upstream.iter().map(|it| &it.program);
        for name in upstream.chain([&invocation.program]) {
            if !names.contains(name) {
                names.push(name.clone());
            }
        }
    }
    if names.is_empty() {
        names.push(None);
    }
    names
}
