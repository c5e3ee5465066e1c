//! Tests definitions, references, the outline, folds, selections and highlighting.

use expect_test::{Expect, expect};
use passlens_syntax::Span;

use super::{MODULE, draw, module_at, open};

fn check_references(pattern: &str, expected: Expect) {
    let (snapshot, offset) = module_at(pattern);
    let references = crate::references(&snapshot, offset).into_iter();
    let label = |is_definition| if is_definition { "definition" } else { "" };
    expected.assert_eq(&draw(
        &snapshot,
        references.map(|it| (it.span, label(it.is_definition).into())),
    ));
}

#[test]
fn a_type_and_a_value_of_one_name_are_told_apart() {
    check_references(
        "load %‸pair",
        expect![[r#"
        %pair = type { i32, i32 }
        ^^^^^ definition
          %v = load %pair, ptr %pair, !dbg !2
                    ^^^^^
    "#]],
    );
    check_references(
        ", ptr %‸pair,",
        expect![[r#"
        define i32 @f(i32, ptr %pair) #0 comdat !dbg !1 {
                               ^^^^^ definition
          %v = load %pair, ptr %pair, !dbg !2
                               ^^^^^
    "#]],
    );
}

#[test]
fn references_follow_quotes_comdats_and_block_addresses() {
    check_references(
        "@\"a‸ b\"",
        expect![[r#"
        @"a b" = global ptr blockaddress(@f, %exit)
        ^^^^^^ definition
          call void @g(ptr @"a\20b", i32 %r)
                           ^^^^^^^^
    "#]],
    );
    check_references(
        "$‸f",
        expect![[r#"
        $f = comdat any
        ^^ definition
        define i32 @f(i32, ptr %pair) #0 comdat !dbg !1 {
                                         ^^^^^^
    "#]],
    );
    check_references(
        "ex‸it:",
        expect![[r#"
        @"a b" = global ptr blockaddress(@f, %exit)
                                             ^^^^^
          br label %exit
                   ^^^^^
        exit:
        ^^^^ definition
    "#]],
    );
}

#[test]
fn an_implicit_number_is_defined_by_what_it_numbers() {
    let places = ["i32 %‸0", "[ %2, %‸1", "(i32 %‸2", "#‸0 comdat", "(), !‸2"].map(|pattern| {
        let (snapshot, offset) = module_at(pattern);
        (
            crate::definition(&snapshot, offset).unwrap().span,
            pattern.to_owned(),
        )
    });
    expect![[r#"
        define i32 @f(i32, ptr %pair) #0 comdat !dbg !1 {
                      ^^^ i32 %‸0
          add nsw i32 %0, 1
          ^^^ [ %2, %‸1
          ^^^ (i32 %‸2
        attributes #0 = { nounwind }
                   ^^ #‸0 comdat
        !2 = !DILocation(line: 2, column: 3, scope: !1, inlinedAt: !3)
        ^^ (), !‸2
    "#]]
    .assert_eq(&draw(&open(MODULE).0, places));
}

#[test]
fn a_broken_function_leaves_the_next_its_features() {
    for broken in ["call void @g(i32", "store ptr @\"x", "}}", "%x = "] {
        let (snapshot, offset) = open(&format!(
            "define void @f() {{\n  {broken}\ndefine i8 @g(i8 %a) {{\n  ret i8 %‸a\n}}\n"
        ));
        assert_eq!(crate::references(&snapshot, offset).len(), 2, "{broken}");
    }
}

#[test]
fn the_outline_has_functions_then_blocks() {
    let lines = crate::symbols(&open(MODULE).0).into_iter().map(|symbol| {
        let blocks = Vec::from_iter(symbol.children.into_iter().map(|block| block.name));
        format!(
            "{:?} {} {:?} {blocks:?}\n",
            symbol.kind, symbol.name, symbol.detail
        )
    });
    expect![[r#"
        Type %pair None []
        Comdat $f None []
        Global @"a b" None []
        Function @f Some("i32 (i32, ptr)") ["1", "exit"]
        Declaration @g Some("void (ptr, i32)") []
        Attributes #0 None []
    "#]]
    .assert_eq(&String::from_iter(lines));
}

#[test]
fn taking_an_address_is_no_call() {
    let summary = |calls: Vec<crate::Calls>| {
        Vec::from_iter(
            calls
                .into_iter()
                .map(|it| (it.function.name, it.sites.len())),
        )
    };
    let (snapshot, f) = module_at("i32 ‸@f");
    let (_, g) = module_at("declare void ‸@g");
    assert_eq!(summary(crate::callees(&snapshot, f)), [("@g".into(), 2)]);
    assert_eq!(summary(crate::callers(&snapshot, g)), [("@f".into(), 2)]);
    assert_eq!(summary(crate::callers(&snapshot, f)), []);
}

#[test]
fn functions_blocks_comments_and_runs_fold() {
    let (snapshot, _) = open(&format!("; one\n; two\n{MODULE}"));
    let line = |offset| snapshot.source.line(offset);
    let folds = crate::folds(&snapshot).into_iter();
    let folds = folds.map(|it| (line(it.span.start), line(it.span.end), it.is_comment));
    assert_eq!(
        Vec::from_iter(folds),
        [
            (0, 1, true),
            (6, 16, false),
            (12, 16, false),
            (22, 25, false)
        ]
    );
}

#[test]
fn a_selection_grows_through_operands_and_blocks() {
    let (snapshot, offset) = module_at("i32 %‸r)");
    let spans = crate::selections(&snapshot, offset).into_iter();
    let firsts = spans.map(|span| format!("{}\n", span.text(MODULE).lines().next().unwrap()));
    expect![[r#"
        %r
        i32 %r
        (ptr @"a\20b", i32 %r)
        call void @g(ptr @"a\20b", i32 %r)
        exit:
        {
        define i32 @f(i32, ptr %pair) #0 comdat !dbg !1 {
    "#]]
    .assert_eq(&String::from_iter(firsts));
}

#[test]
fn tokens_and_hints_show_what_the_text_does_not() {
    let (snapshot, _) =
        open("define void @f(i8, ptr %p) {\n  load %p, ptr %p\n  br label %3\n  ret void\n}");
    let all = Span::new(0, snapshot.text().len());
    let tokens = crate::semantic_tokens(&snapshot, all).into_iter();
    expect![[r#"
        define void @f(i8, ptr %p) {
                    ^^ Function
                               ^^ Argument
          load %p, ptr %p
          ^^^^ Keyword
               ^^ Type
                       ^^ Argument
          br label %3
          ^^ Keyword
                   ^^ Label
          ret void
          ^^^ Keyword
    "#]]
    .assert_eq(&draw(
        &snapshot,
        tokens.map(|it| (it.span, format!("{:?}", it.kind))),
    ));
    let hints = crate::inlay_hints(&snapshot, all).into_iter();
    expect![[r#"
        define void @f(i8, ptr %p) {
                         ^ %0
          load %p, ptr %p
          ^ 1:
          ^ %2 =
          ret void
          ^ 3:
    "#]]
    .assert_eq(&draw(
        &snapshot,
        hints.map(|it| (Span::empty(it.offset), it.label)),
    ));
}
