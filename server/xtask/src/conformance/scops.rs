//! Compares the SCoPs that passlens marks with those that `opt` prints, under each RUN line's
//! flags.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::agreement::Agreement;
use super::tools::Tools;
use crate::lit;

/// These passes print the detected SCoPs. Each version of Polly has only one of them.
const PRINTERS: [&str; 2] = ["polly-custom<print-detect>", "print<polly-detect>"];

pub fn compare(tools: &Tools, file: &Path) -> Result<Vec<Agreement>> {
    let lines = lit::run_lines(file)?;
    let commands = lines.iter().filter_map(|it| it.commands().first().copied());
    let mut flag_sets =
        Vec::from_iter(commands.filter_map(|it| Some(flags(lit::opt_on(it, file)?))));
    flag_sets.sort();
    flag_sets.dedup();
    let compare = |flags: &Vec<String>| compare_under(tools, file, flags);
    flag_sets.iter().map(compare).collect()
}

/// Keeps the flags that can affect detection, except the legacy passes that print.
fn flags(mut words: Vec<String>) -> Vec<String> {
    let bears = ["-polly-", "-aa-pipeline=", "-disable-basic-aa"];
    words.retain(|word| bears.iter().any(|it| word.starts_with(it)));
    words.retain(|word| !word.starts_with("-polly-print-"));
    words
}

fn compare_under(tools: &Tools, file: &Path, flags: &[String]) -> Result<Agreement> {
    let flags = Vec::from_iter(flags.iter().map(String::as_str));
    let quoted = shlex::try_join(flags.iter().copied())?;
    for printer in PRINTERS {
        let script = format!("opt -passes='{printer}' -disable-output {quoted} 2>&1");
        let printed = tools.shell(&script, file)?;
        if !printed.succeeded {
            continue;
        }
        let check = ["check", "--format", "json", "--passes", printer];
        let checked = tools.passlens(&check, file, &flags)?;
        let mut expected = printed_scops(&printed.stdout);
        let mut actual = marked_scops(&checked.stdout)?;
        expected.sort();
        actual.sort();
        return Ok(match (checked.succeeded, expected == actual) {
            (true, true) => Agreement::Same,
            (true, false) => Agreement::Differs("other SCoPs".to_owned()),
            (false, _) => Agreement::Differs("passlens reports an error".to_owned()),
        });
    }
    Ok(Agreement::OutOfScope("`opt` fails"))
}

/// Returns the function and the region of each SCoP.
fn printed_scops(output: &str) -> Vec<(String, String)> {
    let (mut function, mut scops) = ("", Vec::new());
    for line in output.lines() {
        if let Some(name) = line.strip_prefix("Detected Scops in Function ") {
            function = name;
        } else if let Some(region) = line.strip_prefix("Valid Region for Scop: ") {
            scops.push((function.to_owned(), region.to_owned()));
        }
    }
    scops
}

fn marked_scops(diagnostics: &str) -> Result<Vec<(String, String)>> {
    let parse = |diagnostic: Value| {
        let message = diagnostic["message"].as_str()?;
        let message = Some(message).filter(|_| diagnostic["code"] == "scop")?;
        let (region, rest) = message.strip_prefix("SCoP `")?.split_once("` in @")?;
        let function = rest.split_once(": ")?.0.trim_matches('"');
        Some((function.to_owned(), region.to_owned()))
    };
    let diagnostics = diagnostics.lines().map(serde_json::from_str);
    let diagnostics: Vec<Value> = diagnostics.collect::<Result<_, _>>()?;
    Ok(diagnostics.into_iter().filter_map(parse).collect())
}
