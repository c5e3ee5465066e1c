//! Routes each editor request on an IR document to the module that answers it.

use passlens_syntax::Span;
use passlens_syntax::ir::Module;

use super::{
    complete, debug_info, diagnose, fix, folds, hover, inlay_hints, navigate, outline, rename,
    selection, semantic_tokens, signature,
};
use crate::{
    Calls, CodeAction, Completion, Diagnostic, Fold, Hover, InlayHint, Link, Location, Provider,
    Reference, SemanticToken, Signature, Snapshot, Symbol, TextEdit,
};

pub(crate) struct IrProvider;

impl Provider for IrProvider {
    fn diagnostics(&self, snapshot: &Snapshot) -> Vec<Diagnostic> {
        let file = snapshot.ir();
        file.map_or_else(Vec::new, |file| diagnose::diagnostics(file, &snapshot.llvm))
    }

    fn hover(&self, snapshot: &Snapshot, offset: u32) -> Option<Hover> {
        hover::hover(snapshot.ir()?, offset)
    }

    fn code_actions(&self, snapshot: &Snapshot, span: Span) -> Vec<CodeAction> {
        list(snapshot, |module| fix::actions(module, span))
    }

    fn inlay_hints(&self, snapshot: &Snapshot, visible: Span) -> Vec<InlayHint> {
        list(snapshot, |module| {
            inlay_hints::implicit_numbers(module, visible)
        })
    }

    fn completions(&self, snapshot: &Snapshot, offset: u32) -> Vec<Completion> {
        list(snapshot, |module| {
            complete::completions(module, offset, snapshot.llvm_info(), snapshot.llvm.major())
        })
    }

    fn signature(&self, snapshot: &Snapshot, offset: u32) -> Option<Signature> {
        signature::help(module(snapshot)?, offset, snapshot.llvm_info())
    }

    fn definition(&self, snapshot: &Snapshot, offset: u32) -> Option<Location> {
        let span = navigate::definition(module(snapshot)?, offset)?;
        Some(snapshot.source.location(span))
    }

    fn references(&self, snapshot: &Snapshot, offset: u32) -> Vec<Reference> {
        list(snapshot, |module| navigate::references(module, offset))
    }

    fn rename_span(&self, snapshot: &Snapshot, offset: u32) -> Option<Span> {
        rename::span(module(snapshot)?, offset)
    }

    fn rename(
        &self,
        snapshot: &Snapshot,
        offset: u32,
        name: &str,
    ) -> Option<Result<Vec<TextEdit>, String>> {
        rename::rename(module(snapshot)?, offset, name)
    }

    fn symbols(&self, snapshot: &Snapshot) -> Vec<Symbol> {
        list(snapshot, outline::symbols)
    }

    fn callable(&self, snapshot: &Snapshot, offset: u32) -> Option<Symbol> {
        navigate::callable(module(snapshot)?, offset)
    }

    fn callers(&self, snapshot: &Snapshot, offset: u32) -> Vec<Calls> {
        list(snapshot, |module| navigate::callers(module, offset))
    }

    fn callees(&self, snapshot: &Snapshot, offset: u32) -> Vec<Calls> {
        list(snapshot, |module| navigate::callees(module, offset))
    }

    fn folds(&self, snapshot: &Snapshot) -> Vec<Fold> {
        list(snapshot, folds::folds)
    }

    fn selections(&self, snapshot: &Snapshot, offset: u32) -> Vec<Span> {
        list(snapshot, |module| {
            selection::enclosing_spans(module, offset)
        })
    }

    fn semantic_tokens(&self, snapshot: &Snapshot, visible: Span) -> Vec<SemanticToken> {
        list(snapshot, |module| semantic_tokens::tokens(module, visible))
    }

    fn links(&self, snapshot: &Snapshot) -> Vec<Link> {
        snapshot.ir().map(debug_info::links).unwrap_or_default()
    }
}

fn module(snapshot: &Snapshot) -> Option<&Module> {
    Some(&snapshot.ir()?.tree)
}

fn list<T>(snapshot: &Snapshot, answer: impl FnOnce(&Module) -> Vec<T>) -> Vec<T> {
    module(snapshot).map(answer).unwrap_or_default()
}
