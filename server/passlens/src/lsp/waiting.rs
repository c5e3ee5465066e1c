//! Waits for LLVM's results on behalf of a request.
//!
//! No wait returns results of a newer text, since the request was about the old one.

use std::time::Duration;

use anyhow::Context;
use passlens_engine::ProgressKind;
use passlens_ide::Llvm;
use tokio::time::timeout;

use super::documents::CHANGED;
use super::server::Server;
use super::snapshot::DocumentSnapshot;

/// After this time, an answer that is marked as out of date is better than none.
const SHORT_WAIT: Duration = Duration::from_secs(3);

/// Waits a short time for all results of this text, unless they are known to be slow.
pub async fn briefly_for_results(server: &Server, doc: DocumentSnapshot) -> DocumentSnapshot {
    let path = &doc.snapshot.source.path;
    let work = [
        ProgressKind::Pipelines(path.to_path_buf()),
        ProgressKind::WorkerBuild,
    ];
    if doc.snapshot.settled || work.iter().any(|it| server.progress.is_slow(it)) {
        return doc;
    }
    let _ = timeout(SHORT_WAIT, server.engine.settled(path)).await;
    server.refreshed(&doc).unwrap_or(doc)
}

/// Waits a short time for the document's LLVMs to list their passes, unless a worker is being
/// built.
pub async fn briefly_for_llvm(server: &Server, doc: DocumentSnapshot) -> DocumentSnapshot {
    let mut llvms = doc.snapshot.programs.values().map(|it| &it.llvm);
    if !llvms.any(|it| matches!(it, Llvm::Pending))
        || server.progress.is_slow(&ProgressKind::WorkerBuild)
    {
        return doc;
    }
    let mut snapshot = doc.snapshot.clone();
    let _ = timeout(SHORT_WAIT, server.engine.wait_for_llvms(&mut snapshot)).await;
    server.refreshed(&doc).unwrap_or(doc)
}

/// Waits for all results of this text, under a progress bar with which the user can cancel.
pub async fn for_results(
    server: &Server,
    doc: DocumentSnapshot,
) -> anyhow::Result<DocumentSnapshot> {
    let wait = async {
        let snapshot = server.engine.settled(&doc.snapshot.source.path).await;
        snapshot.filter(|it| doc.has_text_of(it)).context(CHANGED)
    };
    let snapshot = (server.progress)
        .cancellable("Waiting for the pipeline", wait)
        .await?;
    Ok(DocumentSnapshot { snapshot, ..doc })
}

/// Waits for the document's LLVMs to list their passes.
pub async fn for_llvm(server: &Server, doc: DocumentSnapshot) -> anyhow::Result<DocumentSnapshot> {
    let mut snapshot = doc.snapshot.clone();
    server.engine.wait_for_llvms(&mut snapshot).await?;
    server.refreshed(&doc).context(CHANGED)
}
