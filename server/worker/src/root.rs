//! Starts the first worker process, of which all others are forks.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use passlens_protocol::{Event, WorkerInfo};
use tokio::process::{ChildStderr, Command};
use tokio::time::timeout;

use crate::kill_on_parent_exit::read_start;
use crate::process::KeepAlive;
use crate::{ForkServer, Process, SetupError, plugin_error};

/// A worker with its plugins loaded, and with no flags and no module.
pub struct RootProcess {
    pub info: WorkerInfo,
    pub fork_server: ForkServer,
}

/// This is long enough for a debug build of LLVM on a cold disk.
const START_TIMEOUT: Duration = Duration::from_secs(60);
/// This timeout is reached only if a child of the worker keeps its standard error open.
const STDERR_TIMEOUT: Duration = Duration::from_secs(5);

impl RootProcess {
    pub async fn start(worker: &Path, plugins: &[PathBuf]) -> Result<RootProcess, SetupError> {
        if let Some(missing) = plugins.iter().find(|it| !it.is_file()) {
            return Err(Self::missing_plugin(missing));
        }
        let mut reason = match Self::try_start(worker, plugins).await {
            Ok(root) => return Ok(root),
            Err(reason) => reason,
        };
        let is_named = |it: &&PathBuf| reason.contains(&format!("'{}'", it.display()));
        if let Some(plugin) = plugins.iter().find(is_named) {
            return Err(SetupError::Plugin(plugin_error::explain(plugin, &reason)));
        }
        // A plugin that ends the process is found by leaving out the last until the worker starts.
        for (count, last) in plugins.iter().enumerate().rev() {
            match Self::try_start(worker, &plugins[..count]).await {
                Ok(_) => return Err(SetupError::Plugin(plugin_error::explain(last, &reason))),
                Err(earlier) => reason = earlier,
            }
        }
        let path = worker.to_owned();
        Err(SetupError::Start { path, reason })
    }

    /// Returns the error for a plugin whose path is not a file.
    pub fn missing_plugin(path: &Path) -> SetupError {
        SetupError::Plugin(plugin_error::missing_plugin(path))
    }

    async fn try_start(worker: &Path, plugins: &[PathBuf]) -> Result<RootProcess, String> {
        let (mut process, stderr) = spawn(worker, plugins).map_err(|it| it.to_string())?;
        let printed = tokio::spawn(first_lines(stderr));

        let reason = match timeout(START_TIMEOUT, process.receive()).await {
            Ok(Ok(message)) => match message.event {
                Event::Ready(ready) => {
                    let parent = process.into_fork_server();
                    return Ok(RootProcess {
                        info: ready,
                        fork_server: parent,
                    });
                }
                Event::Rejected(rejection) => return Err(rejection.message),
                Event::Terminated(termination) => format!(
                    "it crashed ({}) {}",
                    termination.status, termination.message
                ),
                _ => "it is not the worker of this version of passlens".to_owned(),
            },
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("it did not answer in {} s", START_TIMEOUT.as_secs()),
        };
        drop(process);
        match timeout(STDERR_TIMEOUT, printed).await {
            Ok(Ok(printed)) if !printed.is_empty() => Err(printed),
            _ => Err(reason),
        }
    }
}

fn spawn(worker: &Path, plugins: &[PathBuf]) -> io::Result<(Process, Option<ChildStderr>)> {
    let (ours, theirs) = UnixStream::pair()?;
    let mut child = Command::new(worker)
        .args(plugins)
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        // Ctrl-C in a terminal must not look like a crash of the running pass.
        .process_group(0)
        .kill_on_drop(true)
        .spawn()?;
    let stderr = child.stderr.take();
    let process = Process::new(ours, KeepAlive::Spawned { _child: child })?;
    Ok((process, stderr))
}

async fn first_lines(stderr: Option<ChildStderr>) -> String {
    let start = read_start(stderr, 2000).await.unwrap_or_default();
    let start = String::from_utf8_lossy(&start);
    start.lines().take(3).collect::<Vec<_>>().join("; ")
}
