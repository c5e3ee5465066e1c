//! Answers the requests for the name and the control-flow graph of the function at a position.

use lsp_types::{Range, Url};
use passlens_ide::ir::{IrVersion, problem_marks};
use passlens_ide::views::{Graph, GraphInput};
use passlens_ide::{Freshness, IrFile, Mark, Source};
use passlens_syntax::ir::{Ident, Module};

use tower_lsp::jsonrpc::Result;

use super::diffs::{replay_of, step_comparison};
use super::scops;
use crate::lsp::messages::{FunctionAtParams, GraphParams, GraphSource, Side};
use crate::lsp::server::{Server, off_thread};

/// Returns the name as LLVM prints it, which is also how pass runs name the function.
pub async fn function_at(server: &Server, at: FunctionAtParams) -> Result<Option<String>> {
    let name = server.read(&at.uri, move |doc| {
        let function = doc
            .snapshot
            .ir()?
            .tree
            .function_at(doc.offset(at.position))?;
        Some(format!("@{}", Ident::parse(function.name())))
    });
    name.await
}

pub async fn graph(server: &Server, params: GraphParams) -> Result<Option<Graph<Range>>> {
    let (file, marks) = match &params.source {
        GraphSource::Document { uri } => {
            let Some(file) = ir_of(server, uri) else {
                return Ok(None);
            };
            let marks = error_marks(&file);
            (file, marks)
        }
        GraphSource::Step { step, side } => {
            let comparison = step_comparison(server, step).await?;
            let shown = match side {
                Side::Before => comparison.before,
                Side::After => comparison.after,
            };
            let source = Source::new(&shown.name, None, shown.text);
            let text = source.text.clone();
            let tree = off_thread(move || Module::parse(text)).await;
            (IrFile::new(source, tree.into()), shown.marks)
        }
    };
    let Some((position, name)) = choose_function(server, &params, &file, &marks) else {
        return Ok(None);
    };
    let scops = match &params.source {
        GraphSource::Document { .. } => scops::as_written(server, &file, &name).await,
        GraphSource::Step { step, side } => {
            let (doc, replay) = replay_of(server, step).await?;
            let after = matches!(side, Side::After);
            scops::at_step(server, &doc.snapshot, &replay, after, &name).await
        }
    };
    let support = server.editor.support();
    Ok(off_thread(move || {
        let input = GraphInput {
            function: file.tree.function(position)?,
            marks: &marks,
            scops: scops.unwrap_or_default(),
            range: &|span| support.range(&file.source, span),
        };
        Some(input.graph())
    })
    .await)
}

/// Returns the position and the name of the function to draw.
fn choose_function(
    server: &Server,
    params: &GraphParams,
    file: &IrFile,
    marks: &[Mark],
) -> Option<(u32, String)> {
    let (tree, columns) = (&file.tree, server.editor.support().columns);
    let cursor = params
        .position
        .map(|it| file.source.offset(it.line, it.character, columns));
    let mut offsets = cursor
        .into_iter()
        .chain(marks.iter().map(|it| it.span.start));
    let function = (offsets.find_map(|it| tree.function_at(it)))
        .or_else(|| tree.function_named(params.function.as_ref()?))
        .or_else(|| tree.function(0))?;
    Some((function.position(), function.name().to_owned()))
}

fn ir_of(server: &Server, uri: &Url) -> Option<IrFile> {
    if let Some(doc) = server.document(uri) {
        return doc.snapshot.ir().cloned();
    }
    let path = uri.to_file_path().ok()?;
    server.editable_documents().iter().find_map(|doc| {
        let pipeline_runs = doc.snapshot.pipelines.iter().flat_map(|it| &it.runs);
        let mut inputs = pipeline_runs.filter_map(|it| it.input.as_ref().ok());
        inputs.find(|it| *it.source.path == *path).cloned()
    })
}

fn error_marks(file: &IrFile) -> Vec<Mark> {
    let is_current = file.freshness != Freshness::OutOfDate;
    let problems = file.loaded.iter().flat_map(|it| &it.problems);
    let problems = problems.filter(|it| is_current && it.is_fatal());
    problems
        .flat_map(|it| problem_marks(&file.tree, it, IrVersion::Input))
        .collect()
}
