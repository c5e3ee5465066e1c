//! Finds the closed `.pipeline` files that have a given input, without running any of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use lsp_types::Url;
use passlens_engine::{Language, read_text};
use passlens_ide::views;
use passlens_syntax::pipeline_file::PipelineFile;
use passlens_syntax::{InputSource, OptInput};

use tower_lsp::jsonrpc::Result;

use crate::lsp::messages::{ClosedPipeline, DocumentParams};
use crate::lsp::server::{Server, off_thread};
use crate::lsp::symbol_index::files_under;

/// Looks in the workspace folder, and beside the input.
pub async fn find(server: &Server, input: DocumentParams) -> Result<Vec<ClosedPipeline>> {
    let Ok(input) = input.uri.to_file_path() else {
        return Ok(Vec::new());
    };
    let root = server.settings.lock().root.clone();
    let open = server.documents.lock().uris.clone();
    Ok(off_thread(move || {
        let in_workspace = root.iter().flat_map(|it| files_under(it, usize::MAX));
        let beside = input.parent().into_iter().flat_map(|it| files_under(it, 1));
        let paths = in_workspace.chain(beside).map(|it| it.into_path());
        let is_wanted = |path: &PathBuf| {
            Language::from_extension(path) == Some(Language::Pipeline) && !open.contains_key(path)
        };
        BTreeSet::from_iter(paths.filter(is_wanted))
            .iter()
            .filter_map(|path| on_input(path, &input))
            .collect()
    })
    .await)
}

fn on_input(path: &Path, input: &Path) -> Option<ClosedPipeline> {
    let input = input.canonicalize().ok()?;
    let invocation = PipelineFile::parse(&read_text(path).ok()?.0, path).invocation;
    let mut inputs = invocation.inputs.iter().filter_map(file_of);
    let found = ClosedPipeline {
        uri: Url::from_file_path(path).ok()?,
        text: views::pipeline_text(&invocation),
    };
    inputs.any(|it| it == input).then_some(found)
}

fn file_of(input: &OptInput) -> Option<PathBuf> {
    match &input.source {
        InputSource::ThisFile => None,
        InputSource::File(path) => path.canonicalize().ok(),
        InputSource::Sibling(paths) => paths.iter().find_map(|it| it.canonicalize().ok()),
    }
}
