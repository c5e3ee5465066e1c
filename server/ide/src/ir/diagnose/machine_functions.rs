//! Reports the errors of LLVM's MIR parser and machine verifier in the functions of a MIR file.

use passlens_protocol::{ParseError, Problem};
use passlens_syntax::Span;
use passlens_syntax::ir::ItemKind;
use passlens_syntax::mir::{MachineFunction, MirFile, NameKind};

use crate::trace::{machine_details, machine_function, machine_mark};
use crate::{Code, Diagnostic, IrFile};

pub(super) fn parse_error(file: &IrFile, mir: &MirFile, error: &ParseError) -> Diagnostic {
    let quoted = error
        .message
        .rsplit('\'')
        .nth(1)
        .filter(|_| error.message.ends_with('\''));
    let quoted = quoted.or(error.message.split('\'').nth(1));
    let named = quoted.and_then(|name| mir.functions.iter().rfind(|it| it.name == name));
    let function = named.or(mir.functions.first());
    let span = match error.offset {
        Some(offset) => token_at(file.text(), offset as usize),
        None => function.map_or(Span::empty(0), |it| {
            register_without_class(it, file.text(), &error.message).unwrap_or(it.name_span)
        }),
    };
    let is_undefined = error.message.starts_with("use of undefined");
    let code = if is_undefined {
        Code::UndefinedName
    } else {
        Code::Syntax
    };
    let mut message = error.message.clone();
    let is_of_a_target = [
        "unknown register",
        "unknown machine instruction",
        "use of undefined register class",
    ];
    let has_triple = file
        .tree
        .items()
        .any(|it| it.kind() == ItemKind::Header && it.text().contains("triple"));
    if is_of_a_target.iter().any(|it| message.starts_with(it))
        && !has_triple
        && !file.text().contains("RUN:")
    {
        message += "\nThe file names no target, so it was read for LLVM's default one. For another, add a \
                    line such as `# RUN: llc -mtriple=aarch64 -run-pass=none %s -o -`.";
    }
    Diagnostic::error(code, span, message)
}

pub(super) fn verifier_error(file: &IrFile, mir: &MirFile, problem: &Problem) -> Diagnostic {
    let mark = machine_mark(mir, file.text(), problem, |it| it.origin);
    let function = problem
        .function
        .as_ref()
        .and_then(|it| machine_function(mir, it));
    let span = mark.map(|it| it.span).or(function.map(|it| it.name_span));
    let mut message = problem.detail.trim_end_matches(['!', '.']).to_owned();
    // The operand is marked. LLVM would quote it with the numbers that it gave the registers.
    for line in machine_details(problem).filter(|it| !it.starts_with("operand ")) {
        message += &format!("\n{line}");
    }
    Diagnostic::error(Code::Verifier, span.unwrap_or_default(), message)
}

/// LLVM notices only at the end of a function that nothing defines a register or gives it a class.
fn register_without_class(function: &MachineFunction, text: &str, message: &str) -> Option<Span> {
    let (_, rest) = message.split_once(" virtual register ")?;
    let id = rest.split(' ').next()?;
    let mut registers = function
        .names
        .iter()
        .filter(|it| it.kind == NameKind::VirtualRegister);
    Some(registers.find(|it| it.key(text) == id)?.span)
}

/// Returns the word or the one other character at `offset`.
fn token_at(text: &str, offset: usize) -> Span {
    let offset = offset.min(text.len());
    let rest = text.get(offset..).unwrap_or_default();
    let word = rest.find(|it: char| it.is_whitespace() || ",:(){}[]='".contains(it));
    let other = rest.chars().next().filter(|it| !it.is_whitespace());
    let length = word
        .unwrap_or(rest.len())
        .max(other.map_or(0, char::len_utf8));
    Span::new(offset, offset + length)
}
