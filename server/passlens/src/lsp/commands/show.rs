//! Shows the code before and after a pass, by running the pipeline again.

use anyhow::Context;
use lsp_types::MessageType;
use passlens_ide::pipeline::llc_flags;
use passlens_ide::run::{FunctionAssembly, Replay};
use passlens_ide::{FindingRef, PassRef};
use passlens_protocol::{Job, OutputKind, TraceLevel};

use crate::lsp::server::{Server, off_thread};
use crate::lsp::snapshot::DocumentSnapshot;
use crate::lsp::{assembly, waiting};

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

pub async fn assembly(
    server: &Server,
    doc: DocumentSnapshot,
    function: &str,
) -> anyhow::Result<()> {
    let doc = waiting::for_results(server, doc).await?;
    let wanted = FunctionAssembly::named(&doc.snapshot, function);
    let wanted =
        wanted.with_context(|| format!("No llc line of this file compiles {function}."))?;
    let text = async {
        let text = assembly::text(server, &doc.snapshot, &wanted).await?;
        text.with_context(|| format!("llc printed no assembly for {function}. Its hover says why."))
    };
    let text = server.progress.cancellable("Running llc again", text);
    server.editor.show_ir(&text.await?).await
}

async fn show(server: &Server, doc: &DocumentSnapshot, replay: Replay) -> anyhow::Result<()> {
    let (engine, snapshot) = (&server.engine, &doc.snapshot);
    let compare = async {
        let session = engine.session(snapshot, replay.pipeline, replay.input);
        let invocation = &snapshot.pipelines[replay.pipeline].invocation;
        let (passes, runs) = (&invocation.pipeline.text, replay.runs.clone());
        let session = session.await?;
        let outcome = match replay.needs_output {
            true => {
                let job = Job {
                    watch: TraceLevel::Trace,
                    output: OutputKind::Module,
                    snapshots: runs,
                    whole_snapshots: replay.whole_module,
                    ..session.job(passes)
                };
                let session = session.with_flags(llc_flags::for_text(invocation));
                session.run(&job).await?
            }
            false => session.replay(passes, runs, replay.whole_module).await?,
        };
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
