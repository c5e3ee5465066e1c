//! Proposes smaller IR or MIR, most of it by `llvm-reduce`.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{ExitStatus, Stdio};

use passlens_syntax::Tool;
use passlens_syntax::ir::Module;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

use super::mir;
use super::reducer::Reducer;
use crate::error::Error;
use crate::investigate::investigation::{scratch_folder, unwritable};
use crate::investigate::llc_flags;

/// `llvm-reduce` starts a program to test each proposal. This script passes the file's name back
/// through inherited descriptors, so that a running worker tests it in milliseconds. If passlens
/// has exited, the script ends `llvm-reduce`.
const TEST_SCRIPT: &str =
    r#"trap '' PIPE; echo "$0" >&4 && read -r status <&3 || kill -s KILL 0; exit "$status""#;
const WITH_DESCRIPTORS: &str = r#"exec "$@" 3<&0 4>&1 </dev/null >&2"#;
/// `llvm-reduce` needs these flags of `llc` to read MIR.
const TARGET_FLAGS: [&str; 4] = ["mtriple", "march", "mcpu", "mattr"];

/// Tries each function that the pass ran on as a module of its own, to save many slow attempts.
pub(super) async fn cut(reducer: &mut Reducer<'_>, functions: &[String]) -> Result<(), Error> {
    if reducer.best.is_mir {
        return mir::drop_functions(reducer).await;
    }
    let module = Module::parse(String::from_utf8_lossy(&reducer.best.ir).into_owned());
    for name in functions.iter().filter(|_| module.functions().len() > 1) {
        let Some(cut) = module.function_named(name).map(|it| it.extract()) else {
            continue;
        };
        let case = reducer.best.with_ir(cut.into_bytes());
        if reducer.try_case(case).await? {
            break;
        }
    }
    Ok(())
}

/// Shrinks the IR. If the result may not be minimal, it returns a sentence that says why.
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
    match reducer.best.is_mir {
        true => mir::tidy(reducer).await?,
        false => reprint(reducer).await?,
    }
    Ok(caveat)
}

/// Has `opt` print the IR, which turns bitcode into text, and drops the old RUN lines and the
/// `uselistorder` directives of `llvm-reduce`.
pub(super) async fn reprint(reducer: &mut Reducer<'_>) -> Result<(), Error> {
    let Some(printed) = reducer.output(&reducer.best.without_passes()).await? else {
        return Ok(());
    };
    let printed = String::from_utf8_lossy(&printed);
    let without = |starts: &[&str]| {
        let is_kept = |line: &&str| !starts.iter().any(|it| line.starts_with(it));
        String::from_iter(printed.split_inclusive('\n').filter(is_kept)).into_bytes()
    };
    let bare = without(&["; ModuleID", "source_filename"]);
    reducer.try_case(reducer.best.with_ir(bare)).await?;
    // `llc` takes the data layout from its target, whatever the module says.
    let best = &reducer.best;
    if best.tool == Tool::Llc && llc_flags::value(&best.flags, "mtriple").is_some() {
        let bare = without(&["; ModuleID", "source_filename", "target "]);
        reducer.try_case(reducer.best.with_ir(bare)).await?;
    }
    Ok(())
}

async fn run(reducer: &mut Reducer<'_>, program: &Path) -> Result<Option<String>, Error> {
    let folder = scratch_folder()?;
    let (input, output) = match reducer.best.is_mir {
        true => ("input.mir", "output.mir"),
        false => ("input.ll", "output.ll"),
    };
    let log = folder.path().join("log");
    std::fs::write(folder.path().join(input), &reducer.best.ir).map_err(unwritable)?;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", WITH_DESCRIPTORS, "sh"]).arg(program);
    command.args(["--test=/bin/sh", "--test-arg=-c"]);
    command.arg(format!("--test-arg={TEST_SCRIPT}"));
    if reducer.best.is_mir {
        let is_target = |it: &&String| TARGET_FLAGS.contains(&llc_flags::name(it));
        command.args(reducer.best.flags.iter().filter(is_target));
    }
    command.args(["-o", output, input]);
    command.current_dir(&folder).env("TMPDIR", folder.path());
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    command.stderr(std::fs::File::create(&log).map_err(unwritable)?);
    command.process_group(0).kill_on_drop(true);

    // Each proposal that is accepted becomes the best, so nothing is lost if the program crashes.
    let reason = match answer_tests(reducer, command).await? {
        Ok(status) if status.success() => return Ok(None),
        Ok(status) if status.code().is_some() => {
            let log = std::fs::read(&log).unwrap_or_default();
            let log = String::from_utf8_lossy(&log);
            let is_error = |it: &&str| it.contains("error") || it.contains('!');
            let complaint = log.lines().rfind(is_error);
            complaint.map_or(status.to_string(), str::to_owned)
        }
        Ok(status) => status.to_string(),
        Err(error) => error.to_string(),
    };
    let program = program.display();
    let caveat = format!("{program} stopped early ({reason}), so the IR may not be minimal.");
    Ok(Some(caveat))
}

/// Tests each file that `llvm-reduce` proposes, until it exits. The outer error is the worker's.
async fn answer_tests(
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
            let reproduces = match std::fs::read(OsStr::from_bytes(&path)) {
                Ok(ir) => reducer.try_case(reducer.best.with_ir(ir)).await?,
                Err(_) => false,
            };
            // If it is gone, its status tells why.
            let _ = answers
                .write_all(if reproduces { b"0\n" } else { b"1\n" })
                .await;
        }
    }
    Ok(child.wait().await)
}
