//! Tests the syntax that LLVM 23 added to the IR.

use passlens_syntax::Span;
use passlens_syntax::ir::{Module, TokenKind, tokens};

use super::open;
use crate::ir::complete::completions;

/// LLVM 23 accepts this module.
const MODULE: &str = r#"module asm(target_features: "+sse", target_cpu: "x86-64")
    "nop"
@floats = global [4 x float] [float +inf, float -snan(0x1), float f0x3F800001, float 0x1.8p+3]

define b32 @f(ptr dead_on_return(8) %p, b32 %0, <2 x i32> %v) noipa denormal_fpenv(preservesign|ieee, float: dynamic) prefalign(32) {
  %old = atomicrmw volatile elementwise add ptr %p, <2 x i32> %v monotonic
  %real = sitofp nsz i32 1 to float
  %sum = fadd float +nan(0x1), %real
  %bytes = load b32, ptr %p
  %either = select i1 true, b32 %bytes, b32 %0
  ret b32 %either
}
"#;

#[test]
fn its_ir_parses() {
    let (snapshot, _) = open(MODULE);
    assert_eq!(crate::diagnostics(&snapshot), []);
    let module = &snapshot.ir().unwrap().tree;
    assert!(module.items().all(|it| it.syntax_error().is_none()));
    assert_eq!(module.unresolved().count(), 0);
    let statements = module.function(0).unwrap().statements();
    assert_eq!(
        Vec::from_iter(statements.map(|it| it.opcode())),
        ["atomicrmw", "sitofp", "fadd", "load", "select", "ret"]
    );
}

#[test]
fn each_new_float_literal_is_one_number() {
    for text in "f0x3C00 +inf -inf +qnan -qnan +nan(0x1) -snan(0x2A) 0x1.8p+3 -0x1.8P-3".split(' ')
    {
        let kinds = tokens(text, Span::new(0, text.len())).map(|it| it.kind);
        assert_eq!(Vec::from_iter(kinds), [TokenKind::Number], "{text}");
    }
}

#[test]
fn its_words_are_explained_with_their_version() {
    for word in "b32 noipa denormal_fpenv preservesign prefalign elementwise nsz".split(' ') {
        let (snapshot, offset) = open(&MODULE.replacen(word, &format!("‸{word}"), 1));
        let hover = crate::hover(&snapshot, offset + 1)
            .unwrap()
            .content
            .to_string();
        assert!(hover.starts_with(&format!("`{word}`")), "{hover}");
        assert!(hover.contains("It needs LLVM 23 or later."), "{hover}");
    }
}

#[test]
fn its_words_are_not_offered_to_an_older_llvm() {
    for (start, word) in [
        ("define void @f() ", "noipa"),
        ("define void @f(", "b8"),
        ("define void @f() {\n  %a = atomicrmw ", "elementwise"),
        ("define void @f() {\n  %a = sitofp ", "nsz"),
    ] {
        let module = Module::parse(start.to_owned());
        let is_offered = |major| {
            let all = completions(&module, start.len() as u32, None, Some(major));
            all.iter().any(|it| it.label == word)
        };
        assert_eq!([22, 23].map(is_offered), [false, true], "{word}");
    }
}
