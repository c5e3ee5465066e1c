//! Answers the requests that lead from bitcode or source code to IR, and back.

use std::path::{Path, PathBuf};

use lsp_types::{Position, Url};
use passlens_engine::{CaptureError, CompilerCommand};
use passlens_ide::inspect;
use passlens_ide::ir::{self, SourceLine};
use passlens_ide::trace::RunView;
use tower_lsp::jsonrpc::Result;

use crate::lsp::messages::*;
use crate::lsp::server::{Server, off_thread};

pub async fn disassemble(server: &Server, params: DocumentParams) -> Result<String> {
    let path = file_of(&params.uri)?;
    let source = server.engine.read_source(&path).await;
    let failed = |why| request_failed(format!("Cannot read {}: {why}", path.display()));
    Ok(String::clone(&source.map_err(failed)?.text))
}

/// This runs the compiler that the project names, and so needs the user's trust.
pub async fn capture(server: &Server, params: CaptureParams) -> Result<CapturedIr> {
    if !server.is_trusted() {
        return Err(request_failed(
            "This runs the project's compiler, so the workspace must be trusted.",
        ));
    }
    let source = file_of(&params.uri)?;
    let capture = async {
        let known = CompilerCommand::of_source(&source).await?;
        let note = match known {
            Some(_) => "",
            None => " No build knows this file, so it was compiled alone, with optimisation.",
        };
        let command = known.map_or_else(|| CompilerCommand::for_single_file(&source), Ok)?;
        let compilation = command.inspect(true).await?;
        let settings = server.engine.settings();
        let (program, compilation) =
            off_thread(move || (compilation.opt_program(&settings), compilation)).await;
        let capture = server
            .engine
            .capture(&compilation, &program, &source.with_extension("ll"))
            .await?;
        Ok::<_, CaptureError>(CapturedIr {
            text: capture.text,
            is_faithful: capture.is_faithful,
            verdict: capture.verdict + note,
        })
    };
    Box::pin(capture).await.map_err(request_failed)
}

pub async fn ir_location(server: &Server, params: IrLocationParams) -> Result<Option<IrLocation>> {
    let source = file_of(&params.source)?;
    server
        .read(&params.uri, move |doc| {
            let (file, real) = (doc.snapshot.ir()?, source.canonicalize().ok());
            let is_source = |it: &Path| {
                it == source
                    || (it.file_name() == source.file_name() && it.canonicalize().ok() == real)
            };
            let span = ir::from_source_line(file, is_source, params.line)?;
            Some(IrLocation {
                range: doc.range(span),
                function: file
                    .tree
                    .function_at(span.start)
                    .map(|it| it.name().to_owned()),
            })
        })
        .await
}

pub async fn source_locations(
    server: &Server,
    params: FunctionAtParams,
) -> Result<Vec<SourceLocation>> {
    let found = server.read(&params.uri, move |doc| {
        Some(locations(&ir::source_lines_at(
            doc.snapshot.ir()?,
            doc.offset(params.position),
        )))
    });
    Ok(found.await?.unwrap_or_default())
}

/// Waits for the pipeline, and lists those of its remarks that have a place in the source.
pub async fn remarks(server: &Server, params: FunctionsParams) -> Result<Vec<SourceRemark>> {
    let Target {
        uri,
        pipeline,
        input,
    } = params.target;
    let remarks = async {
        let snapshot = server
            .engine
            .settled(&server.document(&uri)?.snapshot.source.path)
            .await?;
        let view = RunView::of_whole_module(&snapshot, pipeline, input)?;
        view.input.text().contains("!DILocation(").then_some(())?;
        let outcome = server.follower.whole_module(&server.engine, view).await?;
        off_thread(move || {
            let all =
                inspect::explained(RunView::with_result(&snapshot, pipeline, input, &outcome)?);
            let located = all.into_iter().filter(|it| !it.source.is_empty());
            Some(Vec::from_iter(located.map(|it| SourceRemark {
                pass: it.pass.to_owned(),
                kind: it.remark.kind.name(),
                is_on_loop: it.remark.is_on_loop,
                source: locations(&it.source),
                message: it.message,
            })))
        })
        .await
    };
    Ok(remarks.await.unwrap_or_default())
}

fn locations(lines: &[SourceLine]) -> Vec<SourceLocation> {
    let location = |it: &SourceLine| {
        Some(SourceLocation {
            uri: Url::from_file_path(&it.path).ok()?,
            position: Position::new(it.line, it.column.saturating_sub(1)),
        })
    };
    lines.iter().filter_map(location).collect()
}

fn file_of(uri: &Url) -> Result<PathBuf> {
    let path = uri.to_file_path().ok().filter(|_| uri.scheme() == "file");
    path.ok_or_else(|| request_failed("Save the file first."))
}
