//! Finds the files that the arguments of `check` stand for.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use passlens_engine::{Language, Project, ReadError, Settings};
use walkdir::{DirEntry, WalkDir};

#[derive(Default)]
pub struct Search {
    pub files: Vec<PathBuf>,
    /// Holds a message for each path that could not be searched. The others are still checked.
    pub failures: Vec<String>,
}

impl Search {
    pub fn of(arguments: &[PathBuf], settings: &Settings) -> Search {
        let mut search = Search::default();
        for path in arguments {
            match path.is_dir() {
                true => search.add_folder(path, settings),
                false => search.add_file(path, Project::check_named_file(path, settings)),
            }
        }
        let mut seen = HashSet::new();
        search.files.retain(|it| seen.insert(it.clone()));
        search
    }

    fn add_folder(&mut self, folder: &Path, settings: &Settings) {
        let before = (self.files.len(), self.failures.len());
        let is_hidden =
            |it: &DirEntry| it.depth() > 0 && it.file_name().as_encoded_bytes().starts_with(b".");
        let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|it| !is_hidden(it)) {
            match entry {
                Ok(entry) => self.add_entry(&entry, settings),
                Err(error) => {
                    let path = error.path().unwrap_or(folder).display().to_string();
                    let kind = error.io_error().map_or(ErrorKind::Other, io::Error::kind);
                    let cause = ReadError::from(io::Error::from(kind));
                    self.failures.push(format!("cannot read {path}: {cause}"));
                }
            }
        }
        if before == (self.files.len(), self.failures.len()) {
            let folder = folder.display();
            let failure = format!("{folder} has no .ir, .ll, .mir or .pipeline file");
            self.failures.push(failure);
        }
    }

    fn add_entry(&mut self, entry: &DirEntry, settings: &Settings) {
        let path = entry.path();
        // A file that cannot be looked at is kept, so that reading it reports why.
        if Language::from_extension(path).is_some()
            && path.metadata().map_or(true, |it| it.is_file())
        {
            let admitted = match entry.path_is_symlink() {
                true => Project::check_discovered_file(path, settings),
                false => Ok(()),
            };
            self.add_file(path, admitted);
        }
    }

    fn add_file(&mut self, path: &Path, admitted: Result<(), ReadError>) {
        match admitted {
            Ok(()) => self.files.push(path.to_owned()),
            Err(cause) => self
                .failures
                .push(format!("cannot read {}: {cause}", path.display())),
        }
    }
}
