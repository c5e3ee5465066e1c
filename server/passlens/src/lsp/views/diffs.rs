//! Answers the requests that rerun a pipeline for its IR: the diff of a step, and that of two
//! pipelines.

use passlens_ide::pipeline::{self, llc_flags};
use passlens_ide::run::Replay;
use passlens_ide::trace::RunView;
use passlens_ide::views::{self, Filter, Tree};
use passlens_ide::wording::cut_to;
use passlens_ide::{Comparison, Freshness, MarkedText, Snapshot, ir};
use passlens_protocol::SnapshotLanguage;
use passlens_syntax::{Invocation, Tool};
use tower_lsp::jsonrpc::Result;

use crate::lsp::messages::{
    CompareParams, Diff, DiffParams, OtherPipeline, Target, request_failed,
};
use crate::lsp::server::{Server, off_thread};
use crate::lsp::snapshot::DocumentSnapshot;

const GONE: &str = "The pipeline no longer has this run.";

pub async fn diff(server: &Server, source: DiffParams) -> Result<Diff> {
    Ok(server.editor.diff(&step_comparison(server, &source).await?))
}

pub async fn compare(server: &Server, params: CompareParams) -> Result<Diff> {
    let CompareParams { target, other } = params;
    let first = Compared::of(server, &target)?;
    let second = match &other {
        OtherPipeline::Target(other) => Compared::of(server, other)?,
        OtherPipeline::Text(text) => Compared::of(server, &target)?.varied(text)?,
    };
    let (before, after) =
        tokio::try_join!(first.output(server, &second), second.output(server, &first))?;
    let title = format!("{} ↔ {}", before.name, after.name);
    let mut comparison = Comparison {
        title,
        before,
        after,
    };
    let server = server.clone();
    Ok(off_thread(move || {
        let Comparison { before, after, .. } = &mut comparison;
        if [before.language, after.language] == [SnapshotLanguage::Ir; 2] {
            after.text = ir::renumbered_module(&before.text, &after.text);
        }
        views::abridge(&mut comparison);
        server.editor.diff(&comparison)
    })
    .await)
}

/// Finds the pass runs that must be replayed to show a step.
pub async fn replay_of(server: &Server, source: &DiffParams) -> Result<(DocumentSnapshot, Replay)> {
    let doc = current(server, &source.target).await?;
    let replay = run_of(&doc, &source.target).and_then(|view| {
        let step = Tree::new(view, &Filter::default()).step_with_id(&source.id)?;
        Some(Replay::of_step(view, step.node.ends()))
    });
    let replay = replay.ok_or_else(|| request_failed(GONE))?;
    Ok((doc, replay))
}

/// Returns the IR before and after a step. A pass that did not finish has its input on both sides.
pub async fn step_comparison(server: &Server, source: &DiffParams) -> Result<Comparison> {
    let (doc, replay) = replay_of(server, source).await?;
    let view = run_of(&doc, &source.target).ok_or_else(|| request_failed(GONE))?;
    let outcome = server.replays.get(&server.engine, view, &replay).await;
    let outcome = outcome.map_err(request_failed)?;
    let function = source.function.clone().filter(|name| {
        let all = Filter::default();
        let tree = Tree::new(view, &all);
        let step = tree.step_with_id(&source.id);
        step.is_some_and(|it| tree.can_change(&it.node, name))
    });
    let comparison = off_thread(move || {
        let mut comparison = replay.comparison(&outcome)?;
        if comparison.after.text.is_empty() {
            comparison.title += " (the pass did not finish)";
            comparison.after.text = comparison.before.text.clone();
            comparison.after.language = comparison.before.language;
        }
        if !function.is_some_and(|name| views::keep_function(&mut comparison, &name)) {
            views::abridge(&mut comparison);
        }
        Some(comparison)
    });
    comparison.await.ok_or_else(|| request_failed(GONE))
}

/// Waits until the target has a run on its current text, since a replay numbers its pass runs as
/// that one does.
async fn current(server: &Server, target: &Target) -> Result<DocumentSnapshot> {
    loop {
        let doc = document_of(server, target)?;
        let pipeline_run = doc.snapshot.pipeline_run(target.pipeline, target.input);
        if doc.snapshot.settled || pipeline_run.is_some_and(|it| it.freshness == Freshness::Current)
        {
            return Ok(doc);
        }
        server.engine.settled(&doc.snapshot.source.path).await;
    }
}

/// One side of a comparison.
struct Compared {
    snapshot: Snapshot,
    target: Target,
    /// This is the target's command, with any changes that the user typed.
    command: Invocation,
}

impl Compared {
    fn of(server: &Server, target: &Target) -> Result<Self> {
        let snapshot = document_of(server, target)?.snapshot;
        let written = snapshot.pipelines.get(target.pipeline);
        let written =
            written.ok_or_else(|| request_failed("The file no longer has this pipeline."));
        Ok(Self {
            command: Invocation::clone(&written?.invocation),
            target: target.clone(),
            snapshot,
        })
    }

    fn varied(mut self, typed: &str) -> Result<Self> {
        self.command = pipeline::varied(&self.command, typed).map_err(request_failed)?;
        Ok(self)
    }

    /// Returns what the command makes of its input. Two `llc` commands are named by the flags in
    /// which they differ, since they tend to start alike.
    async fn output(&self, server: &Server, other: &Self) -> Result<MarkedText> {
        let (command, target) = (&self.command, &self.target);
        let is_llc = command.tool == Tool::Llc;
        let name = match is_llc && other.command.tool == Tool::Llc {
            true => format!(
                "llc {}",
                llc_flags::not_in(command, &other.command).join(" ")
            ),
            false => views::pipeline_text(command),
        };
        let name = cut_to(name.trim_end(), 40);
        let text = async {
            let session = (server.engine).session(&self.snapshot, target.pipeline, target.input);
            let mut session = session.await?;
            if is_llc {
                session = session.with_flags(llc_flags::for_text(command));
            }
            session.transform(&command.pipeline.text, None).await
        };
        let text = text.await.map_err(request_failed)?;
        Ok(match is_llc {
            true => MarkedText::of_llc_output(name, text),
            false => MarkedText::new(name, text),
        })
    }
}

pub(super) fn document_of(server: &Server, target: &Target) -> Result<DocumentSnapshot> {
    let doc = server.document(&target.uri);
    doc.ok_or_else(|| request_failed("The file is no longer open."))
}

fn run_of<'a>(doc: &'a DocumentSnapshot, target: &Target) -> Option<RunView<'a>> {
    RunView::of_whole_module(&doc.snapshot, target.pipeline, target.input)
}
