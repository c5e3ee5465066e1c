//! Compares the lens on each RUN line with the exit status of its pipe into FileCheck.

use std::path::Path;

use anyhow::Result;
use passlens_ide::{Severity, Snapshot};

use super::agreement::Agreement;
use super::tools::Tools;
use crate::lit::{self, RunLine};

pub fn compare(tools: &Tools, file: &Path) -> Result<Vec<Agreement>> {
    let mut lines = lit::run_lines(file)?;
    lines.retain(|line| {
        let commands = line.commands();
        let first = commands
            .first()
            .map(|it| it.trim_start_matches("not ").trim_start_matches("--crash "));
        first.and_then(|it| lit::tool_on(it, file)).is_some()
            && commands.iter().any(|it| it.contains("FileCheck "))
    });
    if lines.is_empty() {
        return Ok(Vec::new());
    }
    let snapshot = tools.settled(file)?;
    let lenses = passlens_ide::lenses(&snapshot);
    let results = lines.iter().map(|line| {
        let is_here =
            |it: &&passlens_ide::Lens| line.lines.contains(&snapshot.source.line(it.span.start));
        let mut here = lenses.iter().filter(is_here).map(|it| &it.title);
        let title = here.find(|it| it.contains("FileCheck") || it.contains("RUN line fails"));
        if title.is_none() && line.text.contains("-filetype=obj") {
            return Ok(Agreement::OutOfScope("another tool reads the object file"));
        }
        let script = line.commands().join(" | ") + " >/dev/null 2>&1; echo \"${PIPESTATUS[@]}\"";
        let statuses = tools.shell(&script, file)?.stdout;
        let statuses: Vec<_> = statuses.split_whitespace().map(|it| it == "0").collect();
        let Some((passes, before)) = statuses.split_last() else {
            return Ok(Agreement::OutOfScope(
                "the shell refuses the line, or it does not end",
            ));
        };
        Ok(match title.map(|it| it.starts_with('✓')) {
            None => Agreement::Declined(reason(&snapshot, line)),
            Some(ours) if ours == (*passes && !before.contains(&false)) => Agreement::Same,
            Some(true) => Agreement::Differs("passes, but should fail".to_owned()),
            Some(false) => Agreement::Differs("fails, but should pass".to_owned()),
        })
    });
    results.collect()
}

fn reason(snapshot: &Snapshot, line: &RunLine) -> String {
    let mut diagnostics = passlens_ide::diagnostics(snapshot);
    diagnostics.retain(|it| line.lines.contains(&snapshot.source.line(it.span.start)));
    diagnostics.retain(|it| matches!(it.severity, Severity::Error | Severity::Hint));
    let message = diagnostics.first().and_then(|it| it.message.lines().next());
    message.unwrap_or("no reason given").to_owned()
}
