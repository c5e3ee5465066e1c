//! Shows the IR before and after a pass, by running the pipeline again.

use anyhow::Context;
use lsp_types::MessageType;
use passlens_ide::run::Replay;
use passlens_ide::{FindingRef, PassRef};

use crate::lsp::server::{Server, off_thread};
use crate::lsp::snapshot::DocumentSnapshot;
use crate::lsp::waiting;

pub async fn diff(server: &Server, doc: DocumentSnapshot, pass: PassRef) -> anyhow::Result<()> {
    let doc = waiting::for_results(server, doc).await?;
    match Replay::of_pass(&doc.snapshot, pass) {
        Ok(replay) => show(server, &doc, replay).await,
        Err(reason) => {
            server.editor.show_message(MessageType::INFO, reason).await;
            Ok(())
        }
    }
}

pub async fn finding(
    server: &Server,
    doc: DocumentSnapshot,
    finding: FindingRef,
) -> anyhow::Result<()> {
    let doc = waiting::for_results(server, doc).await?;
    let replay = Replay::of_finding(&doc.snapshot, finding);
    let replay = replay.context("The pipeline no longer has this fault.")?;
    show(server, &doc, replay).await
}

pub async fn pair(server: &Server, doc: DocumentSnapshot, target: &str) -> anyhow::Result<()> {
    let doc = waiting::for_results(server, doc).await?;
    let comparison = passlens_ide::miscompile::pair_comparison(&doc.snapshot, target);
    let comparison = comparison.context("The two functions are no longer seen to differ.")?;
    server.editor.show_diff(&comparison).await
}

async fn show(server: &Server, doc: &DocumentSnapshot, replay: Replay) -> anyhow::Result<()> {
    let (engine, snapshot) = (&server.engine, &doc.snapshot);
    let compare = async {
        let session = engine.session(snapshot, replay.pipeline, replay.input);
        let invocation = &snapshot.pipelines[replay.pipeline].invocation;
        let (passes, runs) = (&invocation.pipeline.text, replay.runs.clone());
        let outcome = session
            .await?
            .replay(passes, runs, replay.whole_module)
            .await?;
        let comparison = off_thread(move || replay.comparison(&outcome)).await;
        comparison.context("The pipeline was run again, but this time it did not reach this pass.")
    };
    let comparison = (server.progress).cancellable("Running the pipeline again", compare);
    let comparison = comparison.await?;
    // A pass that crashed has no output to compare with.
    match comparison.after.text.is_empty() {
        true => server.editor.show_ir(&comparison.before).await,
        false => server.editor.show_diff(&comparison).await,
    }
}
