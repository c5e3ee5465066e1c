//! The `opt` programs that a document names, and the LLVM that each of them gets.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use passlens_ide::{Llvm, Program, Selection};
use passlens_syntax::Invocation;

use super::Context;
use crate::locate::{self, Build};
use crate::supervisor::{Need, Tools};
use crate::toolchains::{LlvmId, Toolchains};
use crate::{Error, Project, Settings, limits};

/// A program as a RUN line writes it. None is a plain `opt`.
pub(crate) type Name = Option<String>;

/// What the file system has for each program of one document.
pub(crate) struct Located {
    document: PathBuf,
    builds: BTreeMap<Name, Vec<Build>>,
}

/// The LLVM of each program of one document, at one moment.
pub(crate) struct Programs {
    /// The program whose LLVM reads the document's own text.
    own: Name,
    chosen: BTreeMap<Name, (Tools, Selection)>,
    settings: Arc<Settings>,
}

impl Located {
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

    /// None while the default LLVM is being looked for.
    pub fn choose(
        &mut self,
        name: &Name,
        toolchains: &mut Toolchains,
        settings: &Settings,
    ) -> Option<(LlvmId, Selection)> {
        let locate = || locate::builds(&self.document, name.as_deref());
        let builds = self.builds.entry(name.clone()).or_insert_with(locate);
        toolchains.choose(name.as_deref(), builds, settings)
    }
}

impl Programs {
    /// Has the LLVMs of `names` provide what is needed. The first name is the document's own.
    pub fn demand(
        names: &[Name],
        need: Need,
        located: &mut Located,
        toolchains: &mut Toolchains,
        settings: &Arc<Settings>,
    ) -> Self {
        (located.builds).retain(|name, _| name.is_none() || names.contains(name));
        let chosen = names.iter().map(|name| {
            let chosen = located.choose(name, toolchains, settings);
            let chosen = chosen.map(|(id, how)| (toolchains.demand(&id, need, settings), how));
            (name.clone(), chosen.unwrap_or_default())
        });
        Self {
            own: names.first().cloned().flatten(),
            chosen: chosen.collect(),
            settings: settings.clone(),
        }
    }

    /// Whether each LLVM provides what is needed, or is known to be unusable.
    pub fn provide(&self, need: Need) -> bool {
        self.chosen.values().all(|(tools, _)| tools.provide(need))
    }

    /// Whether a command gets another LLVM than the file asks for.
    pub fn has_substitute(&self) -> bool {
        self.chosen.values().any(|(_, how)| how.is_substitute())
    }

    /// The LLVM of this program, or else the document's own.
    pub fn llvm(&self, name: &Name) -> Llvm {
        self.get(name).map_or(Llvm::Pending, |it| it.0.llvm())
    }

    pub fn own_llvm(&self) -> Llvm {
        self.llvm(&self.own)
    }

    pub fn for_snapshot(&self) -> Arc<BTreeMap<Name, Program>> {
        let programs = self.chosen.iter().map(|(name, (tools, selection))| {
            let (llvm, selection) = (tools.llvm(), selection.clone());
            (name.clone(), Program { llvm, selection })
        });
        Arc::new(programs.collect())
    }

    pub fn project(&self, document: &Path) -> Project {
        Project::of(document, &self.settings)
    }

    /// For the document's own text. None while its LLVM is pending.
    pub fn own_context(&self) -> Option<Result<Context, Error>> {
        self.context_of(&self.own)
    }

    /// None while an LLVM of the invocation or of its pipe is pending.
    pub fn context(&self, invocation: &Invocation) -> Option<Result<Context, Error>> {
        let own = self.context_of(&invocation.program)?;
        let stages = invocation.earlier.iter();
        let stages: Option<Result<_, _>> = stages.map(|it| self.context_of(&it.program)).collect();
        Some(stages?.and_then(|earlier| Ok(Context { earlier, ..own? })))
    }

    fn context_of(&self, name: &Name) -> Option<Result<Context, Error>> {
        match self.get(name)? {
            (Tools::Pending, _) => None,
            (Tools::Unavailable(error), _) => Some(Err(error.clone())),
            (Tools::Ready(ready), selection) => Some(Ok(Context {
                toolchain: ready.toolchain.clone(),
                plugins: ready.fitting(&self.settings.plugins),
                settings: self.settings.clone(),
                awaits_permission: name.is_some()
                    && matches!(selection, Selection::NotAllowed { .. }),
                earlier: Vec::new(),
            })),
        }
    }

    fn get(&self, name: &Name) -> Option<&(Tools, Selection)> {
        self.chosen.get(name).or_else(|| self.chosen.get(&self.own))
    }
}

/// The programs of the commands that can run, in the order of the text. Without such a command,
/// the file is read by the LLVM that a plain `opt` gets.
pub(crate) fn names<'a>(invocations: impl IntoIterator<Item = &'a Invocation>) -> Vec<Name> {
    let followed = (invocations.into_iter()).filter(|it| it.unsupported.is_none());
    let mut names = Vec::new();
    for invocation in followed.take(limits::TRIALS) {
        let stages = invocation.earlier.iter().map(|it| &it.program);
        for name in stages.chain([&invocation.program]) {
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
