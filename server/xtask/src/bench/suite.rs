//! Measures `check` on a suite of tests, against running each RUN line as lit would.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use super::measure::{Measurement, print_row, time};
use super::setup::Setup;
use crate::lit;
use crate::programs::output;

const TESTS: usize = 1000;

#[derive(Clone)]
struct Test {
    file: PathBuf,
    scripts: Vec<String>,
}

pub fn check(setup: &Setup) -> Result<()> {
    let mut files = Vec::new();
    for entry in WalkDir::new(setup.modules.tests()?) {
        files.extend(Some(entry?.into_path()).filter(|it| it.extension() == Some("ll".as_ref())));
    }
    files.sort_by_cached_key(|it| xxh3_64(it.file_name().unwrap_or_default().as_encoded_bytes()));
    let candidates = Vec::from_iter(files.into_iter().filter_map(test_of).take(TESTS * 13 / 10));
    let opt = output(Command::new("which").arg(&setup.opt))?;
    let opt = Path::new(opt.trim()).canonicalize()?;
    let tools = opt.parent().unwrap_or(&opt);
    let mut tests = passing(&candidates, tools, &setup.modules.path(""));
    ensure!(tests.len() >= TESTS, "only {} tests pass", tests.len());
    tests.truncate(TESTS);

    let start = Instant::now();
    passing(&tests, tools, &setup.modules.path(""));
    let baseline = Measurement::Time(start.elapsed());
    for (work, flags) in [
        (
            "`check` without `miscompile` over 1,000 of LLVM's tests, against `opt \\| FileCheck` on as many cores",
            &["--no-audit", "miscompile"][..],
        ),
        ("The same with it", &[]),
    ] {
        let mut passlens = setup.passlens();
        passlens.arg("check").args(flags);
        passlens.args(tests.iter().map(|it| &it.file));
        let start = Instant::now();
        // Some of these tests show real faults, for which the status is 1.
        let status = passlens
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()?;
        ensure!(matches!(status.code(), Some(0 | 1)), "`check` failed");
        print_row(
            work,
            Measurement::Time(start.elapsed()),
            baseline,
            Some(0.5),
        );
    }
    Ok(())
}

/// Takes a file only if each RUN line pipes `opt` into FileCheck.
fn test_of(file: PathBuf) -> Option<Test> {
    let lines = lit::run_lines(&file).ok()?;
    let is_plain = |line: &lit::RunLine| match line.commands()[..] {
        [opt, check] => lit::opt_on(opt, &file).is_some() && check.starts_with("FileCheck "),
        _ => false,
    };
    (!lines.is_empty() && lines.iter().all(is_plain)).then_some(())?;
    let scripts = Vec::from_iter(lines.into_iter().map(|it| it.text));
    Some(Test { file, scripts })
}

/// Runs the tests on all cores, and returns those that pass, in their order.
fn passing(tests: &[Test], tools: &Path, folder: &Path) -> Vec<Test> {
    let passes = |script: &String| {
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", script])
            .env("PATH", tools)
            .current_dir(folder);
        time(shell.env("LLVM_DISABLE_SYMBOLIZATION", "1")).is_ok()
    };
    let mut verdicts = vec![false; tests.len()];
    let waiting = Mutex::new(tests.iter().zip(&mut verdicts));
    let next = || waiting.lock().ok()?.next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get) {
            scope.spawn(|| {
                while let Some((test, verdict)) = next() {
                    *verdict = test.scripts.iter().all(passes);
                }
            });
        }
    });
    let judged = tests.iter().zip(verdicts);
    Vec::from_iter(judged.filter(|it| it.1).map(|it| it.0.clone()))
}
