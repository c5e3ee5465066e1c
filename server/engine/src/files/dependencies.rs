//! Tracks the files that jobs read, so that a change to one of them changes the jobs' keys.
//!
//! Which files a job reads is known only once it has run, but its key is needed before. So the
//! files that the worker reports are recorded for the group of all jobs with the same flags, and
//! each key includes the number of changes to those files so far.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::LazyLock;

use parking_lot::Mutex;
use passlens_protocol::FileLookup;
use passlens_worker::{FileStamp, FileStamps};
use rustc_hash::FxHashMap;

use crate::key::Key;

/// The state, at one moment, of the files that the jobs of one group are known to use.
#[derive(Clone, Debug, Hash)]
pub(crate) struct FileDependencies {
    plugins: FileStamps,
    group: Key,
    changes: u64,
}

#[derive(Default)]
struct Record {
    stamps: FxHashMap<PathBuf, FileStamp>,
    changes: u64,
}

/// Only a group that has used a file has a record. It is kept for good, since a result can be
/// cached for longer than any document or worker lives.
static RECORDS: LazyLock<Mutex<FxHashMap<Key, Record>>> = LazyLock::new(Mutex::default);

impl FileDependencies {
    /// Takes the current state. `group` must be computed only from what is in the keys of its jobs.
    pub fn now(group: Key, plugins: FileStamps) -> Self {
        Self {
            plugins,
            group,
            changes: count_changes(group),
        }
    }

    pub fn are_current(&self) -> bool {
        self.plugins.are_current() && count_changes(self.group) == self.changes
    }

    /// Returns a callback that records each file that a process of this group looks up.
    pub fn recorder(&self) -> impl Fn(FileLookup) + Send + Sync + use<> {
        let group = self.group;
        move |lookup| {
            let path = PathBuf::from(lookup.path);
            // LLVM looks at `/proc/self/fd` when it opens a file. Here, `self` is the server, whose
            // descriptors change with each job, so the job would be restarted without end.
            if path.starts_with("/proc") {
                return;
            }
            let mut records = RECORDS.lock();
            let record = records.entry(group).or_default();
            record.stamps.entry(path).or_insert_with_key(|path| {
                let stamp = FileStamp::of(path);
                // The file may have changed since the worker saw it.
                let modified = path.metadata().map(|it| (it.mtime(), it.mtime_nsec()));
                record.changes += u64::from(modified.ok() != lookup.modified);
                stamp
            });
        }
    }
}

fn count_changes(group: Key) -> u64 {
    let mut records = RECORDS.lock();
    let Some(record) = records.get_mut(&group) else {
        return 0;
    };
    for (path, stamp) in &mut record.stamps {
        let now = FileStamp::of(path);
        record.changes += u64::from(std::mem::replace(stamp, now) != now);
    }
    record.changes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_a_dependency_unless_it_is_in_proc() {
        for (path, is_dependency) in [("/proc/self/fd", false), ("/", true)] {
            let files = FileDependencies::now(Key::of(path), FileStamps::default());
            // The worker saw no such file, so one that is tracked counts as changed.
            let (path, modified) = (path.to_owned(), None);
            files.recorder()(FileLookup { path, modified });
            assert_eq!(files.are_current(), !is_dependency);
        }
    }
}
