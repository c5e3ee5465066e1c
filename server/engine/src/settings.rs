//! Defines the settings that the user gives in the editor or on the command line.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use passlens_ide::Code;

use crate::limits;

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The default LLVM, which runs every command that asks for no other.
    pub llvm_config: Option<PathBuf>,
    /// Whether each LLVM that is not on `PATH` may run for the files that ask for it, by the
    /// [real path](crate::real_llvm_config) of its `llvm-config`.
    pub allowed_llvms: BTreeMap<PathBuf, bool>,
    /// These plugins are loaded for every pipeline whose LLVM they were built for. A RUN line that
    /// names plugins gets only those that it names.
    pub plugins: Vec<PathBuf>,
    /// These plugins are loaded only for a pipeline that names them.
    pub allowed_plugins: Vec<PathBuf>,
    /// What `%name` stands for in a RUN line, whatever the lit configuration says.
    pub substitutions: BTreeMap<String, String>,
    /// The folders that the user works in. Each is the project of the files in it.
    pub workspaces: Vec<PathBuf>,
    /// Files and folders that any pipeline may read, beside its own project.
    pub readable: Vec<PathBuf>,
    /// The longest that one pass run may take. Zero means no limit.
    pub timeout: Duration,
    /// The memory that one job may take. By default it grows with the size of the module.
    pub memory_mib: Option<u64>,
    /// The audits with these codes are switched off.
    pub disabled_audits: BTreeSet<Code>,
    /// This pipeline replaces those of every file.
    pub passes: Option<String>,
    /// These flags are added to those of every pipeline.
    pub flags: Vec<String>,
    /// Whether to skip CHECK lines, the search for wrong code, and all pipelines of a file but the first.
    pub first_pipeline_only: bool,
    /// Whether the engine serves an editor. It then prepares forks so that the next job starts at
    /// once, and runs jobs on large modules at low priority.
    pub for_editor: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Ir,
    Pipeline,
    /// IR that is only shown, such as one side of a diff. LLVM never sees it.
    ReadOnlyIr,
    Mir,
    /// MIR that is only parsed, like `ReadOnlyIr`.
    ReadOnlyMir,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            llvm_config: None,
            allowed_llvms: BTreeMap::new(),
            plugins: Vec::new(),
            allowed_plugins: Vec::new(),
            substitutions: BTreeMap::new(),
            workspaces: Vec::new(),
            readable: Vec::new(),
            timeout: limits::DEFAULT_TIMEOUT,
            memory_mib: None,
            disabled_audits: Code::OPTIONAL_AUDITS.into(),
            passes: None,
            flags: Vec::new(),
            first_pipeline_only: false,
            for_editor: false,
        }
    }
}

impl Settings {
    pub fn switch_audit(&mut self, audit: Code, is_on: bool) {
        match is_on {
            true => self.disabled_audits.remove(&audit),
            false => self.disabled_audits.insert(audit),
        };
    }

    /// Returns None if the user has neither allowed nor declined this LLVM.
    pub(crate) fn allows_llvm(&self, config: &Path) -> Option<bool> {
        self.allowed_llvms.get(config).copied()
    }
}

impl Language {
    /// Returns the language of a path. A file with an unknown extension is taken for IR.
    pub fn of(path: &Path) -> Language {
        Language::from_extension(path).unwrap_or(Language::Ir)
    }

    /// Returns the language that this path's extension stands for, in upper or lower case.
    pub fn from_extension(path: &Path) -> Option<Language> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "pipeline" => Some(Language::Pipeline),
            "ir" | "ll" => Some(Language::Ir),
            "mir" => Some(Language::Mir),
            _ => None,
        }
    }

    pub fn is_read_only(self) -> bool {
        matches!(self, Language::ReadOnlyIr | Language::ReadOnlyMir)
    }
}
