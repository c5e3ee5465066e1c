//! Searches for symbols in the open documents and in the IR and MIR files of the workspace folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use lsp_types::{SymbolInformation, Url};
use passlens_engine::{Language, read_text};
use passlens_ide::{IrFile, Snapshot, Source};
use walkdir::{DirEntry, WalkDir};

use super::features::top_level_symbols;
use super::snapshot::DocumentSnapshot;
use super::support::ClientSupport;

/// A search answers with no more symbols than this.
const MAX_FOUND: usize = 1000;
/// A workspace can be all of LLVM, so the search stops after this many entries or bytes.
const MAX_ENTRIES: usize = 50_000;
const MAX_BYTES: u64 = 64 << 20;

/// Holds the modification time and the symbols of each IR file that is not open.
#[derive(Default)]
pub struct SymbolIndex(HashMap<PathBuf, (SystemTime, Vec<SymbolInformation>)>);

/// Lists the regular files down to `depth` that are not hidden, sorted by name.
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

impl SymbolIndex {
    /// Returns the top-level symbols whose names hold the letters of `query` in order, best first.
    pub fn search(&self, open: &[DocumentSnapshot], query: &str) -> Vec<SymbolInformation> {
        let of_open = Vec::from_iter(open.iter().flat_map(top_level_symbols));
        let query = query.to_lowercase();
        let all = of_open.iter().chain(self.0.values().flat_map(|it| &it.1));
        let mut found =
            Vec::from_iter(all.filter_map(|it| Some((distance(&it.name, &query)?, it))));
        found.sort_by_key(|&(distance, it)| (distance, &it.name, &it.location.uri));
        Vec::from_iter(found.iter().take(MAX_FOUND).map(|it| it.1.clone()))
    }

    /// Reads the IR files under `root` that are not open and have changed since the last call.
    pub fn update(&mut self, root: &Path, open: &[DocumentSnapshot], support: ClientSupport) {
        let mut known = std::mem::take(&mut self.0);
        let mut room = MAX_BYTES;
        for entry in files_under(root, usize::MAX) {
            let path = entry.path();
            if matches!(
                Language::from_extension(path),
                Some(Language::Ir | Language::Mir)
            ) && open.iter().all(|it| *it.snapshot.source.path != *path)
                && let Ok(metadata) = entry.metadata()
                && let Ok(written) = metadata.modified()
                && metadata.len() <= room
            {
                room -= metadata.len();
                let unchanged = known.remove(path).filter(|it| it.0 == written);
                let read = || (written, symbols(path, support).unwrap_or_default());
                self.0
                    .insert(path.to_owned(), unchanged.unwrap_or_else(read));
            }
        }
    }
}

fn symbols(path: &Path, support: ClientSupport) -> Option<Vec<SymbolInformation>> {
    let source = Source::new(path, None, read_text(path).ok()?.0);
    let snapshot = match Language::of(path) {
        Language::Mir => Snapshot::of_file(IrFile::of_mir(source)),
        _ => Snapshot::of_syntax(source),
    };
    let uri = Url::from_file_path(path).ok()?;
    Some(top_level_symbols(&DocumentSnapshot {
        uri,
        snapshot,
        is_editable: false,
        support,
        open_uris: Default::default(),
    }))
}

fn distance(name: &str, query: &str) -> Option<(bool, usize)> {
    let name = name.to_lowercase();
    let mut letters = name.chars();
    let fits = query.chars().all(|wanted| letters.any(|it| it == wanted));
    fits.then(|| (!name.contains(query), name.len()))
}
