//! Answers the requests for the name and the control-flow graph of the function at a position.

use lsp_types::{Range, Url};
use passlens_ide::ir::{IrVersion, problem_marks};
use passlens_ide::trace::{machine_function, machine_function_name, machine_mark};
use passlens_ide::views::{FunctionBlocks, Graph, GraphInput, UnlistedSuccessors};
use passlens_ide::{Freshness, IrFile, Mark, Source};
use passlens_protocol::SnapshotLanguage;
use passlens_syntax::ir::{Ident, Module};

use tower_lsp::jsonrpc::Result;

use super::diffs::{replay_of, step_comparison};
use super::scops;
use crate::lsp::messages::{FunctionAtParams, GraphParams, GraphSource, Side, request_failed};
use crate::lsp::server::{Server, off_thread};

const NO_GRAPH_OF_ASSEMBLY: &str = "This pass printed assembly, which has no graph. The machine function is in the graph before it.";

/// Returns the name as LLVM prints it, which is also how pass runs name the function.
pub async fn function_at(server: &Server, at: FunctionAtParams) -> Result<Option<String>> {
    let name = server.read(&at.uri, move |doc| {
        let (file, offset) = (doc.snapshot.ir()?, doc.offset(at.position));
        if let Some(function) = file.mir.as_ref().and_then(|it| it.function_at(offset)) {
            return Some(machine_function_name(function));
        }
        let function = file.tree.function_at(offset)?;
        Some(format!("@{}", Ident::parse(function.name())))
    });
    name.await
}

pub async fn graph(server: &Server, params: GraphParams) -> Result<Option<Graph<Range>>> {
    let mut lists_all_successors = false;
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
            let file = match shown.language {
                SnapshotLanguage::Assembly => return Err(request_failed(NO_GRAPH_OF_ASSEMBLY)),
                SnapshotLanguage::Mir => {
                    let (doc, replay) = replay_of(server, step).await?;
                    let llc = &doc.snapshot.pipelines[replay.pipeline].invocation;
                    lists_all_successors = llc.flag("simplify-mir").is_none();
                    let mut file = off_thread(move || IrFile::of_mir(source)).await;
                    file.target = doc.snapshot.ir().and_then(|it| it.target.clone());
                    file
                }
                SnapshotLanguage::Ir => {
                    let text = source.text.clone();
                    let tree = off_thread(move || Module::parse(text)).await;
                    IrFile::new(source, tree.into())
                }
            };
            (file, shown.marks)
        }
    };
    let unlisted = match lists_all_successors {
        true => UnlistedSuccessors::None,
        false => UnlistedSuccessors::Guessed(file.target.as_deref()),
    };
    let Some(function) = choose_function(server, &params, &file, &marks, unlisted) else {
        return Ok(None);
    };
    let name = function.name.clone();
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
            function,
            marks: &marks,
            scops: scops.unwrap_or_default(),
            range: &|span| support.range(&file.source, span),
        };
        Some(input.graph())
    })
    .await)
}

/// In a file of MIR, a function of the embedded IR is drawn only if the cursor or a mark is in it,
/// or if there is no machine function.
fn choose_function(
    server: &Server,
    params: &GraphParams,
    file: &IrFile,
    marks: &[Mark],
    unlisted: UnlistedSuccessors,
) -> Option<FunctionBlocks> {
    let (tree, columns) = (&file.tree, server.editor.support().columns);
    let cursor = params
        .position
        .map(|it| file.source.offset(it.line, it.character, columns));
    let mut offsets = cursor
        .into_iter()
        .chain(marks.iter().map(|it| it.span.start));
    let (mir, name) = (file.mir.as_deref(), params.function.as_ref());
    let of_mir = |it| FunctionBlocks::of_mir(it, file.text(), unlisted);
    let at = |offset| {
        let machine = mir.and_then(|it| it.function_at(offset)).map(of_mir);
        machine.or_else(|| tree.function_at(offset).map(FunctionBlocks::of_ir))
    };
    let machine = || {
        let named = name.and_then(|name| machine_function(mir?, name));
        named.or(mir?.functions.first()).map(of_mir)
    };
    offsets.find_map(at).or_else(machine).or_else(|| {
        let named = name.and_then(|it| tree.function_named(it));
        named.or(tree.function(0)).map(FunctionBlocks::of_ir)
    })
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
    let marks = problems.flat_map(|problem| {
        let mir = file.mir.as_ref();
        match mir.and_then(|it| machine_mark(it, file.text(), problem, |it| it.origin)) {
            Some(mark) => vec![mark],
            None => problem_marks(&file.tree, problem, IrVersion::Input),
        }
    });
    marks.collect()
}
