//! The requests that run a pipeline again for its IR: a step's diff, and two pipelines compared.

use passlens_ide::run::Replay;
use passlens_ide::views::{self, Filter, Tree};
use passlens_ide::{Comparison, Freshness, MarkedText, ir};
use serde::Deserialize;
use serde_json::Value;
use tower_lsp::jsonrpc::Result;

use super::replays::replayed;
use super::{Target, failed};
use crate::lsp::convert::View;
use crate::lsp::server::{Server, off_thread};

const GONE: &str = "The pipeline no longer has this run.";

/// A node of the tree, cut down to `function` if that is given and the node can change it.
#[derive(Deserialize)]
pub struct StepSource {
    pub target: Target,
    id: String,
    function: Option<String>,
}

#[derive(Deserialize)]
pub struct Pair {
    target: Target,
    other: Other,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Other {
    Written(Target),
    /// It runs on the first one's input, under its flags.
    Text(String),
}

pub async fn diff(server: &Server, source: StepSource) -> Result<Value> {
    Ok(server.editor.diff(&around(server, &source).await?))
}

pub async fn compare(server: &Server, Pair { target, other }: Pair) -> Result<Value> {
    let second = match &other {
        Other::Written(other) => output(server, other, None),
        Other::Text(text) => output(server, &target, Some(text)),
    };
    let (before, after) = tokio::try_join!(output(server, &target, None), second)?;
    let title = format!("{} ↔ {}", before.name, after.name);
    let mut comparison = Comparison {
        title,
        before,
        after,
    };
    let server = server.clone();
    Ok(off_thread(move || {
        comparison.after.text =
            ir::renumbered_module(&comparison.before.text, &comparison.after.text);
        views::abridge(&mut comparison);
        server.editor.diff(&comparison)
    })
    .await)
}

/// The runs to repeat for a step.
pub async fn replay_of(server: &Server, source: &StepSource) -> Result<(View, Replay)> {
    let view = current(server, &source.target).await?;
    let replay = source.target.tried(&view).and_then(|tried| {
        let step = Tree::new(tried, &Filter::default()).step_with_id(&source.id)?;
        Some(Replay::of_step(tried, step.node.ends()))
    });
    let replay = replay.ok_or_else(|| failed(GONE))?;
    Ok((view, replay))
}

/// The IR before and after a step. A pass that did not end has its input on both sides.
pub async fn around(server: &Server, source: &StepSource) -> Result<Comparison> {
    let (view, replay) = replay_of(server, source).await?;
    let tried = source.target.tried(&view).ok_or_else(|| failed(GONE))?;
    let outcome = replayed(server, tried, &replay).await.map_err(failed)?;
    let function = source.function.clone().filter(|name| {
        let all = Filter::default();
        let tree = Tree::new(tried, &all);
        let step = tree.step_with_id(&source.id);
        step.is_some_and(|it| tree.can_change(&it.node, name))
    });
    let comparison = off_thread(move || {
        let mut comparison = replay.comparison(&outcome)?;
        if comparison.after.text.is_empty() {
            comparison.title += " (no IR came out)";
            comparison.after.text = comparison.before.text.clone();
        }
        if !function.is_some_and(|name| views::keep_function(&mut comparison, &name)) {
            views::abridge(&mut comparison);
        }
        Some(comparison)
    });
    comparison.await.ok_or_else(|| failed(GONE))
}

/// A replay numbers its runs as the run on the newest text does, so an older one will not do.
async fn current(server: &Server, target: &Target) -> Result<View> {
    loop {
        let view = target.view(server)?;
        let trial = view.snapshot.trial(target.pipeline, target.input);
        if view.snapshot.settled || trial.is_some_and(|it| it.freshness == Freshness::Current) {
            return Ok(view);
        }
        view.settled().await;
    }
}

/// What the target's pipeline, or `passes` in its place, makes of the target's input.
async fn output(server: &Server, target: &Target, passes: Option<&str>) -> Result<MarkedText> {
    let snapshot = target.view(server)?.snapshot;
    let written = snapshot.pipelines.get(target.pipeline);
    let invocation = &written
        .ok_or_else(|| failed("The pipeline is gone."))?
        .invocation;
    let name = passes.map_or_else(|| views::pipeline_text(invocation), str::to_owned);
    let session = server
        .engine
        .session(&snapshot, target.pipeline, target.input)
        .await;
    let passes = passes.unwrap_or(&invocation.pipeline.text);
    let text = session
        .map_err(failed)?
        .transform(passes, None)
        .await
        .map_err(failed)?;
    let mut short: String = name.chars().take(40).collect();
    short += if short == name { "" } else { "…" };
    Ok(MarkedText::new(short, text))
}
