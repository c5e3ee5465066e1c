//! The exit status of a command, and the signals and closed pipes that end one early.

use std::io;

use tokio::signal::unix::{SignalKind, signal};

/// A worse status compares as greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Success = 0,
    /// There was an error diagnostic.
    Failed = 1,
    /// The usage or the set-up is wrong.
    UsageError = 2,
    /// A shell reports Ctrl-C with this number.
    Interrupted = 130,
}

/// Returns `None` at SIGINT or SIGTERM. It drops `work`, which removes its temporary files and ends
/// its child processes.
pub async fn interruptible<T>(work: impl Future<Output = T>) -> io::Result<Option<T>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(tokio::select! {
        result = work => Some(result),
        _ = interrupt.recv() => None,
        _ = terminate.recv() => None,
    })
}

/// A reader that has read enough, as `head` does, must not change the exit status.
pub fn ignore_broken_pipe(error: io::Error) -> io::Result<()> {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(()),
        _ => Err(error),
    }
}
