//! Shows the progress of slow work on standard error, as bars on a terminal and as occasional lines
//! elsewhere.

use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use passlens_engine::{EngineEvent, ProgressKind};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::JoinHandle;

pub struct Progress {
    bars: MultiProgress,
    files: ProgressBar,
    /// This is when the number of files was last printed.
    written: parking_lot::Mutex<Instant>,
    listener: JoinHandle<()>,
    is_pipe_broken: AtomicBool,
}

impl Progress {
    pub fn show(events: UnboundedReceiver<EngineEvent>) -> Progress {
        let bars = MultiProgress::new();
        Progress {
            files: bar("{bar:24} {pos}/{len} files"),
            written: Instant::now().into(),
            listener: tokio::spawn(listen(events, bars.clone())),
            bars,
            is_pipe_broken: AtomicBool::new(false),
        }
    }

    pub fn count_files(&self, files: usize) {
        self.files.set_length(files as u64);
        if files > 1 {
            self.bars.add(self.files.clone());
        }
    }

    /// Without a terminal, this prints a line every ten seconds.
    pub fn finish_file(&self) {
        self.files.inc(1);
        let (done, all) = (self.files.position(), self.files.length().unwrap_or(0));
        let mut written = self.written.lock();
        if !io::stderr().is_terminal() && done < all && written.elapsed().as_secs() >= 10 {
            *written = Instant::now();
            let _ = writeln!(io::stderr(), "Finished {done} of {all} files");
        }
    }

    /// Returns a function that shows the steps of work of unknown length. Without a terminal, it
    /// prints a line when the text before the colon changes, and every five seconds.
    pub fn spinner(&self) -> impl Fn(String) + Sync + use<> {
        let spinner = self.bars.add(bar("{spinner} {wide_msg} {elapsed}"));
        spinner.enable_steady_tick(Duration::from_millis(100));
        let written = parking_lot::Mutex::new(Instant::now());
        move |message: String| {
            let is_new = spinner.message().split(':').next() != message.split(':').next();
            let mut written = written.lock();
            if !io::stderr().is_terminal() && (is_new || written.elapsed().as_secs() >= 5) {
                *written = Instant::now();
                let _ = writeln!(io::stderr(), "{message}");
            }
            spinner.set_message(message);
        }
    }

    /// Stops showing events, so that the next line printed is the last.
    pub async fn end(&mut self) {
        self.listener.abort();
        let _ = (&mut self.listener).await;
    }

    /// Prints without garbling the bars. A broken pipe is not an error.
    pub fn print(&self, mut stream: impl Write, text: &str) -> io::Result<()> {
        let written = match text {
            "" => Ok(()),
            _ => self.bars.suspend(|| stream.write_all(text.as_bytes())),
        };
        (self.is_pipe_broken).fetch_or(written.is_err(), Ordering::Relaxed);
        written.or_else(super::exit::ignore_broken_pipe)
    }

    pub fn is_pipe_broken(&self) -> bool {
        self.is_pipe_broken.load(Ordering::Relaxed)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.listener.abort();
        self.files.finish_and_clear();
        let _ = self.bars.clear();
    }
}

async fn listen(mut events: UnboundedReceiver<EngineEvent>, bars: MultiProgress) {
    let mut shown: HashMap<ProgressKind, ProgressBar> = HashMap::new();
    while let Some(event) = events.recv().await {
        match event {
            EngineEvent::Progress { work, permille } => {
                let is_new = !shown.contains_key(&work);
                let bar = shown
                    .entry(work)
                    .or_insert_with_key(|it| bars.add(bar_for(it)));
                let (before, now) = (bar.position(), permille.unwrap_or(0).into());
                bar.set_position(now);
                bar.enable_steady_tick(Duration::from_millis(100));
                if !io::stderr().is_terminal() && (is_new || now / 200 > before / 200) {
                    let percent = permille.map(|it| format!(": {}%", it / 10));
                    let percent = percent.unwrap_or_default();
                    let _ = writeln!(io::stderr(), "{}{percent}", bar.message());
                }
            }
            EngineEvent::Finished(work) => drop(shown.remove(&work)),
            EngineEvent::SnapshotChanged(_) | EngineEvent::LlvmChanged => {}
        }
    }
}

fn bar_for(work: &ProgressKind) -> ProgressBar {
    match work {
        ProgressKind::WorkerBuild => bar("{spinner} {msg} {elapsed}")
            .with_message("Compiling the worker for this LLVM, which is done once"),
        ProgressKind::Pipelines(path) => bar("{bar:24} {percent:>3}% {msg} {elapsed}")
            .with_message(format!("Running passes on {}", path.display())),
    }
}

fn bar(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template);
    let bar = ProgressBar::hidden().with_finish(ProgressFinish::AndClear);
    bar.set_length(1000);
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
