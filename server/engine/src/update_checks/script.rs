//! Finds LLVM's `update_test_checks.py`, and runs it on a copy of a test.
//!
//! The `opt` that the script is given only runs its arguments. For a RUN line that passlens
//! follows, those print the worker's output from a file, so the script and the editor see the same
//! IR.

use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, fs, io};

use passlens_ide::Source;
use passlens_ide::check_lines::update::{self, SCRIPT, arguments_of_opt};
use tokio::process::Command;

/// The script takes its argument for a pattern and hands it to a shell, so it gets a plain name.
const COPY: &str = "passlens-copy.ll";
const TOOLS: &str = ".passlens-tools";
const MAX_WARNINGS: usize = 5;

/// Finds the script in the checkout of LLVM that holds `path`. It must belong to the owner of
/// `path` or to root, since any user can put a script into a folder such as `/tmp`.
pub fn find_update_script(path: &Path) -> Option<PathBuf> {
    let folders = path.ancestors().filter(|it| it.is_absolute());
    let mut candidates = folders.flat_map(|it| [it.join(SCRIPT), it.join("llvm").join(SCRIPT)]);
    let owners = [0, path.ancestors().find_map(|it| it.metadata().ok())?.uid()];
    candidates.find(|it| (it.metadata()).is_ok_and(|it| it.is_file() && owners.contains(&it.uid())))
}

/// Returns the updated text and the warnings. `opts` has the `opt` of each line that needs a shell.
pub(super) async fn run(
    script: &Path,
    source: &Source,
    text: &str,
    runs: &[update::CheckedRunLine],
    opts: &[Option<PathBuf>],
) -> Result<(String, Vec<String>), String> {
    let unwritable = |error| format!("A copy of the test cannot be made: {error}");
    let folder = tempfile::Builder::new().prefix("passlens").tempdir();
    let folder = folder.map_err(unwritable)?;
    prepare(&source.path, text, runs, opts, folder.path()).map_err(unwritable)?;

    // The other programs of a RUN line come from the same LLVM too.
    let own = opts.iter().flatten().filter_map(|it| it.parent());
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = own.map(Path::to_owned).chain(env::split_paths(&path));
    let at_end = update::checks_belong_at_end(text, runs);
    let output = Command::new("python3")
        .arg("-B")
        .arg(script)
        .args(at_end.then_some("--include-generated-funcs"))
        .args(["--opt-binary", &format!("{TOOLS}/opt")])
        .arg(format!("./{COPY}"))
        .current_dir(&folder)
        .env("PATH", env::join_paths(folders).unwrap_or(path.clone()))
        .env("PYTHONUTF8", "1")
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .output()
        .await
        .map_err(|error| format!("{} needs python3: {error}", script.display()))?;
    let name = source.name();
    let printed = String::from_utf8_lossy(&output.stderr).replace(&format!("./{COPY}"), &name);
    if !output.status.success() {
        // What a command said comes before Python's traceback, which ends in its own cause.
        let mut lines = printed.lines();
        let first = lines.next().unwrap_or_default();
        let is_traceback = ["Error: Failed", "Traceback", "usage:"].map(|it| first.starts_with(it));
        let cause = lines.next_back().filter(|_| is_traceback.contains(&true));
        let cause = cause.unwrap_or(first);
        return Err(format!("update_test_checks.py failed: {cause}"));
    }
    let mut warnings = Vec::new();
    for line in printed.lines().filter(|it| !it.trim().is_empty()) {
        let line = line.trim_start_matches("WARNING: ");
        let warning = format!("update_test_checks.py says: {line}");
        if warnings.len() < MAX_WARNINGS && !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    let copy = fs::read_to_string(folder.path().join(COPY)).map_err(unwritable)?;
    Ok((update::script::restore_run_lines(text, &copy), warnings))
}

/// Fills `folder` with the copy of the test, and the programs and outputs that it uses.
fn prepare(
    test: &Path,
    text: &str,
    runs: &[update::CheckedRunLine],
    opts: &[Option<PathBuf>],
    folder: &Path,
) -> io::Result<()> {
    let tools = folder.join(TOOLS);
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
    let copy = update::script::replace_run_lines(text, runs, command);
    fs::write(folder.join(COPY), copy)?;

    // Links to the test's neighbours let `%S/Inputs` mean what it did.
    let parent = test.parent();
    let neighbours = parent.filter(|_| opts.iter().any(Option::is_some));
    for entry in neighbours.into_iter().flat_map(fs::read_dir).flatten() {
        let entry = entry?;
        if entry.file_name() != COPY && entry.file_name() != TOOLS {
            symlink(entry.path(), folder.join(entry.file_name()))?;
        }
    }
    Ok(())
}

/// Rewrites a pipe to use this `opt`. The script needs the last command to start with `opt`.
fn with_own_opt(commands: &[String], opt: &str) -> String {
    let rewritten = commands.iter().enumerate().map(|(index, command)| {
        let is_last = index + 1 == commands.len();
        let wrapper = if is_last { "opt" } else { "" };
        match arguments_of_opt(command) {
            Some(arguments) => format!("{wrapper} {opt} {arguments}"),
            None => command.clone(),
        }
    });
    Vec::from_iter(rewritten).join("|")
}
