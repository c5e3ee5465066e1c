//! Compares `passlens run` with `opt -S`, on a test's first RUN line.

use std::path::Path;

use anyhow::Result;

use super::agreement::Agreement;
use super::tools::Tools;
use crate::lit;

pub fn compare(tools: &Tools, file: &Path) -> Result<Agreement> {
    let mut stages = lit::first_pipe(file)?;
    let first = stages.first().and_then(|it| lit::opt_on(it, file));
    if first.is_none() {
        return Ok(Agreement::OutOfScope(
            "the first RUN line is not `opt` on the file itself",
        ));
    }
    if stages.iter().any(|it| lit::tool_of(it) == Some("llc")) {
        return Ok(Agreement::OutOfScope("the pipe goes on to `llc`"));
    }
    stages.truncate(
        stages
            .iter()
            .take_while(|it| it.starts_with("opt "))
            .count(),
    );
    let last = stages.pop().unwrap_or_default();
    stages.push(printing_the_module(&last));
    let opt = stages.join(" | ");
    let script = format!("{opt} -o module >/dev/null 2>&1 && cat module");
    let expected = tools.shell(&script, file)?;
    if !expected.succeeded {
        return Ok(Agreement::OutOfScope("`opt` fails"));
    }
    let actual = tools.passlens(&["run"], file, &[])?;
    // Like `opt -S`, `passlens run` also has what passes print to standard output.
    let is_same =
        actual.stdout == expected.stdout || actual.stdout == tools.shell(&opt, file)?.stdout;
    Ok(match (actual.succeeded, is_same) {
        (true, true) => Agreement::Same,
        (true, false) if expected.stdout.is_empty() => {
            Agreement::OutOfScope("`opt` prints no module")
        }
        (true, false) => Agreement::Differs("other IR".to_owned()),
        (false, _) => Agreement::Differs(format!(
            "no IR: {}",
            actual.stderr.lines().next().unwrap_or_default()
        )),
    })
}

/// Returns the command with `-S` instead of its own output options.
pub fn printing_the_module(command: &str) -> String {
    let plain = lit::without_redirections(command);
    let words = plain
        .split(' ')
        .filter(|it| !matches!(*it, "-disable-output" | "--disable-output"));
    Vec::from_iter(words).join(" ") + " -S"
}
