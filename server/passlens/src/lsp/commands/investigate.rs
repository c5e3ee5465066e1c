//! Reducing, bisecting and debugging from the editor.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use lsp_types::MessageType;
use passlens_engine::{
    Bisection, Debuggee, Error, Investigation, Reduced, Reporter, Search, UserTest,
};
use passlens_ide::run::Tried;
use passlens_ide::{FindingRef, MarkedText, TestRef};
use passlens_protocol::RunId;

use super::show::settled;
use crate::lsp::convert::View;

const COPY: &str = "Copy opt command";

/// What the commands keep for as long as the server lives.
#[derive(Default)]
pub struct Kept {
    /// It is offered the next time.
    last_test: String,
    /// A debugger reads their files each time that it restarts the program.
    debuggees: Vec<Debuggee>,
}

pub async fn reduce(view: View, fault: FindingRef) -> anyhow::Result<()> {
    let view = settled(&view).await?;
    let (pipeline, input) = (fault.pipeline, fault.input);
    let outcome = Tried::whole(&view.snapshot, pipeline, input).map(|it| it.outcome);
    let outcome = outcome.filter(|it| match fault.finding {
        Some(index) => index < it.findings.len(),
        None => it.death().is_some(),
    });
    let outcome = outcome.context("The pipeline no longer has this fault.")?;
    let case = open(&view, pipeline, input).await?;
    let reduced = view.server.with_progress("Reducing", async |bar| {
        let report: Reporter = &|message| bar.report(Some(message), None);
        case.reduce_fault(outcome, fault.finding, report).await
    });
    let reduced = reduced.await.or_else(|| case.reduced_so_far().map(Ok));
    present(&view, reduced.context("Cancelled.")??).await
}

pub async fn reduce_with_test(view: View, at: TestRef) -> anyhow::Result<()> {
    let Some(mut test) = user_test(&view, "Reduce", at.test).await? else {
        return Ok(());
    };
    let case = open(&view, at.pipeline, at.input).await?;
    let reduced = view.server.with_progress("Reducing", async |bar| {
        let report: Reporter = &|message| bar.report(Some(message), None);
        case.reduce_failure(&mut test, report).await
    });
    let reduced = reduced
        .await
        .or_else(|| Some(Ok(Some(case.reduced_so_far()?))));
    let reduced = reduced.context("Cancelled.")??;
    let passes = "The command passes on the pipeline's output, so there is nothing to reduce.";
    present(&view, reduced.context(passes)?).await
}

pub async fn bisect(view: View, at: TestRef) -> anyhow::Result<()> {
    let Some(mut test) = user_test(&view, "Bisect", at.test).await? else {
        return Ok(());
    };
    let case = open(&view, at.pipeline, at.input).await?;
    let found = view.server.with_progress("Bisecting", async |bar| {
        let report: Reporter = &|message| bar.report(Some(message), None);
        case.bisect(&mut test, Search::Binary, report).await
    });
    let editor = &view.server.editor;
    let culprit = match found.await.context("Cancelled.")?? {
        Bisection::Fails(culprit) => culprit,
        Bisection::Passes(sentence) => {
            editor.say(MessageType::INFO, sentence).await;
            return Ok(());
        }
    };
    editor.show_diff(&culprit.comparison).await?;
    // The message may stay unanswered for good, so the command does not wait for it.
    let server = view.server.clone();
    tokio::spawn(async move {
        let chosen = server
            .editor
            .ask(MessageType::INFO, &culprit.headline, &[COPY]);
        if chosen.await.is_some() {
            let _ = server.editor.copy(&culprit.command).await;
        }
    });
    Ok(())
}

pub async fn debug(view: View, pipeline: usize, input: usize, run: u32) -> anyhow::Result<()> {
    ensure_trusted(&view)?;
    // An outcome that is still streaming in will do, since a run keeps its number.
    let tried = Tried::whole(&view.snapshot, pipeline, input);
    let view = match tried.is_some_and(|it| it.trial.freshness == passlens_ide::Freshness::Current)
    {
        true => view,
        false => settled(&view).await?,
    };
    let tried = Tried::whole(&view.snapshot, pipeline, input);
    let outcome = tried.context("The pipeline has not run.")?.outcome;
    let case = open(&view, pipeline, input).await?;
    let debuggee = case.debug(outcome, RunId(run)).await?;
    let debugger = Debuggee::installed_debugger();
    let launch = serde_json::json!({
        "name": debuggee.name,
        "program": debuggee.program,
        "args": debuggee.arguments,
        "cwd": std::env::current_dir()?,
        "commandLine": debugger.map(|it| debuggee.command_line(&it, &[])),
    });
    view.server.investigations.lock().debuggees.push(debuggee);
    view.server.editor.debug(launch).await
}

async fn open(view: &View, pipeline: usize, input: usize) -> Result<Investigation, Error> {
    Investigation::open(&view.server.engine, &view.snapshot, pipeline, input).await
}

/// None if the user thinks better of it.
async fn user_test(
    view: &View,
    title: &str,
    given: Option<String>,
) -> anyhow::Result<Option<UserTest>> {
    ensure_trusted(view)?;
    let server = &view.server;
    let last = server.investigations.lock().last_test.clone();
    let prompt = "A shell command that exits with 0 on good IR. Write $1 for the path of the IR, \
                  as in `lli $1 | grep -q 42`. It runs in this file's folder.";
    let typed = match given {
        Some(command) => Some(command),
        None => server.editor.input(title, prompt, &last).await?,
    };
    let Some(command) = typed else {
        return Ok(None);
    };
    let folder = folder(view).unwrap_or(Path::new("."));
    let test = UserTest::new(&command, folder, server.engine.settings().timeout)?;
    server.investigations.lock().last_test = command;
    Ok(Some(test))
}

fn ensure_trusted(view: &View) -> anyhow::Result<()> {
    let is_trusted = view.server.settings.lock().is_trusted();
    ensure!(
        is_trusted,
        "This starts another program, so the workspace must be trusted first."
    );
    Ok(())
}

/// None for a buffer that has no file.
fn folder(view: &View) -> Option<&Path> {
    let path = &view.snapshot.source.path;
    path.parent().filter(|it| it.is_absolute() && it.is_dir())
}

/// Opens the case as a new file beside the document, or as a text if there is no room for one.
async fn present(view: &View, reduced: Reduced) -> anyhow::Result<()> {
    let editor = &view.server.editor;
    let stem = view.snapshot.source.path.file_stem().unwrap_or_default();
    let written = folder(view).and_then(|it| write_new(it, &stem.to_string_lossy(), &reduced.text));
    match written {
        Some(path) => editor.open(&path).await?,
        None => {
            let shown = MarkedText::new("reduced", reduced.text);
            editor.show_text(&shown, "llvm").await?;
        }
    }
    let message = [reduced.summary, reduced.caveat.unwrap_or_default()].join(" ");
    editor.say(MessageType::INFO, message.trim_end()).await;
    Ok(())
}

/// Never in place of a file that is there.
fn write_new(folder: &Path, stem: &str, text: &str) -> Option<PathBuf> {
    let mut names = (1..).map(|count| match count {
        1 => folder.join(format!("{stem}.reduced.ll")),
        _ => folder.join(format!("{stem}.reduced-{count}.ll")),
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
