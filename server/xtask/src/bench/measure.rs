//! Measures times and peak memory, and prints them as rows of a Markdown table.

use std::fmt;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::processes::{process_tree, resident_kib};

#[derive(Clone, Copy)]
pub enum Measurement {
    Time(Duration),
    Kib(u64),
}

pub struct Cost {
    pub time: Duration,
    pub peak_kib: u64,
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
            times.push(cost(command)?.time);
        }
    }
    Ok(times.map(|it| percentile(it, 50)))
}

/// Runs a command that must succeed, and drops what it prints.
pub fn cost(command: &mut Command) -> Result<Cost> {
    let start = Instant::now();
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let ((status, time), peak_kib) = with_peak(child.id(), || (child.wait(), start.elapsed()));
    ensure!(status?.success(), "{command:?} failed");
    Ok(Cost { time, peak_kib })
}

/// Runs `work`, and also returns the peak of the summed resident memory of a process and its
/// descendants. A page that they share counts once for each.
pub fn with_peak<T>(process: u32, work: impl FnOnce() -> T) -> (T, u64) {
    let (working, done) = mpsc::channel::<()>();
    let sampler = thread::spawn(move || {
        let mut peak = 0;
        while done.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
            peak = peak.max(
                process_tree(process)
                    .into_iter()
                    .filter_map(resident_kib)
                    .sum(),
            );
        }
        peak
    });
    let result = work();
    drop(working);
    (result, sampler.join().expect("sampling does not panic"))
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
