//! Tests hovers, source links and signature help.

use expect_test::{Expect, expect};
use passlens_syntax::ir::is_opcode;

use super::{MODULE, module_at, open};
use crate::Snapshot;
use crate::ir::glossary::keyword::{Keyword, STATEMENT};

fn hover((snapshot, offset): (Snapshot, u32)) -> String {
    crate::hover(&snapshot, offset).unwrap().content.to_string()
}

fn check(pattern: &str, expected: Expect) {
    expected.assert_eq(&hover(module_at(pattern)));
}

#[test]
fn words_are_explained_with_a_link() {
    check(
        "n‸sw",
        expect![[r#"
        `nsw` *flag*

        No signed wrap: the result is poison if the exact signed result does not fit.

        [LangRef](https://llvm.org/docs/LangRef.html#add-instruction)"#]],
    );
    check(
        "nou‸ndef",
        expect![[r#"
        `noundef` *attribute*

        Passing or returning poison, or a value with `undef` bits, is undefined behaviour.

        [LangRef](https://llvm.org/docs/LangRef.html#parameter-attributes)"#]],
    );
}

#[test]
fn a_word_means_what_it_does_in_its_instruction() {
    for (statement, part) in [
        ("%a = a‸dd i8 1, 2", "#add-instruction"),
        (
            "%a = atomicrmw a‸dd ptr null, i8 1 acquire",
            "Stores the sum",
        ),
        ("%a = icmp u‸lt i8 1, 2", "unsigned"),
        ("%a = fcmp u‸lt half 1.0, 2.0", "NaN"),
        ("%a = trunc n‸uw i8 1 to i1", "#trunc-to-instruction"),
        (
            "store ptr getelementptr in‸bounds (i8, ptr null), ptr null",
            "#getelementptr",
        ),
        ("t‸ail call void @g()", "frame"),
        ("call i8 @llvm.sadd.s‸at.i8(i8 1, i8 2)", "clamped"),
        ("call void @llvm.mem‸set.p0i8.i64()", "Fills"),
        ("call i8 @llvm.p‸ext(i8 1, i8 2)", "needs LLVM 23"),
    ] {
        let text = hover(open(&format!("define void @f() {{\n  {statement}\n}}")));
        assert!(text.contains(part), "{statement}: {text}");
    }
}

#[test]
fn each_described_opcode_is_one_that_the_parser_knows() {
    let opcodes = Keyword::all_in(STATEMENT).filter(|keyword| keyword.kind != "call marker");
    let opcodes = Vec::from_iter(opcodes.map(|keyword| keyword.word));
    assert!(opcodes.iter().all(|word| is_opcode(word)));
    assert_eq!(opcodes.len(), 66);
}

#[test]
fn names_show_what_they_stand_for() {
    check(
        "#‸0 comdat",
        expect![[r#"
        ```llvm
        attributes #0 = { nounwind }
        ```"#]],
    );
    check(
        "[ %‸2",
        expect![[r#"
        ```llvm
        %2 = add nsw i32 %0, 1
        ```"#]],
    );
    check(
        "ptr @‸f",
        expect![[r#"
        ```llvm
        define i32 @f(i32, ptr %pair) #0 comdat !dbg !1
        attributes #0 = { nounwind }
        ```"#]],
    );
}

#[test]
fn debug_locations_lead_to_the_source() {
    check(
        ", !dbg !‸2",
        expect![[r#"
        ```llvm
        !2 = !DILocation(line: 2, column: 3, scope: !1, inlinedAt: !3)
        !1 = distinct !DISubprogram(name: "f", file: !0, line: 1)
        !3 = !DILocation(line: 9, scope: !1)
        ```

        [`a b.c:2:3`](file:///src/a%20b.c#L2)  
        inlined at [`a b.c:9`](file:///src/a%20b.c#L9)"#]],
    );
    check(
        ", !d‸bg",
        expect![[r#"
        [`a b.c:2:3`](file:///src/a%20b.c#L2)  
        inlined at [`a b.c:9`](file:///src/a%20b.c#L9)

        `!dbg` *metadata*

        The place in the source that this comes from.

        [LangRef](https://llvm.org/docs/LangRef.html#metadata)"#]],
    );
    let links = crate::links(&open(MODULE).0).into_iter();
    let links = links.map(|it| (it.span.text(MODULE), it.path, it.line));
    let link = |line| ("!dbg", "/src/a b.c".into(), Some(line));
    assert_eq!(Vec::from_iter(links), [link(0), link(1)]);
}

#[test]
fn signature_help_follows_the_argument() {
    let help = |call: &str| {
        let (snapshot, offset) = open(&format!(
            "declare i8 @g(ptr noundef, {{ i8, i8 }}, ...)\ndefine void @f() {{\n  call {call}\n  ret void\n}}"
        ));
        let signature = crate::signature(&snapshot, offset)?;
        Some(
            signature.parameters[signature.active?]
                .text(&signature.label)
                .to_owned(),
        )
    };
    assert_eq!(help("i8 @g(‸").unwrap(), "ptr noundef");
    assert_eq!(
        help("i8 @g(ptr null, { i8, i8 } { i8 1, ‸})").unwrap(),
        "{ i8, i8 }"
    );
    assert_eq!(
        help("i8 (ptr, ...) @g(ptr null, i8 0, i8 0, ‸)").unwrap(),
        "..."
    );
    assert_eq!(help("i64 @llvm.smax.i64(i64 1, ‸").unwrap(), "anyint");
    assert_eq!(help("void @llvm.memset(ptr null, ‸").unwrap(), "i8");
    assert_eq!(help("void @llvm.memset.inline(‸"), None);
    assert_eq!(help("i8 @g()‸"), None);
}
