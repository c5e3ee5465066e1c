//! Answers the requests for the pass tree and the timeline, from a pipeline run that may still be
//! going.

use passlens_ide::trace::RunView;
use passlens_ide::views::{self, Costs, Node, Step, Timeline, Tree};
use tower_lsp::jsonrpc::Result;

use crate::lsp::messages::*;
use crate::lsp::server::{Server, off_thread};
use crate::lsp::snapshot::DocumentSnapshot;

/// Lists the document's own pipelines, and then those of other open documents that have it as an
/// input.
pub async fn pipelines(server: &Server, document: DocumentParams) -> Result<Vec<OpenPipeline>> {
    let mut open = server.editable_documents();
    open.sort_by(|a, b| (a.uri != document.uri, &a.uri).cmp(&(b.uri != document.uri, &b.uri)));
    let concerns =
        move |it: &OpenPipeline| it.target.uri == document.uri || it.input_uri == document.uri;
    let all = off_thread(move || Vec::from_iter(open.iter().flat_map(pipelines_of)));
    Ok(all.await.into_iter().filter(concerns).collect())
}

pub async fn functions(server: &Server, params: FunctionsParams) -> Result<Vec<String>> {
    let names = read(server, params.target, |_, view| {
        let names = views::functions(view.outcome).into_iter();
        Some(names.map(str::to_owned).collect())
    });
    Ok(names.await?.unwrap_or_default())
}

pub async fn tree(server: &Server, params: TreeParams) -> Result<Vec<Node>> {
    let nodes = read(server, params.target, move |_, view| {
        let tree = Tree::new(view, &params.filter);
        let mut nodes = tree.children(params.id.as_deref());
        if params.unfold {
            tree.unfold(&mut nodes);
        }
        Some(nodes)
    });
    Ok(nodes.await?.unwrap_or_default())
}

pub async fn locate(server: &Server, params: LocateParams) -> Result<Option<LocatedStep>> {
    read(server, params.target, move |doc, view| {
        let tree = Tree::new(view, &params.filter);
        let step = match &params.id {
            Some(id) => tree.step_with_id(id),
            None => tree.step_of_run(params.run?),
        };
        Some(located(doc, view, step?))
    })
    .await
}

pub async fn step(server: &Server, params: StepParams) -> Result<Option<LocatedStep>> {
    read(server, params.target, move |doc, view| {
        let tree = Tree::new(view, &params.filter);
        let step = tree.next_change(params.id.as_deref(), params.backwards)?;
        Some(located(doc, view, step))
    })
    .await
}

pub async fn timeline(server: &Server, params: TimelineParams) -> Result<Option<Timeline>> {
    read(server, params.target, move |_, view| {
        let function = params.function.as_deref();
        Some(views::timeline(view, function, params.hide_quiet))
    })
    .await
}

pub async fn costs(server: &Server, params: CostsParams) -> Result<Option<Costs>> {
    const ROWS: usize = 25;
    read(server, params.target, move |_, view| {
        Some(views::costs(view, &params.filter, ROWS))
    })
    .await
}

pub async fn demangle(_: &Server, params: DemangleParams) -> Result<Vec<Option<String>>> {
    Ok(params
        .names
        .iter()
        .map(|it| passlens_ide::demangle::signature(it))
        .collect())
}

/// Answers with `None` if the document is closed or its pipeline has not started.
async fn read<T: Send + 'static>(
    server: &Server,
    target: Target,
    answer: impl FnOnce(&DocumentSnapshot, RunView) -> Option<T> + Send + 'static,
) -> Result<Option<T>> {
    let answer = server.read(&target.uri, move |doc| {
        let view = RunView::of_whole_module(&doc.snapshot, target.pipeline, target.input)?;
        answer(doc, view)
    });
    answer.await
}

fn located(doc: &DocumentSnapshot, view: RunView, step: Step) -> LocatedStep {
    let [first, _] = step.node.ends();
    let range = doc.range(view.span_of(view.instance(first).element));
    LocatedStep { step, range }
}

fn pipelines_of(doc: &DocumentSnapshot) -> Vec<OpenPipeline> {
    let mut all = Vec::new();
    for (pipeline, written) in doc.snapshot.pipelines.iter().enumerate() {
        for (input, pipeline_run) in written.runs.iter().enumerate() {
            let path = match &pipeline_run.input {
                Ok(file) => &*file.source.path,
                Err(unreadable) => &unreadable.path,
            };
            all.extend(doc.uri_of(path).map(|input_uri| OpenPipeline {
                target: Target {
                    uri: doc.uri.clone(),
                    pipeline,
                    input,
                },
                tool: written.invocation.tool.name(),
                text: views::pipeline_text(&written.invocation),
                range: doc.range(written.invocation.span),
                input_uri,
                summary: views::summary(&doc.snapshot, pipeline_run),
            }));
        }
    }
    all
}
