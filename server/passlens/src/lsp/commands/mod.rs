//! Executes the commands of lenses and code actions.

mod apply;
mod create_file;
mod investigate;
mod mir_test;
mod run_function;
mod show;
mod update_checks;

use anyhow::Context;
use lsp_types::{ExecuteCommandParams, MessageType};
use passlens_ide::Command;
use passlens_ide::run::ApplySpec;

use tower_lsp::jsonrpc;

use super::command_argument::CommandArgument;
use super::documents::CHANGED;
use super::server::Server;
use super::trust_prompts;

/// A command that fails shows the reason to the user. Only a malformed command is an LSP error.
pub async fn execute(server: &Server, params: ExecuteCommandParams) -> jsonrpc::Result<()> {
    let argument = CommandArgument::decode(params)?;
    let command = Box::pin(run(server, argument.clone()));
    let result = match argument.command.edits() {
        true => {
            let version =
                (server.document(&argument.uri)).and_then(|it| it.snapshot.source.version);
            server.edits.run_once(&argument, version, command).await
        }
        false => command.await,
    };
    if let Err(error) = result {
        server
            .editor
            .show_message(MessageType::WARNING, format!("{error:#}"))
            .await;
    }
    Ok(())
}

async fn run(server: &Server, argument: CommandArgument) -> anyhow::Result<()> {
    let doc = || {
        let doc = server
            .document(&argument.uri)
            .context("The file is no longer open.")?;
        let is_same = argument.version.is_none() || argument.version == doc.snapshot.source.version;
        is_same.then_some(doc).context(CHANGED)
    };
    match argument.command {
        Command::ApplyPass(pass) => {
            apply::of_pipeline(server, doc()?, pass, ApplySpec::alone, false).await
        }
        Command::ApplyUpTo(pass) => {
            apply::of_pipeline(server, doc()?, pass, ApplySpec::up_to, true).await
        }
        Command::RunPasses { passes, function } => {
            apply::passes(server, doc()?, passes, function).await
        }
        Command::ApplyToScop(scop) => apply::to_scop(server, doc()?, scop).await,
        Command::ShowDiff(pass) => show::diff(server, doc()?, pass).await,
        Command::ShowFinding(finding) => show::finding(server, doc()?, finding).await,
        Command::ShowPair { function } => show::pair(server, doc()?, &function).await,
        Command::ShowAssembly { function } => show::assembly(server, doc()?, &function).await,
        Command::MakeMirTest {
            pipeline,
            input,
            run,
        } => mir_test::make(server, doc()?, pipeline, input, run).await,
        Command::RunFunction {
            function,
            arguments,
        } => run_function::run(server, doc()?, &function, arguments).await,
        Command::Reduce(fault) => investigate::reduce(server, doc()?, fault).await,
        Command::ReduceWithTest(at) => investigate::reduce_with_test(server, doc()?, at).await,
        Command::Bisect(at) => investigate::bisect(server, doc()?, at).await,
        Command::DebugRun {
            pipeline,
            input,
            run,
        } => investigate::debug(server, doc()?, pipeline, input, run).await,
        Command::AllowPlugin { path } => trust_prompts::ask_about_plugin(server, &path).await,
        Command::AllowLlvm { path, allowed } => trust_prompts::allow_llvm(server, &path, allowed),
        Command::UpdateChecks {} => update_checks::update(server, doc()?).await,
        Command::CreateFile { name, text, edits } => {
            create_file::create(server, doc()?, &name, &text, edits).await
        }
        Command::Copy { text } => server.editor.copy(&text).await,
    }
}
