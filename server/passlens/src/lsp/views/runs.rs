//! The requests that are answered from a run as far as it has come: the tree and the timeline.

use lsp_types::{Range, TextDocumentIdentifier, Url};
use passlens_ide::run::Tried;
use passlens_ide::views::{self, Filter, Node, Step, Summary, Timeline, Tree};
use passlens_protocol::RunId;
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::Result;

use super::Target;
use crate::lsp::convert::View;
use crate::lsp::server::{Server, off_thread};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pipeline {
    target: Target,
    text: String,
    range: Range,
    input_uri: Url,
    #[serde(flatten)]
    summary: Summary,
}

/// A step, and where its pass is written.
#[derive(Serialize)]
pub struct Located {
    #[serde(flatten)]
    step: Step,
    range: Range,
}

/// The parameters of every request here. Each reads those that it needs.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Query {
    target: Target,
    /// A node of the tree.
    id: Option<String>,
    run: Option<RunId>,
    #[serde(default)]
    filter: Filter,
    #[serde(default)]
    backwards: bool,
    #[serde(default)]
    unfold: bool,
    function: Option<String>,
    #[serde(default)]
    hide_quiet: bool,
}

/// The document's own, then those of other open documents that have it as an input.
pub async fn pipelines(server: &Server, document: TextDocumentIdentifier) -> Result<Vec<Pipeline>> {
    let mut open = server.views();
    open.sort_by(|a, b| (a.uri != document.uri, &a.uri).cmp(&(b.uri != document.uri, &b.uri)));
    let concerns =
        move |it: &Pipeline| it.target.uri == document.uri || it.input_uri == document.uri;
    Ok(off_thread(move || {
        open.iter()
            .flat_map(pipelines_of)
            .filter(concerns)
            .collect()
    })
    .await)
}

pub async fn functions(server: &Server, query: Query) -> Result<Vec<String>> {
    read(server, query, |_, tried, _| {
        Some(
            views::functions(tried.outcome)
                .into_iter()
                .map(str::to_owned)
                .collect(),
        )
    })
    .await
    .map(Option::unwrap_or_default)
}

pub async fn tree(server: &Server, query: Query) -> Result<Vec<Node>> {
    read(server, query, |_, tried, query| {
        let tree = Tree::new(tried, &query.filter);
        let mut nodes = tree.children(query.id.as_deref());
        if query.unfold {
            tree.unfold(&mut nodes);
        }
        Some(nodes)
    })
    .await
    .map(Option::unwrap_or_default)
}

pub async fn locate(server: &Server, query: Query) -> Result<Option<Located>> {
    read(server, query, |view, tried, query| {
        let tree = Tree::new(tried, &query.filter);
        let step = match &query.id {
            Some(id) => tree.step_with_id(id),
            None => tree.step_of_run(query.run?),
        };
        Some(located(view, tried, step?))
    })
    .await
}

pub async fn step(server: &Server, query: Query) -> Result<Option<Located>> {
    read(server, query, |view, tried, query| {
        let step =
            Tree::new(tried, &query.filter).next_change(query.id.as_deref(), query.backwards);
        Some(located(view, tried, step?))
    })
    .await
}

pub async fn timeline(server: &Server, query: Query) -> Result<Option<Timeline>> {
    read(server, query, |_, tried, query| {
        Some(views::timeline(
            tried,
            query.function.as_deref(),
            query.hide_quiet,
        ))
    })
    .await
}

async fn read<T: Send + 'static>(
    server: &Server,
    query: Query,
    answer: fn(&View, Tried, &Query) -> Option<T>,
) -> Result<Option<T>> {
    let uri = query.target.uri.clone();
    server
        .read(&uri, move |view| {
            answer(view, query.target.tried(view)?, &query)
        })
        .await
}

fn located(view: &View, tried: Tried, step: Step) -> Located {
    let [first, _] = step.node.ends();
    let range = view.range(tried.span_of(tried.slot(first).element));
    Located { step, range }
}

fn pipelines_of(view: &View) -> Vec<Pipeline> {
    let mut all = Vec::new();
    for (pipeline, written) in view.snapshot.pipelines.iter().enumerate() {
        for (input, trial) in written.trials.iter().enumerate() {
            let path = match &trial.input {
                Ok(file) => &*file.source.path,
                Err(unreadable) => &unreadable.path,
            };
            all.extend(view.uri_of(path).map(|input_uri| Pipeline {
                target: Target {
                    uri: view.uri.clone(),
                    pipeline,
                    input,
                },
                text: views::pipeline_text(&written.invocation),
                range: view.range(written.invocation.span),
                input_uri,
                summary: views::summary(&view.snapshot, trial),
            }));
        }
    }
    all
}
