//! "Update CHECK lines": asks before a shell runs anything, and makes one edit of the new checks.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use lsp_types::MessageType;
use passlens_engine::{CheckUpdate, find_update_script};
use passlens_ide::check_lines::update;

use super::{CHANGED, cancellable};
use crate::lsp::convert::View;

const TITLE: &str = "Update CHECK lines";
const RUN: &str = "Run";
const CANCEL: &str = "Cancel";

pub async fn update(view: View) -> anyhow::Result<()> {
    // Which RUN lines count can depend on what the LLVM has.
    let engine = &view.server.engine;
    engine.describe_llvms(&mut view.snapshot.clone()).await?;
    let view = view.refreshed().context(CHANGED)?;
    let (server, source) = (&view.server, &view.snapshot.source);
    let script = script(&view).await?;
    let update = CheckUpdate::new(&server.engine, &view.snapshot, script.as_deref())?;

    let commands = update.shell_commands();
    if !commands.is_empty() {
        let question = format!(
            "To update the CHECK lines, a shell must run these commands from {}. They can do \
             anything that you can. Run them?\n\n{}",
            source.name(),
            Vec::from_iter(commands.iter().map(|it| format!("$ {}", visible(it)))).join("\n")
        );
        let answer = (server.editor).ask(MessageType::WARNING, &question, &[CANCEL, RUN]);
        if answer.await.as_deref() != Some(RUN) {
            return Ok(());
        }
    }

    let updated = cancellable(&view, TITLE, async { Ok(Box::pin(update.run()).await?) }).await?;

    let edits = update::edits_to(source, &updated.text);
    let is_unchanged = edits.is_empty();
    let outcome = match is_unchanged {
        true => "The CHECK lines did not change.",
        false => {
            view.edit(TITLE, source, edits).await?;
            "The CHECK lines were updated."
        }
    };
    if !updated.warnings.is_empty() {
        let message = format!("{outcome}\n{}", updated.warnings.join("\n"));
        server.editor.say(MessageType::WARNING, message).await;
    } else if is_unchanged {
        let message = "The CHECK lines are up to date.";
        server.editor.say(MessageType::INFO, message).await;
    }
    Ok(())
}

/// None if passlens is to write the checks itself, as it does in a workspace that is not trusted.
async fn script(view: &View) -> anyhow::Result<Option<PathBuf>> {
    let (is_trusted, chosen) = {
        let settings = view.server.settings.lock();
        (settings.is_trusted(), settings.update_test_checks())
    };
    match chosen {
        _ if !is_trusted => Ok(None),
        Some(script) => {
            ensure!(
                script.is_file(),
                "There is no script at {}. Correct or clear the setting passlens.updateTestChecks.",
                script.display()
            );
            Ok(Some(script))
        }
        None => {
            let toolchain = view.server.engine.toolchain_of(&view.snapshot, 0).await?;
            let llvm = toolchain.origin.llvm().map(|it| &*it.bindir);
            let mut places = std::iter::once(&*view.snapshot.source.path).chain(llvm);
            Ok(places.find_map(find_update_script))
        }
    }
}

/// Spells out each character that could hide a part of the command from the reader.
fn visible(command: &str) -> String {
    let spell = |it: char| match it {
        ' '..='~' => it.to_string(),
        _ => it.escape_default().to_string(),
    };
    command.chars().map(spell).collect()
}
