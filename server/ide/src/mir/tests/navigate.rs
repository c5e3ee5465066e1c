//! Tests definitions, references, hovers, completion, the outline, folds and selections.

use expect_test::expect;

use super::{FILE, file_at, open, quote};

/// Answers for each cursor on lines of its own.
fn answers(patterns: &[&str], answer: impl Fn(&crate::Snapshot, u32) -> Vec<String>) -> String {
    let answers = patterns.iter().map(|pattern| {
        let (snapshot, offset) = file_at(pattern);
        let lines = answer(&snapshot, offset).into_iter();
        format!(
            "{pattern}\n{}",
            lines
                .map(|it| format!("    {it}\n"))
                .collect::<Vec<_>>()
                .concat()
        )
    });
    answers.collect()
}

#[test]
fn definitions_are_in_the_function_or_in_the_embedded_ir() {
    let patterns = [
        "'%‸0'",
        "%‸1, %fixed",
        "%‸1.sub",
        "id: ‸2",
        "'%bb.‸1'",
        "%stack.‸0",
        "%fixed-‸stack",
        "%stack.0.s‸lot",
        "name: ‸f",
        "G_LOAD @‸g",
        "(%‸pair, ptr",
        "%ir.‸1",
        "bb.0.‸entry",
        "@f, %ir-block.‸exit",
        "{!‸7",
        "!7, !‸0",
        "COPY $‸edi",
        "name: ‸other",
        "[[‸REG]]\n",
    ];
    expect![[r#"
        '%‸0'
            «%0» = COPY $edi
        %‸1, %fixed
            «%1» = ADD32rm %0, %stack.0.slot :: (load (s32) from %ir.slot)
        %‸1.sub
            «%1» = ADD32rm %0, %stack.0.slot :: (load (s32) from %ir.slot)
        id: ‸2
            - { id: «2», class: gr32, preferred-register: '$eax' }
        '%bb.‸1'
            «bb.1» (%ir-block.exit):
        %stack.‸0
            - { id: «0», name: slot, size: 4 }
        %fixed-‸stack
            - { id: «0», offset: 8 }
        %stack.0.s‸lot
            «%slot» = alloca i32
        name: ‸f
            define i32 «@f»(ptr %0, ptr %4) {
        G_LOAD @‸g
            «@g» = global %pair zeroinitializer
        (%‸pair, ptr
            «%pair» = type { i32, i32 }
        %ir.‸1
            define i32 @f(ptr %0, ptr «%4») {
        bb.0.‸entry
            «entry»:
        @f, %ir-block.‸exit
            «exit»:
        {!‸7
            - '«!7» = distinct !{!7, !0}'
        !7, !‸0
            «!0» = !{}
        COPY $‸edi
        name: ‸other
        [[‸REG]]

            # CHECK: [[«REG»:%[0-9]+]]:gr32 = COPY
    "#]]
    .assert_eq(&answers(&patterns, |snapshot, offset| {
        Vec::from_iter(crate::definition(snapshot, offset).map(|it| quote(snapshot, it.span)))
    }));
}

#[test]
fn references_of_a_register_stay_in_its_function_and_those_of_the_ir_cross_into_mir() {
    let patterns = ["%‸1.sub", "label %‸exit", "%ir.‸slot"];
    expect![[r#"
        %‸1.sub
            - { id: «1», class: gr32, preferred-register: '' }
            «%1» = ADD32rm %0, %stack.0.slot :: (load (s32) from %ir.slot)
            «%1» = ADD32rm %1, %fixed-stack.0 :: (load (s32) from %ir.1)
            %1 = ADD32rm «%1», %fixed-stack.0 :: (load (s32) from %ir.1)
            RET 0, «%1».sub_8bit, %pair(s32)
        label %‸exit
            br label «%exit»
            «exit»:
            JMP_1 %bb.1.«exit»
            bb.1 («%ir-block.exit»):
            %1:gr64 = MOV64ri blockaddress(@f, «%ir-block.exit»)
        %ir.‸slot
            «%slot» = alloca i32
            - { id: 0, name: «slot», size: 4 }
            %1 = ADD32rm %0, %stack.0.«slot» :: (load (s32) from %ir.slot)
            %1 = ADD32rm %0, %stack.0.slot :: (load (s32) from «%ir.slot»)
    "#]]
    .assert_eq(&answers(&patterns, |snapshot, offset| {
        let mut references = crate::references(snapshot, offset);
        references.sort_by_key(|it| it.span);
        references
            .iter()
            .map(|it| quote(snapshot, it.span))
            .collect()
    }));
}

#[test]
fn hovers_show_definitions() {
    let patterns = [
        "%‸1.sub",
        "%‸pair(s32)",
        "%stack.‸0",
        "G_LOAD @‸g",
        "JMP‸_1",
        "alloca‸ i32",
    ];
    expect![[r#"
        %‸1.sub
            %1 = ADD32rm %0, %stack.0.slot :: (load (s32) from %ir.slot)
            %1 = ADD32rm %1, %fixed-stack.0 :: (load (s32) from %ir.1)
            Virtual register in gr32, with 2 definitions and 2 uses.
        %‸pair(s32)
            %pair:_(s32) = G_LOAD @g :: (load (s32) from `ptr getelementptr (%pair, ptr @g, i32 1)`)
            Virtual register of type s32, with 1 definition and 1 use.
        %stack.‸0
            { id: 0, name: slot, size: 4 }
        G_LOAD @‸g
            @g = global %pair zeroinitializer
        JMP‸_1
        alloca‸ i32
            alloca instruction
            Reserves uninitialised memory on the stack until the function returns, and gives its address.
            LangRef (https://llvm.org/docs/LangRef.html#alloca-instruction)
    "#]].assert_eq(&answers(&patterns, |snapshot, offset| {
        let hover = crate::hover(snapshot, offset)
            .map(|it| it.content)
            .unwrap_or_default();
        let lines = hover.plain().lines().filter(|it| !it.is_empty());
        lines.take(3).map(String::from).collect()
    }));
}

#[test]
fn completion_offers_the_names_of_the_function_and_nothing_of_ir() {
    let patterns = [
        "RET 0, %‸",
        "JMP_1 %bb.‸",
        "from %ir.‸",
        "G_LOAD @‸",
        "; CHECK: ADD‸",
        "name: f‸",
        "# RUN‸",
        "body: |‸",
    ];
    expect![[r#"
        RET 0, %‸
            %0 %1 %2 %stack.0 %fixed-stack.0 %jump-table.0 %pair %bb.1 %bb.0 %ir.slot %ir-block.entry %ir-block.exit
        JMP_1 %bb.‸
            %bb.1 %bb.0
        from %ir.‸
            %ir.slot
        G_LOAD @‸
            @g @f
        ; CHECK: ADD‸
        name: f‸
        # RUN‸
        body: |‸
    "#]].assert_eq(&answers(&patterns, |snapshot, offset| {
        let labels = Vec::from_iter(
            crate::completions(snapshot, offset)
                .into_iter()
                .map(|it| it.label),
        );
        Vec::from_iter((!labels.is_empty()).then(|| labels.join(" ")))
    }));
}

#[test]
fn the_outline_lists_the_ir_and_then_the_machine_functions() {
    let symbols = crate::symbols(&open(FILE).0).into_iter().map(|it| {
        let children = Vec::from_iter(it.children.into_iter().map(|it| it.name));
        format!("{}({})", it.name, children.join(" "))
    });
    expect!["%pair() @g() @f(entry exit) f(bb.0.entry bb.1) other(bb.0)"]
        .assert_eq(&Vec::from_iter(symbols).join(" "));
}

#[test]
fn documents_properties_blocks_and_comments_fold() {
    let (snapshot, _) = open(FILE);
    let folds = crate::folds(&snapshot).into_iter().map(|it| {
        let lines = it.span.text(FILE).lines();
        format!(
            "{} ({} lines)\n",
            lines.clone().next().unwrap().trim(),
            lines.count()
        )
    });
    expect![[r#"
        # RUN: llc -run-pass=none %s -o - | FileCheck %s (2 lines)
        --- | (13 lines)
        name: f (30 lines)
        registers: (4 lines)
        liveins: (2 lines)
        stack: (2 lines)
        fixedStack: (2 lines)
        machineMetadataNodes: (2 lines)
        jumpTable: (5 lines)
        body: | (12 lines)
        bb.0.entry: (7 lines)
        bb.1 (%ir-block.exit): (3 lines)
        name: other (4 lines)
        body: | (3 lines)
        bb.0: (2 lines)
        define i32 @f(ptr %0, ptr %4) { (6 lines)
        entry: (3 lines)
        exit: (2 lines)
    "#]]
    .assert_eq(&String::from_iter(folds));
}

#[test]
fn a_selection_grows_from_a_name_to_its_document() {
    let (snapshot, offset) = file_at("JMP_1 %b‸b.1");
    let spans = crate::selections(&snapshot, offset).into_iter();
    let first_lines = Vec::from_iter(spans.map(|it| it.text(FILE).lines().next().unwrap()));
    assert_eq!(
        first_lines,
        ["%bb.1", "JMP_1 %bb.1.exit", "bb.0.entry:", "body: |", "---"]
    );
}
