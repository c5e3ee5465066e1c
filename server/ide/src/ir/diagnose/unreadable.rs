//! Explains why LLVM cannot read a text: it is another language, a dump, or IR of another LLVM
//! version.

use passlens_syntax::Span;
use passlens_syntax::ir::{ItemKind, Module, TokenKind};
use passlens_syntax::mir::MirFile;

use crate::{IrFile, Llvm};

/// A language is recognised by a line that starts with one of the first strings and contains one of
/// the second.
type Language = (
    &'static [&'static str],
    &'static [&'static str],
    &'static str,
);

const MIR_START: &str = "--- |";

const LANGUAGES: &[Language] = &[
    (
        &["version https://git-lfs"],
        &[""],
        "a Git LFS pointer: run `git lfs pull`",
    ),
    (
        &[
            "module {",
            "module @",
            "module attributes",
            "func.func ",
            "llvm.func ",
            "\"builtin.",
        ],
        &[""],
        "MLIR: lower it and run `mlir-translate --mlir-to-llvmir`",
    ),
    (
        &[MIR_START, "tracksRegLiveness:"],
        &[""],
        "machine IR (MIR), which `llc` reads",
    ),
    (&["function %", "function u"], &["("], "Cranelift's IR"),
    (&["function ", "export function "], &["$"], "QBE's IR"),
    (
        &["sil_stage ", "sil @", "sil hidden"],
        &[""],
        "Swift's SIL: use `swiftc -emit-ir`",
    ),
    (
        &[";; Function ", "<bb "],
        &[""],
        "a dump of GCC's GIMPLE or RTL",
    ),
    (
        &["fn "],
        &["(_1: ", "() ->"],
        "Rust or its MIR: use `rustc --emit=llvm-ir`",
    ),
    (&["OpCapability "], &[""], "SPIR-V assembly"),
    (&["(module"], &[""], "WebAssembly text"),
    (
        &["package ", "top fn "],
        &[""],
        "the IR or the source of another compiler",
    ),
    (&["#include "], &[""], "C or C++: use `clang -S -emit-llvm`"),
    (&[".text", ".globl", ".section"], &[""], "assembly"),
    (
        &["%{", "%option "],
        &[""],
        "a lexer for flex, which also uses the extension .ll",
    ),
];

/// Each keyword is listed with the first LLVM that reads it.
const NEW_KEYWORDS: &[(&str, u32)] = &[
    ("samesign", 20),
    ("noext", 20),
    ("sanitize_type", 20),
    ("sanitize_realtime", 20),
    ("nodivergencesource", 20),
    ("usub_cond", 20),
    ("usub_sat", 20),
    ("captures", 21),
    ("dead_on_return", 21),
    ("errnomem", 21),
    ("fmaximum", 21),
    ("fminimum", 21),
    ("ptrtoaddr", 22),
    ("nocreateundeforpoison", 22),
    ("target_mem0", 22),
    ("target_mem1", 22),
];

/// Returns a message if the whole text is not a module of IR. `rejected` means that LLVM could not
/// parse it.
pub(super) fn other_language(module: &Module, rejected: bool) -> Option<String> {
    let text = module.text();
    let starts_badly = module.items().next()?.kind() == ItemKind::Unknown;
    if (rejected || starts_badly)
        && let Some(message) = dump_message(text, starts_badly)
    {
        return Some(message);
    }
    if !starts_badly {
        return None;
    }
    if text.starts_with("BC") && text.contains('\0') {
        return Some("this is LLVM bitcode, not text: convert it with `llvm-dis`".into());
    }
    let is_ir = |kind| matches!(kind, ItemKind::Definition | ItemKind::Declaration);
    let has_function = module
        .items()
        .any(|item| is_ir(item.kind()) && item.name().is_some());
    match known_language(text) {
        Some((starts, _, language)) if !has_function || starts.contains(&MIR_START) => {
            Some(format!("this is not LLVM IR: it looks like {language}"))
        }
        _ if module.items().len() == 1 && text.lines().nth(2).is_some() => {
            Some("this is not LLVM IR: it holds no function, global or type".into())
        }
        _ => None,
    }
}

/// Returns a message if a text that LLVM rejects as MIR has neither IR nor a machine function.
pub(super) fn other_language_than_mir(text: &str, mir: &MirFile) -> Option<String> {
    if mir.ir.is_some() || mir.functions.iter().any(|it| !it.name.is_empty()) {
        return None;
    }
    let has_line = |start| text.lines().any(|it| it.starts_with(start));
    let language = if has_line("# Machine code for function ") {
        "a debug dump of machine code, which LLVM cannot read: print MIR with `llc -stop-after=PASS`"
    } else if has_line("define ") {
        "LLVM IR: give the file the extension .ll, or indent the IR below a line `--- |`"
    } else {
        known_language(text)
            .filter(|it| !it.0.contains(&MIR_START))?
            .2
    };
    Some(format!("this is not MIR: it looks like {language}"))
}

fn known_language(text: &str) -> Option<&'static Language> {
    let lines = || text.lines().take(200).map(str::trim_start);
    LANGUAGES.iter().find(|(starts, fragments, _)| {
        let starts_right = |line: &&str| starts.iter().any(|start| line.starts_with(start));
        (lines().filter(starts_right))
            .any(|line| fragments.iter().any(|fragment| line.contains(fragment)))
    })
}

/// Explains LLVM's error `message` at `span`, if the text seems to come from another LLVM version.
pub(super) fn version_mismatch(
    file: &IrFile,
    span: Span,
    message: &str,
    llvm: &Llvm,
) -> Option<String> {
    let major = llvm.major()?;
    let line = file
        .source
        .line_span(file.source.line(span.start))
        .text(file.text());
    let word = span.text(file.text());
    let needed = NEW_KEYWORDS
        .iter()
        .find(|(keyword, since)| *keyword == word && *since > major);
    if let Some((keyword, since)) = needed {
        return Some(format!(
            "`{keyword}` needs LLVM {since} or newer, and LLVM {major} is in use"
        ));
    }
    let is_old = message.contains("no longer supported")
        || message.contains("unexpected type in metadata definition")
        || (message.contains("expected comma after") && line.contains('*'))
        || (message == "expected '('" && has_untyped_attribute(line))
        || word == "x86_mmx";
    let upgrade = "upgrade the file with the `llvm-as` of the LLVM that wrote it, followed by a newer `llvm-dis`";
    match producer(&file.tree) {
        Some((producer, Some(version))) if version > major => Some(format!(
            "this file is from {producer}, which is newer than the LLVM {major} in use"
        )),
        Some((producer, version)) if is_old || version.is_some_and(|it| it < major) => Some(
            format!("this file is from {producer}; if LLVM {major} is too new for it, {upgrade}"),
        ),
        Some((producer, None)) => Some(format!(
            "this file is from {producer}, whose LLVM may differ from the LLVM {major} in use"
        )),
        _ if is_old => Some(format!(
            "this is the syntax of an LLVM older than {major}; {upgrade}"
        )),
        _ => None,
    }
}

/// These attributes have taken a type in brackets since LLVM 13.
fn has_untyped_attribute(line: &str) -> bool {
    let mut words = line.split([' ', '\t', ',', ')']);
    words.any(|it| matches!(it, "byval" | "sret" | "inalloca"))
}

/// Whether the text is a `-print-after` dump of one function, without the rest of its module.
pub(super) fn is_function_dump(text: &str) -> bool {
    let mut lines = text.trim_start().lines();
    lines
        .next()
        .is_some_and(|line| line.starts_with("; *** IR Dump "))
        && !lines
            .next()
            .is_some_and(|line| line.starts_with("; ModuleID"))
}

fn dump_message(text: &str, starts_badly: bool) -> Option<String> {
    let banners = memchr::memmem::find_iter(text.as_bytes(), "*** IR Dump ");
    let starts_line = |&at: &usize| {
        let before = text[..at].trim_end_matches([';', '#', ' ']);
        before.is_empty() || before.ends_with('\n')
    };
    let banners: Vec<_> = banners.filter(starts_line).collect();
    let dumps = match banners[..] {
        [] => return None,
        // A single dump whose banner is a comment is an ordinary module.
        [only] if text[..only].ends_with("; ") && !starts_badly => return None,
        [_] => "a dump".into(),
        _ => format!("{} dumps", banners.len()),
    };
    Some(format!(
        "this is {dumps} from `-print-after-all` or a flag like it, not one module: keep the IR \
         under one `*** IR Dump` line, printed with `-print-module-scope` so that it is complete"
    ))
}

/// Returns the compiler that `!llvm.ident` names, and its major version if that is also LLVM's.
fn producer(module: &Module) -> Option<(&str, Option<u32>)> {
    let nodes = module
        .items()
        .filter(|item| item.kind() == ItemKind::Metadata);
    let strings = nodes.flat_map(|item| item.tokens().filter(|it| it.kind == TokenKind::String));
    strings
        .map(|token| token.text(module.text()).trim_matches('"'))
        .find_map(|string| {
            let (compiler, version) = string.split_once(" version ")?;
            let end = string.len() - version.trim_start_matches(|it| it != ' ').len();
            let follows_llvm = compiler.ends_with("clang") && !compiler.contains("Apple");
            let major = version.split('.').next()?.parse().ok()?;
            (compiler.ends_with("clang") || compiler.ends_with("rustc"))
                .then(|| (&string[..end], follows_llvm.then_some(major)))
        })
}
