//! Finding the IR that a pipeline names: in an open buffer, or else on disk.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use passlens_ide::{Snapshot, Source, Unreadable};
use passlens_protocol::Prohibition;
use passlens_worker::{Stamp, Stamps};
use rustc_hash::FxHashMap;
use tokio::sync::{Notify, Semaphore};

use super::buffer::IrText;
use super::memo::{Hold, Memo, Sighting, Value};
use crate::key::Key;
use crate::{Project, limits, read_text};

pub(super) type Found = Result<Arc<IrText>, Unreadable>;

/// The IR that is open, by its [`identity`].
pub(super) type OpenTexts = FxHashMap<PathBuf, Arc<IrText>>;

/// The files that one document has looked for, by their [`identity`].
#[derive(Default)]
pub(super) struct Inputs {
    entries: FxHashMap<PathBuf, Entry>,
    /// The symbolic links among them, which can come to lead elsewhere.
    links: Vec<Stamps>,
    /// How many bytes were read in place.
    read: u64,
}

struct Entry {
    /// None for an open buffer.
    stamp: Option<Stamp>,
    /// The job that reads the file, while it runs.
    reading: Option<Hold>,
    /// While the file is being read, its earlier text if there is one.
    found: Found,
}

/// Reads and parses large inputs on other threads, since a snapshot is put together under the
/// engine's lock, which every document needs.
pub(super) struct Reader {
    jobs: Memo<Option<Found>>,
    turns: Arc<Semaphore>,
}

impl Reader {
    pub fn new(wake: Arc<Notify>) -> Self {
        Self {
            jobs: Memo::new(wake),
            turns: Arc::new(Semaphore::new(limits::READERS)),
        }
    }

    fn read(
        &mut self,
        path: &Path,
        stamp: Stamp,
        earlier: Option<&Arc<IrText>>,
    ) -> Sighting<Option<Found>> {
        self.jobs.demand(Key::of((path, stamp)), |slot| {
            let (path, earlier, turns) = (path.to_owned(), earlier.cloned(), self.turns.clone());
            async move {
                let turn = turns.acquire_owned().await;
                let reading = tokio::task::spawn_blocking(move || {
                    let _turn = turn;
                    let found = read(&path, earlier.as_ref());
                    // Each walks the module on its first call, and each job's key needs both.
                    _ = found.as_ref().map(|it| (it.target(), it.tree.meaning()));
                    found
                });
                let found = reading.await.ok();
                slot.update(|it| *it = found);
            }
        })
    }
}

impl Value for Option<Found> {
    /// A text is kept only by the documents that use it.
    fn weight(&self) -> Option<usize> {
        None
    }
}

impl Inputs {
    /// Fails if the file may not be read. Call it before [`find`](Self::find).
    pub fn admit(&mut self, path: &Path, project: &Project) -> Result<(), Unreadable> {
        if path.is_symlink() {
            self.links.push(Stamps::of([path.to_owned()]));
        }
        match project.admit(path) {
            // Reading it says that it is no regular file.
            Err(forbidden) if forbidden.why != Prohibition::Irregular => Err(Unreadable {
                path: path.to_owned(),
                message: "it is not allowed".to_owned(),
                is_pending: false,
                forbidden: Some(forbidden),
            }),
            _ => Ok(()),
        }
    }

    /// Reads the file only if it is not in `earlier` as it is now. Without a reader, a file of any
    /// size is read in place.
    pub fn find(
        &mut self,
        path: &Path,
        open: &OpenTexts,
        earlier: &Inputs,
        reader: Option<&mut Reader>,
    ) -> Found {
        let identity = identity(path);
        let buffer = open.get(&identity);
        let stamp = buffer.is_none().then(|| Stamp::of(path));
        let known = (self.entries.get(&identity)).or(earlier.entries.get(&identity));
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
                let Sighting { value, done, hold } = reader.read(path, stamp, before);
                let missing = || Unreadable {
                    path: path.to_owned(),
                    message: match done {
                        true => "passlens failed on it, which is a bug".to_owned(),
                        false => "it is still being read".to_owned(),
                    },
                    is_pending: !done,
                    forbidden: None,
                };
                let found = value.or(before.filter(|_| !done).cloned().map(Ok));
                (
                    found.unwrap_or_else(|| Err(missing())),
                    (!done).then_some(hold),
                )
            }
        };
        let entry = Entry {
            stamp,
            reading,
            found,
        };
        let entry = self.entries.entry(identity).insert_entry(entry);
        entry.get().found.clone()
    }

    /// The jobs that read the files which are not there yet.
    pub fn readings(&self) -> impl Iterator<Item = &Hold> {
        self.entries.values().filter_map(|it| it.reading.as_ref())
    }

    /// Whether this text is an earlier one of a file that is being read again.
    pub fn is_outdated(&self, text: &Arc<IrText>) -> bool {
        let pending = self.entries.values().filter(|it| it.reading.is_some());
        (pending.flat_map(|it| &it.found)).any(|it| Arc::ptr_eq(it, text))
    }

    /// Drops these with the snapshot that was made from them. Freeing a large tree is slow too, so
    /// another thread does that.
    pub fn release(self, snapshot: Option<Snapshot>) {
        let is_last_use = |it: &Arc<IrText>| {
            Arc::strong_count(it) == 1 && it.source.text.len() as u64 > limits::READ_IN_PLACE
        };
        if self
            .entries
            .values()
            .flat_map(|it| &it.found)
            .any(is_last_use)
        {
            std::thread::spawn(move || drop((self, snapshot)));
        }
    }

    pub fn include(&self, identity: &Path) -> bool {
        self.entries.contains_key(identity)
    }

    pub fn are_current(&self) -> bool {
        let mut entries = self.entries.iter();
        entries.all(|(path, it)| it.stamp.is_none_or(|stamp| stamp == Stamp::of(path)))
            && self.links.iter().all(Stamps::are_current)
    }
}

/// The same for all spellings of a path, also of a file that was never saved.
pub(super) fn identity(path: &Path) -> PathBuf {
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

fn read(path: &Path, earlier: Option<&Arc<IrText>>) -> Found {
    let unreadable = |message: String| Unreadable {
        path: path.to_owned(),
        message,
        is_pending: false,
        forbidden: None,
    };
    // Opening a pipe or a terminal could wait for ever.
    if path.exists() && !path.is_file() && !path.is_dir() {
        return Err(unreadable("it is not a regular file".to_owned()));
    }
    let (text, _) = read_text(path).map_err(|error| unreadable(error.to_string()))?;
    let plain = Some(without_dots(path)).filter(|it| identity(it) == identity(path));
    let source = Source::new(plain.as_deref().unwrap_or(path), None, text);
    Ok(IrText::new(source, earlier))
}
