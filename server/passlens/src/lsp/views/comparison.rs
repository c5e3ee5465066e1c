//! Answers the requests that compare the pass runs of two LLVMs, or of two pipelines.

use std::sync::Arc;

use passlens_engine::{Against, Engine, RunComparison, Settings};
use passlens_ide::compare::{Divergence, DivergenceEnd, Listing, subject};
use passlens_ide::wording::cut_to;
use passlens_ide::{Comparison, MarkedText, views};
use passlens_protocol::SnapshotLanguage;
use tower_lsp::jsonrpc::Result;

use super::diffs::document_of;
use crate::lsp::messages::*;
use crate::lsp::server::Server;

pub async fn compare_runs(server: &Server, params: CompareRunsParams) -> Result<ComparedRuns> {
    let Target {
        pipeline, input, ..
    } = params.target;
    let doc = document_of(server, &params.target)?;
    let written = doc
        .snapshot
        .pipelines
        .get(pipeline)
        .ok_or_else(|| request_failed("The file no longer has this pipeline."))?;
    let mut names = [
        views::pipeline_text(&written.invocation),
        params.passes.clone().unwrap_or_default(),
    ]
    .map(|it| cut_to(&it, 40));
    let mut against = Against {
        passes: params.passes,
        ..Against::default()
    };
    if let Some(config) = params.llvm_config {
        if !server.is_trusted() {
            return Err(request_failed(
                "This runs another LLVM, so the workspace must be trusted.",
            ));
        }
        let (engine, _) = Engine::new(Settings {
            llvm_config: Some(config),
            ..Settings::default()
        });
        against.llvm = Some(engine.toolchain().await.map_err(request_failed)?);
        let name = |llvm: &passlens_ide::Llvm| match llvm {
            passlens_ide::Llvm::Ready { ready, .. } => format!("LLVM {}", ready.version),
            _ => "LLVM".to_owned(),
        };
        names = [name(doc.snapshot.llvm_at(pipeline)), name(&engine.llvm())];
        if names[0] == names[1] {
            names[1] += " (other build)";
        }
    }
    let comparison = Box::pin(
        server
            .engine
            .compare(&doc.snapshot, pipeline, input, &against),
    )
    .await;
    let comparison = Arc::new(comparison.map_err(request_failed)?);
    let listing = Listing::of(comparison.outcomes());
    let side = |index: usize| {
        let failure = comparison.failures[index]
            .as_ref()
            .map(|it| format!("This side fails: {it}\n\n"));
        // A listing is no IR, and the editor shows assembly as plain text.
        MarkedText::new(
            &names[index],
            failure.unwrap_or_default() + &listing.texts[index],
        )
        .in_language(SnapshotLanguage::Assembly)
    };
    let (before, after) = (side(0), side(1));
    let added = [(&before, 0), (&after, 1)]
        .map(|(it, side)| (it.text.lines().count() - listing.texts[side].lines().count()) as u32);
    let difference = |it: &Divergence| RunDifference {
        title: title(&comparison, it),
        side: ["before", "after"][it.side],
        line: listing.line_of(it) + added[it.side],
    };
    let first = comparison.first();
    let answer = ComparedRuns {
        same: comparison.is_same,
        differences: comparison.divergences.iter().map(difference).collect(),
        first: comparison
            .divergences
            .iter()
            .position(|it| Some(it) == first),
        listing: server.editor.diff(&Comparison {
            title: format!("Pass runs: {} ↔ {}", names[0], names[1]),
            before,
            after,
        }),
    };
    *server.comparison.lock() = Some((comparison, names));
    Ok(answer)
}

pub async fn difference(server: &Server, params: DifferenceParams) -> Result<Diff> {
    let gone = || request_failed("This comparison is gone. Run it again.");
    let (comparison, names) = server.comparison.lock().clone().ok_or_else(gone)?;
    let at = comparison.divergences.get(params.index).ok_or_else(gone)?;
    let diff = Box::pin(comparison.diff(Some(at), [&names[0], &names[1]])).await;
    let mut diff = diff.map_err(request_failed)?;
    diff.title = format!("{}: {}", title(&comparison, at), diff.title);
    views::abridge(&mut diff);
    Ok(server.editor.diff(&diff))
}

fn title(comparison: &RunComparison, at: &Divergence) -> String {
    let outcome = comparison.outcomes()[at.side];
    let note = if at.end == DivergenceEnd::Converges {
        " (evened out later)"
    } else {
        ""
    };
    format!(
        "{} on {}{note}",
        outcome[outcome[at.run].pass].pass,
        subject(&at.function)
    )
}
