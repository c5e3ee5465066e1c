//! Offers to rewrite a pipeline only where the new one gives the same IR.

use futures::future;
use lsp_types::Range;
use passlens_engine::Error;
use passlens_ide::CodeAction;
use passlens_ide::pipeline::{self, Refactoring};
use passlens_protocol::ParsedPipeline;

use super::server::Server;
use super::snapshot::DocumentSnapshot;

/// Limits the input's size in bytes times the number of passes, because the other code actions wait
/// for the comparison. `default<O2>` reaches it at about 300 KiB, and then no rewrite is offered.
const MAX_WORK: usize = 32 << 20;

pub async fn actions(server: &Server, doc: &DocumentSnapshot, range: Range) -> Vec<CodeAction> {
    let mut actions = Vec::new();
    for rewrite in pipeline::refactorings(&doc.snapshot, doc.span(range)) {
        if gives_the_same_ir(server, doc, &rewrite).await == Ok(true) {
            actions.extend(rewrite.actions);
        }
    }
    actions
}

async fn gives_the_same_ir(
    server: &Server,
    doc: &DocumentSnapshot,
    rewrite: &Refactoring,
) -> Result<bool, Error> {
    let pipeline = &doc.snapshot.pipelines[rewrite.pipeline];
    let written = &pipeline.invocation.pipeline.text;
    let spelt_out = match pipeline.parse_results.get(written) {
        Some(ParsedPipeline::Expanded(text)) => text,
        _ => written,
    };
    let largest = MAX_WORK / spelt_out.split(',').count();
    for (input, pipeline_run) in pipeline.runs.iter().enumerate() {
        if !(pipeline_run.input.as_ref()).is_ok_and(|it| it.text().len() <= largest) {
            return Ok(false);
        }
        let session = server
            .engine
            .session(&doc.snapshot, rewrite.pipeline, input);
        let session = session.await?;
        let (old, new) = future::try_join(
            session.transform(written, None),
            session.transform(&rewrite.text, None),
        )
        .await?;
        if old != new {
            return Ok(false);
        }
    }
    Ok(true)
}
