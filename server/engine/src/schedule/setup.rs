//! From an invocation to sessions: which plugins it may load, and what its results depend on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use passlens_protocol::{Load, Readable};
use passlens_syntax::ir::Module;
use passlens_syntax::{Invocation, Origin, Plugin, Stage};
use passlens_worker::{Root, Stamp, Stamps};

use crate::files::UsedFiles;
use crate::key::Key;
use crate::session::{Input, Recipe};
use crate::worker::Worker;
use crate::{Error, Project, Session, Settings, Toolchain, limits};

const PLUGIN_OF_ANOTHER_LLVM: &str =
    "This line is not run until its LLVM is allowed, because its plugin was built for that LLVM";

pub(crate) struct Context {
    pub toolchain: Arc<Toolchain>,
    pub settings: Arc<Settings>,
    /// Those of the settings that fit this LLVM.
    pub plugins: Vec<PathBuf>,
    /// Whether this LLVM stands in for one that the command names and the user has not allowed.
    pub awaits_permission: bool,
    /// One for each earlier command of the pipe.
    pub earlier: Vec<Context>,
}

/// One invocation, ready to be given a module.
pub(crate) struct Setup<'a> {
    pub invocation: &'a Invocation,
    settings: &'a Settings,
    worker: Arc<Worker>,
    earlier: Vec<(Stage, Arc<Worker>)>,
    directory: Option<&'a Path>,
    readable: Readable,
    pub files: UsedFiles,
}

impl Context {
    /// Fails if the invocation names a plugin that the user has not allowed.
    pub fn setup<'a>(
        &'a self,
        document: &'a Path,
        invocation: &'a Invocation,
    ) -> Result<Setup<'a>, Error> {
        let settings = &*self.settings;
        let plugins = self.plugins_for(invocation, &invocation.plugins)?;
        let is_own = invocation.origin != Origin::CommandLine && settings.flags.is_empty();
        let directory = document.parent().filter(|_| is_own);
        // A relative document's `%S` is relative to the current folder.
        let directory =
            directory.filter(|it| it.is_absolute() || invocation.origin != Origin::RunLine);
        let mut earlier = Vec::new();
        for (stage, context) in invocation.earlier.iter().zip(&self.earlier) {
            let plugins = context.plugins_for(invocation, &stage.plugins)?;
            earlier.push((stage.clone(), context.toolchain.worker_with(plugins)));
        }
        let loaded = earlier.iter().flat_map(|it| &it.1.plugins).chain(&plugins);
        let group = Key::of((directory, invocation.flag_texts(), &invocation.earlier));
        let files = UsedFiles::now(group, Stamps::of(loaded.cloned()));
        Ok(Setup {
            invocation,
            settings,
            readable: Project::of(document, settings).for_worker(),
            files,
            earlier,
            worker: self.toolchain.worker_with(plugins),
            directory,
        })
    }

    /// The plugins to load for one command of an invocation's pipe, which names these.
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
                // The user's own spelling is loaded, which no link in the file's folder can divert.
                let mut allowed =
                    (self.settings.plugins.iter()).chain(&self.settings.allowed_plugins);
                let allowed = allowed
                    .find(is_named)
                    .ok_or_else(|| match named.is_file() {
                        true => Error::Untrusted(named.clone()),
                        false => Root::missing_plugin(named).into(),
                    })?;
                if self.awaits_permission && !self.plugins.contains(allowed) {
                    return Err(Error::Unsupported(PLUGIN_OF_ANOTHER_LLVM.to_owned()));
                }
                plugins.push(allowed.clone());
            }
        }
        Ok(plugins)
    }

    pub fn plain_session(&self, plugins: Vec<PathBuf>, path: &Path, tree: Arc<Module>) -> Session {
        let worker = self.toolchain.worker_with(plugins);
        let name = path.to_string_lossy().into_owned();
        let mut recipe = recipe(&self.settings, worker, name, tree);
        recipe.load.readable = Project::of(path, &self.settings).for_worker();
        Session::new(recipe)
    }
}

impl Setup<'_> {
    /// `tree` is the text of the input with this index and path, or a piece of that.
    pub fn session(&self, input: usize, path: &Path, tree: Arc<Module>) -> Session {
        let written = self.invocation.inputs.get(input).map(|it| it.name.clone());
        let name = written.filter(|it| !it.is_empty());
        let name = name.unwrap_or_else(|| path.to_string_lossy().into_owned());
        self.session_named(name, tree, self.earlier.clone())
    }

    /// For questions about pipelines, whose answers depend on the target and the flags alone.
    pub fn session_for_target(&self, target: Arc<Module>) -> Session {
        self.session_named(String::new(), target, Vec::new())
    }

    fn session_named(
        &self,
        name: String,
        tree: Arc<Module>,
        earlier: Vec<(Stage, Arc<Worker>)>,
    ) -> Session {
        let mut recipe = recipe(self.settings, self.worker.clone(), name, tree);
        recipe.load.flags = self.invocation.flag_texts();
        recipe.load.scratch = self.invocation.temporary.clone();
        recipe.load.directory = self.directory.map(|it| it.to_string_lossy().into_owned());
        recipe.load.readable = self.readable.clone();
        recipe.earlier = earlier;
        recipe.files = self.files.clone();
        Session::new(recipe)
    }
}

fn recipe(settings: &Settings, worker: Arc<Worker>, name: String, tree: Arc<Module>) -> Recipe {
    // Rounded, so that a comment does not change the limit and with it the key.
    let size = tree.text().len().next_power_of_two();
    Recipe {
        worker,
        load: Load {
            name,
            lcssa: true,
            memory_mib: settings.memory_mib.unwrap_or(limits::memory_mib(size)),
            ..Load::default()
        },
        input: Input::Tree(tree),
        earlier: Vec::new(),
        files: UsedFiles::now(Key::of(()), Stamps::default()),
        timeout: settings.timeout,
        for_editor: settings.for_editor,
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one == other || (one.exists() && Stamp::of(one) == Stamp::of(other))
}
