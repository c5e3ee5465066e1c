//! Finds LLVM's `update_test_checks.py`, and runs it on a copy of a test.
//!
//! The `opt` that the script is given only runs its arguments. For a RUN line that passlens follows,
//! those print the worker's output from a file, so the script and the editor see the same IR.

use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, fs, io};

use passlens_ide::check_lines::update::{self, SCRIPT, arguments_of_opt};
use tokio::process::Command;

use super::{CheckUpdate, NotUpdated};

/// The script takes its argument for a pattern and hands it to a shell, so it gets a plain name.
const COPY: &str = "passlens-copy.ll";
const TOOLS: &str = ".passlens-tools";
const MOST_WARNINGS: usize = 5;

/// The script of the checkout of LLVM that holds `path`. It must belong to the owner of `path` or to
/// root, since any user can put one into a folder such as `/tmp`.
pub fn find_update_script(path: &Path) -> Option<PathBuf> {
    let folders = path.ancestors().filter(|it| it.is_absolute());
    let mut candidates = folders.flat_map(|it| [it.join(SCRIPT), it.join("llvm").join(SCRIPT)]);
    let owners = [0, path.ancestors().find_map(|it| it.metadata().ok())?.uid()];
    candidates.find(|it| (it.metadata()).is_ok_and(|it| it.is_file() && owners.contains(&it.uid())))
}

/// The updated text, and the script's warnings.
pub(super) async fn run(
    update: &CheckUpdate<'_>,
    script: &Path,
) -> Result<(String, Vec<String>), NotUpdated> {
    let mut opts = Vec::new();
    for run in &update.plan.runs {
        opts.push(match run.shell {
            Some(_) => Some(opt_of(update, run).await?),
            None => None,
        });
    }
    let unwritable = |error| NotUpdated(format!("A copy of the test cannot be made: {error}"));
    let folder = tempfile::Builder::new().prefix("passlens").tempdir();
    let folder = folder.map_err(unwritable)?;
    prepare(update, &opts, folder.path()).map_err(unwritable)?;

    // The other programs of a RUN line come from the same LLVM too.
    let own = opts.iter().flatten().filter_map(|it| it.parent());
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = own.map(Path::to_owned).chain(env::split_paths(&path));
    let at_end = update::belong_at_end(&update.text, &update.plan.runs);
    let output = Command::new("python3")
        .arg("-B")
        .arg(script)
        .args(at_end.then_some("--include-generated-funcs"))
        .args([
            "--opt-binary",
            &format!("{TOOLS}/opt"),
            &format!("./{COPY}"),
        ])
        .current_dir(&folder)
        .env("PATH", env::join_paths(folders).unwrap_or(path.clone()))
        .env("PYTHONUTF8", "1")
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .output()
        .await
        .map_err(|error| NotUpdated(format!("{} needs python3: {error}", script.display())))?;
    let name = update.snapshot.source.name();
    let printed = String::from_utf8_lossy(&output.stderr).replace(&format!("./{COPY}"), &name);
    if !output.status.success() {
        // What a command said comes before Python's traceback, which ends in its own cause.
        let mut lines = printed.lines();
        let first = lines.next().unwrap_or_default();
        let is_traceback = ["Error: Failed", "Traceback", "usage:"].map(|it| first.starts_with(it));
        let cause = lines.next_back().filter(|_| is_traceback.contains(&true));
        let cause = cause.unwrap_or(first);
        return Err(NotUpdated(format!("update_test_checks.py failed: {cause}")));
    }
    let mut warnings = Vec::new();
    for line in printed.lines().filter(|it| !it.trim().is_empty()) {
        let line = line.trim_start_matches("WARNING: ");
        let warning = format!("update_test_checks.py says: {line}");
        if warnings.len() < MOST_WARNINGS && !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    let copy = fs::read_to_string(folder.path().join(COPY)).map_err(unwritable)?;
    Ok((update::script::restore(&update.text, &copy), warnings))
}

/// The `opt` of the RUN line's own LLVM.
async fn opt_of(update: &CheckUpdate<'_>, run: &update::Run) -> Result<PathBuf, NotUpdated> {
    let toolchain = update
        .engine
        .toolchain_of(update.snapshot, run.pipeline)
        .await;
    let toolchain = toolchain.map_err(|it| super::failed(run, it))?;
    let opt = toolchain.origin.llvm().and_then(|it| it.tool("opt"));
    opt.ok_or_else(|| {
        NotUpdated(format!(
            "The RUN line on line {} needs the program `opt`, which the LLVM in use lacks. Choose \
             an LLVM that has it.",
            run.line
        ))
    })
}

/// `opts` has the `opt` of each run that needs a shell.
fn prepare(update: &CheckUpdate<'_>, opts: &[Option<PathBuf>], folder: &Path) -> io::Result<()> {
    let (runs, tools) = (&update.plan.runs, folder.join(TOOLS));
    fs::create_dir(&tools)?;
    fs::write(tools.join("opt"), "#!/bin/sh\nexec \"$@\"\n")?;
    fs::set_permissions(tools.join("opt"), fs::Permissions::from_mode(0o700))?;
    for (index, (run, opt)) in runs.iter().zip(opts).enumerate() {
        let own = tools.join(index.to_string());
        fs::create_dir(&own)?;
        match opt {
            Some(opt) => symlink(opt, own.join("opt"))?,
            None => fs::write(own.join("output"), run.output.as_deref().unwrap_or(""))?,
        }
    }
    let command = |index: usize| match &runs[index].shell {
        Some(commands) => with_own_opt(commands, &format!("{TOOLS}/{index}/opt")),
        None => format!("opt cat {TOOLS}/{index}/output"),
    };
    let copy = update::script::disguise(&update.text, runs, command);
    fs::write(folder.join(COPY), copy)?;

    // Links to the test's neighbours let `%S/Inputs` mean what it did.
    let parent = update.snapshot.source.path.parent();
    let neighbours = parent.filter(|_| opts.iter().any(Option::is_some));
    for entry in neighbours.into_iter().flat_map(fs::read_dir).flatten() {
        let entry = entry?;
        if entry.file_name() != COPY && entry.file_name() != TOOLS {
            symlink(entry.path(), folder.join(entry.file_name()))?;
        }
    }
    Ok(())
}

/// The pipe with `opt` for each `opt` or `opt-22`. The script wants the last to start with `opt`.
fn with_own_opt(commands: &[String], opt: &str) -> String {
    let rewritten = commands.iter().enumerate().map(|(index, command)| {
        let wrapper = if index + 1 == commands.len() {
            "opt"
        } else {
            ""
        };
        match arguments_of_opt(command) {
            Some(arguments) => format!("{wrapper} {opt} {arguments}"),
            None => command.clone(),
        }
    });
    Vec::from_iter(rewritten).join("|")
}
