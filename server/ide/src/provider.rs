//! The trait by which each area, such as the IR or pipeline text, contributes to the features.

use passlens_syntax::Span;

use crate::{
    Calls, CodeAction, Completion, Diagnostic, Fold, Hover, InlayHint, Lens, Link, Location,
    Reference, SemanticToken, Signature, Snapshot, Symbol, TextEdit,
};

/// Every provider is asked about every document. Lists are concatenated, and where a feature has a
/// single answer, the first one wins.
#[allow(unused_variables)]
pub(crate) trait Provider: Sync {
    fn diagnostics(&self, snapshot: &Snapshot) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// The hovers of all providers are shown one below the other.
    fn hover(&self, snapshot: &Snapshot, offset: u32) -> Option<Hover> {
        None
    }

    /// Leaves out the fixes of diagnostics, which are offered anyway.
    fn code_actions(&self, snapshot: &Snapshot, span: Span) -> Vec<CodeAction> {
        Vec::new()
    }

    fn lenses(&self, snapshot: &Snapshot) -> Vec<Lens> {
        Vec::new()
    }

    /// Hints outside `visible` may be left out.
    fn inlay_hints(&self, snapshot: &Snapshot, visible: Span) -> Vec<InlayHint> {
        Vec::new()
    }

    fn completions(&self, snapshot: &Snapshot, offset: u32) -> Vec<Completion> {
        Vec::new()
    }

    fn signature(&self, snapshot: &Snapshot, offset: u32) -> Option<Signature> {
        None
    }

    fn definition(&self, snapshot: &Snapshot, offset: u32) -> Option<Location> {
        None
    }

    /// Includes the definition. The editor also uses the references as highlights.
    fn references(&self, snapshot: &Snapshot, offset: u32) -> Vec<Reference> {
        Vec::new()
    }

    /// Returns the text that a rename at `offset` offers for editing.
    fn rename_span(&self, snapshot: &Snapshot, offset: u32) -> Option<Span> {
        None
    }

    /// Returns `None` if the name is not this provider's, and an error if the new name is invalid.
    fn rename(
        &self,
        snapshot: &Snapshot,
        offset: u32,
        name: &str,
    ) -> Option<Result<Vec<TextEdit>, String>> {
        None
    }

    /// Returns the outline, whose top level is also what a search of the workspace finds.
    fn symbols(&self, snapshot: &Snapshot) -> Vec<Symbol> {
        Vec::new()
    }

    /// Returns the function named at `offset`, for the call hierarchy.
    fn callable(&self, snapshot: &Snapshot, offset: u32) -> Option<Symbol> {
        None
    }

    /// `offset` is the start of a callable's name.
    fn callers(&self, snapshot: &Snapshot, offset: u32) -> Vec<Calls> {
        Vec::new()
    }

    fn callees(&self, snapshot: &Snapshot, offset: u32) -> Vec<Calls> {
        Vec::new()
    }

    fn folds(&self, snapshot: &Snapshot) -> Vec<Fold> {
        Vec::new()
    }

    /// Returns the spans around `offset` that a selection can grow to, in any order.
    fn selections(&self, snapshot: &Snapshot, offset: u32) -> Vec<Span> {
        Vec::new()
    }

    /// The tokens may come in any order, and those outside `visible` may be left out.
    fn semantic_tokens(&self, snapshot: &Snapshot, visible: Span) -> Vec<SemanticToken> {
        Vec::new()
    }

    fn links(&self, snapshot: &Snapshot) -> Vec<Link> {
        Vec::new()
    }

    fn format(&self, snapshot: &Snapshot) -> Option<Vec<TextEdit>> {
        None
    }
}
