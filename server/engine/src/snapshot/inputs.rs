//! Finds the IR files that a pipeline names, in an open buffer or else on disk.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use passlens_ide::{Snapshot, Source, UnreadableInput};
use passlens_protocol::ViolationKind;
use passlens_worker::{FileStamp, FileStamps};
use rustc_hash::FxHashMap;
use tokio::sync::{Notify, Semaphore};

use super::buffer::IrText;
use crate::files::project::{NULL_DEVICE, Project};
use crate::files::read::{ReadError, read_text};
use crate::jobs::cache::{JobCache, JobHandle, JobStatus, JobValue};
use crate::key::Key;
use crate::limits;
use crate::settings::Language;

pub(crate) type InputResult = Result<Arc<IrText>, UnreadableInput>;

/// The open IR buffers, by their [`canonical_path`].
pub(crate) type OpenTexts = FxHashMap<PathBuf, Arc<IrText>>;

/// The inputs that one document has looked for, by their [`canonical_path`].
#[derive(Default)]
pub(crate) struct Inputs {
    entries: FxHashMap<PathBuf, InputEntry>,
    /// The inputs that are symbolic links, whose targets can change.
    links: Vec<FileStamps>,
    /// How many bytes were read on the calling thread.
    read: u64,
}

struct InputEntry {
    /// An open buffer has no stamp.
    stamp: Option<FileStamp>,
    /// The job that reads the file, while it runs.
    reading: Option<JobHandle>,
    /// While the file is being reread, this is its earlier text.
    found: InputResult,
}

/// Reads and parses large inputs on other threads, so that the engine's lock is not held for that.
pub(crate) struct InputReader {
    jobs: JobCache<Option<InputResult>>,
    permits: Arc<Semaphore>,
}

impl InputReader {
    pub fn new(wake: Arc<Notify>) -> Self {
        Self {
            jobs: JobCache::new(wake),
            permits: Arc::new(Semaphore::new(limits::READERS)),
        }
    }

    fn read(
        &mut self,
        path: &Path,
        stamp: FileStamp,
        previous: Option<&Arc<IrText>>,
    ) -> JobStatus<Option<InputResult>> {
        self.jobs.demand(Key::of((path, stamp)), |slot| {
            let (path, previous, permits) =
                (path.to_owned(), previous.cloned(), self.permits.clone());
            async move {
                let permit = permits.acquire_owned().await;
                let reading = tokio::task::spawn_blocking(move || {
                    let _permit = permit;
                    let found = read(&path, previous.as_ref());
                    // Computing these now keeps two walks of the module from under the lock.
                    _ = found.as_ref().map(|it| (it.target(), it.tree.token_hash()));
                    found
                });
                let found = reading.await.ok();
                slot.update(|it| *it = found);
            }
        })
    }
}

impl JobValue for Option<InputResult> {
    /// A text is kept only by the documents that use it.
    fn cache_size(&self) -> Option<usize> {
        None
    }
}

impl Inputs {
    /// Fails if the file may not be read. Call it before [`find`](Self::find).
    pub fn check_readable(
        &mut self,
        path: &Path,
        project: &Project,
    ) -> Result<(), UnreadableInput> {
        if path.is_symlink() {
            self.links.push(FileStamps::of([path.to_owned()]));
        }
        match project.check_readable(path) {
            // For a file that is not regular, `read` gives the better message.
            Err(forbidden) if forbidden.why != ViolationKind::Irregular => Err(UnreadableInput {
                forbidden: Some(forbidden),
                ..unreadable(path, "reading it is not allowed")
            }),
            _ => Ok(()),
        }
    }

    /// Returns an input, and reads it only if `earlier` lacks its current version. Without a
    /// reader, a file of any size is read on the calling thread.
    pub fn find(
        &mut self,
        path: &Path,
        open: &OpenTexts,
        previous: &Inputs,
        reader: Option<&mut InputReader>,
    ) -> InputResult {
        let canonical = canonical_path(path);
        let buffer = open.get(&canonical);
        let stamp = buffer.is_none().then(|| FileStamp::of(path));
        let known = (self.entries.get(&canonical)).or(previous.entries.get(&canonical));
        let before = known.and_then(|it| it.found.as_ref().ok());
        let size = path.metadata().map_or(0, |it| it.len());
        let reader = reader.filter(|_| size > 0 && self.read + size > limits::READ_IN_PLACE);
        let (found, reading) = match (buffer, known, reader.zip(stamp)) {
            (Some(text), ..) => (Ok(text.clone()), None),
            (None, Some(it), _) if it.stamp == stamp && it.reading.is_none() => {
                (it.found.clone(), None)
            }
            (None, _, None) => {
                self.read += size;
                (read(path, before), None)
            }
            (None, _, Some((reader, stamp))) => {
                let job = reader.read(path, stamp, before);
                let found = match (job.value, before) {
                    (Some(found), _) => found,
                    (None, _) if job.done => {
                        Err(unreadable(path, "passlens panicked while reading it"))
                    }
                    (None, Some(before)) => Ok(before.clone()),
                    (None, None) => Err(UnreadableInput {
                        is_pending: true,
                        ..unreadable(path, "it is still being read")
                    }),
                };
                (found, (!job.done).then_some(job.handle))
            }
        };
        let entry = InputEntry {
            stamp,
            reading,
            found,
        };
        let entry = self.entries.entry(canonical).insert_entry(entry);
        entry.get().found.clone()
    }

    /// Returns the jobs that are still reading an input.
    pub fn pending_reads(&self) -> impl Iterator<Item = &JobHandle> {
        self.entries.values().filter_map(|it| it.reading.as_ref())
    }

    /// Whether this text is an earlier one of a file that is being read again.
    pub fn is_outdated(&self, text: &Arc<IrText>) -> bool {
        let pending = self.entries.values().filter(|it| it.reading.is_some());
        (pending.flat_map(|it| &it.found)).any(|it| Arc::ptr_eq(it, text))
    }

    /// Drops the inputs and their snapshot, on another thread if that frees a large tree.
    pub fn release(self, snapshot: Option<Snapshot>) {
        let is_last_use = |it: &Arc<IrText>| {
            Arc::strong_count(it) == 1 && it.source.text.len() as u64 > limits::READ_IN_PLACE
        };
        let mut texts = self.entries.values().flat_map(|it| &it.found);
        if texts.any(is_last_use) {
            std::thread::spawn(move || drop((self, snapshot)));
        }
    }

    pub fn include(&self, canonical: &Path) -> bool {
        self.entries.contains_key(canonical)
    }

    pub fn are_current(&self) -> bool {
        let mut entries = self.entries.iter();
        entries.all(|(path, it)| it.stamp.is_none_or(|stamp| stamp == FileStamp::of(path)))
            && self.links.iter().all(FileStamps::are_current)
    }
}

/// Returns a path that is the same for all spellings of a file, even one that was never saved.
pub(crate) fn canonical_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        let folder = path.parent().and_then(|it| it.canonicalize().ok());
        let in_folder = folder.zip(path.file_name()).map(|(it, name)| it.join(name));
        in_folder.unwrap_or_else(|| without_dots(path))
    })
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            Component::CurDir => {}
            component => plain.push(component),
        }
    }
    plain
}

pub(super) fn unreadable(path: &Path, message: impl ToString) -> UnreadableInput {
    UnreadableInput {
        path: path.to_owned(),
        message: message.to_string(),
        is_pending: false,
        forbidden: None,
    }
}

fn read(path: &Path, previous: Option<&Arc<IrText>>) -> InputResult {
    let canonical = canonical_path(path);
    // Opening a pipe or a terminal could wait for ever.
    if path.exists() && !path.is_file() && !path.is_dir() && canonical != Path::new(NULL_DEVICE) {
        return Err(unreadable(path, "it is not a regular file"));
    }
    let plain = Some(without_dots(path)).filter(|it| canonical_path(it) == canonical);
    let source = |text| Source::new(plain.as_deref().unwrap_or(path), None, text);
    let source = match read_text(path) {
        Ok((text, _)) => source(text),
        // The text stays empty until the pipeline's LLVM has disassembled it.
        Err(ReadError::Bitcode(bitcode)) => source(String::new()).with_bitcode(bitcode),
        Err(error) => return Err(unreadable(path, error)),
    };
    Ok(match Language::of(path) {
        Language::Mir => IrText::of_mir(source),
        _ => IrText::new(source, previous),
    })
}
