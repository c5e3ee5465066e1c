//! Opens the sessions of a command, with the plugins and files that it may use.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use passlens_ide::{IrFile, LlvmSelection};
use passlens_protocol::{LoadRequest, WorkerTool};
use passlens_syntax::{Invocation, InvocationKind, Tool};
use passlens_worker::{FileStamp, FileStamps, RootProcess};

use super::programs::Programs;
use crate::error::Error;
use crate::files::dependencies::FileDependencies;
use crate::key::Key;
use crate::llvm::supervisor::ReadyLlvm;
use crate::session::Session;
use crate::session::module_spec::{ModuleInput, ModuleSpec, command_key, set_command};

const PLUGIN_OF_ANOTHER_LLVM: &str =
    "This line is not run until its LLVM is allowed, because its plugin was built for that LLVM";

impl Programs {
    /// Opens a session that has the command's flags and plugins, and no module yet. Returns None
    /// while an LLVM is pending, and fails if the user has not allowed a plugin.
    pub fn session(
        &self,
        document: &Path,
        invocation: &Invocation,
    ) -> Option<Result<Session, Error>> {
        let llvm = self.ready(&invocation.program)?;
        let upstream = invocation.upstream.iter().map(|it| self.ready(&it.program));
        let upstream: Result<_, _> = upstream.collect::<Option<_>>()?;
        Some(upstream.and_then(|upstream| self.open(document, invocation, llvm?, upstream)))
    }

    /// Opens a session on `file` with the document's own LLVM and no flags. Its tool is `llc` for
    /// a file of MIR.
    pub fn session_without_flags(
        &self,
        file: &IrFile,
        with_plugins: bool,
    ) -> Option<Result<Session, Error>> {
        Some(self.own_ready()?.map(|llvm| {
            let plugins = with_plugins.then(|| llvm.loadable_plugins(&self.settings.plugins));
            let mut spec = self.spec(llvm, plugins.unwrap_or_default(), &file.source.path);
            if file.mir.is_some() {
                (spec.load.tool, spec.load.is_mir) = (WorkerTool::Llc, true);
            }
            let name = file.source.path.to_string_lossy().into_owned();
            Session::new(spec, &llvm.toolchain.modules).with_module(name, ModuleInput::of(file))
        }))
    }

    fn open(
        &self,
        document: &Path,
        invocation: &Invocation,
        llvm: &ReadyLlvm,
        upstream: Vec<&ReadyLlvm>,
    ) -> Result<Session, Error> {
        let plugins = self.plugins_for(invocation, invocation, llvm)?;
        let mut spec = self.spec(llvm, plugins.clone(), document);
        for (command, llvm) in invocation.upstream.iter().zip(upstream) {
            let plugins = self.plugins_for(invocation, command, llvm)?;
            spec.upstream
                .push((command.clone(), llvm.toolchain.worker_with(plugins)));
        }
        let is_own =
            invocation.kind != InvocationKind::CommandLine && self.settings.flags.is_empty();
        let directory = document.parent().filter(|_| is_own);
        // A relative document's `%S` is relative to the current folder.
        let directory =
            directory.filter(|it| it.is_absolute() || invocation.kind != InvocationKind::RunLine);
        let loaded = spec
            .upstream
            .iter()
            .flat_map(|it| &it.1.plugins)
            .chain(&plugins);
        let commands = Vec::from_iter(invocation.upstream.iter().map(command_key));
        let group = Key::of((
            directory,
            invocation.tool,
            invocation.flag_texts(),
            commands,
        ));
        spec.files = FileDependencies::now(group, FileStamps::of(loaded.cloned()));
        set_command(&mut spec.load, invocation);
        // Code generation does not rely on LCSSA form.
        spec.load.lcssa = invocation.tool == Tool::Opt;
        spec.load.temp_prefix = invocation.temp_prefix.clone();
        spec.load.directory = directory.map(|it| it.to_string_lossy().into_owned());
        Ok(Session::new(spec, &llvm.toolchain.modules))
    }

    /// Returns the plugins to load for `command`, which is `invocation` or feeds it through a pipe.
    fn plugins_for(
        &self,
        invocation: &Invocation,
        command: &Invocation,
        llvm: &ReadyLlvm,
    ) -> Result<Vec<PathBuf>, Error> {
        let loadable = llvm.loadable_plugins(&self.settings.plugins);
        let awaits_permission = command.program.is_some()
            && matches!(
                self.get(&command.program),
                Some((_, LlvmSelection::NotAllowed { .. }))
            );
        let mut plugins = match invocation.uses_only_own_plugins() {
            true => Vec::new(),
            false => loadable.clone(),
        };
        for named in command.plugins.iter().map(|it| &it.path) {
            let is_named = |it: &&PathBuf| is_same_file(it, named);
            if !plugins.iter().any(|it| is_named(&it)) {
                // The path from the settings is loaded, which no link in the project can redirect.
                let mut allowed =
                    (self.settings.plugins.iter()).chain(&self.settings.allowed_plugins);
                let Some(allowed) = allowed.find(is_named) else {
                    return Err(match named.is_file() {
                        true => Error::UntrustedPlugin(named.clone()),
                        false => RootProcess::missing_plugin(named).into(),
                    });
                };
                if awaits_permission && !loadable.contains(allowed) {
                    return Err(Error::Unsupported(PLUGIN_OF_ANOTHER_LLVM.to_owned()));
                }
                plugins.push(allowed.clone());
            }
        }
        Ok(plugins)
    }

    /// Returns a spec that has no flags and no module yet.
    fn spec(&self, llvm: &ReadyLlvm, plugins: Vec<PathBuf>, document: &Path) -> ModuleSpec {
        ModuleSpec {
            worker: llvm.toolchain.worker_with(plugins),
            load: LoadRequest {
                lcssa: true,
                readable: self.project(document).for_worker(),
                ..LoadRequest::default()
            },
            input: ModuleInput::Bytes(Arc::default()),
            upstream: Vec::new(),
            files: FileDependencies::now(Key::of(()), FileStamps::default()),
            timeout: self.settings.timeout,
            memory_mib: self.settings.memory_mib,
            for_editor: self.settings.for_editor,
        }
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one == other || (one.exists() && FileStamp::of(one) == FileStamp::of(other))
}
