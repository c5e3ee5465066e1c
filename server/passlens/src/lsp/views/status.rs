//! Tells the editor's views when to refresh, which LLVM is in use, and which others are installed.

use std::path::Path;

use passlens_engine::EngineEvent;
use passlens_ide::{Llvm, LlvmSelection, toolchain};
use passlens_worker::{BUNDLED, WorkerSource};
use tower_lsp::jsonrpc::Result;

use crate::lsp::messages::*;
use crate::lsp::server::{Server, off_thread};

pub async fn announce(server: &Server, event: &EngineEvent) {
    let (editor, engine) = (&server.editor, &server.engine);
    match event {
        _ if !editor.support().extension.views => {}
        EngineEvent::LlvmChanged => editor.notify::<StatusChanged>(status(&engine.llvm())).await,
        _ => editor.notify::<Changed>(NoParams {}).await,
    }
}

pub async fn toolchains(_: &Server, _: Option<NoParams>) -> Result<Vec<InstalledLlvm>> {
    Ok(off_thread(|| {
        let installed = passlens_worker::LlvmInstall::all_on_path().into_iter();
        let installed = installed.map(|it| InstalledLlvm {
            version: Some(it.version),
            llvm_config: Some(it.config),
        });
        let bundled = WorkerSource::choose(Some(Path::new(BUNDLED))).ok();
        let bundled = bundled.map(|_| InstalledLlvm::default());
        installed.chain(bundled).collect()
    })
    .await)
}

/// Returns the status of the LLVM of one pipeline, or else of the document's own text.
pub async fn llvm(server: &Server, query: LlvmParams) -> Result<Option<DocumentLlvm>> {
    let answer = server.read(&query.uri, move |doc| {
        let snapshot = &doc.snapshot;
        let invocations = || snapshot.pipelines.iter().map(|it| &it.invocation);
        let chosen = query.pipeline.and_then(|it| invocations().nth(it));
        let mut followed =
            (chosen.into_iter().chain(invocations())).filter(|it| it.unsupported.is_none());
        let name = followed.next().and_then(|it| it.program.clone());
        let program = snapshot.programs.get(&name)?;
        let offers = match &program.selection {
            LlvmSelection::NotAllowed { configs, .. } => &configs[..],
            _ => &[],
        };
        Some(DocumentLlvm {
            status: status(&program.llvm),
            fallback: toolchain::fallback_message(name.as_deref(), program),
            offers: offers.iter().map(|it| it.display().to_string()).collect(),
        })
    });
    answer.await
}

fn status(llvm: &Llvm) -> LlvmStatus {
    let mut status = LlvmStatus::default();
    match llvm {
        Llvm::Pending => {}
        Llvm::Unavailable(problem) => status.problem = Some(problem.to_string()),
        Llvm::Ready { ready, origin, .. } => {
            status.llvm = Some(RunningLlvm {
                version: ready.version.clone(),
                llvm_config: origin.as_ref().map(|it| it.display().to_string()),
                assertions: ready.assertions,
                polly: ready.polly,
            });
        }
    }
    status
}
