//! Reports the errors in IR as the user wrote it.
//!
//! LLVM decides what is valid: text that it parses gets no error from our parser. Our parser's
//! errors are shown for the items that LLVM did not reach, and while LLVM is busy or missing.

mod machine_functions;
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
    let error = loaded.and_then(|it| it.parse_error.as_ref());
    match file.mir.as_ref().zip(error) {
        // LLVM reads the machine functions only if the IR before them has no error.
        Some((mir, error)) if !error.offset.is_some_and(|it| mir.is_in_ir(it)) => {
            found.push(machine_functions::parse_error(file, mir, error))
        }
        _ => found.extend(parse::errors(file, error, llvm)),
    }
    let is_final = is_current || matches!(llvm, Llvm::Unavailable(_));
    found.iter_mut().for_each(|it| it.provisional = !is_final);
    found
}
