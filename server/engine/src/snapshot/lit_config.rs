//! Finds and reads the lit configuration of the test suite that a file is in.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use lru::LruCache;
use parking_lot::Mutex;
use passlens_syntax::lit::{ConfigFile, Evaluator, LlvmFeatures, MAX_FILE_SIZE, SuiteConfig};
use passlens_worker::FileStamp;

use crate::files::read::read_text;
use crate::key::Key;
use crate::limits;
use crate::settings::Settings;

/// The configuration that holds for the tests of one folder.
#[derive(Clone, Default)]
pub(crate) struct LitConfig {
    pub suite: Arc<SuiteConfig>,
    /// The files that it was read from, and those that would have been read if they existed.
    pub files: Vec<(PathBuf, FileStamp)>,
}

const MAIN: &[&str] = &["lit.cfg.py", "lit.cfg", "lit.cfg.py.in", "lit.cfg.in"];
const SITE: &[&str] = &["lit.site.cfg.py", "lit.site.cfg"];
const SITE_TEMPLATE: &[&str] = &["lit.site.cfg.py.in", "lit.site.cfg.in"];
const LOCAL: &[&str] = &["lit.local.cfg.py", "lit.local.cfg"];

/// How far above a suite its build folder may be. That of `llvm/test` is beside `llvm`.
const BUILD_LEVELS: usize = 3;

/// Each edit of a test needs the configuration again, and so does each other test in its folder.
static CACHE: LazyLock<Mutex<LruCache<Key, LitConfig>>> =
    LazyLock::new(|| Mutex::new(LruCache::new(limits::LIT_CONFIGS)));

impl LitConfig {
    pub fn of(test: &Path, llvm: &LlvmFeatures, settings: &Settings) -> LitConfig {
        // A buffer that has no file is in no folder.
        let has_file = test.is_absolute() || test.exists();
        let test = std::path::absolute(test).ok().filter(|_| has_file);
        let folder = test.and_then(|it| it.parent()?.canonicalize().ok());
        let key = Key::of((&folder, llvm, &settings.plugins, &settings.substitutions));
        let mut cache = CACHE.lock();
        if let Some(cached) = cache.get(&key).filter(|it| it.is_current()) {
            return cached.clone();
        }
        let search = ConfigSearch {
            llvm,
            plugins: &settings.plugins,
            files: RefCell::default(),
        };
        let suite = folder.map(|it| search.read(&it)).unwrap_or_default();
        let config = LitConfig {
            suite: Arc::new(suite.with_overrides(&settings.substitutions)),
            files: search.files.into_inner(),
        };
        cache.put(key, config.clone());
        config
    }

    pub fn is_current(&self) -> bool {
        self.files.iter().all(|it| FileStamp::of(&it.0) == it.1)
    }
}

struct ConfigSearch<'a> {
    llvm: &'a LlvmFeatures,
    plugins: &'a [PathBuf],
    files: RefCell<Vec<(PathBuf, FileStamp)>>,
}

impl ConfigSearch<'_> {
    /// Reads the configurations in lit's order: the site's, the suite's, and then each folder's.
    fn read(&self, folder: &Path) -> SuiteConfig {
        let (mut locals, mut root) = (Vec::new(), None);
        for folder in folder.ancestors() {
            locals.extend(self.open_first(folder, LOCAL));
            root = self.open_first(folder, MAIN).map(|it| (folder, it));
            if root.is_some() || is_repository(folder) {
                break;
            }
        }
        let open = |path: &Path| self.open(path);
        let reader_of = |site: Option<ConfigFile>| {
            let mut reader = Evaluator::new(self.llvm, &open);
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
                let in_source =
                    || reader_of(self.open_first(root, &[SITE, SITE_TEMPLATE].concat()));
                let found = readers.find(|it| it.has_read(&main.path));
                let mut reader = found.unwrap_or_else(in_source);
                reader.read(&main);
                reader
            }
        };
        locals.iter().rev().for_each(|it| reader.read(it));
        reader.finish()
    }

    /// Returns the build folders that may hold the suite's site configuration, the likeliest first.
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

    fn open_first(&self, folder: &Path, names: &[&str]) -> Option<ConfigFile> {
        names.iter().find_map(|name| self.open(&folder.join(name)))
    }

    /// Opens only a regular file with a name like `lit.*.cfg*`, so that neither a link nor a
    /// `load_config` can have another file read.
    fn open(&self, path: &Path) -> Option<ConfigFile> {
        let mut files = self.files.borrow_mut();
        if files.iter().all(|it| it.0 != path) {
            files.push((path.to_owned(), FileStamp::of(path)));
        }
        let path = path.canonicalize().ok()?;
        let name = path.file_name()?.to_str()?;
        let metadata = path.metadata().ok()?;
        let is_small_file = metadata.is_file() && metadata.len() <= MAX_FILE_SIZE as u64;
        if !(name.starts_with("lit.") && name.contains(".cfg") && is_small_file) {
            return None;
        }
        let (text, _) = read_text(&path).ok()?;
        Some(ConfigFile { path, text })
    }
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// Returns `build`, even if it does not exist yet, and then folders such as `cmake-build-release`.
fn builds_in(project: &Path) -> Vec<PathBuf> {
    let entries = project.read_dir().into_iter().flatten().flatten();
    let named = entries.filter(|it| it.file_name().to_string_lossy().contains("build"));
    let mut builds = Vec::from_iter(named.map(|it| it.path()).filter(|it| it.is_dir()));
    builds.sort();
    builds.insert(0, project.join("build"));
    builds
}
