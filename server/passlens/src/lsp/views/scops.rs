//! Detects the SCoPs for a control-flow graph, in the same text that the graph shows.

use passlens_engine::Session;
use passlens_ide::run::{ApplySpec, Replay};
use passlens_ide::{BlockGroup, IrFile, Snapshot, polly};
use passlens_protocol::{Job, TraceLevel};

use crate::lsp::server::Server;

/// Detects SCoPs with the flags of the first pipeline that runs Polly on `file`, if there is one.
pub async fn as_written(server: &Server, file: &IrFile, function: &str) -> Option<Vec<BlockGroup>> {
    let (snapshot, pipeline) = server.editable_documents().into_iter().find_map(|doc| {
        let snapshot = doc.snapshot;
        let runs_on_file = |index: &usize| {
            let pipeline_runs = &snapshot.pipelines[*index].runs;
            let mut inputs = pipeline_runs.iter().flat_map(|it| &it.input);
            polly::is_used(&snapshot, *index) && inputs.any(|it| it.source.path == file.source.path)
        };
        let pipeline = (0..snapshot.pipelines.len()).find(runs_on_file)?;
        Some((snapshot, pipeline))
    })?;
    let session = server.engine.session(&snapshot, pipeline, 0).await.ok()?;
    let session = session.with_text(file.text());
    detect(session, &snapshot, pipeline, function).await
}

/// Detects SCoPs before or after the runs of `replay`. It takes the whole module, on which they
/// depend.
pub async fn at_step(
    server: &Server,
    snapshot: &Snapshot,
    replay: &Replay,
    after: bool,
    function: &str,
) -> Option<Vec<BlockGroup>> {
    let pipeline = Some(replay.pipeline).filter(|&it| polly::is_used(snapshot, it))?;
    let session = server.engine.session(snapshot, pipeline, replay.input);
    let session = session.await.ok()?;
    let (first, last) = (replay.runs.first()?, replay.runs.last()?);
    let run = *if after { last } else { first };
    let passes = &snapshot.pipelines[pipeline].invocation.pipeline.text;
    let mut replayed = session.replay(passes, vec![run], true).await.ok()?;
    let taken = replayed.snapshots.pop()?;
    let text = taken.after.filter(|_| after).unwrap_or(taken.before);
    detect(session.with_text(text), snapshot, pipeline, function).await
}

async fn detect(
    session: Session,
    snapshot: &Snapshot,
    pipeline: usize,
    function: &str,
) -> Option<Vec<BlockGroup>> {
    let session = session.with_flags(ApplySpec::flags_without_passes(snapshot, pipeline));
    let llvm_info = snapshot.llvm_at(pipeline).llvm_info()?;
    let job = Job {
        watch: TraceLevel::Audit,
        only_function: Some(function.to_owned()),
        ..session.job(polly::detection_pipeline(llvm_info))
    };
    Some(polly::block_groups(&session.run(&job).await.ok()?))
}
