//! Chooses the `opt` of a capture's RUN line, which should be of the compiler's own LLVM.

use std::path::{Path, PathBuf};

use passlens_worker::{LlvmInstall, WorkerSource};

use super::compilation::Compilation;
use crate::llvm::locate::{builds, real_llvm_config};
use crate::settings::Settings;

pub struct OptProgram {
    /// This is `opt`, a name such as `opt-19`, or a path.
    pub(super) name: String,
    /// This LLVM is not on `PATH`, so the user must allow it.
    pub llvm_config: Option<PathBuf>,
}

impl Compilation {
    /// Runs `llvm-config` programs, and so blocks briefly.
    pub fn opt_program(&self, settings: &Settings) -> OptProgram {
        let named = |name: String| OptProgram {
            name,
            llvm_config: None,
        };
        let default = WorkerSource::choose(settings.llvm_config.as_deref()).ok();
        let default = default.as_ref().and_then(WorkerSource::llvm);
        let find = |program: &str| {
            builds(Path::new("/-"), Some(program))
                .pop()
                .filter(|it| it.config.is_some())
        };
        let beside = self
            .bindir
            .as_ref()
            .and_then(|it| find(it.join("opt").to_str()?));
        let is_usable = |config: &PathBuf| {
            LlvmInstall::query(config).is_ok_and(|it| Some(it.major) == self.major())
        };
        let is_default = |config: &PathBuf| {
            default.and_then(|it| real_llvm_config(&it.config)).as_ref() == Some(config)
        };
        let is_chosen = settings.llvm_config.is_some()
            && default.is_some_and(|it| Some(it.major) == self.major());
        if let Some(build) = beside.filter(|it| !it.is_on_path && !is_chosen)
            && build
                .config
                .as_ref()
                .is_some_and(|it| !is_default(it) && is_usable(it))
        {
            return OptProgram {
                name: build.opt.to_string_lossy().into_owned(),
                llvm_config: build.config,
            };
        }
        let versioned = self
            .major()
            .filter(|it| default.is_none_or(|own| own.major != *it))
            .map(|it| format!("opt-{it}"));
        let is_installed = |name: &String| {
            find(name)
                .and_then(|it| it.config)
                .is_some_and(|it| is_usable(&it))
        };
        named(
            versioned
                .filter(is_installed)
                .unwrap_or_else(|| "opt".to_owned()),
        )
    }
}
