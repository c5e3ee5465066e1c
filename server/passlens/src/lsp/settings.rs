//! Merges the settings of the command line, of `initializationOptions` and of the editor's
//! configuration. Each overrides those before it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use lsp_types::InitializeParams;
use passlens_ide::{Code, HintKind};
use serde::Deserialize;
use serde_json::{Map, Value};

/// `docs/reference.md` is generated from the comments here.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EditorSettings {
    /// The `llvm-config` of the LLVM to use, or `bundled`. By default `LLVM_CONFIG`, else the
    /// newest supported one on `PATH`, else the bundled LLVM.
    llvm_config: Option<PathBuf>,
    /// Pass plugins to load. A RUN line that names plugins gets only those. Relative paths start at
    /// the workspace folder.
    plugins: Vec<PathBuf>,
    /// What each `%NAME` stands for in a RUN line, as in `{"shlibdir":
    /// "${workspaceFolder}/build/lib"}`.
    substitutions: BTreeMap<String, String>,
    /// Files and folders outside its own project that a pipeline may read. Relative paths start at
    /// the workspace folder.
    allow_read: Vec<PathBuf>,
    /// The time limit in seconds for one pass on one IR unit, or 0 for none.
    timeout: Option<f64>,
    /// The path of LLVM's `update_test_checks.py`, beside which the scripts for `llc` and MIR are
    /// found. By default, the one in the checkout of LLVM that holds the file or the LLVM in use.
    /// Without one, passlens writes the CHECK lines itself.
    update_test_checks: Option<PathBuf>,
    /// Switches audits on or off by their diagnostic code, as in `{"miscompile": false}`.
    audits: BTreeMap<String, bool>,
    /// Which inlay hints to show.
    pub inlay_hints: InlayHints,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InlayHints {
    /// Shows the numbers that LLVM gives to unnamed values and blocks.
    implicit_numbers: Option<bool>,
    /// Shows the depth of each loop.
    loop_depth: Option<bool>,
    /// Shows the trip count of each loop.
    trip_count: Option<bool>,
    /// Shows an optimisation remark at the end of each line that has one.
    remarks: Option<bool>,
    /// Shows the adaptors that LLVM infers.
    nesting: Option<bool>,
    /// Shows the passes that adaptors add.
    implicit_passes: Option<bool>,
    /// Shows whether each pass changed the IR, and by how many instructions.
    pass_effects: Option<bool>,
}

#[derive(Default)]
pub struct SettingsLayers {
    command_line: passlens_engine::Settings,
    initial: Map<String, Value>,
    configured: Map<String, Value>,
    /// Counts the changes of configuration that the editor has announced.
    changes: u64,
    /// This is the first workspace folder.
    pub root: Option<PathBuf>,
}

impl InlayHints {
    pub fn has(&self, kind: HintKind) -> bool {
        let shown = match kind {
            HintKind::ImplicitNumbers => self.implicit_numbers,
            HintKind::LoopDepth => self.loop_depth,
            HintKind::TripCount => self.trip_count,
            HintKind::Remarks => self.remarks,
            HintKind::Nesting => self.nesting,
            HintKind::ImplicitPasses => self.implicit_passes,
            HintKind::PassEffects => self.pass_effects,
            HintKind::Values => None,
        };
        shown.unwrap_or(true)
    }
}

impl SettingsLayers {
    pub fn new(command_line: passlens_engine::Settings) -> Self {
        Self {
            command_line,
            ..Self::default()
        }
    }

    pub fn initialize(&mut self, params: &InitializeParams) {
        let options = params.initialization_options.clone();
        self.initial = options.and_then(section).unwrap_or_default();
        let folders = params.workspace_folders.iter().flatten().map(|it| &it.uri);
        let folders = folders.chain(&params.root_uri);
        self.command_line.workspaces = folders.flat_map(|it| it.to_file_path()).collect();
        self.root = self.command_line.workspaces.first().cloned();
    }

    /// Takes the configuration that came with a change, and returns the number of that change.
    pub fn begin_change(&mut self, configuration: Value) -> u64 {
        self.changes += 1;
        self.finish_change(self.changes, configuration);
        self.changes
    }

    /// Takes the editor's configuration for that change. Returns false if there has been a later
    /// one.
    pub fn finish_change(&mut self, change: u64, configuration: Value) -> bool {
        let is_latest = change == self.changes;
        if let Some(section) = section(configuration).filter(|_| is_latest) {
            self.configured = section;
        }
        is_latest
    }

    /// Returns false in VS Code's restricted mode, where nothing of the workspace may be run or
    /// loaded.
    pub fn is_trusted(&self) -> bool {
        self.initial.get("trusted") != Some(&Value::Bool(false))
    }

    /// Returns the merged settings without the invalid entries, so that one mistake does not affect
    /// the rest.
    pub fn current(&self) -> EditorSettings {
        let entries = self.entries().filter(|entry| check(entry).is_ok());
        EditorSettings::deserialize(Value::Object(entries.collect())).unwrap_or_default()
    }

    pub fn errors(&self) -> Vec<String> {
        let describe = |entry: (String, Value)| {
            let error = check(&entry).err()?;
            let name = entry.0;
            Some(format!("The setting passlens.{name} is ignored: {error}"))
        };
        self.entries().filter_map(describe).collect()
    }

    pub fn for_engine(&self) -> passlens_engine::Settings {
        let (chosen, mut settings) = (self.current(), self.command_line.clone());
        // A bare name is looked for on `PATH`.
        let program = |path: PathBuf| match path.components().count() {
            0 => None,
            1 => Some(path),
            _ => self.resolve(&path),
        };
        let llvm_config = chosen.llvm_config.and_then(program);
        settings.llvm_config = llvm_config.or(settings.llvm_config);
        let plugins = chosen.plugins.iter().filter_map(|it| self.resolve(it));
        settings.plugins.extend(plugins);
        let root = self.root.as_deref().unwrap_or(Path::new("."));
        let root = root.to_string_lossy();
        for (name, text) in &chosen.substitutions {
            let text = text.replace(
                "${workspaceFolder}",
                &passlens_ide::pipeline::shell_quote(&root),
            );
            (settings.substitutions).insert(name.trim_start_matches('%').to_owned(), text);
        }
        for (name, &is_on) in &chosen.audits {
            if let Ok(audit) = Code::of_audit(name) {
                settings.switch_audit(audit, is_on);
            }
        }
        let readable = chosen.allow_read.iter().filter_map(|it| self.resolve(it));
        settings.readable.extend(readable);
        settings.timeout = chosen
            .timeout
            .map_or(settings.timeout, Duration::from_secs_f64);
        settings
    }

    pub fn update_test_checks(&self) -> Option<PathBuf> {
        let path = self.current().update_test_checks?;
        (path != Path::new("")).then(|| self.resolve(&path))?
    }

    fn entries(&self) -> impl Iterator<Item = (String, Value)> {
        let mut merged = self.initial.clone();
        merged.extend(self.configured.clone());
        merged.into_iter().filter(|(_, value)| !value.is_null())
    }

    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        if let Ok(rest) = path.strip_prefix("~") {
            return Some(dirs::home_dir()?.join(rest));
        }
        let in_root = path.strip_prefix("${workspaceFolder}").unwrap_or(path);
        let resolved = self.root.as_deref().unwrap_or(Path::new("")).join(in_root);
        (path.is_absolute() || self.is_trusted()).then_some(resolved)
    }
}

/// Editors send the settings bare, or under the name of their section.
fn section(mut settings: Value) -> Option<Map<String, Value>> {
    let nested = settings.get_mut("passlens").map(Value::take);
    match nested.unwrap_or(settings) {
        Value::Object(entries) => Some(entries),
        _ => None,
    }
}

fn check(entry: &(String, Value)) -> Result<(), String> {
    let alone = EditorSettings::deserialize(Value::from_iter([entry.clone()]));
    let alone = alone.map_err(|error| error.to_string())?;
    for name in alone.audits.keys() {
        Code::of_audit(name)?;
    }
    match alone.timeout {
        Some(seconds) if Duration::try_from_secs_f64(seconds).is_err() => {
            Err(format!("{seconds} is not a number of seconds"))
        }
        _ => Ok(()),
    }
}
