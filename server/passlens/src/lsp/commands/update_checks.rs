//! The command "Update CHECK lines", which asks the user before a shell runs anything.

use std::path::PathBuf;

use anyhow::ensure;
use lsp_types::MessageType;
use passlens_engine::{CheckUpdate, find_update_script, update_script_beside};
use passlens_ide::check_lines::update;

use crate::lsp::server::Server;
use crate::lsp::snapshot::DocumentSnapshot;
use crate::lsp::waiting;

const TITLE: &str = "Update CHECK lines";
const RUN: &str = "Run";
const CANCEL: &str = "Cancel";

pub async fn update(server: &Server, doc: DocumentSnapshot) -> anyhow::Result<()> {
    // Which RUN lines count can depend on what the LLVM has.
    let doc = waiting::for_llvm(server, doc).await?;
    let source = &doc.snapshot.source;
    let script = script(server, &doc).await?;
    let update = CheckUpdate::new(&server.engine, &doc.snapshot, script.as_deref())?;

    let commands = update.shell_commands();
    if !commands.is_empty() {
        let question = format!(
            "To update the CHECK lines, a shell must run these commands from {}. They can do \
             anything that you can. Run them?\n\n{}",
            source.name(),
            Vec::from_iter(
                commands
                    .iter()
                    .map(|it| format!("$ {}", escape_invisible(it)))
            )
            .join("\n")
        );
        let answer = (server.editor).ask(MessageType::WARNING, &question, &[CANCEL, RUN]);
        if answer.await.as_deref() != Some(RUN) {
            return Ok(());
        }
    }

    let updated = server
        .progress
        .cancellable(TITLE, async { Ok(Box::pin(update.run()).await?) })
        .await?;

    let edits = update::edits_to(source, &updated.text);
    let is_unchanged = edits.is_empty();
    let outcome = match is_unchanged {
        true => "The CHECK lines did not change.",
        false => {
            server.edit(&doc, TITLE, source, edits).await?;
            "The CHECK lines were updated."
        }
    };
    if !updated.warnings.is_empty() {
        let message = format!("{outcome}\n{}", updated.warnings.join("\n"));
        server
            .editor
            .show_message(MessageType::WARNING, message)
            .await;
    } else if is_unchanged {
        let message = "The CHECK lines are up to date.";
        server.editor.show_message(MessageType::INFO, message).await;
    }
    Ok(())
}

/// Finds LLVM's script for the test. With `None`, passlens writes the checks itself, as it always
/// does in an untrusted workspace.
async fn script(server: &Server, doc: &DocumentSnapshot) -> anyhow::Result<Option<PathBuf>> {
    let form = CheckUpdate::form(&doc.snapshot)?;
    if !server.is_trusted() {
        return Ok(None);
    }
    let chosen = server.settings.lock().update_test_checks();
    if let Some(chosen) = chosen {
        ensure!(
            chosen.is_file(),
            "There is no script at {}. Correct or clear the setting passlens.updateTestChecks.",
            chosen.display()
        );
        if let Some(script) = update_script_beside(&chosen, form) {
            return Ok(Some(script));
        }
    }
    let toolchain = server.engine.toolchain_of(&doc.snapshot, 0).await?;
    let llvm = toolchain.origin.llvm().map(|it| &*it.bindir);
    let mut places = std::iter::once(&*doc.snapshot.source.path).chain(llvm);
    Ok(places.find_map(|it| find_update_script(it, form)))
}

/// Escapes each character that could hide a part of the command from the reader.
fn escape_invisible(command: &str) -> String {
    let spell = |it: char| match it {
        ' '..='~' => it.to_string(),
        _ => it.escape_default().to_string(),
    };
    command.chars().map(spell).collect()
}
