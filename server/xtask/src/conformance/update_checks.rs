//! The checks that passlens writes against those of `update_test_checks.py`, and against FileCheck.

use std::path::Path;

use anyhow::{Context, Result};
use passlens_engine::CheckUpdate;
use passlens_ide::check_lines::update::Plan;

use super::Verdict;
use super::lit;
use super::tools::Tools;

const COPY: &str = "test.ll";

pub fn compare(tools: &Tools, script: Option<&Path>, file: &Path) -> Result<Verdict> {
    let script = std::path::absolute(script.context("this comparison needs --script")?)?;
    let snapshot = tools.settled(file)?;
    let plan = Plan::new(&snapshot, false);
    if plan.runs.is_empty() || plan.runs.len() != snapshot.script.lines.len() {
        return Ok(Verdict::OutOfScope(
            "not every RUN line pipes `opt -S` into FileCheck",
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
                pipe.replace(&*file.to_string_lossy(), COPY)
            )
        });
        let (folder, commands) = (folder.display(), Vec::from_iter(commands).join(" && "));
        let script = format!(
            "ln -s '{folder}/Inputs' . && cat >{COPY} && {prepare} && {commands} && cat {COPY}"
        );
        tools.filter(&script, text)
    };
    let update = async {
        CheckUpdate::new(&tools.engine, &snapshot, None)?
            .run()
            .await
    };
    let ours = tools.runtime.block_on(update);
    // passlens adds this option where the checks need it, and so it does for the script.
    let option = "--include-generated-funcs";
    let is_added = ours.as_ref().is_ok_and(|it| it.text.contains(option));
    let option = if is_added { option } else { "" };
    let command = format!("python3 -B '{}' {option} ./{COPY}", script.display());
    let theirs = test(&command, snapshot.text())?;
    if let Ok(ours) = &ours
        && !test("true", &ours.text)?.succeeded
        && (theirs.succeeded || test("true", snapshot.text())?.succeeded)
    {
        return Ok(Verdict::Differs("the test fails afterwards".to_owned()));
    }
    Ok(match ours {
        _ if !theirs.succeeded || theirs.stderr.contains("WARNING: Skipping") => {
            Verdict::OutOfScope("the script skips the test, or its checks fail")
        }
        Ok(ours) => {
            let texts = [snapshot.text(), &ours.text, &theirs.stdout];
            let [old, ours, theirs] = texts.map(|it| directives(it, &plan));
            likeness(&old, &ours, &theirs)
        }
        Err(error) => Verdict::Declined(kind(&error.to_string())),
    })
}

fn likeness(old: &[&str], ours: &[&str], theirs: &[&str]) -> Verdict {
    // An old directive that only one of the two has kept is left out.
    let shapes = |own: &[&str], other: &[&str]| {
        let other = Vec::from_iter(other.iter().map(|it| shape(it)));
        let new = own
            .iter()
            .filter(|it| other.contains(&shape(it)) || !old.contains(it));
        Vec::from_iter(new.map(|it| shape(it)))
    };
    if ours == theirs {
        Verdict::Same
    } else if ours
        .iter()
        .map(|it| shape(it))
        .eq(theirs.iter().map(|it| shape(it)))
    {
        Verdict::Alike("but for the names of variables")
    } else if shapes(ours, theirs) == shapes(theirs, ours) {
        Verdict::Alike("but for names and for which old directives stay")
    } else {
        Verdict::Differs("other checks, which pass too".to_owned())
    }
}

/// A directive without its variables.
fn shape(directive: &str) -> String {
    let mut parts = directive.split("[[");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|it| it.split_once("]]").map_or(it, |it| it.1));
    Vec::from_iter(std::iter::once(first).chain(rest)).join("[[]]")
}

/// The script also indents the IR anew, which passlens does not.
fn directives<'a>(text: &'a str, plan: &Plan) -> Vec<&'a str> {
    let is_directive = |line: &&str| {
        let word = line.trim_start_matches([';', ' ']).split(':').next();
        let mut prefixes = plan.runs.iter().flat_map(|it| &it.prefixes);
        line.starts_with(';') && prefixes.any(|it| word.is_some_and(|word| word.starts_with(it)))
    };
    text.lines().map(str::trim).filter(is_directive).collect()
}

/// The words of a refusal up to its first detail.
fn kind(message: &str) -> String {
    let reason = message.split_once(". ").map_or(message, |it| it.1);
    let end = reason.find(|it: char| it.is_ascii_digit() || "`@".contains(it));
    reason[..end.unwrap_or(reason.len())].trim().to_owned()
}
