//! Proposes smaller IR, most of it by `llvm-reduce`.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{ExitStatus, Stdio};

use passlens_syntax::ir::Module;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

use super::reducer::Reducer;
use crate::Error;
use crate::investigate::{scratch_folder, unwritable};

/// `llvm-reduce` starts a program to judge each proposal. Ours hands the file's name back through
/// descriptors that it inherits, so that a warm worker judges it in milliseconds. If passlens is
/// gone, it ends `llvm-reduce`.
const JUDGE: &str =
    r#"trap '' PIPE; echo "$0" >&4 && read -r status <&3 || kill -s KILL 0; exit "$status""#;
const WITH_DESCRIPTORS: &str = r#"exec "$@" 3<&0 4>&1 </dev/null >&2"#;

/// Tries each function that the pass was given as a module of its own. On a large module that saves
/// hundreds of slow trials.
pub(super) async fn cut(reducer: &mut Reducer<'_>, functions: &[String]) -> Result<(), Error> {
    let module = Module::parse(String::from_utf8_lossy(&reducer.best.ir).into_owned());
    for name in functions.iter().filter(|_| module.functions().len() > 1) {
        let Some(cut) = module.function_named(name).map(|it| it.cut()) else {
            continue;
        };
        if reducer
            .adopt(reducer.best.with_ir(cut.into_bytes()))
            .await?
        {
            break;
        }
    }
    Ok(())
}

/// Returns why it could not do all that it might have.
pub(super) async fn shrink(
    reducer: &mut Reducer<'_>,
    llvm_reduce: Option<&Path>,
) -> Result<Option<String>, Error> {
    let caveat = match llvm_reduce {
        Some(program) => run(reducer, program).await?,
        None => Some(
            "No `llvm-reduce` of this LLVM's version was found, so the IR is not minimal. Build it, \
             or install Debian's `llvm-N` package."
                .to_owned(),
        ),
    };
    // Without the old RUN lines, and without the `uselistorder`s of `llvm-reduce` if they can go.
    if let Some(printed) = reducer.output(&reducer.best.idle()).await? {
        let printed = String::from_utf8_lossy(&printed);
        let is_origin =
            |it: &&str| it.starts_with("; ModuleID") || it.starts_with("source_filename");
        let lines = printed.split_inclusive('\n').filter(|it| !is_origin(it));
        let bare = String::from_iter(lines);
        reducer
            .adopt(reducer.best.with_ir(bare.into_bytes()))
            .await?;
    }
    Ok(caveat)
}

async fn run(reducer: &mut Reducer<'_>, program: &Path) -> Result<Option<String>, Error> {
    let folder = scratch_folder()?;
    let (input, log) = (folder.path().join("input.ll"), folder.path().join("log"));
    std::fs::write(&input, &reducer.best.ir).map_err(unwritable)?;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", WITH_DESCRIPTORS, "sh"]).arg(program);
    command.args([
        "--test=/bin/sh",
        "--test-arg=-c",
        &format!("--test-arg={JUDGE}"),
    ]);
    command.args(["-o", "output.ll", "input.ll"]);
    command.current_dir(&folder).env("TMPDIR", folder.path());
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    command.stderr(std::fs::File::create(&log).map_err(unwritable)?);
    command.process_group(0).kill_on_drop(true);

    // Each proposal that is accepted becomes the best, so nothing is lost if the program crashes.
    let reason = match judge(reducer, command).await? {
        Ok(status) if status.success() => return Ok(None),
        Ok(status) if status.code().is_some() => {
            let log = std::fs::read(&log).unwrap_or_default();
            let log = String::from_utf8_lossy(&log);
            let complaint = log
                .lines()
                .rfind(|it| it.contains("error") || it.contains('!'));
            complaint.map_or(status.to_string(), str::to_owned)
        }
        Ok(status) => status.to_string(),
        Err(error) => error.to_string(),
    };
    let program = program.display();
    Ok(Some(format!(
        "{program} stopped early ({reason}), so the IR may not be minimal."
    )))
}

/// Answers the program's questions until it ends. The outer error is the worker's.
async fn judge(
    reducer: &mut Reducer<'_>,
    mut command: Command,
) -> Result<io::Result<ExitStatus>, Error> {
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => return Ok(Err(error)),
    };
    if let Some((mut answers, questions)) = child.stdin.take().zip(child.stdout.take()) {
        let mut paths = BufReader::new(questions).split(b'\n');
        while let Ok(Some(path)) = paths.next_segment().await {
            let shows = match std::fs::read(OsStr::from_bytes(&path)) {
                Ok(ir) => reducer.adopt(reducer.best.with_ir(ir)).await?,
                Err(_) => false,
            };
            // If it is gone, its status tells why.
            let _ = answers.write_all(if shows { b"0\n" } else { b"1\n" }).await;
        }
    }
    Ok(child.wait().await)
}
