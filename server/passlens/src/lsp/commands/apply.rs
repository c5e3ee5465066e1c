//! Runs passes on a buffer, and makes one edit of the result.

use anyhow::{Context, ensure};
use lsp_types::MessageType;
use passlens_engine::{Error, Session};
use passlens_ide::pipeline::describe_pass;
use passlens_ide::polly::ScopApplySpec;
use passlens_ide::run::{ApplySpec, passes_for_one_function};
use passlens_ide::{IrFile, PassRef, ScopRef, Snapshot};
use passlens_protocol::{Job, JobEnd};

use crate::lsp::documents::CHANGED;
use crate::lsp::messages::{PickItem, PickParams};
use crate::lsp::server::Server;
use crate::lsp::snapshot::DocumentSnapshot;
use crate::lsp::waiting;

/// Runs `passes`, or a pass that the user picks. It uses the flags and plugins of the file's first
/// pipeline of `opt`, if LLVM accepts that pipeline.
pub async fn passes(
    server: &Server,
    doc: DocumentSnapshot,
    passes: Option<String>,
    function: Option<String>,
) -> anyhow::Result<()> {
    let doc = waiting::for_llvm(server, doc).await?;
    let (what, pipeline) = match passes {
        Some(passes) => (passes.clone(), passes),
        None => match pick(server, &doc, function.as_deref()).await {
            Some(picked) => picked,
            None => return Ok(()),
        },
    };
    let (engine, snapshot) = (&server.engine, &doc.snapshot);
    let input = snapshot
        .standalone_ir()
        .context("Passes run on a file of IR.")?;
    let first = snapshot.first_opt_pipeline();
    let session = if let Some(first) = first.filter(|&it| !is_rejected(snapshot, it))
        && let Ok(session) = engine.session(snapshot, first, 0).await
    {
        on_text(session, snapshot, first, input)
            .with_flags(ApplySpec::flags_without_passes(snapshot, first))
    } else {
        engine.session_without_flags(input).await?
    };
    let result = Box::pin(session.transform(&pipeline, function.as_deref()));
    edit(server, &doc, input, &what, &session, result).await
}

pub async fn to_scop(server: &Server, doc: DocumentSnapshot, scop: ScopRef) -> anyhow::Result<()> {
    let doc = waiting::for_llvm(server, doc).await?;
    let (engine, snapshot) = (&server.engine, &doc.snapshot);
    let input = snapshot
        .standalone_ir()
        .context("SCoPs are in a file of IR.")?;
    let llvm_info = snapshot.llvm_at(scop.pipeline).llvm_info();
    let plan = ScopApplySpec::new(llvm_info.context(CHANGED)?, &scop);
    let session = engine.session(snapshot, scop.pipeline, 0).await?;
    let idle = session.with_flags(ApplySpec::flags_without_passes(snapshot, scop.pipeline));
    // The user has asked for this SCoP, whatever Polly expects to gain.
    let flags = &idle.load_request().flags;
    let eager = idle.with_flags([&flags[..], &["-polly-process-unprofitable".into()]].concat());
    let result = async {
        let job = Job {
            only_function: Some(scop.function.clone()),
            only_scop: scop.entry,
            ..eager.job(&plan.pipeline)
        };
        eager.module_after(job).await
    };
    edit(server, &doc, input, &plan.label, &idle, result).await
}

/// Applies part of a pipeline. With `piped`, the earlier commands of its pipe run too.
pub async fn of_pipeline(
    server: &Server,
    doc: DocumentSnapshot,
    pass: PassRef,
    plan: fn(&Snapshot, PassRef) -> Option<ApplySpec>,
    piped: bool,
) -> anyhow::Result<()> {
    let doc = waiting::for_llvm(server, doc).await?;
    let snapshot = &doc.snapshot;
    let spec = plan(snapshot, pass).context("The pipeline has no such pass to apply.")?;
    let pipeline_run = snapshot.pipeline_run(pass.pipeline, pass.input);
    let input = pipeline_run
        .and_then(|it| it.input.as_ref().ok())
        .context("The pipeline has no input.")?;
    let session = server
        .engine
        .session(snapshot, pass.pipeline, pass.input)
        .await?;
    let on_buffer = on_text(session.clone(), snapshot, pass.pipeline, input);
    let idle = on_buffer.with_flags(ApplySpec::flags_without_passes(snapshot, pass.pipeline));
    let session = if piped { session } else { on_buffer }.with_flags(spec.flags);
    let result = Box::pin(session.transform(&spec.pipeline, None));
    edit(server, &doc, input, &spec.label, &idle, result).await
}

/// Tells whether LLVM rejects a pipeline or its flags.
fn is_rejected(snapshot: &Snapshot, pipeline: usize) -> bool {
    let outcome = snapshot
        .pipeline_run(pipeline, 0)
        .and_then(|it| it.outcome.as_ref());
    outcome.is_some_and(|it| matches!(it.end, Some(JobEnd::Rejected(_))))
}

/// Makes a pipeline's session run on the text of `input`, and reuses its parsed module if it can.
fn on_text(session: Session, snapshot: &Snapshot, pipeline: usize, input: &IrFile) -> Session {
    let pipeline = &snapshot.pipelines[pipeline];
    let mut inputs = pipeline.runs.iter().flat_map(|it| &it.input);
    let is_its_own = inputs.any(|it| it.source.path == input.source.path);
    match is_its_own && pipeline.invocation.upstream.is_empty() {
        true => session,
        false => session.with_text(input.text()),
    }
}

/// Edits the buffer into `result`. The session `idle` prints the buffer without running any pass,
/// which shows what the passes left unchanged.
async fn edit(
    server: &Server,
    doc: &DocumentSnapshot,
    input: &IrFile,
    what: &str,
    idle: &Session,
    result: impl Future<Output = Result<String, Error>>,
) -> anyhow::Result<()> {
    // A job's future is boxed because it is large, and each enclosing future would copy it on the
    // stack.
    let before = Box::pin(idle.transform("", None));
    let edits = Box::pin(async {
        let (before, after) = tokio::try_join!(before, result)?;
        Ok(match input.mir {
            Some(_) => {
                let buffer = input.source.text.clone();
                idle.verified_mir_edits(buffer, before, after).await?
            }
            None => {
                idle.verified_edits(input.tree.clone(), before, after)
                    .await?
            }
        })
    });
    let edits = server
        .progress
        .cancellable(&format!("Applying {what}"), edits)
        .await;
    let edits = edits.with_context(|| format!("Could not apply {what}"))?;
    if edits.is_empty() {
        ensure!(server.refreshed(doc).is_some(), CHANGED);
        let message = format!("Applying {what} changes nothing.");
        server.editor.show_message(MessageType::INFO, message).await;
        return Ok(());
    }
    server
        .edit(doc, &format!("Apply {what}"), &input.source, edits)
        .await
}

/// Has the user pick a pass. Returns its name and a pipeline that runs it.
async fn pick(
    server: &Server,
    doc: &DocumentSnapshot,
    function: Option<&str>,
) -> Option<(String, String)> {
    let passes = passes_for_one_function(doc.snapshot.llvm_info()?);
    let choices = passes.iter().map(|(pass, _)| PickItem {
        label: pass.name.clone(),
        description: describe_pass(&pass.name).unwrap_or_default().to_owned(),
    });
    let params = PickParams {
        title: format!("Run a pass on {}", function.unwrap_or("every function")),
        items: choices.collect(),
        free_text: true,
    };
    let name = server.editor.pick(params).await?;
    let listed = passes.into_iter().find(|(pass, _)| pass.name == name);
    let pipeline = listed.map_or_else(|| format!("function({name})"), |(_, pipeline)| pipeline);
    Some((name, pipeline))
}
