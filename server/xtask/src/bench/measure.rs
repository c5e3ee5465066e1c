//! Measures times and peak memory, and prints them as rows of a Markdown table.

use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use anyhow::{Result, ensure};

use super::processes::process_tree;

#[derive(Clone, Copy)]
pub enum Measurement {
    Time(Duration),
    Kib(u64),
}

pub fn print_heading() {
    println!("| Work | Measured | Against | Ratio | Target |\n|---|--:|--:|--:|--:|");
}

pub fn print_row(work: &str, measured: Measurement, against: Measurement, target: Option<f64>) {
    let ratio = measured.amount() / against.amount();
    let shown = |ratio: f64, digits: usize| match ratio < 0.05 {
        true => format!("1/{:.0}", 1.0 / ratio),
        false => format!("{ratio:.digits$}"),
    };
    let target = match target {
        Some(target) if ratio > target => format!("{}, missed", shown(target, 2)),
        Some(target) => shown(target, 2),
        None => String::new(),
    };
    let ratio = shown(ratio, 2);
    println!("| {work} | {measured} | {against} | {ratio} | {target} |");
}

pub fn percentile(mut times: Vec<Duration>, percent: usize) -> Measurement {
    times.sort();
    Measurement::Time(times[(times.len() - 1) * percent / 100])
}

/// Returns the median time of each command. They take turns, so that other load affects all alike.
pub fn median_times<const N: usize>(
    rounds: usize,
    mut commands: [Command; N],
) -> Result<[Measurement; N]> {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (command, times) in commands.iter_mut().zip(&mut times) {
            times.push(time(command)?);
        }
    }
    Ok(times.map(|it| percentile(it, 50)))
}

/// Times a command that must succeed, and drops what it prints.
pub fn time(command: &mut Command) -> Result<Duration> {
    let start = Instant::now();
    ensure!(spawn(command)?.wait()?.success(), "{command:?} failed");
    Ok(start.elapsed())
}

/// Does the same for its peak memory. Sampling that slows the command down.
pub fn peak(command: &mut Command) -> Result<Measurement> {
    let mut child = spawn(command)?;
    let (status, peak) = with_peak(child.id(), || child.wait());
    ensure!(status?.success(), "{command:?} failed");
    Ok(peak)
}

fn spawn(command: &mut Command) -> Result<Child> {
    Ok(command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?)
}

/// Runs `work`, and also returns the peak of the memory of a process and its descendants. A page
/// that they share counts once.
pub fn with_peak<T>(process: u32, work: impl FnOnce() -> T) -> (T, Measurement) {
    let (working, done) = mpsc::channel::<()>();
    let sampler = thread::spawn(move || {
        let mut peak = 0;
        while done.recv_timeout(Duration::from_millis(4)) == Err(RecvTimeoutError::Timeout) {
            let all = process_tree(process).into_iter();
            peak = peak.max(all.filter_map(proportional_kib).sum());
        }
        peak
    });
    let result = work();
    drop(working);
    let peak = sampler.join().expect("sampling does not panic");
    (result, Measurement::Kib(peak))
}

fn proportional_kib(process: u32) -> Option<u64> {
    let totals = fs::read_to_string(format!("/proc/{process}/smaps_rollup")).ok()?;
    let line = totals.lines().find_map(|it| it.strip_prefix("Pss:"))?;
    line.trim_end_matches("kB").trim().parse().ok()
}

impl Measurement {
    pub fn amount(self) -> f64 {
        match self {
            Measurement::Time(time) => time.as_secs_f64(),
            Measurement::Kib(kib) => kib as f64,
        }
    }
}

impl fmt::Display for Measurement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.amount()) {
            (Measurement::Time(_), seconds @ ..0.1) => write!(out, "{:.1} ms", seconds * 1000.0),
            (Measurement::Time(_), seconds) => write!(out, "{seconds:.2} s"),
            (Measurement::Kib(kib), _) => write!(out, "{} MiB", kib >> 10),
        }
    }
}
