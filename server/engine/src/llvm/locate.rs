//! Finds the builds of LLVM that a file asks for: the one whose `opt` a RUN line names, or those of
//! the checkout that holds the file. It only looks at the file system, and runs no program.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use passlens_worker::{SUPPORTED, on_path};

const CONFIG: &str = "llvm-config";

/// An installation or a build tree of LLVM. Its paths have no symbolic links.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LlvmBuild {
    /// The path of its `opt`, which need not exist.
    pub opt: PathBuf,
    /// The path of its `llvm-config`, unless that was not built or installed.
    pub config: Option<PathBuf>,
    /// Whether it is on the user's `PATH`, and so may run without asking for permission.
    pub is_on_path: bool,
}

/// Returns the builds that `program` may refer to in `document`, the most recently built first.
/// Without a program, it returns the builds of the checkout that holds the document.
pub(crate) fn builds(document: &Path, program: Option<&str>) -> Vec<LlvmBuild> {
    let document = std::path::absolute(document).unwrap_or_default();
    match program {
        Some(path) if path.contains('/') => Vec::from_iter(at_path(&document, Path::new(path))),
        Some(name) => Vec::from_iter(with_name(name)),
        None => of_checkout(&document),
    }
}

/// Returns the path by which an `llvm-config` is identified and run, whichever link leads to it.
pub fn real_llvm_config(path: &Path) -> Option<PathBuf> {
    let real = path.canonicalize().ok().filter(|it| it.is_file())?;
    // LLVM's multi-call program needs the name of the link to know what to do.
    match real.ends_with("llvm") {
        true => Some(real.with_file_name(path.file_name()?)),
        false => Some(real),
    }
}

/// Finds the build of a program on `PATH`, such as `opt-19`.
fn with_name(name: &str) -> Option<LlvmBuild> {
    let program = on_path(name).and_then(|it| it.canonicalize().ok());
    let beside = program.as_deref().and_then(config_beside);
    let config = beside.or_else(|| real_llvm_config(&on_path(config_name(name))?));
    Some(LlvmBuild {
        opt: program
            .as_deref()
            .map(opt_beside)
            .or_else(|| Some(config.as_ref()?.with_file_name("opt")))?,
        config,
        is_on_path: true,
    })
}

/// A relative path starts at the document's folder, or at the nearest folder above that has it.
fn at_path(document: &Path, written: &Path) -> Option<LlvmBuild> {
    let path = match written.strip_prefix("~") {
        Ok(rest) => std::env::home_dir()?.join(rest),
        Err(_) => written.to_owned(),
    };
    let mut candidates = document.ancestors().skip(1).map(|it| it.join(&path));
    let opt = candidates.find(|it| it.is_file())?.canonicalize().ok()?;
    let config = config_beside(&opt);
    let namesake = on_path(path.file_name()?).and_then(|it| it.canonicalize().ok());
    Some(LlvmBuild {
        is_on_path: namesake.as_ref() == Some(&opt) || config.as_deref().is_some_and(is_on_path),
        opt: opt_beside(&opt),
        config,
    })
}

/// A build is identified by its `opt`, also where a RUN line names its `llc`.
fn opt_beside(program: &Path) -> PathBuf {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    match name.strip_prefix("llc") {
        Some(suffix) => program.with_file_name(format!("opt{suffix}")),
        None => program.to_owned(),
    }
}

fn of_checkout(document: &Path) -> Vec<LlvmBuild> {
    let is_root =
        |it: &&Path| it.join("llvm/CMakeLists.txt").exists() || it.join("llvm/test").exists();
    let Some(root) = document.ancestors().find(is_root) else {
        return Vec::new();
    };
    let sources = root.join("llvm");
    let mut folders = Vec::from_iter(subfolders(root).chain(subfolders(&sources)));
    // These hold several configurations: `build/debug`, or `out/build/debug` of CMake's presets.
    let groups = folders.iter().filter(|it| is_named_build(it)).cloned();
    let groups = groups.chain([root.join("out"), root.join("out/build")]);
    folders.extend(Vec::from_iter(groups.flat_map(|it| subfolders(&it))));
    let outside = root.parent().into_iter().flat_map(subfolders);
    folders.extend(outside.filter(|it| is_configured_from(it, &sources)));

    let mut builds = Vec::from_iter(folders.iter().filter_map(|it| in_folder(it)));
    let built = |it: &LlvmBuild| it.opt.metadata().and_then(|it| it.modified()).ok();
    builds.sort_by_cached_key(|it| (Reverse(built(it)), it.opt.clone()));
    builds.dedup();
    builds
}

fn in_folder(folder: &Path) -> Option<LlvmBuild> {
    let bin = folder.join("bin").canonicalize().ok()?;
    let (opt, config) = (bin.join("opt"), real_llvm_config(&bin.join(CONFIG)));
    (config.is_some() || opt.is_file()).then(|| LlvmBuild {
        is_on_path: config.as_deref().is_some_and(is_on_path),
        opt,
        config,
    })
}

fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let folders = entries.filter(|it| it.file_type().is_ok_and(|it| !it.is_file()));
    folders.map(|it| it.path())
}

fn is_named_build(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name.to_lowercase().contains("build")
}

/// Whether CMake set up this folder to build these sources.
fn is_configured_from(folder: &Path, sources: &Path) -> bool {
    /// This is several times the size of LLVM's own `CMakeCache.txt`.
    const LARGEST_CACHE: u64 = 4 << 20;
    let cache = folder.join("CMakeCache.txt");
    let is_readable = |it: fs::Metadata| it.is_file() && it.len() < LARGEST_CACHE;
    if !cache.metadata().is_ok_and(is_readable) || in_folder(folder).is_none() {
        return false;
    }
    let text = fs::read_to_string(cache).unwrap_or_default();
    let mut lines = text.lines();
    let home = lines.find_map(|it| it.strip_prefix("CMAKE_HOME_DIRECTORY:INTERNAL="));
    let home = home.and_then(|it| Path::new(it).canonicalize().ok());
    home.is_some() && home == sources.canonicalize().ok()
}

fn config_beside(opt: &Path) -> Option<PathBuf> {
    let own = config_name(&opt.file_name()?.to_string_lossy());
    let names = [own.as_str(), CONFIG].into_iter();
    let mut paths = names.map(|it| opt.with_file_name(it));
    paths.find_map(|it| real_llvm_config(&it))
}

/// Turns a name such as `opt-19` or `llc-19` into `llvm-config-19`.
fn config_name(program: &str) -> String {
    let suffix = program.strip_prefix("opt").or(program.strip_prefix("llc"));
    format!("{CONFIG}{}", suffix.unwrap_or_default())
}

fn is_on_path(config: &Path) -> bool {
    let versioned = SUPPORTED.map(|major| format!("{CONFIG}-{major}"));
    let found = versioned.chain([CONFIG.to_owned()]).filter_map(on_path);
    (found.filter_map(|it| real_llvm_config(&it))).any(|it| it == config)
}
