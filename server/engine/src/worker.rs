//! Keeps a worker process running with one set of plugins, and forks it for each job. The process
//! starts on first use, and again if it was killed.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use passlens_protocol::{Event, Request, Termination, WorkerInfo};
use passlens_worker::{Process, RootProcess, WorkerSource};
use serde::de::{DeserializeOwned, IgnoredAny};

use tokio::sync::oneshot::{self, error::TryRecvError};
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard};
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

use crate::error::Error;
use crate::key::Key;

pub(crate) struct Worker {
    pub key: Key,
    pub plugins: Vec<PathBuf>,

    executable: PathBuf,
    origin: WorkerSource,
    root: Mutex<Option<RootProcess>>,
    spares: parking_lot::Mutex<VecDeque<Spare>>,
    keeps_spares: AtomicBool,
}

/// With two spare forks, one is ready while the other is warming up, however quickly edits come.
const SPARES: usize = 2;

/// Cleanup waits this long, which is more than it takes to format an answer and send it.
const CLEANUP_DELAY: Duration = Duration::from_millis(4);

/// A fork that is being warmed up, or has been.
struct Spare {
    process: oneshot::Receiver<Process>,
    _warming: AbortOnDropHandle<()>,
}

impl Worker {
    pub fn new(key: Key, executable: PathBuf, plugins: Vec<PathBuf>, origin: WorkerSource) -> Self {
        Self {
            key,
            plugins,

            executable,
            origin,
            root: Mutex::default(),
            spares: parking_lot::Mutex::default(),
            keeps_spares: AtomicBool::new(false),
        }
    }

    pub async fn ready(&self) -> Result<WorkerInfo, Error> {
        Ok(self.root().await?.info.clone())
    }

    /// Returns a new process that has no flags and no module.
    pub async fn fork(&self) -> Result<Process, Error> {
        match self.take_spare() {
            Some(process) => Ok(process),
            None => Ok(self.root().await?.fork_server.fork()?),
        }
    }

    /// Turns on spare forks, which are off by default because each has all of LLVM mapped in.
    pub fn keep_spares(&self) {
        self.keeps_spares.store(true, Ordering::Relaxed);
    }

    /// Ends the process of a job, and prepares others for the next jobs. Both take the kernel some
    /// milliseconds, so they wait until the job's answer has reached the user.
    pub async fn replace(&self, used: Process) {
        tokio::spawn(async move {
            sleep(CLEANUP_DELAY).await;
            drop(used);
        });
        if !self.keeps_spares.load(Ordering::Relaxed) {
            return;
        }
        let Ok(root) = self.root().await else { return };
        let mut spares = self.spares.lock();
        while spares.len() < SPARES {
            let (parent, (sender, process)) = (root.fork_server.clone(), oneshot::channel());
            let task = tokio::spawn(async move {
                sleep(CLEANUP_DELAY).await;
                let Ok(mut fork) = parent.fork() else { return };
                let warmed = ask::<IgnoredAny>(&mut fork, &Request::Warm {}, None).await;
                if warmed.is_ok() {
                    let _ = sender.send(fork);
                }
            });
            let _warming = AbortOnDropHandle::new(task);
            spares.push_back(Spare { process, _warming });
        }
    }

    /// Whether the LLVM is neither the bundled one nor a distribution's.
    pub fn is_own_build(&self) -> bool {
        let llvm = self.origin.llvm();
        llvm.is_some_and(|it| {
            !it.bindir.starts_with("/usr/lib") && !it.bindir.starts_with("/usr/bin")
        })
    }

    pub async fn symbolize(&self, termination: &mut Termination) {
        passlens_worker::symbolize(&self.origin, termination).await;
    }

    fn take_spare(&self) -> Option<Process> {
        let mut spares = self.spares.lock();
        let oldest = spares.front_mut()?.process.try_recv();
        if !matches!(oldest, Err(TryRecvError::Empty)) {
            spares.pop_front();
        }
        oldest.ok().filter(Process::is_idle)
    }

    async fn root(&self) -> Result<MappedMutexGuard<'_, RootProcess>, Error> {
        let mut slot = self.root.lock().await;
        let root = match slot.take().filter(|it| it.fork_server.is_alive()) {
            Some(root) => root,
            None => RootProcess::start(&self.executable, &self.plugins).await?,
        };
        Ok(MutexGuard::map(slot, |it| it.insert(root)))
    }
}

/// Sends a request that has one answer, and deserializes the answer's content as `T`.
pub(crate) async fn ask<T: DeserializeOwned>(
    process: &mut Process,
    request: &Request,
    payload: Option<&[u8]>,
) -> Result<T, Error> {
    process.send(request, payload).await;
    let answer = process.receive::<serde_json::Map<_, _>>().await?.event;
    let garbled = |error: serde_json::Error| Error::WorkerLost(error.to_string());
    let failures = ["terminated", "rejected", "forbidden"];
    if failures.iter().any(|&it| answer.contains_key(it)) {
        let event = serde_json::from_value(answer.into()).map_err(garbled)?;
        return Err(unexpected(event));
    }
    let content = answer.into_iter().next().unwrap_or_default().1;
    serde_json::from_value(content).map_err(garbled)
}

/// Returns the error for an event that came instead of the expected answer.
pub(crate) fn unexpected(event: Event) -> Error {
    match event {
        Event::Rejected(rejection) => Error::Rejected(rejection),
        Event::Forbidden(forbidden) => Error::Forbidden(forbidden),
        Event::Terminated(termination) if was_killed(&termination) => {
            Error::WorkerLost("it was killed from outside".to_owned())
        }
        Event::Terminated(termination) => Error::Terminated(Box::new(termination)),
        _ => Error::WorkerLost("it sent an unexpected message".to_owned()),
    }
}

/// Whether the process was killed from outside, so that no pass is to blame.
pub(crate) fn was_killed(termination: &Termination) -> bool {
    termination.cause == passlens_protocol::TerminationCause::Signal
        && matches!(termination.status.as_str(), "SIGKILL" | "SIGTERM")
}

/// Tries once more if the worker was lost, as when someone killed it.
pub(crate) async fn retry_if_lost<T, F>(attempt: impl Fn() -> F) -> Result<T, Error>
where
    F: Future<Output = Result<T, Error>>,
{
    match attempt().await {
        Err(Error::WorkerLost(reason)) => {
            tracing::warn!("the worker was lost ({reason}), so its job starts again");
            // Its ancestors may have been killed too, and look alive until they have exited.
            sleep(Duration::from_millis(250)).await;
            attempt().await
        }
        result => result,
    }
}
