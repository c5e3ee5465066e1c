//! Caches built workers in a folder that all passlens processes of one user share.
//!
//! An entry belongs to one version of the sources and one LLVM. It records the headers and
//! libraries that went into it, so a rebuilt LLVM costs a compilation only if a header changed.
//! Files appear by renaming, under a lock, and the record is written last. A worker that fails
//! its self-test never appears.

use std::fs::{self, DirBuilder, File};
use std::hash::{Hash, Hasher};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::fs::{FlockOperation, flock};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::compile::{self, Linkage, SOURCES};
use crate::compiler::Compiler;
use crate::{FileStamp, FileStamps, LlvmInstall, SetupError, self_test};

/// Beyond this many entries, the least recently used are deleted.
const MAX_ENTRIES: usize = 16;

const WORKER: &str = "passlens-worker";
const RECORD: &str = "record.json";
const LOCK: &str = "lock";

/// Returns the worker for `llvm`. Calls `building` first if it must be built or waited for.
pub(crate) async fn provide(
    llvm: &LlvmInstall,
    building: impl Fn(),
) -> Result<PathBuf, SetupError> {
    if let Some(entry) = entries(llvm).find(|entry| is_current(entry)) {
        mark_used(&entry);
        return Ok(entry.join(WORKER));
    }
    let compiler = Compiler::choose(llvm)?;
    building();
    let mut first_error = None;
    for entry in entries(llvm) {
        match build(&compiler, &entry).await {
            Err(error @ SetupError::Cache { .. }) => first_error = first_error.or(Some(error)),
            result => return result.map(|()| entry.join(WORKER)),
        }
    }
    let denied = io::ErrorKind::PermissionDenied.into();
    Err(first_error.unwrap_or_else(|| SetupError::unwritable(&std::env::temp_dir(), denied)))
}

pub(crate) fn has_worker(llvm: &LlvmInstall) -> bool {
    entries(llvm).any(|entry| is_current(&entry))
}

#[derive(Serialize, Deserialize)]
struct BuildRecord {
    headers: FileStamps,
    libraries: FileStamps,
    objects: Vec<Artifact>,
    worker: Artifact,
}

/// Identifies a file that was built, to tell later whether it is still intact.
#[derive(Serialize, Deserialize)]
struct Artifact {
    stamp: FileStamp,
    hash: u64,
}

impl Artifact {
    fn of(path: &Path) -> io::Result<Artifact> {
        let mut file = File::open(path)?;
        let (mut hasher, mut buffer) = (Xxh3::new(), vec![0; 1 << 16]);
        while let length @ 1.. = file.read(&mut buffer)? {
            hasher.update(&buffer[..length]);
        }
        hasher.write_u32(file.metadata()?.mode() & 0o100);
        Ok(Artifact {
            stamp: FileStamp::of(path),
            hash: hasher.digest(),
        })
    }

    fn is_intact(&self, path: &Path) -> bool {
        FileStamp::of(path) == self.stamp || Artifact::of(path).is_ok_and(|it| it.hash == self.hash)
    }
}

/// Returns the folders that may hold this LLVM's worker: the user's cache, then a temporary one.
fn entries(llvm: &LlvmInstall) -> impl Iterator<Item = PathBuf> {
    let mut hasher = Xxh3::new();
    (SOURCES, &llvm.libraries, compile::units(llvm)).hash(&mut hasher);
    let name = format!("llvm-{}-{:016x}", llvm.version, hasher.finish());
    let usual = dirs::cache_dir().map(|it| it.join("passlens"));
    (usual.into_iter())
        .chain(std::iter::once_with(private_temporary_folder).flatten())
        .map(move |folder| folder.join(&name))
}

/// Returns `None` if another user owns the folder or can access it, and so could plant a program.
fn private_temporary_folder() -> Option<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let folder = std::env::temp_dir().join(format!("passlens-{user}"));
    let _ = DirBuilder::new().mode(0o700).create(&folder);
    let found = folder.symlink_metadata().ok()?;
    (found.is_dir() && found.uid() == user && found.mode() & 0o077 == 0).then_some(folder)
}

fn read_record(entry: &Path) -> Option<BuildRecord> {
    serde_json::from_slice(&fs::read(entry.join(RECORD)).ok()?).ok()
}

fn is_current(entry: &Path) -> bool {
    read_record(entry)
        .is_some_and(|it| it.libraries.are_current() && it.worker.is_intact(&entry.join(WORKER)))
}

async fn build(compiler: &Compiler<'_>, entry: &Path) -> Result<(), SetupError> {
    let llvm = compiler.llvm;
    let failed = |error| SetupError::unwritable(entry, error);
    let _lock = lock(entry).await.map_err(failed)?;
    if is_current(entry) {
        return Ok(());
    }
    prune(entry);

    let libraries = FileStamps::of(llvm.libraries.iter().cloned());
    let objects = Vec::from_iter(compile::units(llvm).iter().map(|it| entry.join(it.object)));
    let are_intact = |old: &[Artifact]| old.iter().zip(&objects).all(|(it, at)| it.is_intact(at));
    let headers = match read_record(entry) {
        Some(old) if old.headers.are_current() && are_intact(&old.objects) => old.headers,
        _ => compile::compile(compiler, entry).await?,
    };
    let draft = entry.join("draft");
    compile::link(compiler, entry, &draft, Linkage::Native).await?;
    self_test(&draft, &llvm.to_string()).await?;

    let publish = || {
        fs::rename(&draft, entry.join(WORKER))?;
        let record = BuildRecord {
            headers,
            libraries,
            objects: (objects.iter().map(|it| Artifact::of(it))).collect::<Result<_, _>>()?,
            worker: Artifact::of(&entry.join(WORKER))?,
        };
        fs::write(&draft, serde_json::to_vec(&record)?)?;
        fs::rename(&draft, entry.join(RECORD))
    };
    publish().map_err(failed)
}

async fn lock(entry: &Path) -> io::Result<File> {
    fs::create_dir_all(entry)?;
    let file = File::create(entry.join(LOCK))?;
    // This polls, because a thread that blocked here would delay the server's exit.
    while flock(&file, FlockOperation::NonBlockingLockExclusive) == Err(rustix::io::Errno::AGAIN) {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    Ok(file)
}

fn mark_used(entry: &Path) {
    let _ = File::open(entry.join(LOCK)).and_then(|it| it.set_modified(SystemTime::now()));
}

fn prune(new: &Path) {
    let siblings = new.parent().and_then(|it| fs::read_dir(it).ok());
    let mut entries: Vec<(SystemTime, File, PathBuf)> = (siblings.into_iter().flatten().flatten())
        .filter_map(|entry| {
            let lock = File::open(entry.path().join(LOCK)).ok()?;
            Some((lock.metadata().ok()?.modified().ok()?, lock, entry.path()))
        })
        .collect();
    entries.sort_by_key(|(used, ..)| std::cmp::Reverse(*used));
    for (_, lock, entry) in entries.iter().skip(MAX_ENTRIES) {
        if flock(lock, FlockOperation::NonBlockingLockExclusive).is_ok() {
            let _ = fs::remove_dir_all(entry);
        }
    }
}
