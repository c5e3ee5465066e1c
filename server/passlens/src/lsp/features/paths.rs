//! Completes the path after `@input` or `@plugin`. It is here because it needs the file system.

use std::path::Path;

use lsp_types::{CompletionItem, CompletionItemKind, TextEdit};
use passlens_engine::Language;
use passlens_syntax::Span;
use passlens_syntax::pipeline_file::DirectiveKind;

use crate::lsp::snapshot::DocumentSnapshot;

/// At most this many entries of a folder are read.
const MAX_ENTRIES: usize = 10_000;

/// Lists the folders and suitable files in the folder typed so far. Returns `None` if the cursor is
/// not in such a path.
pub(super) fn completions(doc: &DocumentSnapshot, offset: u32) -> Option<Vec<CompletionItem>> {
    let source = &doc.snapshot.source;
    let line = source.line_span(source.line(offset));
    let mut directives = doc.snapshot.pipeline_file()?.directives.iter();
    let directive = directives.find(|it| line.contains(it.name) && it.name.end < offset)?;
    let fits: fn(&Path) -> bool = match directive.kind? {
        DirectiveKind::Input => |it| Language::from_extension(it) == Some(Language::Ir),
        DirectiveKind::Plugin => |it| it.extension().is_some_and(|it| it == "so"),
        DirectiveKind::Option => return None,
    };
    let before = &source.text[directive.name.end as usize..offset as usize];
    let is_past_path = offset > directive.argument.end && before.contains('#');
    let typed = before.trim_start().trim_start_matches(['"', '\'']);
    let (folder, name) = typed.split_at(typed.rfind('/').map_or(0, |it| it + 1));
    let after = source
        .text
        .get(offset as usize..directive.argument.end as usize);
    let after = after.unwrap_or_default();
    let rest = after.find(['/', '"', '\'']).unwrap_or(after.len());
    let range = doc.range(Span::new(
        offset as usize - name.len(),
        offset as usize + rest,
    ));

    // A buffer that was never saved lies in no folder.
    let folder = source.path.parent()?.join(folder);
    let entries = (folder.is_absolute() && !is_past_path).then(|| folder.read_dir().ok())??;
    let items = entries.take(MAX_ENTRIES).flatten().filter_map(|entry| {
        let (label, path) = (entry.file_name().into_string().ok()?, entry.path());
        let kind = match path.is_dir() {
            true => CompletionItemKind::FOLDER,
            false => fits(&path).then_some(CompletionItemKind::FILE)?,
        };
        (!label.starts_with('.') || name.starts_with('.')).then(|| CompletionItem {
            kind: Some(kind),
            text_edit: Some(TextEdit::new(range, label.clone()).into()),
            label,
            ..CompletionItem::default()
        })
    });
    Some(items.collect())
}
