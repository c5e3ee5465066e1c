//! Tells the views when to ask again, which LLVM is in use, and which others there are.

use std::path::{Path, PathBuf};

use lsp_types::Url;
use lsp_types::notification::Notification;
use passlens_engine::Event;
use passlens_ide::{Llvm, Selection, toolchain};
use passlens_worker::{BUNDLED, Origin};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;

use crate::lsp::server::{Server, off_thread};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Toolchain {
    /// None for the bundled LLVM, which tells its version only when it runs.
    version: Option<String>,
    llvm_config: Option<PathBuf>,
}

#[derive(Deserialize)]
pub struct LlvmQuery {
    uri: Url,
    pipeline: Option<usize>,
}

enum Changed {}

impl Notification for Changed {
    type Params = Value;
    const METHOD: &str = "passlens/changed";
}

enum Status {}

impl Notification for Status {
    type Params = Value;
    const METHOD: &str = "passlens/status";
}

pub async fn announce(server: &Server, event: &Event) {
    if !server.editor.abilities().extension.views {
        return;
    }
    match event {
        Event::Llvm => {
            server
                .editor
                .notify::<Status>(status(&server.engine.llvm()))
                .await
        }
        _ => server.editor.notify::<Changed>(json!({})).await,
    }
}

pub async fn toolchains(_: &Server, _: Value) -> Result<Vec<Toolchain>> {
    Ok(off_thread(|| {
        let installed = passlens_worker::Llvm::all_on_path().into_iter();
        let installed = installed.map(|it| Toolchain {
            version: Some(it.version),
            llvm_config: Some(it.config),
        });
        let bundled = Origin::choose(Some(Path::new(BUNDLED))).ok();
        let bundled = bundled.map(|_| Toolchain {
            version: None,
            llvm_config: None,
        });
        installed.chain(bundled).collect()
    })
    .await)
}

/// Like `passlens/status`, for one pipeline of a document or else for the document's own text.
pub async fn llvm(server: &Server, query: LlvmQuery) -> Result<Option<Value>> {
    let answer = server.read(&query.uri, move |view| {
        let snapshot = &view.snapshot;
        let invocations = || snapshot.pipelines.iter().map(|it| &it.invocation);
        let chosen = query.pipeline.and_then(|it| invocations().nth(it));
        let mut followed =
            (chosen.into_iter().chain(invocations())).filter(|it| it.unsupported.is_none());
        let name = followed.next().and_then(|it| it.program.clone());
        let program = snapshot.programs.get(&name)?;
        let offers = match &program.selection {
            Selection::NotAllowed { configs, .. } => &configs[..],
            _ => &[],
        };
        let mut answer = status(&program.llvm);
        answer["fallback"] = toolchain::fallback(name.as_deref(), program).into();
        answer["offers"] = offers.iter().map(|it| it.to_string_lossy()).collect();
        Some(answer)
    });
    answer.await
}

fn status(llvm: &Llvm) -> Value {
    let (ready, origin) = match llvm {
        Llvm::Pending => return json!({"llvm": null, "problem": null}),
        Llvm::Unavailable(problem) => return json!({"llvm": null, "problem": problem}),
        Llvm::Ready { ready, origin, .. } => (ready, origin),
    };
    let llvm = json!({
        "version": ready.version,
        "llvmConfig": origin.as_ref().map(|it| it.to_string_lossy()),
        "assertions": ready.assertions,
        "polly": ready.polly,
    });
    json!({"llvm": llvm, "problem": null})
}
