//! Compares passlens with LLVM's own tools, over a folder of LLVM's regression tests.
//!
//! Each comparison turns one file into verdicts. This module picks the files, counts the verdicts,
//! and fails if too few agree.

mod edits;
mod file_check;
mod lit;
mod output;
mod scops;
mod tools;
mod trace;
mod update_checks;
mod validity;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use tools::Tools;

/// Compare passlens with LLVM's own tools, over a folder of LLVM's tests
#[derive(clap::Args)]
pub struct Conformance {
    /// What to compare.
    #[arg(value_enum)]
    comparison: Comparison,
    /// Folders of `.ll` tests, or single tests.
    #[arg(required = true)]
    corpus: Vec<PathBuf>,
    /// Takes only this many files, chosen by the seed.
    #[arg(long)]
    sample: Option<usize>,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many files to compare at once.
    #[arg(long, default_value_t = 2)]
    jobs: usize,
    /// Fails if less than this percentage agrees. By default 100 for `apply`, and else 99.5.
    #[arg(long)]
    at_least: Option<f64>,
    /// LLVM's `update_test_checks.py`, for `update-checks`.
    #[arg(long)]
    script: Option<PathBuf>,
    #[command(flatten)]
    tools: tools::Arguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Comparison {
    /// `passlens run` with `opt -S`, on the first RUN line.
    Run,
    /// `passlens trace` with `opt -debug-pass-manager`, where that line has only `-passes`.
    Trace,
    /// The verdict on each RUN line with that of `opt | FileCheck`.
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
    /// The SCoPs that `passlens check` marks with those that `opt` prints, under each RUN line's flags.
    Scops,
}

/// On one file, or one RUN line. The texts name a kind of case, and the counts are by kind.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Same,
    /// It agrees, but for something that does not matter.
    Alike(&'static str),
    Differs(String),
    /// passlens gave no answer, and said so.
    Declined(String),
    /// The comparison is not about this.
    OutOfScope(&'static str),
}

impl Conformance {
    pub fn run(self) -> Result<()> {
        let tools = Tools::new(&self.tools)?;
        let files = self.choose_files()?;
        let compare = |file: &Path| match self.comparison {
            Comparison::Run => output::compare(&tools, file).map(|it| vec![it]),
            Comparison::Trace => trace::compare(&tools, file).map(|it| vec![it]),
            Comparison::FileCheck => file_check::compare(&tools, file),
            Comparison::UpdateChecks => {
                update_checks::compare(&tools, self.script.as_deref(), file).map(|it| vec![it])
            }
            Comparison::Scops => scops::compare(&tools, file),
            Comparison::Verify => validity::compare(&tools, file).map(|it| vec![it]),
            Comparison::Rename => edits::rename(&tools, file).map(|it| vec![it]),
            Comparison::Apply => edits::apply(&tools, file).map(|it| vec![it]),
            Comparison::Cut => edits::cut(&tools, file).map(|it| vec![it]),
        };
        let progress = ProgressBar::new(files.len() as u64);
        let waiting = Mutex::new(files.iter());
        let next = || waiting.lock().ok()?.next();
        let work = || -> Result<Vec<Verdict>> {
            let mut all = Vec::new();
            while let Some(file) = next() {
                for verdict in compare(file)? {
                    if let Verdict::Differs(kind) | Verdict::Declined(kind) = &verdict {
                        progress.suspend(|| println!("{}: {kind}", file.display()));
                    }
                    all.push(verdict);
                }
                progress.inc(1);
            }
            Ok(all)
        };
        let verdicts = thread::scope(|scope| {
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
        report(
            files.len(),
            &verdicts.concat(),
            self.at_least.unwrap_or(usual),
        )
    }

    /// A file's rank depends on its name alone, so a sample is the same wherever the corpus lies.
    fn choose_files(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for entry in self
            .corpus
            .iter()
            .flat_map(|it| WalkDir::new(it).sort_by_file_name())
        {
            let path = std::path::absolute(entry?.path())?;
            if path.extension().is_some_and(|it| it == "ll") {
                files.push(path);
            }
        }
        if let Some(sample) = self.sample {
            let name = |it: &PathBuf| {
                it.file_name()
                    .unwrap_or_default()
                    .as_encoded_bytes()
                    .to_vec()
            };
            files.sort_by_cached_key(|it| xxh3_64_with_seed(&name(it), self.seed));
            files.truncate(sample);
        }
        Ok(files)
    }
}

fn report(files: usize, verdicts: &[Verdict], at_least: f64) -> Result<()> {
    let mut counts = BTreeMap::new();
    verdicts
        .iter()
        .for_each(|it| *counts.entry(it).or_insert(0usize) += 1);
    println!("\n{files} files");
    let (mut same, mut differing, mut declined) = (0, 0, 0);
    for (verdict, count) in counts {
        let (total, label) = match verdict {
            Verdict::Same => (&mut same, "same".to_owned()),
            Verdict::Alike(kind) => (&mut same, format!("same, {kind}")),
            Verdict::Differs(kind) => (&mut differing, format!("differs: {kind}")),
            Verdict::Declined(kind) => (&mut declined, format!("declined: {kind}")),
            Verdict::OutOfScope(kind) => (&mut 0, format!("not counted: {kind}")),
        };
        *total += count;
        println!("{count:7}  {label}");
    }
    let answered = same + differing;
    ensure!(answered > 0, "nothing was compared");
    let share = |part: usize, whole: usize| 100.0 * part as f64 / whole as f64;
    let (agreeing, covered) = (share(same, answered), share(answered, answered + declined));
    println!("{same} of {answered} agree ({agreeing:.2}%)");
    if declined > 0 {
        println!(
            "{answered} of {} were answered ({covered:.2}%)",
            answered + declined
        );
    }
    ensure!(agreeing >= at_least, "less than {at_least}% agree");
    ensure!(
        covered >= MIN_ANSWERED,
        "less than {MIN_ANSWERED}% were answered"
    );
    Ok(())
}

/// In percent. Without it, declining everything that is hard would pass.
const MIN_ANSWERED: f64 = 95.0;
