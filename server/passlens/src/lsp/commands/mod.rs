//! The commands behind lenses and code actions, and how they travel as `passlens.…`.

mod apply;
pub mod create_file;
pub mod edits;
pub mod investigate;
mod show;
mod update_checks;

use anyhow::Context;
use lsp_types::{ExecuteCommandParams, MessageType, Url};
use parking_lot::Mutex;
use passlens_ide::Command;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::Instant;
use tower_lsp::jsonrpc;

use super::convert::View;
use super::server::Server;
use super::trust;

const PREFIX: &str = "passlens.";
const CHANGED: &str = "The buffer changed meanwhile, so nothing was done. Try again.";

/// The one argument of every command.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Argument {
    uri: Url,
    /// The version that the command was offered for. Without it, whichever is open.
    version: Option<i32>,
    #[serde(flatten)]
    command: Command,
}

/// Recognises the second half of a double click on a command that edits.
#[derive(Default)]
pub struct Clicks {
    running: Mutex<Vec<Argument>>,
    last_done: Mutex<Option<Argument>>,
}

/// Lists a command as running until it ends or is cancelled.
struct Running<'a>(&'a Clicks, &'a Argument);

impl Clicks {
    /// None if the command is running already, or has been done and has changed the version.
    fn start<'a>(&'a self, argument: &'a Argument, version: Option<i32>) -> Option<Running<'a>> {
        let is_stale = argument.version.is_some() && argument.version != version;
        let is_done = is_stale && self.last_done.lock().as_ref() == Some(argument);
        let mut running = self.running.lock();
        (!is_done && !running.contains(argument)).then(|| {
            running.push(argument.clone());
            Running(self, argument)
        })
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.running.lock().retain(|it| it != self.1);
    }
}

pub fn names() -> Vec<String> {
    Command::NAMES
        .iter()
        .map(|name| format!("{PREFIX}{name}"))
        .collect()
}

pub fn encode(
    title: String,
    command: &Command,
    uri: &Url,
    version: Option<i32>,
) -> lsp_types::Command {
    let argument = Argument {
        uri: uri.clone(),
        version,
        command: command.clone(),
    };
    let mut argument = serde_json::to_value(argument).unwrap_or_default();
    let name = argument
        .as_object_mut()
        .and_then(|it| it.remove("command"))
        .unwrap_or_default();
    let name = format!("{PREFIX}{}", name.as_str().unwrap_or_default());
    lsp_types::Command::new(title, name, Some(vec![argument]))
}

/// A command that cannot be done tells the user why. Only a malformed one is an error.
pub async fn execute(server: &Server, params: ExecuteCommandParams) -> jsonrpc::Result<()> {
    if let Err(error) = run_once(server, decode(params)?).await {
        server
            .editor
            .say(MessageType::WARNING, format!("{error:#}"))
            .await;
    }
    Ok(())
}

fn decode(params: ExecuteCommandParams) -> jsonrpc::Result<Argument> {
    let malformed =
        |cause: String| jsonrpc::Error::invalid_params(format!("{}: {cause}", params.command));
    let Some(Value::Object(mut fields)) = params.arguments.into_iter().next() else {
        return Err(malformed("its argument must be an object".into()));
    };
    let name = params.command.strip_prefix(PREFIX).unwrap_or_default();
    fields.insert("command".into(), name.into());
    serde_json::from_value(fields.into()).map_err(|error| malformed(error.to_string()))
}

async fn run_once(server: &Server, argument: Argument) -> anyhow::Result<()> {
    if !argument.command.edits() {
        return run(server, argument).await;
    }
    let version = (server.view(&argument.uri)).and_then(|it| it.snapshot.source.version);
    let Some(_running) = server.clicks.start(&argument, version) else {
        return Ok(());
    };
    let command = Box::pin(run(server, argument.clone()));
    edits::COMMAND_GIVEN.scope(Instant::now(), command).await?;
    *server.clicks.last_done.lock() = Some(argument.clone());
    Ok(())
}

async fn run(server: &Server, argument: Argument) -> anyhow::Result<()> {
    let view = || {
        let view = server
            .view(&argument.uri)
            .context("The file is no longer open.")?;
        let is_same =
            argument.version.is_none() || argument.version == view.snapshot.source.version;
        is_same.then_some(view).context(CHANGED)
    };
    match argument.command {
        Command::ApplyPass(pass) => apply::alone(view()?, pass).await,
        Command::ApplyUpTo(pass) => apply::up_to(view()?, pass).await,
        Command::RunPasses { passes, function } => apply::passes(view()?, passes, function).await,
        Command::ApplyToScop(scop) => apply::to_scop(view()?, scop).await,
        Command::ShowDiff(pass) => show::diff(view()?, pass).await,
        Command::ShowFinding(finding) => show::finding(view()?, finding).await,
        Command::Reduce(fault) => investigate::reduce(view()?, fault).await,
        Command::ReduceWithTest(at) => investigate::reduce_with_test(view()?, at).await,
        Command::Bisect(at) => investigate::bisect(view()?, at).await,
        Command::DebugRun {
            pipeline,
            input,
            run,
        } => investigate::debug(view()?, pipeline, input, run).await,
        Command::AllowPlugin { path } => trust::ask(server, &path).await,
        Command::AllowLlvm { path, allowed } => trust::allow_llvm(server, &path, allowed),
        Command::UpdateChecks {} => update_checks::update(view()?).await,
        Command::CreateFile { name, text, edits } => {
            create_file::create(view()?, &name, &text, edits).await
        }
        Command::Copy { text } => server.editor.copy(&text).await,
    }
}

/// Runs the slow part of a command under a progress bar.
async fn cancellable<T>(
    view: &View,
    title: &str,
    work: impl Future<Output = anyhow::Result<T>>,
) -> anyhow::Result<T> {
    let with_bar = async |_bar| work.await;
    view.server
        .with_progress(title, with_bar)
        .await
        .context("Cancelled.")?
}
