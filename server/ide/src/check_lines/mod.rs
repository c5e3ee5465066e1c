//! Language features for CHECK lines: FileCheck's result for each RUN line, navigation of its
//! variables, and updating the checks.

mod directive;
mod failure;
mod prefixes;
mod results;
mod status;
pub mod update;
mod variables;

use passlens_protocol::FileCheckRequest;
use passlens_syntax::{FileCheckCommand, Span, Word};

use crate::{
    CodeAction, Diagnostic, Hover, Lens, Location, Provider, Reference, Snapshot, TextEdit,
};

/// Builds the worker's request for a FileCheck command, without the text of the checks. Returns
/// None if the command cannot be evaluated.
pub fn file_check_request(check: &FileCheckCommand) -> Option<FileCheckRequest> {
    if check.unsupported.is_some() || check.bad_argument.is_some() {
        return None;
    }
    let texts = |words: &[Word]| words.iter().map(|it| it.text.clone()).collect();
    Some(FileCheckRequest {
        checks: String::new(),
        prefixes: texts(&check.prefixes),
        comment_prefixes: check.comment_prefixes.clone(),
        implicit_check_not: check.implicit_check_not.clone(),
        defines: texts(&check.defines),
        switches: check.switches.clone(),
    })
}

pub(crate) struct CheckLineProvider;

impl Provider for CheckLineProvider {
    fn diagnostics(&self, snapshot: &Snapshot) -> Vec<Diagnostic> {
        let mut all = results::diagnostics(snapshot);
        all.extend(prefixes::unused(snapshot));
        all
    }

    fn hover(&self, snapshot: &Snapshot, offset: u32) -> Option<Hover> {
        results::hover(snapshot, offset)
    }

    fn lenses(&self, snapshot: &Snapshot) -> Vec<Lens> {
        let mut lenses = results::lenses(snapshot);
        lenses.extend(update::lens(snapshot));
        lenses
    }

    fn code_actions(&self, snapshot: &Snapshot, span: Span) -> Vec<CodeAction> {
        update::action(snapshot, span).into_iter().collect()
    }

    fn definition(&self, snapshot: &Snapshot, offset: u32) -> Option<Location> {
        let span = variables::definition(snapshot, offset)?;
        Some(snapshot.source.location(span))
    }

    fn references(&self, snapshot: &Snapshot, offset: u32) -> Vec<Reference> {
        variables::references(snapshot, offset)
    }

    fn rename_span(&self, snapshot: &Snapshot, offset: u32) -> Option<Span> {
        let references = variables::references(snapshot, offset).into_iter();
        references.map(|it| it.span).find(|it| it.touches(offset))
    }

    fn rename(
        &self,
        snapshot: &Snapshot,
        offset: u32,
        name: &str,
    ) -> Option<Result<Vec<TextEdit>, String>> {
        variables::rename(snapshot, offset, name)
    }
}
