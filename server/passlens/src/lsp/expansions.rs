//! Offers to expand an alias such as `default<O2>` only where its passes give the same IR.

use futures::future;
use lsp_types::Range;
use passlens_engine::Error;
use passlens_ide::CodeAction;
use passlens_ide::pipeline::{self, Expansion};

use super::convert::View;

/// In bytes. The other code actions wait for the comparison, so larger inputs get no expansion.
const LARGEST_INPUT: usize = 256 << 10;

impl View {
    pub async fn expansions(&self, range: Range) -> Vec<CodeAction> {
        let mut actions = Vec::new();
        for expansion in pipeline::expansions(&self.snapshot, self.span(range)) {
            if self.gives_the_same_ir(&expansion).await == Ok(true) {
                actions.extend(expansion.actions);
            }
        }
        actions
    }

    async fn gives_the_same_ir(&self, expansion: &Expansion) -> Result<bool, Error> {
        let pipeline = &self.snapshot.pipelines[expansion.pipeline];
        for (input, trial) in pipeline.trials.iter().enumerate() {
            if !(trial.input.as_ref()).is_ok_and(|it| it.text().len() <= LARGEST_INPUT) {
                return Ok(false);
            }
            let engine = &self.server.engine;
            let session = engine
                .session(&self.snapshot, expansion.pipeline, input)
                .await?;
            let (written, expanded) = future::try_join(
                session.transform(&pipeline.invocation.pipeline.text, None),
                session.transform(&expansion.text, None),
            )
            .await?;
            if written != expanded {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
