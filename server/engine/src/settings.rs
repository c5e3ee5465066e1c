//! What the user chooses, in the editor or on the command line.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::limits;

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The default LLVM, which runs every command that asks for no other.
    pub llvm_config: Option<PathBuf>,
    /// Whether each LLVM that is not on `PATH` may run for the files that ask for it, by the
    /// [real path](crate::real_llvm_config) of its `llvm-config`.
    pub allowed_llvms: BTreeMap<PathBuf, bool>,
    /// Loaded for every pipeline whose LLVM they fit. A RUN line that names plugins gets only those.
    pub plugins: Vec<PathBuf>,
    /// Loaded for a pipeline that names them.
    pub allowed_plugins: Vec<PathBuf>,
    /// What `%name` stands for in a RUN line, whatever the lit configuration says.
    pub substitutions: BTreeMap<String, String>,
    /// The folders that the user works in. Each is the project of the files in it.
    pub workspaces: Vec<PathBuf>,
    /// Files and folders that any pipeline may read, beside its own project.
    pub readable: Vec<PathBuf>,
    /// The longest that one run of one pass may take. Zero is no limit.
    pub timeout: Duration,
    /// The memory that one job may take. Without it, that follows the module's size.
    pub memory_mib: Option<u64>,
    /// Replaces the pipelines of every file.
    pub passes: Option<String>,
    /// Added to the flags of every pipeline.
    pub flags: Vec<String>,
    /// Leaves out CHECK lines, and all pipelines of a file but the first.
    pub first_pipeline_only: bool,
    /// Someone is typing. Work is spent to have the next job start at once, and jobs on large
    /// modules give way to those on small ones.
    pub for_editor: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Ir,
    Pipeline,
    /// IR that is only shown, such as one side of a diff. LLVM never sees it.
    ReadOnlyIr,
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
            passes: None,
            flags: Vec::new(),
            first_pipeline_only: false,
            for_editor: false,
        }
    }
}

impl Settings {
    /// None if the user has not said.
    pub(crate) fn allows_llvm(&self, config: &Path) -> Option<bool> {
        self.allowed_llvms.get(config).copied()
    }
}

impl Language {
    /// By the extension, in either case. Whatever is no `.pipeline` file is taken for IR.
    pub fn of(path: &Path) -> Language {
        Language::claiming(path).unwrap_or(Language::Ir)
    }

    /// The language that has this path's extension, if one has.
    pub fn claiming(path: &Path) -> Option<Language> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "pipeline" => Some(Language::Pipeline),
            "ir" | "ll" => Some(Language::Ir),
            _ => None,
        }
    }
}
