//! Routes each editor request on an IR document to the module that answers it.

use passlens_syntax::Span;
use passlens_syntax::ir::Module;

use super::{
    complete, debug_info, diagnose, embedded, fix, folds, hover, inlay_hints, navigate, outline,
    rename, selection, semantic_tokens, signature,
};
use crate::{
    Calls, CodeAction, Completion, Diagnostic, Fold, Hover, InlayHint, Link, Location, Provider,
    Reference, SemanticToken, Signature, Snapshot, Symbol, TextEdit,
};

pub(crate) struct IrProvider;

impl Provider for IrProvider {
    fn diagnostics(&self, snapshot: &Snapshot) -> Vec<Diagnostic> {
        let Some(file) = snapshot.ir() else {
            return Vec::new();
        };
        let mut diagnostics = diagnose::diagnostics(file, &snapshot.llvm);
        for diagnostic in &mut diagnostics {
            embedded::adapt_actions(file, &mut diagnostic.fixes);
        }
        diagnostics
    }

    fn hover(&self, snapshot: &Snapshot, offset: u32) -> Option<Hover> {
        hover::hover(snapshot.ir()?, offset)
    }

    fn code_actions(&self, snapshot: &Snapshot, span: Span) -> Vec<CodeAction> {
        let Some(file) = snapshot.ir() else {
            return Vec::new();
        };
        let mut actions = fix::actions(&file.tree, span);
        embedded::adapt_actions(file, &mut actions);
        actions
    }

    fn inlay_hints(&self, snapshot: &Snapshot, visible: Span) -> Vec<InlayHint> {
        list(snapshot, |module| {
            inlay_hints::implicit_numbers(module, visible)
        })
    }

    fn completions(&self, snapshot: &Snapshot, offset: u32) -> Vec<Completion> {
        if !is_in_ir(snapshot, offset) {
            return Vec::new();
        }
        list(snapshot, |module| {
            complete::completions(module, offset, snapshot.llvm_info(), snapshot.llvm.major())
        })
    }

    fn signature(&self, snapshot: &Snapshot, offset: u32) -> Option<Signature> {
        let module = module(snapshot).filter(|_| is_in_ir(snapshot, offset))?;
        signature::help(module, offset, snapshot.llvm_info())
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

/// The tree of a MIR file has blanks in place of its YAML, where IR seems to be welcome.
fn is_in_ir(snapshot: &Snapshot, offset: u32) -> bool {
    snapshot.mir().is_none_or(|it| it.is_in_ir(offset))
}

fn module(snapshot: &Snapshot) -> Option<&Module> {
    Some(&snapshot.ir()?.tree)
}

fn list<T>(snapshot: &Snapshot, answer: impl FnOnce(&Module) -> Vec<T>) -> Vec<T> {
    module(snapshot).map(answer).unwrap_or_default()
}
