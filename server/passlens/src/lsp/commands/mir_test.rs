//! Opens the MIR just before a pass run as a new test of that pass.

use anyhow::{Context, bail};
use lsp_types::MessageType;
use passlens_engine::{Error, Session};
use passlens_ide::MarkedText;
use passlens_ide::pipeline::llc_flags;
use passlens_ide::run::{MirTest, PassSelection};
use passlens_ide::trace::RunView;
use passlens_protocol::{Job, RunId, SnapshotLanguage, TraceLevel};

use crate::lsp::server::Server;
use crate::lsp::snapshot::DocumentSnapshot;
use crate::lsp::waiting;

pub async fn make(
    server: &Server,
    doc: DocumentSnapshot,
    pipeline: usize,
    input: usize,
    run: u32,
) -> anyhow::Result<()> {
    let doc = waiting::for_results(server, doc).await?;
    let view = RunView::of_whole_module(&doc.snapshot, pipeline, input);
    let view = view.context("The pipeline has not run.")?;
    let test = MirTest::of_run(view, RunId(run));
    let test = test.context("A MIR test starts at a run of a machine pass.")?;
    let written = Box::pin(async {
        let session = server
            .engine
            .session(&doc.snapshot, pipeline, input)
            .await?;
        let mir = extract(&session, view, RunId(run)).await?;
        write(&session.with_mir(mir.as_str()), &test, &mir).await
    });
    let (text, caveat) = server
        .progress
        .cancellable("Making a MIR test", written)
        .await?;
    let text = MarkedText::new(&test.name, text).in_language(SnapshotLanguage::Mir);
    server.editor.new_document(&text).await?;
    if let Some(caveat) = caveat {
        server
            .editor
            .show_message(MessageType::WARNING, caveat)
            .await;
    }
    Ok(())
}

async fn extract(session: &Session, view: RunView<'_>, run: RunId) -> anyhow::Result<String> {
    let llc = view.invocation();
    let job = Job {
        watch: TraceLevel::Trace,
        snapshots: vec![run],
        extract_mir: true,
        ..session.job(&llc.pipeline.text)
    };
    let session = session.with_flags(llc_flags::simplified(llc.flag_texts()));
    let snapshot = session.run(&job).await?.snapshots.pop();
    let lost = "The pipeline was run again, but this time it did not reach this pass.";
    Ok(snapshot.context(lost)?.before)
}

/// Returns the test with the first RUN line that runs the pass. MIR that LLVM cannot read back is
/// still worth editing, so it comes with a caveat.
async fn write(
    on_mir: &Session,
    test: &MirTest,
    mir: &str,
) -> anyhow::Result<(String, Option<String>)> {
    for selection in &test.selections {
        let caveat = match runs_pass(on_mir, test, selection).await {
            Ok(true) => None,
            Ok(false) => continue,
            Err(Error::InvalidIr(reason)) => Some(format!(
                "LLVM rejects the MIR that it printed before {}: {reason}",
                test.pass
            )),
            Err(error) => return Err(error.into()),
        };
        return Ok((test.text(selection, mir), caveat));
    }
    bail!(
        "llc has no way to run {} alone. Make the test from a pass before it.",
        test.pass
    )
}

async fn runs_pass(
    on_mir: &Session,
    test: &MirTest,
    selection: &PassSelection,
) -> Result<bool, Error> {
    let session = on_mir.with_flags(test.flags(selection)).uncached();
    let job = Job {
        watch: TraceLevel::Trace,
        ..session.job(&selection.pipeline)
    };
    let outcome = session.run(&job).await?;
    let mut runs = outcome.runs.iter();
    Ok(runs.any(|it| outcome[it.pass].pass == test.pass))
}
