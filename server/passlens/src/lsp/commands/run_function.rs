//! Runs one function on the user's arguments, and shows its values as inlay hints.

use anyhow::{Context, anyhow, ensure};
use lsp_types::MessageType;
use passlens_ide::miscompile::{argument_template, evaluation_hints, evaluation_summary};
use passlens_protocol::{Evaluate, Evaluation, Request};

use crate::lsp::messages::InputParams;
use crate::lsp::server::Server;
use crate::lsp::snapshot::DocumentSnapshot;

pub async fn run(
    server: &Server,
    doc: DocumentSnapshot,
    name: &str,
    arguments: Option<String>,
) -> anyhow::Result<()> {
    let file = doc
        .snapshot
        .standalone_ir()
        .context("Functions run in a file of IR.")?;
    let function = file.tree.function_named(name);
    let function = function.with_context(|| format!("This file does not define {name}."))?;
    let template = argument_template(function);
    let arguments = match arguments {
        Some(arguments) => arguments,
        None if template.is_empty() => template,
        None => {
            ensure!(
                server.editor.support().extension.input,
                "This editor cannot ask for arguments. Pass them as `arguments` in the command's \
                 argument."
            );
            let parameters = function.parameters().map(|it| it.text(file.text()));
            let question = InputParams {
                title: format!("Run {name}"),
                prompt: format!(
                    "Constants for {}. `_` makes a value up, also for a pointer.",
                    Vec::from_iter(parameters).join(", ")
                ),
                value: template,
            };
            let Some(arguments) = server.editor.input(question).await? else {
                return Ok(());
            };
            arguments
        }
    };

    let request = Request::Evaluate(Evaluate {
        function: function.position(),
        arguments,
    });
    let session = server.engine.session_without_flags(file).await?;
    let evaluation: Result<Evaluation, String> = session.request(&request, None).await?;
    let evaluation = evaluation.map_err(|reason| anyhow!(reason))?;
    let hints = evaluation_hints(function, &evaluation);
    *server.shown_values.lock() = Some((doc.snapshot.source.clone(), hints));
    server.editor.refresh();
    let summary = evaluation_summary(function, &evaluation);
    server.editor.show_message(MessageType::INFO, summary).await;
    Ok(())
}
