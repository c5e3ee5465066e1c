//! Runs passes on a buffer, and makes one edit of the result.

use anyhow::{Context, ensure};
use lsp_types::MessageType;
use passlens_engine::Session;
use passlens_ide::pipeline::describe_pass;
use passlens_ide::polly::ScopApplication;
use passlens_ide::run::{Application, passes_for_one_function};
use passlens_ide::{IrFile, PassRef, ScopRef, Snapshot};
use passlens_protocol::{Ending, Job};

use super::{CHANGED, cancellable};
use crate::lsp::convert::View;
use crate::lsp::editor::Choice;

pub async fn alone(view: View, pass: PassRef) -> anyhow::Result<()> {
    of_pipeline(view, pass, Application::alone, false).await
}

pub async fn up_to(view: View, pass: PassRef) -> anyhow::Result<()> {
    of_pipeline(view, pass, Application::up_to, true).await
}

/// Under the flags and plugins of the file's first pipeline, if it can run.
pub async fn passes(
    view: View,
    passes: Option<String>,
    function: Option<String>,
) -> anyhow::Result<()> {
    let view = with_llvm(view).await?;
    let (subject, pipeline) = match passes {
        Some(passes) => (passes.clone(), passes),
        None => match pick(&view, function.as_deref()).await {
            Some(picked) => picked,
            None => return Ok(()),
        },
    };
    let (engine, snapshot) = (&view.server.engine, &view.snapshot);
    let input = snapshot.ir().context("Passes run on a file of IR.")?;
    let session = match engine.session(snapshot, 0, 0).await {
        Ok(first) if !is_rejected(snapshot) => {
            on_text(first, snapshot, 0, input).with_flags(Application::idle_flags(snapshot, 0))
        }
        _ => engine.plain_session(input).await?,
    };
    let result = Box::pin(session.transform(&pipeline, function.as_deref()));
    edit(&view, input, &subject, &session, async {
        Ok(result.await?)
    })
    .await
}

pub async fn to_scop(view: View, scop: ScopRef) -> anyhow::Result<()> {
    let view = with_llvm(view).await?;
    let (engine, snapshot) = (&view.server.engine, &view.snapshot);
    let input = snapshot.ir().context("SCoPs are in a file of IR.")?;
    let catalogue = snapshot.llvm_at(scop.pipeline).catalogue();
    let plan = ScopApplication::new(catalogue.context(CHANGED)?, &scop);
    let session = engine.session(snapshot, scop.pipeline, 0).await?;
    let idle = session.with_flags(Application::idle_flags(snapshot, scop.pipeline));
    // The user has asked for this SCoP, whatever Polly expects to gain.
    let flags = &idle.load().flags;
    let eager = idle.with_flags([&flags[..], &["-polly-process-unprofitable".into()]].concat());
    let result = async {
        let job = Job {
            only_function: Some(scop.function.clone()),
            only_scop: scop.entry,
            ..eager.job(&plan.pipeline)
        };
        Ok(eager.module_after(job).await?)
    };
    edit(&view, input, &plan.subject, &idle, result).await
}

/// `piped` is whether the `opt` commands before it in a pipe run too.
async fn of_pipeline(
    view: View,
    pass: PassRef,
    plan: fn(&Snapshot, PassRef) -> Option<Application>,
    piped: bool,
) -> anyhow::Result<()> {
    let view = with_llvm(view).await?;
    let snapshot = &view.snapshot;
    let application = plan(snapshot, pass).context("The pipeline has no such pass.")?;
    let trial = snapshot.trial(pass.pipeline, pass.input);
    let input = trial
        .and_then(|it| it.input.as_ref().ok())
        .context("The pipeline has no input.")?;
    let session = view
        .server
        .engine
        .session(snapshot, pass.pipeline, pass.input)
        .await?;
    let on_buffer = on_text(session.clone(), snapshot, pass.pipeline, input);
    let idle = on_buffer.with_flags(Application::idle_flags(snapshot, pass.pipeline));
    let session = if piped { session } else { on_buffer }.with_flags(application.flags);
    let result = Box::pin(session.transform(&application.pipeline, None));
    edit(&view, input, &application.subject, &idle, async {
        Ok(result.await?)
    })
    .await
}

/// Whether LLVM refuses the first pipeline or its flags.
fn is_rejected(snapshot: &Snapshot) -> bool {
    let outcome = snapshot.trial(0, 0).and_then(|it| it.outcome.as_ref());
    outcome.is_some_and(|it| matches!(it.ending, Some(Ending::Rejected(_))))
}

/// The session of a pipeline, on `input` as it stands. A large module that it has parsed is reused.
fn on_text(session: Session, snapshot: &Snapshot, pipeline: usize, input: &IrFile) -> Session {
    let pipeline = &snapshot.pipelines[pipeline];
    let mut inputs = pipeline.trials.iter().flat_map(|it| &it.input);
    let is_its_own = inputs.any(|it| it.source.path == input.source.path);
    match is_its_own && pipeline.invocation.earlier.is_empty() {
        true => session,
        false => session.with_text(input.text()),
    }
}

/// `idle` prints the buffer as LLVM does, which tells what the passes left alone.
async fn edit(
    view: &View,
    input: &IrFile,
    subject: &str,
    idle: &Session,
    result: impl Future<Output = anyhow::Result<String>>,
) -> anyhow::Result<()> {
    // The future of a job is large, and each future around it would hold it twice on the stack.
    let before = Box::pin(idle.transform("", None));
    let edits = Box::pin(async {
        let (before, after) = tokio::try_join!(async { Ok(before.await?) }, result)?;
        Ok(idle
            .edits_towards(input.tree.clone(), before, after)
            .await?)
    });
    let edits = cancellable(view, &format!("Applying {subject}"), edits).await;
    let edits = edits.with_context(|| format!("Could not apply {subject}"))?;
    if edits.is_empty() {
        ensure!(view.refreshed().is_some(), CHANGED);
        let message = format!("Applying {subject} changes nothing.");
        view.server.editor.say(MessageType::INFO, message).await;
        return Ok(());
    }
    view.edit(&format!("Apply {subject}"), &input.source, edits)
        .await
}

async fn with_llvm(view: View) -> anyhow::Result<View> {
    let engine = &view.server.engine;
    engine.describe_llvms(&mut view.snapshot.clone()).await?;
    view.refreshed().context(CHANGED)
}

/// The name of a pass and a pipeline that runs it.
async fn pick(view: &View, function: Option<&str>) -> Option<(String, String)> {
    let passes = passes_for_one_function(view.snapshot.catalogue()?);
    let choices = passes.iter().map(|(pass, _)| Choice {
        label: pass.name.clone(),
        description: describe_pass(&pass.name).unwrap_or_default().to_owned(),
    });
    let title = format!("Run a pass on {}", function.unwrap_or("every function"));
    let name = view
        .server
        .editor
        .pick(&title, &Vec::from_iter(choices), true)
        .await?;
    let listed = passes.into_iter().find(|(pass, _)| pass.name == name);
    let pipeline = listed.map_or_else(|| format!("function({name})"), |(_, pipeline)| pipeline);
    Some((name, pipeline))
}
