//! Compares the output of `passlens run` with that of `llc`, on each RUN line that prints text.

use std::path::Path;

use anyhow::Result;
use passlens_engine::Language;
use passlens_ide::Snapshot;
use passlens_protocol::{Job, JobEnd, OutputKind};
use passlens_syntax::Tool;

use super::agreement::Agreement;
use super::tools::Tools;
use crate::lit::{self, RunLine};

pub fn compare(tools: &Tools, file: &Path) -> Result<Vec<Agreement>> {
    let text = String::from_utf8_lossy(&std::fs::read(file)?).into_owned();
    let snapshot = tools.engine.snapshot_without_jobs(
        passlens_ide::Source::new(file, None, text),
        Language::of(file),
    );
    let snapshot = tools.runtime.block_on(snapshot);
    let mut results = Vec::new();
    for line in lit::run_lines(file)? {
        let mut stages = line.commands();
        stages.truncate(
            stages
                .iter()
                .take_while(|it| lit::tool_of(it).is_some())
                .count(),
        );
        let reads_file = stages
            .first()
            .is_some_and(|it| lit::tool_on(it, file).is_some());
        if let Some((last, earlier)) = stages
            .split_last()
            .filter(|it| reads_file && lit::tool_of(it.0) == Some("llc"))
        {
            let last = lit::without_redirections(last) + " -o -";
            let script = [earlier, &[&last]].concat().join(" | ");
            results.push(compare_line(
                tools,
                &snapshot,
                &line,
                earlier.len(),
                &script,
            )?);
        }
    }
    Ok(results)
}

/// `stage` is the position of the `llc` in its pipe.
fn compare_line(
    tools: &Tools,
    snapshot: &Snapshot,
    line: &RunLine,
    stage: usize,
    script: &str,
) -> Result<Agreement> {
    if script.contains("filetype=obj") || script.contains("filetype obj") {
        return Ok(Agreement::OutOfScope("`llc` prints an object file"));
    }
    let expected = tools.shell(script, &snapshot.source.path)?;
    if !expected.succeeded {
        return Ok(Agreement::OutOfScope("`llc` fails"));
    }
    let invocations = snapshot
        .pipelines
        .iter()
        .map(|it| &it.invocation)
        .enumerate();
    let mut here =
        invocations.filter(|it| line.lines.contains(&snapshot.source.line(it.1.span.start)));
    let Some((index, invocation)) = here.nth(stage).filter(|it| it.1.tool == Tool::Llc) else {
        return Ok(Agreement::Differs("the line is not followed".to_owned()));
    };
    if let Some(why) = &invocation.unsupported {
        return Ok(Agreement::Declined(why.reason.lines().take(1).collect()));
    }
    let outcome = tools.runtime.block_on(async {
        let session = tools.engine.session(snapshot, index, 0).await?;
        let job = Job {
            output: OutputKind::Stdout,
            ..session.job(&invocation.pipeline.text)
        };
        session.run(&job).await
    });
    let number = line.lines.start() + 1;
    Ok(
        match outcome.map(|it| (it.end, it.output.unwrap_or_default())) {
            Ok((Some(JobEnd::Done), output))
                if String::from_utf8_lossy(&output) == expected.stdout =>
            {
                Agreement::Same
            }
            Ok((Some(JobEnd::Done), _)) => {
                Agreement::Differs(format!("other output on line {number}"))
            }
            Ok((Some(JobEnd::Rejected(it)), _)) => {
                Agreement::Differs(format!("no output: {}", it.message.trim()))
            }
            Ok((Some(JobEnd::Terminated(it)), _)) => {
                Agreement::Differs(format!("no output: {} {}", it.status, it.message))
            }
            Ok(_) => Agreement::Differs("no output".to_owned()),
            Err(error) => Agreement::Differs(format!("no output: {error}")),
        },
    )
}
