//! Decides which files a document may read: those of its project, and those that the user allowed.

use std::path::{Path, PathBuf};

use passlens_protocol::{ReadablePaths, SandboxViolation, ViolationKind};

use super::read::ReadError;
use crate::settings::{Language, Settings};

/// One of these marks the top folder of a repository.
const REPOSITORY_MARKS: [&str; 4] = [".git", ".hg", ".jj", ".svn"];

/// Tests name this as an empty input.
pub(crate) const NULL_DEVICE: &str = "/dev/null";

/// The paths that a document may read. They are absolute and have no symbolic links.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Project {
    roots: Vec<PathBuf>,
    allowed: Vec<PathBuf>,
}

impl Project {
    /// The project is the document's folder, and the repository and workspaces that hold it.
    pub fn of(document: &Path, settings: &Settings) -> Project {
        let mut roots = real_paths(&settings.workspaces);
        // An editor's buffer without a file has a relative path, and belongs to the workspace.
        if document.is_absolute() || !settings.for_editor {
            let folder = Path::new(".").join(document);
            let folder = folder.parent().and_then(|it| it.canonicalize().ok());
            let holds = |root: &Path| folder.as_ref().is_some_and(|it| it.starts_with(root));
            roots.retain(|it| holds(it));
            roots.extend(folder.as_deref().and_then(repository));
            roots.extend(folder);
        }
        // The top of the file system holds `/proc` and every other project.
        roots.retain(|it| it.parent().is_some());
        let mut allowed = real_paths(&settings.readable);
        allowed.extend(real_paths(typed_paths(settings)));
        Project { roots, allowed }
    }

    /// Fails if the file exists and may not be read. The worker applies the same rules to the files
    /// that flags and passes open.
    pub fn check_readable(&self, path: &Path) -> Result<(), SandboxViolation> {
        let Ok(real) = path.canonicalize() else {
            return Ok(());
        };
        if real == Path::new(NULL_DEVICE) {
            return Ok(());
        }
        let is_visible = |rest: &Path| !rest.iter().any(|it| it.as_encoded_bytes()[0] == b'.');
        let rests = || self.roots.iter().flat_map(|it| real.strip_prefix(it));
        let is_allowed = self.allowed.iter().any(|it| real.starts_with(it));
        let why = if is_allowed || rests().any(is_visible) {
            if real.is_file() || real.is_dir() {
                return Ok(());
            }
            ViolationKind::Irregular
        } else if rests().next().is_some() {
            ViolationKind::Hidden
        } else {
            ViolationKind::OutsideProject
        };
        let subject = path.to_string_lossy().into_owned();
        Err(SandboxViolation { why, subject })
    }

    /// Fails for a document, found by searching a folder, that is a link out of its project. A
    /// repository can hold such a link, and checking it would quote the file that it leads to.
    pub fn check_discovered_file(document: &Path, settings: &Settings) -> Result<(), ReadError> {
        let admitted = Project::of(document, settings).check_readable(document);
        admitted.map_err(|_| ReadError::LinkOutOfProject)
    }

    /// Fails for a document that the user named, perhaps by `*.ll`, if it is a link out of its
    /// project. A link to an IR or pipeline file is accepted wherever it leads.
    pub fn check_named_file(document: &Path, settings: &Settings) -> Result<(), ReadError> {
        let is_source = |it: &Path| Language::from_extension(it).is_some();
        match document.canonicalize() {
            Ok(real) if is_source(document) && !is_source(&real) => {
                Project::check_discovered_file(document, settings)
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn for_worker(&self) -> ReadablePaths {
        let text = |it: &PathBuf| it.to_string_lossy().into_owned();
        let mut readable = ReadablePaths {
            project: self.roots.iter().map(text).collect(),
            allowed: self.allowed.iter().map(text).collect(),
        };
        // Only on x86 can LLVM ask the processor itself what `-mcpu=native` means.
        if cfg!(not(target_arch = "x86_64")) {
            readable.allowed.push("/proc/cpuinfo".to_owned());
        }
        readable
    }
}

/// Finds the repository that holds a folder, unless that is the user's home folder or above it.
fn repository(folder: &Path) -> Option<PathBuf> {
    let is_top = |it: &&Path| REPOSITORY_MARKS.iter().any(|mark| it.join(mark).exists());
    let top = folder.ancestors().find(is_top)?;
    let home = std::env::home_dir().and_then(|it| it.canonicalize().ok());
    (!home.is_some_and(|it| it.starts_with(top))).then(|| top.to_owned())
}

/// Returns the values of the flags and pass parameters that the user gave on the command line.
fn typed_paths(settings: &Settings) -> impl Iterator<Item = &Path> {
    let flags = settings.flags.iter();
    let flags = flags.filter_map(|flag| match flag.starts_with('-') {
        true => Some(flag.split_once('=')?.1),
        false => Some(flag.trim_start_matches('@')),
    });
    let passes = settings.passes.iter();
    let parameters = passes.flat_map(|it| it.split(['<', ';', '>']));
    let parameters = parameters.filter_map(|it| Some(it.split_once('=')?.1));
    // A value such as `4` is no path, even if a repository has a link of that name.
    let is_meant = |it: &&str| it.contains('/') || !Path::new(it).is_symlink();
    flags.chain(parameters).filter(is_meant).map(Path::new)
}

fn real_paths(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<PathBuf> {
    let real = paths.into_iter().flat_map(|it| it.as_ref().canonicalize());
    real.collect()
}
