//! Chooses where the worker comes from: a named executable, a build against an LLVM, or the bundle.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::compiler::Compiler;
use crate::programs::{on_path, path_folders, versions_on_path};
use crate::versions::OLDEST;
use crate::{FileStamps, LlvmInstall, SetupError, cache};

/// Given in place of an `llvm-config`, this selects the worker beside the `passlens` program.
pub const BUNDLED: &str = "bundled";

#[derive(Clone, Debug, PartialEq)]
pub enum WorkerSource {
    /// The worker is built against this LLVM on first use.
    Llvm(LlvmInstall),
    /// `PASSLENS_WORKER` names the worker.
    Prebuilt(PathBuf),
    Bundled(PathBuf),
}

impl WorkerSource {
    /// Takes the first of: `requested`, `PASSLENS_WORKER`, `LLVM_CONFIG`, the newest LLVM on
    /// `PATH`, the bundled worker. Runs `llvm-config`, and so blocks briefly.
    pub fn choose(requested: Option<&Path>) -> Result<WorkerSource, SetupError> {
        if let (None, Some(worker)) = (requested, path_variable("PASSLENS_WORKER")) {
            let worker = std::path::absolute(&worker).unwrap_or(worker);
            return Ok(WorkerSource::Prebuilt(worker));
        }
        match named_config(requested) {
            Some(name) if name == Path::new(BUNDLED) => bundled(),
            Some(config) => LlvmInstall::query(&config).map(WorkerSource::Llvm),
            None => match (LlvmInstall::newest_on_path(), bundled()) {
                (Ok(llvm), Ok(bundle)) if !can_build(&llvm) => Ok(bundle),
                (Ok(llvm), _) => Ok(WorkerSource::Llvm(llvm)),
                (Err(error), bundle) => bundle.or(Err(error)),
            },
        }
    }

    /// Stamps the files whose change can make [`WorkerSource::choose`] answer differently.
    pub fn choice_stamps(requested: Option<&Path>) -> FileStamps {
        let config = named_config(requested);
        // In a build tree, this folder changes when `opt` has been built.
        let programs = config.as_ref().and_then(|it| Some(it.parent()?.to_owned()));
        let others = config.into_iter().chain(programs);
        let others = others.chain(path_variable("PASSLENS_WORKER"));
        FileStamps::of(path_folders().into_iter().chain(others))
    }

    /// Stamps the files that change when this LLVM is rebuilt or upgraded.
    pub fn stamps(&self) -> FileStamps {
        match self {
            WorkerSource::Llvm(llvm) => {
                FileStamps::of(llvm.libraries.iter().chain([&llvm.config]).cloned())
            }
            WorkerSource::Prebuilt(path) | WorkerSource::Bundled(path) => {
                FileStamps::of([path.clone()])
            }
        }
    }

    /// Returns the worker's executable. Calls `building` first if it must be built or waited for.
    pub async fn executable(&self, building: impl Fn()) -> Result<PathBuf, SetupError> {
        match self {
            WorkerSource::Llvm(llvm) => cache::provide(llvm, building).await,
            WorkerSource::Prebuilt(path) | WorkerSource::Bundled(path) => Ok(path.clone()),
        }
    }

    pub fn llvm(&self) -> Option<&LlvmInstall> {
        match self {
            WorkerSource::Llvm(llvm) => Some(llvm),
            _ => None,
        }
    }

    /// Finds the `llvm-reduce` of the worker's LLVM, whose version is `major`. An older one cannot
    /// read the worker's IR, and a newer one writes IR that the worker cannot read.
    pub fn llvm_reduce(&self, major: u32) -> Option<PathBuf> {
        let is_of_version = |program: &PathBuf| {
            let version = Command::new(program).arg("--version").output();
            let wanted = format!("version {major}.");
            version.is_ok_and(|it| String::from_utf8_lossy(&it.stdout).contains(&wanted))
        };
        (self.llvm().and_then(|llvm| llvm.tool("llvm-reduce")))
            .or_else(|| on_path(format!("llvm-reduce-{major}")))
            .or_else(|| on_path("llvm-reduce").filter(is_of_version))
    }

    /// Finds one of LLVM's programs: this LLVM's own, or else the newest on `PATH`.
    pub fn tool(&self, name: &str) -> Option<PathBuf> {
        let own = self.llvm().and_then(|llvm| llvm.tool(name));
        own.or_else(|| {
            let newest = versions_on_path(name).into_iter().next();
            let newest = newest.filter(|(major, _)| *major >= OLDEST);
            newest.map(|(_, path)| path).or_else(|| on_path(name))
        })
    }
}

fn named_config(requested: Option<&Path>) -> Option<PathBuf> {
    requested
        .map(Path::to_owned)
        .or_else(|| path_variable("LLVM_CONFIG"))
}

fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .filter(|it| !it.is_empty())
        .map(PathBuf::from)
}

fn bundled() -> Result<WorkerSource, SetupError> {
    let program = env::current_exe().ok();
    program
        .map(|it| it.with_file_name("passlens-worker"))
        .filter(|it| it.is_file())
        .map(WorkerSource::Bundled)
        .ok_or(SetupError::NotBundled)
}

fn can_build(llvm: &LlvmInstall) -> bool {
    cache::has_worker(llvm) || Compiler::choose(llvm).is_ok()
}

#[cfg(test)]
mod tests {
    use super::WorkerSource;

    #[test]
    fn llvm_reduce_is_never_that_of_another_version() {
        let origin = WorkerSource::Bundled("passlens-worker".into());
        assert!(origin.llvm_reduce(19).unwrap().ends_with("llvm-reduce-19"));
        assert_eq!(origin.llvm_reduce(99), None);
    }
}
