//! Runs a program so that nothing it starts outlives passlens, even if passlens is killed.

use std::io;
use std::process::{ExitStatus, Stdio};

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;

/// This script kills its process group when standard input closes. Killing only a compiler's driver
/// or a user's script would leave their children running.
const KILL_SCRIPT: &str =
    r#"exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-"#;

/// Returns a command that runs its arguments, and kills them when its standard input closes.
pub fn kill_on_parent_exit() -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", KILL_SCRIPT, "sh"]).process_group(0);
    command.stdin(Stdio::piped());
    command
}

/// Runs a command from [`kill_on_parent_exit`] to its end. Returns at most `limit` bytes of its
/// standard output.
pub async fn run_to_exit(command: &mut Command, limit: u64) -> io::Result<(ExitStatus, Vec<u8>)> {
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let (stdin, stdout) = (child.stdin.take(), child.stdout.take());
    let waiting = async {
        let _keep_alive = stdin;
        child.wait().await
    };
    tokio::try_join!(waiting, read_start(stdout, limit))
}

/// Reads a child's stream to its end, so that the child never blocks, and returns `limit` bytes.
pub(crate) async fn read_start(
    stream: Option<impl AsyncRead + Unpin>,
    limit: u64,
) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    if let Some(mut stream) = stream {
        (&mut stream).take(limit).read_to_end(&mut start).await?;
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await?;
    }
    Ok(start)
}
