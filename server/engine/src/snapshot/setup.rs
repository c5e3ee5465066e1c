//! Opens the sessions of an `opt` command, with the plugins and files that it may use.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use passlens_protocol::Load;
use passlens_syntax::ir::Module;
use passlens_syntax::{Invocation, Origin, Plugin};
use passlens_worker::{Root, Stamp, Stamps};

use crate::error::Error;
use crate::files::dependencies::FileDependencies;
use crate::files::project::Project;
use crate::key::Key;
use crate::limits;
use crate::llvm::toolchain::Toolchain;
use crate::session::Session;
use crate::session::module_spec::{ModuleInput, ModuleSpec};
use crate::settings::Settings;

const PLUGIN_OF_ANOTHER_LLVM: &str =
    "This line is not run until its LLVM is allowed, because its plugin was built for that LLVM";

/// The LLVM that runs one `opt` command.
pub(crate) struct SelectedLlvm {
    pub toolchain: Arc<Toolchain>,
    pub settings: Arc<Settings>,
    /// The plugins of the settings that this LLVM can load.
    pub plugins: Vec<PathBuf>,
    /// Whether this LLVM stands in for one that the command names and the user has not allowed.
    pub awaits_permission: bool,
    /// The LLVM of each earlier command of the pipe.
    pub earlier: Vec<SelectedLlvm>,
}

/// One `opt` command with its workers chosen, which lacks only a module to run on.
pub(crate) struct InvocationSetup<'a> {
    invocation: &'a Invocation,
    llvm: &'a SelectedLlvm,
    pub spec: ModuleSpec,
}

impl SelectedLlvm {
    /// Fails if the invocation names a plugin that the user has not allowed.
    pub fn setup<'a>(
        &'a self,
        document: &'a Path,
        invocation: &'a Invocation,
    ) -> Result<InvocationSetup<'a>, Error> {
        let settings = &*self.settings;
        let plugins = self.plugins_for(invocation, &invocation.plugins)?;
        let is_own = invocation.origin != Origin::CommandLine && settings.flags.is_empty();
        let directory = document.parent().filter(|_| is_own);
        // A relative document's `%S` is relative to the current folder.
        let directory =
            directory.filter(|it| it.is_absolute() || invocation.origin != Origin::RunLine);
        let mut earlier = Vec::new();
        for (stage, selected) in invocation.earlier.iter().zip(&self.earlier) {
            let plugins = selected.plugins_for(invocation, &stage.plugins)?;
            earlier.push((stage.clone(), selected.toolchain.worker_with(plugins)));
        }
        let loaded = earlier.iter().flat_map(|it| &it.1.plugins).chain(&plugins);
        let group = Key::of((directory, invocation.flag_texts(), &invocation.earlier));
        let files = FileDependencies::now(group, Stamps::of(loaded.cloned()));
        let mut spec = self.spec(plugins, document);
        spec.load.flags = invocation.flag_texts();
        spec.load.scratch = invocation.temporary.clone();
        spec.load.directory = directory.map(|it| it.to_string_lossy().into_owned());
        (spec.earlier, spec.files) = (earlier, files);
        Ok(InvocationSetup {
            invocation,
            llvm: self,
            spec,
        })
    }

    /// Returns the plugins to load for one command of a pipe, given those that the command names.
    fn plugins_for(
        &self,
        invocation: &Invocation,
        named: &[Plugin],
    ) -> Result<Vec<PathBuf>, Error> {
        let mut plugins = match invocation.chooses_plugins() {
            true => Vec::new(),
            false => self.plugins.clone(),
        };
        for named in named.iter().map(|it| &it.path) {
            let is_named = |it: &&PathBuf| is_same_file(it, named);
            if !plugins.iter().any(|it| is_named(&it)) {
                // The path from the settings is loaded, which no link in the project can redirect.
                let mut allowed =
                    (self.settings.plugins.iter()).chain(&self.settings.allowed_plugins);
                let Some(allowed) = allowed.find(is_named) else {
                    return Err(match named.is_file() {
                        true => Error::Untrusted(named.clone()),
                        false => Root::missing_plugin(named).into(),
                    });
                };
                if self.awaits_permission && !self.plugins.contains(allowed) {
                    return Err(Error::Unsupported(PLUGIN_OF_ANOTHER_LLVM.to_owned()));
                }
                plugins.push(allowed.clone());
            }
        }
        Ok(plugins)
    }

    pub fn plain_session(&self, plugins: Vec<PathBuf>, path: &Path, tree: Arc<Module>) -> Session {
        let name = path.to_string_lossy().into_owned();
        self.open(self.spec(plugins, path), name, tree)
    }

    /// Returns a spec that has no flags and no module yet.
    fn spec(&self, plugins: Vec<PathBuf>, document: &Path) -> ModuleSpec {
        ModuleSpec {
            worker: self.toolchain.worker_with(plugins),
            load: Load {
                lcssa: true,
                readable: Project::of(document, &self.settings).for_worker(),
                ..Load::default()
            },
            input: ModuleInput::Bytes(Arc::default()),
            earlier: Vec::new(),
            files: FileDependencies::now(Key::of(()), Stamps::default()),
            timeout: self.settings.timeout,
            for_editor: self.settings.for_editor,
        }
    }

    fn open(&self, mut spec: ModuleSpec, name: String, tree: Arc<Module>) -> Session {
        // The size is rounded, so that editing a comment does not change the limit and the key.
        let default = limits::memory_mib(tree.text().len().next_power_of_two());
        spec.load.memory_mib = self.settings.memory_mib.unwrap_or(default);
        (spec.load.name, spec.input) = (name, ModuleInput::Tree(tree));
        Session::new(spec, &self.toolchain.modules)
    }
}

impl InvocationSetup<'_> {
    /// Opens a session on `tree`, which is this input or a function extracted from it.
    pub fn session(&self, input: usize, path: &Path, tree: Arc<Module>) -> Session {
        let written = self.invocation.inputs.get(input).map(|it| it.name.clone());
        let name = written.filter(|it| !it.is_empty());
        let name = name.unwrap_or_else(|| path.to_string_lossy().into_owned());
        self.llvm.open(self.spec.clone(), name, tree)
    }

    /// Opens a session for parsing pipelines, which depends only on the target and the flags.
    pub fn session_for_target(&self, target: Arc<Module>) -> Session {
        let mut spec = self.spec.clone();
        spec.earlier.clear();
        self.llvm.open(spec, String::new(), target)
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one == other || (one.exists() && Stamp::of(one) == Stamp::of(other))
}
