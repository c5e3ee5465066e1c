//! The editor's commands that reduce, bisect and debug a pipeline.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use lsp_types::MessageType;
use passlens_engine::{
    BisectMode, Bisection, Debuggee, Error, Investigation, Language, ProgressCallback, ReducedCase,
    UserTest,
};
use passlens_ide::trace::RunView;
use passlens_ide::{FindingRef, MarkedText, TestRef};
use passlens_protocol::{RunId, SnapshotLanguage};
use passlens_syntax::Tool;

use crate::lsp::messages::{DebugParams, InputParams};
use crate::lsp::server::Server;
use crate::lsp::snapshot::DocumentSnapshot;
use crate::lsp::waiting;

pub async fn reduce(
    server: &Server,
    doc: DocumentSnapshot,
    fault: FindingRef,
) -> anyhow::Result<()> {
    let doc = waiting::for_results(server, doc).await?;
    let (pipeline, input) = (fault.pipeline, fault.input);
    let outcome = RunView::of_whole_module(&doc.snapshot, pipeline, input).map(|it| it.outcome);
    let outcome = outcome.filter(|it| match fault.finding {
        Some(index) => index < it.findings.len(),
        None => it.termination().is_some(),
    });
    let outcome = outcome.context("The pipeline no longer has this fault.")?;
    let case = investigate(server, &doc, pipeline, input).await?;
    let reduced = server.progress.with_bar("Reducing", async |bar| {
        let report: ProgressCallback = &|message| bar.report(Some(message), None);
        case.reduce_fault(outcome, fault.finding, report).await
    });
    let reduced = reduced.await.or_else(|| case.reduced_so_far().map(Ok));
    present(server, &doc, reduced.context("Cancelled.")??).await
}

pub async fn reduce_with_test(
    server: &Server,
    doc: DocumentSnapshot,
    at: TestRef,
) -> anyhow::Result<()> {
    let Some(mut test) = user_test(server, &doc, "Reduce", &at).await? else {
        return Ok(());
    };
    let case = investigate(server, &doc, at.pipeline, at.input).await?;
    let reduced = server.progress.with_bar("Reducing", async |bar| {
        let report: ProgressCallback = &|message| bar.report(Some(message), None);
        case.reduce_failure(&mut test, report).await
    });
    let reduced = reduced
        .await
        .or_else(|| Some(Ok(Some(case.reduced_so_far()?))));
    let reduced = reduced.context("Cancelled.")??;
    let passes = "The command passes on the pipeline's output, so there is nothing to reduce.";
    present(server, &doc, reduced.context(passes)?).await
}

pub async fn bisect(server: &Server, doc: DocumentSnapshot, at: TestRef) -> anyhow::Result<()> {
    let Some(mut test) = user_test(server, &doc, "Bisect", &at).await? else {
        return Ok(());
    };
    let case = investigate(server, &doc, at.pipeline, at.input).await?;
    let found = server.progress.with_bar("Bisecting", async |bar| {
        let report: ProgressCallback = &|message| bar.report(Some(message), None);
        case.bisect(&mut test, BisectMode::Binary, report).await
    });
    let editor = &server.editor;
    let first_bad = match found.await.context("Cancelled.")?? {
        Bisection::Fails(first_bad) => first_bad,
        Bisection::Passes(sentence) => {
            editor.show_message(MessageType::INFO, sentence).await;
            return Ok(());
        }
    };
    editor.show_diff(&first_bad.comparison).await?;
    // The message may stay unanswered for good, so the command does not wait for it.
    let editor = server.editor.clone();
    let copy = format!("Copy {} command", case.invocation().tool);
    tokio::spawn(async move {
        let choices = [copy.as_str()];
        let chosen = editor.ask(MessageType::INFO, &first_bad.headline, &choices);
        if chosen.await.is_some() {
            let _ = editor.copy(&first_bad.command).await;
        }
    });
    Ok(())
}

pub async fn debug(
    server: &Server,
    doc: DocumentSnapshot,
    pipeline: usize,
    input: usize,
    run: u32,
) -> anyhow::Result<()> {
    ensure_trusted(server)?;
    // An outcome that is still streaming in will do, since a run keeps its number.
    let view = RunView::of_whole_module(&doc.snapshot, pipeline, input);
    let doc = match view.is_some_and(|it| it.run.freshness == passlens_ide::Freshness::Current) {
        true => doc,
        false => waiting::for_results(server, doc).await?,
    };
    let view = RunView::of_whole_module(&doc.snapshot, pipeline, input);
    let outcome = view.context("The pipeline has not run.")?.outcome;
    let case = investigate(server, &doc, pipeline, input).await?;
    let debuggee = case.debug(outcome, RunId(run)).await?;
    let debugger = Debuggee::installed_debugger();
    let launch = DebugParams {
        name: debuggee.name.clone(),
        program: debuggee.program.display().to_string(),
        args: debuggee.arguments.clone(),
        cwd: std::env::current_dir()?.display().to_string(),
        command_line: debugger.map(|it| debuggee.command_line(&it, &[])),
    };
    server.debuggees.lock().push(debuggee);
    server.editor.debug(launch).await
}

async fn investigate(
    server: &Server,
    doc: &DocumentSnapshot,
    pipeline: usize,
    input: usize,
) -> Result<Investigation, Error> {
    let mut case = Investigation::open(&server.engine, &doc.snapshot, pipeline, input).await?;
    case.will_save_as(Some(case.input_language()));
    Ok(case)
}

/// Returns `None` if the user dismisses the prompt for a command.
async fn user_test(
    server: &Server,
    doc: &DocumentSnapshot,
    title: &str,
    at: &TestRef,
) -> anyhow::Result<Option<UserTest>> {
    ensure_trusted(server)?;
    let pipeline = doc.snapshot.pipelines.get(at.pipeline);
    let invocation = &pipeline
        .context("The pipeline no longer exists.")?
        .invocation;
    let prompt = match invocation.tool {
        Tool::Opt => {
            "A shell command that exits with 0 on good IR. Write $1 for the path of the IR, as in \
             `lli $1 | grep -q 42`. It runs in this file's folder."
        }
        Tool::Llc => {
            "A shell command that exits with 0 if llc's output is good. Write $1 for the path of \
             the output, as in `cc $1 -o t && ./t`. It runs in this file's folder."
        }
    };
    let question = InputParams {
        title: title.into(),
        prompt: prompt.into(),
        value: server.last_test.lock().clone(),
    };
    let typed = match at.test.clone() {
        Some(command) => Some(command),
        None => server.editor.input(question).await?,
    };
    let Some(command) = typed else {
        return Ok(None);
    };
    let folder = folder(doc).unwrap_or(Path::new("."));
    let test = UserTest::new(
        &command,
        invocation,
        folder,
        server.engine.settings().timeout,
    )?;
    *server.last_test.lock() = command;
    Ok(Some(test))
}

fn ensure_trusted(server: &Server) -> anyhow::Result<()> {
    ensure!(
        server.is_trusted(),
        "This starts another program, so the workspace must be trusted first."
    );
    Ok(())
}

/// Returns `None` for a buffer that has no file.
fn folder(doc: &DocumentSnapshot) -> Option<&Path> {
    let path = &doc.snapshot.source.path;
    path.parent().filter(|it| it.is_absolute() && it.is_dir())
}

/// Opens the reduced case as a new file beside the document, or read-only if none can be written.
async fn present(
    server: &Server,
    doc: &DocumentSnapshot,
    reduced: ReducedCase,
) -> anyhow::Result<()> {
    let editor = &server.editor;
    let stem = doc.snapshot.source.path.file_stem().unwrap_or_default();
    let (extension, language) = match reduced.language {
        Language::Mir => ("mir", SnapshotLanguage::Mir),
        _ => ("ll", SnapshotLanguage::Ir),
    };
    let stem = stem.to_string_lossy();
    let written = folder(doc).and_then(|it| write_new(it, &stem, extension, &reduced.text));
    match written {
        Some(path) => editor.open(&path).await?,
        None => {
            let shown = MarkedText::new("reduced", reduced.text).in_language(language);
            editor.show_ir(&shown).await?;
        }
    }
    let message = [reduced.summary, reduced.caveat.unwrap_or_default()].join(" ");
    editor
        .show_message(MessageType::INFO, message.trim_end())
        .await;
    Ok(())
}

/// Writes `text` under a name that is still free, so that no file is overwritten.
fn write_new(folder: &Path, stem: &str, extension: &str, text: &str) -> Option<PathBuf> {
    let mut names = (1..).map(|count| match count {
        1 => folder.join(format!("{stem}.reduced.{extension}")),
        _ => folder.join(format!("{stem}.reduced-{count}.{extension}")),
    });
    let path = names.find(|it| it.symlink_metadata().is_err())?;
    let written = std::fs::File::create_new(&path)
        .ok()?
        .write_all(text.as_bytes());
    if written.is_err() {
        let _ = std::fs::remove_file(&path);
    }
    written.ok().map(|()| path)
}
