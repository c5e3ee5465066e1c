//! Finds and reads the lit configuration of the test suite that a file is in.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use passlens_syntax::lit::{File, MAX_FILE_SIZE, Reader, Suite};
use passlens_syntax::run_line::Features;
use passlens_worker::Stamp;

use crate::key::Key;
use crate::{Settings, read_text};

/// The configuration that holds for the tests of one folder.
#[derive(Clone, Default)]
pub(super) struct Configuration {
    pub suite: Arc<Suite>,
    /// The files that it was read from, and those that would be read if they were there.
    pub files: Vec<(PathBuf, Stamp)>,
}

const MAIN: &[&str] = &["lit.cfg.py", "lit.cfg", "lit.cfg.py.in", "lit.cfg.in"];
const SITE: &[&str] = &["lit.site.cfg.py", "lit.site.cfg"];
const SITE_TEMPLATE: &[&str] = &["lit.site.cfg.py.in", "lit.site.cfg.in"];
const LOCAL: &[&str] = &["lit.local.cfg.py", "lit.local.cfg"];

/// How far above a suite its build folder may be. That of `llvm/test` is beside `llvm`.
const BUILD_LEVELS: usize = 3;

/// Every edit of a test asks again, as does every test of a folder. The latest come last.
static RECENT: Mutex<Vec<(Key, Configuration)>> = Mutex::new(Vec::new());
const MAX_RECENT: usize = 32;

impl Configuration {
    pub fn of(test: &Path, llvm: &Features, settings: &Settings) -> Configuration {
        // A buffer that has no file is in no folder.
        let test = std::path::absolute(test)
            .ok()
            .filter(|_| test.is_absolute() || test.exists());
        let folder = test.and_then(|it| it.parent()?.canonicalize().ok());
        let key = Key::of((&folder, llvm, &settings.plugins, &settings.substitutions));
        let mut recent = RECENT.lock();
        let known = recent.iter().position(|it| it.0 == key);
        let known = known.map(|it| recent.remove(it).1).filter(Self::is_current);
        let configuration = known.unwrap_or_else(|| {
            let search = Search {
                llvm,
                plugins: &settings.plugins,
                files: RefCell::default(),
            };
            let suite = folder.map(|it| search.read(&it)).unwrap_or_default();
            Configuration {
                suite: Arc::new(suite.with_overrides(&settings.substitutions)),
                files: search.files.into_inner(),
            }
        });
        if recent.len() == MAX_RECENT {
            recent.remove(0);
        }
        recent.push((key, configuration.clone()));
        configuration
    }

    pub fn is_current(&self) -> bool {
        self.files.iter().all(|it| Stamp::of(&it.0) == it.1)
    }
}

struct Search<'a> {
    llvm: &'a Features,
    plugins: &'a [PathBuf],
    files: RefCell<Vec<(PathBuf, Stamp)>>,
}

impl Search<'_> {
    /// As lit does, it reads the site's configuration, the suite's, and then that of each folder
    /// down to this one.
    fn read(&self, folder: &Path) -> Suite {
        let (mut locals, mut root) = (Vec::new(), None);
        for folder in folder.ancestors() {
            locals.extend(self.open_first(folder, LOCAL));
            root = self.open_first(folder, MAIN).map(|it| (folder, it));
            if root.is_some() || is_repository(folder) {
                break;
            }
        }
        let open = |path: &Path| self.open(path);
        let reader_of = |site: Option<File>| {
            let mut reader = Reader::new(self.llvm, &open);
            site.iter().for_each(|it| reader.read(it));
            reader
        };
        let mut reader = match root {
            None => reader_of(None),
            Some((root, main)) => {
                // CMake writes the site's configuration into a build folder. The right one loads
                // this suite.
                let written = self.build_folders(root).into_iter();
                let written = written.filter_map(|it| self.open_first(&it, SITE));
                let mut readers = written.map(|it| reader_of(Some(it)));
                let mut reader = readers
                    .find(|it| it.has_read(&main.path))
                    .unwrap_or_else(|| {
                        reader_of(self.open_first(root, &[SITE, SITE_TEMPLATE].concat()))
                    });
                reader.read(&main);
                reader
            }
        };
        locals.iter().rev().for_each(|it| reader.read(it));
        reader.finish()
    }

    /// The folders that may stand for the suite's own in a build, the likeliest first.
    fn build_folders(&self, root: &Path) -> Vec<PathBuf> {
        let mut projects = Vec::new();
        for folder in root.ancestors().take(BUILD_LEVELS + 1) {
            projects.push(folder);
            if is_repository(folder) {
                break;
            }
        }
        let with_plugins = self.plugins.iter();
        let with_plugins = with_plugins.flat_map(|it| it.ancestors().skip(1).take(BUILD_LEVELS));
        let builds = with_plugins.map(Path::to_owned);
        let mut folders = Vec::new();
        for build in builds.chain(projects.iter().skip(1).flat_map(|it| builds_in(it))) {
            for inside in projects.iter().filter_map(|it| root.strip_prefix(it).ok()) {
                let folder = build.join(inside);
                folders.extend((!folders.contains(&folder)).then_some(folder));
            }
        }
        folders
    }

    fn open_first(&self, folder: &Path, names: &[&str]) -> Option<File> {
        names.iter().find_map(|name| self.open(&folder.join(name)))
    }

    /// Only a regular file that is named as lit's are, so that neither a link nor a
    /// `load_config` can have another file read.
    fn open(&self, path: &Path) -> Option<File> {
        let mut files = self.files.borrow_mut();
        if files.iter().all(|it| it.0 != path) {
            files.push((path.to_owned(), Stamp::of(path)));
        }
        let path = path.canonicalize().ok()?;
        let name = path.file_name()?.to_str()?;
        let metadata = path.metadata().ok()?;
        let is_small_file = metadata.is_file() && metadata.len() <= MAX_FILE_SIZE as u64;
        if !(name.starts_with("lit.") && name.contains(".cfg") && is_small_file) {
            return None;
        }
        let (text, _) = read_text(&path).ok()?;
        Some(File { path, text })
    }
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// `build`, whether or not it is there yet, and then `build-debug`, `cmake-build-release` and so on.
fn builds_in(project: &Path) -> Vec<PathBuf> {
    let entries = project.read_dir().into_iter().flatten().flatten();
    let named = entries.filter(|it| it.file_name().to_string_lossy().contains("build"));
    let mut builds = Vec::from_iter(named.map(|it| it.path()).filter(|it| it.is_dir()));
    builds.sort();
    builds.insert(0, project.join("build"));
    builds
}
