//! What is wrong with IR as written.
//!
//! LLVM has the last word: a text that it parses gets no error from our parser. Ours speaks for
//! the items that LLVM did not reach, and while LLVM has not answered or is absent.

mod metadata;
mod parse;
mod undefined;
mod unreadable;
mod verifier;

use crate::{Diagnostic, Freshness, IrFile, Llvm};

pub fn diagnostics(file: &IrFile, llvm: &Llvm) -> Vec<Diagnostic> {
    let is_current = file.freshness == Freshness::Current;
    let loaded = file.loaded.as_deref();
    let mut found = Vec::new();
    match loaded.filter(|loaded| loaded.parse_error.is_none()) {
        Some(loaded) if is_current => return verifier::problems(file, loaded),
        Some(loaded) => found = verifier::problems(file, loaded),
        None => {}
    }
    found.extend(parse::errors(
        file,
        loaded.and_then(|it| it.parse_error.as_ref()),
        llvm,
    ));
    let is_final = is_current || matches!(llvm, Llvm::Unavailable(_));
    found.iter_mut().for_each(|it| it.provisional = !is_final);
    found
}
