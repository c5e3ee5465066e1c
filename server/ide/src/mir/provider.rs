//! Routes each editor request on a MIR document to the module that answers it.

use passlens_syntax::Span;

use super::cursor::Cursor;
use super::{complete, hover, navigate, rename, rename_ir, structure};
use crate::{Completion, Fold, Hover, Location, Provider, Reference, Snapshot, Symbol, TextEdit};

/// This provider must come before that of the IR, whose renames it extends to the machine functions.
pub(crate) struct MirProvider;

impl Provider for MirProvider {
    fn hover(&self, snapshot: &Snapshot, offset: u32) -> Option<Hover> {
        hover::hover(Cursor::at(snapshot, offset)?)
    }

    fn completions(&self, snapshot: &Snapshot, offset: u32) -> Vec<Completion> {
        let cursor = Cursor::at(snapshot, offset);
        cursor.map(complete::completions).unwrap_or_default()
    }

    fn definition(&self, snapshot: &Snapshot, offset: u32) -> Option<Location> {
        let span = navigate::definition(Cursor::at(snapshot, offset)?)?;
        Some(snapshot.source.location(span))
    }

    fn references(&self, snapshot: &Snapshot, offset: u32) -> Vec<Reference> {
        let found = match Cursor::at(snapshot, offset) {
            Some(cursor) => navigate::references(cursor),
            None => (snapshot.ir()).and_then(|it| navigate::references_from_ir(it, offset)),
        };
        found.unwrap_or_default()
    }

    fn rename_span(&self, snapshot: &Snapshot, offset: u32) -> Option<Span> {
        let cursor = Cursor::at(snapshot, offset)?;
        let name = cursor.name()?;
        (rename::is_renamable(name) || rename_ir::offset_in_ir(cursor).is_some()).then_some(name.id)
    }

    fn rename(
        &self,
        snapshot: &Snapshot,
        offset: u32,
        name: &str,
    ) -> Option<Result<Vec<TextEdit>, String>> {
        let file = snapshot.ir().filter(|it| it.mir.is_some())?;
        match Cursor::at(snapshot, offset) {
            Some(cursor) => rename::rename(cursor, name)
                .or_else(|| rename_ir::rename(file, rename_ir::offset_in_ir(cursor)?, name)),
            None => rename_ir::rename(file, offset, name),
        }
    }

    fn symbols(&self, snapshot: &Snapshot) -> Vec<Symbol> {
        let symbols = |mir| structure::symbols(mir, snapshot.text());
        snapshot.mir().map(symbols).unwrap_or_default()
    }

    fn folds(&self, snapshot: &Snapshot) -> Vec<Fold> {
        let folds = |mir| structure::folds(mir, &snapshot.source);
        snapshot.mir().map(folds).unwrap_or_default()
    }

    fn selections(&self, snapshot: &Snapshot, offset: u32) -> Vec<Span> {
        let spans = |mir| structure::enclosing_spans(mir, offset);
        snapshot.mir().map(spans).unwrap_or_default()
    }
}
