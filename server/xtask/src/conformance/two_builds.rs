//! Compares the verdict of `passlens compare` with the output of the two LLVMs' `opt`s.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use super::agreement::Agreement;
use super::output::printing_the_module;
use super::tools::Tools;
use crate::lit;
use crate::programs::output;

/// The newer LLVM reads a module, and prints it in its own spelling and without local names.
const RESPELL: &str = "llvm-as -disable-verify | opt -disable-verify -discard-value-names -S";

pub fn compare(tools: &Tools, older: &Path, file: &Path) -> Result<Agreement> {
    let mut commands = Vec::new();
    for line in lit::run_lines(file)? {
        let stages = line.commands();
        let is_plain = stages.iter().skip(1).all(|it| lit::tool_of(it).is_none());
        match stages
            .first()
            .filter(|it| is_plain && lit::opt_on(it, file).is_some())
        {
            Some(opt) => commands.push(printing_the_module(opt)),
            None => {
                return Ok(Agreement::OutOfScope(
                    "a RUN line is not one `opt` on the file",
                ));
            }
        }
    }
    let bindir = output(Command::new(older).arg("--bindir"))?;
    let mut expected = None;
    for command in commands {
        let [old, new] = [format!("{}/{command}", bindir.trim()), command].map(|it| {
            tools.shell(
                &format!("{it} -o module >/dev/null 2>&1 && cat module"),
                file,
            )
        });
        let (old, new) = (old?, new?);
        let is_same = match (old.succeeded, new.succeeded) {
            (false, false) => continue,
            (true, true) if old.stdout == new.stdout => true,
            (true, true) => respelled(tools, &old.stdout)? == respelled(tools, &new.stdout)?,
            _ => false,
        };
        expected = Some(is_same);
        if !is_same {
            break;
        }
    }
    let Some(expected) = expected else {
        return Ok(Agreement::OutOfScope("both `opt`s fail"));
    };
    let against = format!("--against={}", older.display());
    let ran = tools.passlens(
        &["compare", "--format=json", "--no-search", &against],
        file,
        &[],
    )?;
    let answer: Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
    Ok(match (answer["same"].as_bool(), expected) {
        (Some(true), true) => Agreement::Alike("both find no difference"),
        (Some(false), false) => Agreement::Alike("both find a difference"),
        (Some(true), false) => Agreement::Differs("a difference is missed".to_owned()),
        (Some(false), true) => Agreement::Differs("a difference is made up".to_owned()),
        (None, _) => Agreement::Declined("not compared".to_owned()),
    })
}

/// Returns the lines that say what a module does. Upgrading an intrinsic moves its declaration,
/// which renumbers the attribute groups, so those are written out and the declarations sorted.
fn respelled(tools: &Tools, module: &str) -> Result<Vec<String>> {
    let printed = tools.filter(RESPELL, module)?;
    let text = match printed.succeeded {
        true => &printed.stdout,
        false => module,
    };
    let group = |number: &str| {
        let start = format!("attributes {number} = ");
        text.lines().find_map(|it| it.strip_prefix(&start))
    };
    let is_used = |declaration: &str| {
        let name = declaration
            .split(['@', '('])
            .find(|it| it.starts_with("llvm."));
        name.is_none_or(|it| text.matches(&format!("@{it}(")).count() > 1)
    };
    let (mut declarations, mut rest) = (Vec::new(), Vec::new());
    for line in text.lines() {
        let code = line.split(" ; preds").next().unwrap_or_default().trim_end();
        let words = code.split(' ').map(|word| match word.starts_with('#') {
            true => group(word.trim_end_matches(',')).unwrap_or(word),
            false => word,
        });
        let code = Vec::from_iter(words).join(" ");
        match line.split(' ').next() {
            Some("declare") => declarations.extend(is_used(line).then_some(code)),
            Some(";" | "attributes" | "source_filename") => {}
            _ => rest.extend((!code.is_empty()).then_some(code)),
        }
    }
    declarations.sort();
    Ok([declarations, rest].concat())
}
