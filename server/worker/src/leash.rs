//! Runs a program so that nothing it starts outlives passlens, even if passlens is killed.

use std::io;
use std::process::{ExitStatus, Stdio};

use tokio::io::AsyncReadExt;
use tokio::process::Command;

/// This script kills its process group when standard input closes. Killing only a compiler's driver
/// or a user's script would leave their children running.
const LEASH: &str =
    r#"exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-"#;

/// Returns a command that runs its arguments, and kills them when its standard input closes.
pub fn leashed() -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", LEASH, "sh"]).process_group(0);
    command.stdin(Stdio::piped());
    command
}

/// Runs a [`leashed`] command to its end. Returns at most `limit` bytes of its standard output.
pub async fn run_leashed(command: &mut Command, limit: u64) -> io::Result<(ExitStatus, Vec<u8>)> {
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let (leash, stdout) = (child.stdin.take(), child.stdout.take());
    let mut printed = Vec::new();
    let reading = async {
        if let Some(mut stdout) = stdout {
            (&mut stdout).take(limit).read_to_end(&mut printed).await?;
            tokio::io::copy(&mut stdout, &mut tokio::io::sink()).await?;
        }
        Ok(())
    };
    let waiting = async {
        let _leash = leash;
        child.wait().await
    };
    let (status, ()) = tokio::try_join!(waiting, reading)?;
    Ok((status, printed))
}
