//! Compares passlens with LLVM's own tools, over a folder of LLVM's regression tests.
//!
//! This module picks the files and runs one kind of comparison on each.

mod agreement;
mod edits;
mod file_check;
mod llc;
mod miscompiles;
mod output;
mod scops;
mod tools;
mod trace;
mod two_builds;
mod update_checks;
mod validity;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;

use anyhow::Result;
use indicatif::ProgressBar;
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use agreement::{Agreement, report};
use tools::Tools;

/// Compare passlens with LLVM's own tools, over a folder of LLVM's tests
#[derive(clap::Args)]
pub struct Conformance {
    /// What to compare.
    #[arg(value_enum)]
    comparison: Comparison,
    /// Folders of `.ll` and `.mir` tests, or single tests.
    #[arg(required = true)]
    corpus: Vec<PathBuf>,
    /// Take only this many files, chosen by the seed.
    #[arg(long)]
    sample: Option<usize>,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many files to compare at once.
    #[arg(long, default_value_t = 2)]
    jobs: usize,
    /// Fail if less than this percentage agrees. The default is 100 for `apply`, and else 99.5.
    #[arg(long)]
    at_least: Option<f64>,
    /// LLVM's `update_test_checks.py`, for `update-checks`.
    #[arg(long)]
    script: Option<PathBuf>,
    /// The older LLVM, for `compare`.
    #[arg(long, default_value = "llvm-config-19")]
    older: PathBuf,
    #[command(flatten)]
    tools: tools::Arguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Comparison {
    /// `passlens run` with `opt -S`, on the first RUN line.
    Run,
    /// The output of `passlens run` with that of `llc`, on each RUN line that prints text.
    Llc,
    /// `passlens trace` with `opt -debug-pass-manager`, where that line has only `-passes`.
    Trace,
    /// The FileCheck result of each RUN line with that of `opt | FileCheck` or `llc | FileCheck`.
    FileCheck,
    /// The CHECK lines that passlens writes with those of `update_test_checks.py`.
    UpdateChecks,
    /// The errors of `passlens check --passes verify` with those of `llvm-as`.
    Verify,
    /// A file in which one name was renamed with the file as it was.
    Rename,
    /// A file to which its passes were applied with what `opt -S` prints.
    Apply,
    /// One function, cut out of its file, with what `opt` accepts.
    Cut,
    /// The SCoPs that `passlens check` marks with those that `opt` prints, under each RUN line's
    /// flags.
    Scops,
    /// Each function that a pipeline changes with the function as it was, in the interpreter.
    Miscompiles,
    /// The verdict of `passlens compare` on two LLVMs with the output of their two `opt`s.
    Compare,
}

impl Conformance {
    pub fn run(self) -> Result<()> {
        let finds_miscompiles = matches!(self.comparison, Comparison::Miscompiles);
        let tools = Tools::new(&self.tools, finds_miscompiles)?;
        let files = self.choose_files()?;
        let compare = |file: &Path| match self.comparison {
            Comparison::Run => output::compare(&tools, file).map(|it| vec![it]),
            Comparison::Trace => trace::compare(&tools, file).map(|it| vec![it]),
            Comparison::Llc => llc::compare(&tools, file),
            Comparison::FileCheck => file_check::compare(&tools, file),
            Comparison::UpdateChecks => {
                update_checks::compare(&tools, self.script.as_deref(), file).map(|it| vec![it])
            }
            Comparison::Scops => scops::compare(&tools, file),
            Comparison::Miscompiles => miscompiles::compare(&tools, file),
            Comparison::Compare => {
                two_builds::compare(&tools, &self.older, file).map(|it| vec![it])
            }
            Comparison::Verify => validity::compare(&tools, file).map(|it| vec![it]),
            Comparison::Rename => edits::rename(&tools, file).map(|it| vec![it]),
            Comparison::Apply => edits::apply(&tools, file).map(|it| vec![it]),
            Comparison::Cut => edits::cut(&tools, file).map(|it| vec![it]),
        };
        let progress = ProgressBar::new(files.len() as u64);
        let waiting = Mutex::new(files.iter());
        let next = || waiting.lock().ok()?.next();
        let work = || -> Result<Vec<Agreement>> {
            let mut all = Vec::new();
            while let Some(file) = next() {
                for result in compare(file)? {
                    if let Agreement::Differs(kind) | Agreement::Declined(kind) = &result {
                        progress.suspend(|| println!("{}: {kind}", file.display()));
                    }
                    all.push(result);
                }
                progress.inc(1);
            }
            Ok(all)
        };
        let results = thread::scope(|scope| {
            let workers: Vec<_> = (0..self.jobs).map(|_| scope.spawn(work)).collect();
            let results = workers
                .into_iter()
                .map(|it| it.join().expect("a comparison panicked"));
            results.collect::<Result<Vec<_>>>()
        })?;
        progress.finish_and_clear();
        let usual = match self.comparison {
            Comparison::Apply => 100.0,
            _ => 99.5,
        };
        let at_least = self.at_least.unwrap_or(usual);
        report(files.len(), &results.concat(), at_least)
    }

    /// A file's rank depends on its name alone, so a sample is the same wherever the corpus lies.
    fn choose_files(&self) -> Result<Vec<PathBuf>> {
        let takes_mir = matches!(
            self.comparison,
            Comparison::Llc | Comparison::FileCheck | Comparison::UpdateChecks
        );
        let mut files = Vec::new();
        let walk = |it| WalkDir::new(it).sort_by_file_name();
        for entry in self.corpus.iter().flat_map(walk) {
            let path = std::path::absolute(entry?.path())?;
            if path
                .extension()
                .is_some_and(|it| it == "ll" || it == "mir" && takes_mir)
            {
                files.push(path);
            }
        }
        if let Some(sample) = self.sample {
            files.sort_by_cached_key(|it| {
                let name = it.file_name().unwrap_or_default();
                xxh3_64_with_seed(name.as_encoded_bytes(), self.seed)
            });
            files.truncate(sample);
        }
        Ok(files)
    }
}
