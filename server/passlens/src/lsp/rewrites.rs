//! Offers to rewrite a pipeline only where the new one gives the same IR.

use futures::future;
use lsp_types::Range;
use passlens_engine::Error;
use passlens_ide::CodeAction;
use passlens_ide::pipeline::{self, Rewrite};
use passlens_protocol::ParsedPipeline;

use super::convert::View;

/// The input's bytes times the pipeline's passes. The other code actions wait for the comparison,
/// so past this, which is `default<O2>` on about 300 KiB, the rewrite is not offered.
const MOST_WORK: usize = 32 << 20;

impl View {
    pub async fn rewrites(&self, range: Range) -> Vec<CodeAction> {
        let mut actions = Vec::new();
        for rewrite in pipeline::rewrites(&self.snapshot, self.span(range)) {
            if self.gives_the_same_ir(&rewrite).await == Ok(true) {
                actions.extend(rewrite.actions);
            }
        }
        actions
    }

    async fn gives_the_same_ir(&self, rewrite: &Rewrite) -> Result<bool, Error> {
        let pipeline = &self.snapshot.pipelines[rewrite.pipeline];
        let written = &pipeline.invocation.pipeline.text;
        let spelt_out = match pipeline.verdicts.get(written) {
            Some(ParsedPipeline::Expanded(text)) => text,
            _ => written,
        };
        let largest = MOST_WORK / spelt_out.split(',').count();
        for (input, trial) in pipeline.trials.iter().enumerate() {
            if !(trial.input.as_ref()).is_ok_and(|it| it.text().len() <= largest) {
                return Ok(false);
            }
            let engine = &self.server.engine;
            let session = engine
                .session(&self.snapshot, rewrite.pipeline, input)
                .await?;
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
}
