//! Compares the CHECK lines that passlens writes with those of LLVM's update scripts, and runs
//! FileCheck on them.

use std::path::Path;

use anyhow::{Context, Result};
use passlens_engine::{CheckUpdate, update_script_beside};
use passlens_ide::check_lines::update::UpdatePlan;

use super::agreement::Agreement;
use super::tools::Tools;
use crate::lit;

pub fn compare(tools: &Tools, script: Option<&Path>, file: &Path) -> Result<Agreement> {
    let script = std::path::absolute(script.context("this comparison needs --script")?)?;
    let snapshot = tools.settled(file)?;
    let Ok(form) = CheckUpdate::form(&snapshot) else {
        return Ok(Agreement::OutOfScope("the first line rules out an update"));
    };
    let Some(script) = update_script_beside(&script, form) else {
        return Ok(Agreement::OutOfScope("its script is not beside --script"));
    };
    let plan = UpdatePlan::new(&snapshot, form, false);
    let copy = if plan.is_mir { "test.mir" } else { "test.ll" };
    if plan.run_lines.is_empty() || plan.run_lines.len() != snapshot.script.lines.len() {
        return Ok(Agreement::OutOfScope(
            "not every RUN line pipes one kind of text into FileCheck",
        ));
    }
    let lines = lit::run_lines(file)?;
    let folder = file.parent().unwrap_or(file);
    // Prints nothing unless every RUN line passes on the copy.
    let test = |prepare: &str, text: &str| {
        let commands = lines.iter().map(|line| {
            let pipe = line.commands().join(" | ");
            format!(
                "{} >/dev/null",
                pipe.replace(&*file.to_string_lossy(), copy)
            )
        });
        let (folder, commands) = (folder.display(), Vec::from_iter(commands).join(" && "));
        let script = format!(
            "ln -s '{folder}/Inputs' . && cat >{copy} && {prepare} && {commands} && cat {copy}"
        );
        tools.filter(&script, text)
    };
    let update = async {
        CheckUpdate::new(&tools.engine, &snapshot, None)?
            .run()
            .await
    };
    let ours = tools.runtime.block_on(update);
    // passlens adds this option where the checks need it, so the script gets it too.
    let option = "--include-generated-funcs";
    let is_added = ours.as_ref().is_ok_and(|it| it.text.contains(option));
    let option = if is_added { option } else { "" };
    let command = format!("python3 -B '{}' {option} ./{copy}", script.display());
    let theirs = test(&command, snapshot.text())?;
    if let Ok(ours) = &ours
        && !test("true", &ours.text)?.succeeded
        && (theirs.succeeded || test("true", snapshot.text())?.succeeded)
    {
        return Ok(Agreement::Differs("the test fails afterwards".to_owned()));
    }
    Ok(match ours {
        _ if !theirs.succeeded || theirs.stderr.contains("WARNING: Skipping") => {
            Agreement::OutOfScope("the script skips the test, or its checks fail")
        }
        Ok(ours) => {
            let texts = [snapshot.text(), &ours.text, &theirs.stdout];
            let [old, ours, theirs] = texts.map(|it| directives(it, &plan));
            compare_directives(&old, &ours, &theirs)
        }
        Err(error) => Agreement::Declined(kind(&error.to_string())),
    })
}

fn compare_directives(old: &[&str], ours: &[&str], theirs: &[&str]) -> Agreement {
    let shapes = |all: &[&str]| Vec::from_iter(all.iter().copied().map(without_variables));
    // An old directive that only one of the two has kept is left out.
    let comparable = |own: &[&str], other: &[&str]| {
        let (mut own, other) = (own.to_vec(), shapes(other));
        own.retain(|it| other.contains(&without_variables(it)) || !old.contains(it));
        shapes(&own)
    };
    if ours == theirs {
        Agreement::Same
    } else if shapes(ours) == shapes(theirs) {
        Agreement::Alike("but for the names of variables")
    } else if comparable(ours, theirs) == comparable(theirs, ours) {
        Agreement::Alike("but for names and for which old directives stay")
    } else {
        Agreement::Differs("other checks, which pass too".to_owned())
    }
}

fn without_variables(directive: &str) -> String {
    let mut parts = directive.split("[[");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|it| it.split_once("]]").map_or(it, |it| it.1));
    Vec::from_iter(std::iter::once(first).chain(rest)).join("[[]]")
}

/// Returns only the directives, since the script also reindents the IR and passlens does not.
fn directives<'a>(text: &'a str, plan: &UpdatePlan) -> Vec<&'a str> {
    let is_directive = |line: &&str| {
        let word = line.trim_start_matches([';', '#', ' ']).split(':').next();
        let mut prefixes = plan.run_lines.iter().flat_map(|it| &it.prefixes);
        line.starts_with([';', '#'])
            && prefixes.any(|it| word.is_some_and(|word| word.starts_with(it)))
    };
    text.lines().map(str::trim).filter(is_directive).collect()
}

/// Cuts a refusal off before its first detail, so that refusals of one kind are counted together.
fn kind(message: &str) -> String {
    let reason = message.split_once(". ").map_or(message, |it| it.1);
    let end = reason.find(|it: char| it.is_ascii_digit() || "`@".contains(it));
    reason[..end.unwrap_or(reason.len())].trim().to_owned()
}
