//! Finds the files that the arguments of `check` and `compare` stand for.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use clap::Args;
use futures::{Stream, StreamExt, stream};
use passlens_engine::{Language, Project, ReadError, Settings};
use tokio::sync::Semaphore;
use walkdir::{DirEntry, WalkDir};

use super::progress::Progress;

/// The files that a command works on, and how it shares the work.
#[derive(Args)]
pub struct Files {
    /// Files, or folders to search for `.ir`, `.ll`, `.mir` and `.pipeline` files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Work on this many files at once [default: one more than there are cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Take only the Kth of N equal parts of the files, to share them between machines
    #[arg(long, value_name = "K/N", value_parser = shard)]
    shard: Option<(usize, usize)>,
}

/// Results come in order, so up to this many finished files may wait for a slow one.
const LOOKAHEAD: usize = 256;

impl Files {
    /// Makes each folder a workspace. A symlink does not become one, since a pattern such as `*`
    /// can match a link in a repository that points to a folder above it.
    pub fn apply(&self, settings: Settings) -> Settings {
        let is_folder = |it: &&PathBuf| it.is_dir() && !it.is_symlink();
        Settings {
            workspaces: self.files.iter().filter(is_folder).cloned().collect(),
            ..settings
        }
    }

    pub fn search(&self, settings: &Settings) -> Search {
        let mut search = Search::of(&self.files, settings);
        let (part, parts) = self.shard.unwrap_or((1, 1));
        search.files = search
            .files
            .into_iter()
            .skip(part - 1)
            .step_by(parts)
            .collect();
        search
    }

    /// Runs `work` on several files at once, each in a task of its own, so that not even a panic
    /// affects the others.
    pub fn each<T: Send + 'static, F>(
        &self,
        files: &[PathBuf],
        progress: &Progress,
        work: impl Fn(PathBuf) -> F,
    ) -> impl Stream<Item = anyhow::Result<T>> + Unpin
    where
        F: Future<Output = anyhow::Result<T>> + Send + 'static,
    {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let turns = Arc::new(Semaphore::new(
            self.jobs.map_or(cores + 1, NonZero::get).min(LOOKAHEAD),
        ));
        progress.count_files(files.len());
        let run = move |path: &PathBuf| {
            let (turns, work, name) = (
                turns.clone(),
                work(path.clone()),
                path.display().to_string(),
            );
            async move {
                let _turn = turns.acquire().await;
                let result = tokio::spawn(work).await;
                progress.finish_file();
                result.with_context(|| format!("a bug in passlens stopped its work on {name}"))?
            }
        };
        stream::iter(files).map(run).buffered(LOOKAHEAD)
    }
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text
        .split_once('/')
        .and_then(|(part, parts)| part.parse().ok().zip(parts.parse().ok()));
    numbers
        .filter(|(part, parts)| (1..=*parts).contains(part))
        .ok_or("expected K/N with K from 1 to N, such as 2/4")
}

#[derive(Default)]
pub struct Search {
    pub files: Vec<PathBuf>,
    /// Holds a message for each path that could not be searched. The others are still checked.
    pub failures: Vec<String>,
}

impl Search {
    fn of(arguments: &[PathBuf], settings: &Settings) -> Search {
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
