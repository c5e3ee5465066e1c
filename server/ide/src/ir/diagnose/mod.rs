//! Reports the errors in IR as the user wrote it.
//!
//! LLVM decides what is valid: text that it parses gets no error from our parser. Our parser's
//! errors are shown for the items that LLVM did not reach, and while LLVM is busy or missing.

mod machine_functions;
mod metadata;
mod parse;
mod stray_characters;
mod undefined;
mod unreadable;
mod verifier;
mod yaml;

use passlens_protocol::ParseError;
use passlens_syntax::mir::MirFile;

use crate::{Diagnostic, Freshness, IrFile, Llvm};

pub fn diagnostics(file: &IrFile, llvm: &Llvm) -> Vec<Diagnostic> {
    let mut found = errors(file, llvm);
    found.extend((file.mir.as_ref()).and_then(|_| yaml::ignored_rest(&file.source)));
    found
}

fn errors(file: &IrFile, llvm: &Llvm) -> Vec<Diagnostic> {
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
        Some((mir, error)) => found.extend(errors_in_mir(file, mir, error, llvm)),
        None => found.extend(parse::errors(file, error, llvm)),
    }
    let is_final = is_current || matches!(llvm, Llvm::Unavailable(_));
    found.iter_mut().for_each(|it| it.provisional = !is_final);
    found
}

fn errors_in_mir(file: &IrFile, mir: &MirFile, error: &ParseError, llvm: &Llvm) -> Vec<Diagnostic> {
    let cause = |offset| yaml::cause_of_error(&file.source, mir, offset);
    match error.offset.and_then(cause) {
        Some(cause) => vec![cause],
        // LLVM reads the machine functions only if the IR before them has no error.
        None if error.offset.is_some_and(|it| mir.is_in_ir(it)) => {
            parse::errors(file, Some(error), llvm)
        }
        None => vec![machine_functions::parse_error(file, mir, error)],
    }
}
