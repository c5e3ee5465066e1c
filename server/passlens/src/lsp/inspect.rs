//! Asks the worker for the parts of hovers and inlay hints that are computed only on request.

use std::time::Duration;

use futures::{StreamExt, future, stream};
use passlens_engine::limits;
use passlens_ide::inspect::{self, InspectTarget};
use passlens_ide::trace::RunView;
use passlens_ide::{HintKind, Hover, InlayHint, IrFile, Llvm, Snapshot};
use passlens_syntax::{Span, Tool};
use tokio::time::timeout;

use super::server::Server;
use super::settings::InlayHints;
use super::snapshot::DocumentSnapshot;
use super::waiting;

/// After this time, the request is answered with what the text alone tells.
const MAX_WAIT: Duration = Duration::from_secs(5);
const MAX_PIPELINES: usize = 3;
const PARALLEL_JOBS: usize = 2;

/// Holds a snapshot, and the indices of a pipeline and of its input that is the file under the
/// cursor.
type RunOnFile = (Snapshot, usize, usize);

pub async fn hover(server: &Server, doc: &DocumentSnapshot, offset: u32) -> Option<Hover> {
    let file = analysable(&doc.snapshot)?;
    let inspected = InspectTarget::at(file, offset)?;
    let function = inspected.question.place.function;
    let facts = async {
        inspected.has_analyses().then_some(())?;
        let facts =
            (server.inspections).get(&server.engine, &doc.snapshot, inspected.question.clone());
        timeout(MAX_WAIT, facts).await.ok()?.ok()
    };
    let runs = match inspected.has_history() {
        true => runs_on(server, doc, file).await,
        false => Vec::new(),
    };
    let histories = future::join_all(runs.iter().map(async |(snapshot, pipeline, input)| {
        let view = RunView::of_whole_module(snapshot, *pipeline, *input)?;
        let followed = server.follower.one_function(&server.engine, view, function);
        Some((view, timeout(MAX_WAIT, followed).await.ok()??))
    }));
    let (facts, histories) = future::join(facts, histories).await;
    let followed = histories.iter().flatten().map(|(view, followed)| RunView {
        outcome: &followed.outcome,
        only_function: followed.extracted_function.as_deref(),
        input: file,
        ..*view
    });
    let facts = facts.unwrap_or_default();
    inspected.hover(file, &facts, &Vec::from_iter(followed))
}

/// Nothing is computed for a kind of hint that is turned off.
pub async fn hints(
    server: &Server,
    doc: &DocumentSnapshot,
    visible: Span,
    shown: &InlayHints,
) -> Vec<InlayHint> {
    let Some(file) = analysable(&doc.snapshot) else {
        return Vec::new();
    };
    let mut hints = Vec::new();
    let work = async {
        if shown.has(HintKind::LoopDepth) || shown.has(HintKind::TripCount) {
            let questions = stream::iter(inspect::loop_questions(file, visible));
            let answers =
                questions.map(|it| server.inspections.get(&server.engine, &doc.snapshot, it));
            let mut answers = answers.buffered(PARALLEL_JOBS);
            while let Some(answer) = answers.next().await {
                hints.extend(inspect::loop_hints(file, &answer.unwrap_or_default()));
            }
        }
        shown.has(HintKind::Remarks).then_some(())?;
        let (snapshot, pipeline, input) = runs_on(server, doc, file).await.into_iter().next()?;
        let view = RunView::of_whole_module(&snapshot, pipeline, input)?;
        let outcome = &server.follower.all_functions(&server.engine, view).await?;
        let input = file;
        hints.extend(inspect::remark_hints(
            RunView {
                outcome,
                input,
                ..view
            },
            visible,
        ));
        Some(())
    };
    let _ = timeout(MAX_WAIT, work).await;
    hints.retain(|it| visible.touches(it.offset));
    hints
}

fn analysable(snapshot: &Snapshot) -> Option<&IrFile> {
    let is_ready = matches!(snapshot.llvm, Llvm::Ready { .. });
    snapshot
        .standalone_ir()
        .filter(|_| is_ready && snapshot.not_analysed.is_none())
}

/// Lists the runs of `opt` on this text: its own first, then those of other open documents. No
/// instruction is followed through `llc`, where it has no history after instruction selection.
async fn runs_on(server: &Server, doc: &DocumentSnapshot, file: &IrFile) -> Vec<RunOnFile> {
    let is_this = |it: &IrFile| {
        it.source.path == file.source.path && it.tree.token_hash() == file.tree.token_hash()
    };
    let open = server.editable_documents();
    let others = open.into_iter().filter(|it| it.snapshot.ir().is_none());
    let mut runs = Vec::new();
    for mut doc in Vec::from_iter([doc.clone()].into_iter().chain(others)) {
        let has_opt = doc.snapshot.first_opt_pipeline().is_some();
        if !has_opt || doc.snapshot.source_of(&file.source.path).is_none() {
            continue;
        }
        // A request about a large module does not wait for its pipeline.
        if file.text().len() < limits::LARGE_MODULE {
            doc = waiting::briefly_for_results(server, doc).await;
        }
        let pipelines = doc.snapshot.pipelines.iter().enumerate();
        for (index, pipeline) in pipelines.filter(|it| it.1.invocation.tool == Tool::Opt) {
            let mut pipeline_runs = pipeline.runs.iter();
            let input = pipeline_runs.position(|it| it.input.as_ref().is_ok_and(is_this));
            runs.extend(input.map(|input| (doc.snapshot.clone(), index, input)));
        }
    }
    runs.truncate(MAX_PIPELINES);
    runs
}
