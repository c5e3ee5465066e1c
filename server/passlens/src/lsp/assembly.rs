//! Runs `llc` again for the assembly of one function.

use std::time::Duration;

use passlens_engine::{Error, limits};
use passlens_ide::run::FunctionAssembly;
use passlens_ide::{Hover, MarkedText, Snapshot};
use passlens_protocol::{Job, TraceLevel};
use tokio::time::timeout;

use super::server::Server;
use super::snapshot::DocumentSnapshot;
use super::waiting;

/// After this time, the hover is answered without the assembly.
const MAX_WAIT: Duration = Duration::from_secs(5);

/// Returns at once unless `offset` is on the name in a definition. In a large module, the hover
/// only points to the code action.
pub async fn hover(server: &Server, doc: &DocumentSnapshot, offset: u32) -> Option<Hover> {
    let wanted = FunctionAssembly::at(&doc.snapshot, offset)?;
    if doc.snapshot.text().len() >= limits::LARGE_MODULE {
        return Some(wanted.hover_without_text());
    }
    let doc = waiting::briefly_for_results(server, doc.clone()).await;
    match timeout(MAX_WAIT, text(server, &doc.snapshot, &wanted)).await {
        Ok(assembly) => Some(wanted.hover(&assembly.ok()??.text)),
        Err(_) => Some(wanted.hover_without_text()),
    }
}

/// Returns `None` if the pipeline run did not print the function.
pub async fn text(
    server: &Server,
    snapshot: &Snapshot,
    wanted: &FunctionAssembly,
) -> Result<Option<MarkedText>, Error> {
    let Some(run) = wanted.run(snapshot) else {
        return Ok(None);
    };
    let session = server.engine.session(snapshot, wanted.pipeline, 0).await?;
    let job = Job {
        watch: TraceLevel::Trace,
        snapshots: vec![run],
        ..session.job("")
    };
    Ok(wanted.text(&Box::pin(session.run(&job)).await?))
}
