//! The search for symbols in the open documents, and in the IR files of the workspace folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use lsp_types::{SymbolInformation, Url};
use passlens_engine::{Language, read_text};
use passlens_ide::{Snapshot, Source};
use walkdir::{DirEntry, WalkDir};

use super::convert::View;
use super::features::top_level_symbols;
use super::server::Server;

/// A search answers with no more symbols than this.
const MAX_FOUND: usize = 1000;
/// A folder can be all of LLVM, so the search stops at these.
const MAX_ENTRIES: usize = 50_000;
const MAX_BYTES: u64 = 64 << 20;

/// The symbols of the files that are not open, and when each was last written.
#[derive(Default)]
pub struct Index(HashMap<PathBuf, (SystemTime, Vec<SymbolInformation>)>);

/// The top-level symbols whose names hold the letters of `query` in order, the closest first.
pub fn search(server: &Server, open: &[View], query: &str) -> Vec<SymbolInformation> {
    let of_open = Vec::from_iter(open.iter().flat_map(top_level_symbols));
    let root = server.settings.lock().root.clone();
    let mut index = server.index.lock();
    if let Some(root) = root {
        index.update(server, &root);
    }
    let query = query.to_lowercase();
    let all = of_open.iter().chain(index.0.values().flat_map(|it| &it.1));
    let mut found = Vec::from_iter(all.filter_map(|it| Some((distance(&it.name, &query)?, it))));
    found.sort_by_key(|&(distance, it)| (distance, &it.name, &it.location.uri));
    found
        .iter()
        .take(MAX_FOUND)
        .map(|it| it.1.clone())
        .collect()
}

/// The regular files down to `depth` that are not hidden, in the order of their names.
pub fn files_under(folder: &Path, depth: usize) -> impl Iterator<Item = DirEntry> + use<> {
    let is_hidden =
        |it: &DirEntry| it.depth() > 0 && it.file_name().as_encoded_bytes().starts_with(b".");
    let walk = WalkDir::new(folder).max_depth(depth).sort_by_file_name();
    walk.into_iter()
        .filter_entry(move |it| !is_hidden(it))
        .take(MAX_ENTRIES)
        .flatten()
        .filter(|it| it.file_type().is_file())
}

impl Index {
    fn update(&mut self, server: &Server, root: &Path) {
        let mut known = std::mem::take(&mut self.0);
        let mut room = MAX_BYTES;
        for entry in files_under(root, usize::MAX) {
            let path = entry.path();
            if Language::claiming(path) == Some(Language::Ir)
                && server.documents.lock().get(path).is_none()
                && let Ok(metadata) = entry.metadata()
                && let Ok(written) = metadata.modified()
                && metadata.len() <= room
            {
                room -= metadata.len();
                let unchanged = known.remove(path).filter(|it| it.0 == written);
                let read = || (written, symbols(server, path).unwrap_or_default());
                self.0
                    .insert(path.to_owned(), unchanged.unwrap_or_else(read));
            }
        }
    }
}

fn symbols(server: &Server, path: &Path) -> Option<Vec<SymbolInformation>> {
    let source = Source::new(path, None, read_text(path).ok()?.0);
    let snapshot = Snapshot::of_syntax(source);
    let uri = Url::from_file_path(path).ok()?;
    Some(top_level_symbols(&View {
        server: server.clone(),
        uri,
        snapshot,
    }))
}

fn distance(name: &str, query: &str) -> Option<(bool, usize)> {
    let name = name.to_lowercase();
    let mut letters = name.chars();
    let fits = query.chars().all(|wanted| letters.any(|it| it == wanted));
    fits.then(|| (!name.contains(query), name.len()))
}
