//! Finds LLVM's update scripts, and runs one on a copy of a test.
//!
//! The `opt` or `llc` that the script is given only runs its arguments. For a RUN line that
//! passlens follows, those print the worker's output from a file, so the script and the editor see
//! the same output.

use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, fs, io};

use passlens_ide::Source;
use passlens_ide::check_lines::update::{self, CheckForm, UpdatePlan};
use passlens_syntax::Tool;
use tokio::process::Command;

const TOOLS: &str = ".passlens-tools";
const MAX_WARNINGS: usize = 5;

/// Finds the script for `form` in the checkout of LLVM that holds `path`.
pub fn find_update_script(path: &Path, form: CheckForm) -> Option<PathBuf> {
    let folders = path.ancestors().filter(|it| it.is_absolute());
    let folders = folders.flat_map(|it| [it.join("utils"), it.join("llvm/utils")]);
    let mut candidates = folders.map(|it| it.join(form.script()));
    candidates.find(|it| has_owner_of(it, path))
}

/// Finds the script for `form`, given the one that the user chose. The others are beside it, and a
/// script with an unknown name stands for `update_test_checks.py`.
pub fn update_script_beside(chosen: &Path, form: CheckForm) -> Option<PathBuf> {
    let mut forms = CheckForm::ALL.into_iter();
    let own = forms.find(|it| chosen.ends_with(it.script()));
    match own.unwrap_or_default() == form {
        true => Some(chosen.to_owned()),
        false => Some(chosen.with_file_name(form.script())).filter(|it| has_owner_of(it, chosen)),
    }
}

/// Whether the script exists, and belongs to the owner of `path` or to root. Any user can put a
/// script into a folder such as `/tmp`.
fn has_owner_of(script: &Path, path: &Path) -> bool {
    let owner = path.ancestors().find_map(|it| it.metadata().ok());
    let both = script.metadata().ok().zip(owner);
    both.is_some_and(|(script, owner)| script.is_file() && [0, owner.uid()].contains(&script.uid()))
}

/// Returns the updated text and the warnings. For each line that needs a shell, `bindirs` has the
/// folder of its LLVM's programs.
pub(super) async fn run(
    script: &Path,
    source: &Source,
    text: &str,
    plan: &UpdatePlan,
    bindirs: &[Option<PathBuf>],
) -> Result<(String, Vec<String>), String> {
    let (copy, tool, script_name) = (copy_name(plan), plan.form.tool(), plan.form.script());
    let unwritable = |error| format!("A copy of the test cannot be made: {error}");
    let folder = tempfile::Builder::new().prefix("passlens").tempdir();
    let folder = folder.map_err(unwritable)?;
    prepare(&source.path, text, plan, bindirs, folder.path()).map_err(unwritable)?;

    // The other programs of a RUN line come from the same LLVM too.
    let own = bindirs.iter().flatten().cloned();
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = own.chain(env::split_paths(&path));
    let at_end = plan.form == CheckForm::Ir && update::checks_belong_at_end(text, &plan.run_lines);
    let output = Command::new("python3")
        .arg("-B")
        .arg(script)
        .args(at_end.then_some("--include-generated-funcs"))
        .args([format!("--{tool}-binary"), format!("{TOOLS}/{tool}")])
        .arg(format!("./{copy}"))
        .current_dir(&folder)
        .env("PATH", env::join_paths(folders).unwrap_or(path.clone()))
        .env("PYTHONUTF8", "1")
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .output()
        .await
        .map_err(|error| format!("{} needs python3: {error}", script.display()))?;
    let name = source.name();
    let printed = String::from_utf8_lossy(&output.stderr).replace(&format!("./{copy}"), &name);
    if !output.status.success() {
        // What a command said comes before Python's traceback, which ends in its own cause.
        let mut lines = printed.lines();
        let first = lines.next().unwrap_or_default();
        let is_traceback = ["Error: Failed", "Traceback", "usage:"].map(|it| first.starts_with(it));
        let cause = lines.next_back().filter(|_| is_traceback.contains(&true));
        let cause = cause.unwrap_or(first);
        return Err(format!("{script_name} failed: {cause}"));
    }
    let mut warnings = Vec::new();
    for line in printed.lines().filter(|it| !it.trim().is_empty()) {
        let line = line.trim_start_matches("WARNING: ");
        let warning = format!("{script_name} says: {line}");
        if warnings.len() < MAX_WARNINGS && !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    let copy = fs::read_to_string(folder.path().join(copy)).map_err(unwritable)?;
    Ok((update::script::restore_run_lines(text, &copy), warnings))
}

/// The script takes its argument for a pattern and hands it to a shell, so it gets a plain name.
fn copy_name(plan: &UpdatePlan) -> &'static str {
    match plan.is_mir {
        true => "passlens-copy.mir",
        false => "passlens-copy.ll",
    }
}

/// Fills `folder` with the copy of the test, and the programs and outputs that it uses.
fn prepare(
    test: &Path,
    text: &str,
    plan: &UpdatePlan,
    bindirs: &[Option<PathBuf>],
    folder: &Path,
) -> io::Result<()> {
    let (runs, tool) = (&plan.run_lines, plan.form.tool());
    let tools = folder.join(TOOLS);
    fs::create_dir(&tools)?;
    fs::write(tools.join(tool.name()), "#!/bin/sh\nexec \"$@\"\n")?;
    fs::set_permissions(tools.join(tool.name()), fs::Permissions::from_mode(0o700))?;
    for (index, (run, bindir)) in runs.iter().zip(bindirs).enumerate() {
        let own = tools.join(index.to_string());
        fs::create_dir(&own)?;
        match bindir {
            Some(bindir) => {
                for name in [Tool::Opt, Tool::Llc].map(Tool::name) {
                    symlink(bindir.join(name), own.join(name))?;
                }
            }
            None => fs::write(own.join("output"), run.output.as_deref().unwrap_or(""))?,
        }
    }
    let command = |index: usize| match &runs[index].shell {
        Some(commands) => with_own_tools(commands, &format!("{TOOLS}/{index}")),
        // The script reads the triple from the shell's comment, which also hides what it appends.
        None => format!(
            "{tool} cat {TOOLS}/{index}/output # -mtriple={}",
            runs[index].triple
        ),
    };
    let copy = update::script::replace_run_lines(text, plan, command);
    fs::write(folder.join(copy_name(plan)), copy)?;

    // Links to the test's neighbours let `%S/Inputs` mean what it did.
    let parent = test.parent();
    let neighbours = parent.filter(|_| bindirs.iter().any(Option::is_some));
    for entry in neighbours.into_iter().flat_map(fs::read_dir).flatten() {
        let entry = entry?;
        if entry.file_name() != copy_name(plan) && entry.file_name() != TOOLS {
            symlink(entry.path(), folder.join(entry.file_name()))?;
        }
    }
    Ok(())
}

/// Rewrites a pipe to use the tools in `folder`. The script needs the last command to start with
/// the plain name of its tool.
fn with_own_tools(commands: &[String], folder: &str) -> String {
    let rewritten = commands.iter().enumerate().map(|(index, command)| {
        let is_last = index + 1 == commands.len();
        match update::tool_and_arguments(command) {
            Some((tool, arguments)) if is_last => format!("{tool} {folder}/{tool} {arguments}"),
            Some((tool, arguments)) => format!("{folder}/{tool} {arguments}"),
            None => command.clone(),
        }
    });
    Vec::from_iter(rewritten).join("|")
}
