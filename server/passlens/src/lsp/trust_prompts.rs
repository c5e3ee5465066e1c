//! Asks the user whether a plugin or an LLVM that a file names may be used.

use std::path::Path;

use anyhow::{Context, ensure};
use lsp_types::MessageType;
use passlens_engine::real_llvm_config;
use passlens_ide::{Blocked, LlvmSelection, Snapshot, toolchain};

use super::server::Server;
use super::trust::Trust;

const ALLOW: &str = "Allow";
const REFUSE: &str = "Don't Allow";
const USE: &str = "Use This LLVM";
const DO_NOT_USE: &str = "Don't Use";

pub fn ask_about_new_plugins(server: &Server, snapshot: &Snapshot) {
    for pipeline_run in snapshot.pipelines.iter().flat_map(|it| &it.runs) {
        let Some(Blocked::Untrusted(path)) = &pipeline_run.blocked else {
            continue;
        };
        let Ok(path) = path.canonicalize() else {
            continue;
        };
        if server.is_trusted() && server.trust.lock().plugins.is_new(&path) {
            in_background(server, |server| async move {
                ask_about_plugin(&server, &path).await
            });
        }
    }
}

/// If a checkout has several builds, this offers the most recent one. The quick fixes offer all.
pub fn offer_new_llvms(server: &Server, snapshot: &Snapshot) {
    for (name, program) in snapshot.programs.iter() {
        let LlvmSelection::NotAllowed {
            configs,
            was_declined: false,
        } = &program.selection
        else {
            continue;
        };
        let is_trusted = server.is_trusted();
        let mut trust = server.trust.lock();
        // A rebuild changes the order, which is no reason to ask again.
        let new = configs
            .iter()
            .filter(|it| is_trusted && trust.llvms.is_new(it));
        let Some(config) = Vec::from_iter(new).first().copied().cloned() else {
            continue;
        };
        let question = format!(
            "{} {} the LLVM in {}. Use it? passlens then runs that LLVM's programs, which can do \
             anything that you can.",
            snapshot.source.name(),
            match name {
                Some(_) => "names",
                None => "lies in a checkout that has",
            },
            toolchain::install_folder(&config).display()
        );
        in_background(server, |server| async move {
            let answer = (server.editor).ask(MessageType::INFO, &question, &[DO_NOT_USE, USE]);
            match answer.await {
                Some(answer) => allow_llvm(&server, &config, answer == USE),
                None => Ok(()),
            }
        });
    }
}

pub async fn ask_about_plugin(server: &Server, path: &Path) -> anyhow::Result<()> {
    ensure!(
        server.is_trusted(),
        "No plugin can be allowed until this workspace is trusted."
    );
    let path = path
        .canonicalize()
        .with_context(|| format!("Cannot find {}", path.display()))?;
    let question = format!(
        "Load the pass plugin {}? It can do anything that you can.",
        path.display()
    );
    let answer = (server.editor).ask(MessageType::WARNING, &question, &[REFUSE, ALLOW]);
    match answer.await {
        Some(answer) => remember(server, |it| it.plugins.record(path, answer == ALLOW)),
        None => Ok(()),
    }
}

pub fn allow_llvm(server: &Server, config: &Path, allowed: bool) -> anyhow::Result<()> {
    ensure!(
        server.is_trusted() || !allowed,
        "No LLVM can be allowed until this workspace is trusted."
    );
    let real = real_llvm_config(config);
    let real = real.with_context(|| format!("Cannot find {}", config.display()))?;
    remember(server, |it| it.llvms.record(real, allowed))
}

fn remember(
    server: &Server,
    record: impl FnOnce(&mut Trust) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let stored = record(&mut server.trust.lock());
    server.configure_engine();
    stored.context("The answer holds only until the server ends")
}

/// A question may stay unanswered for good, so nothing waits for it.
fn in_background<F>(server: &Server, question: impl FnOnce(Server) -> F)
where
    F: Future<Output = anyhow::Result<()>> + Send + 'static,
{
    let (server, question) = (server.clone(), question(server.clone()));
    tokio::spawn(async move {
        if let Err(error) = question.await {
            let message = format!("{error:#}");
            server
                .editor
                .show_message(MessageType::WARNING, message)
                .await;
        }
    });
}
