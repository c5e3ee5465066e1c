//! Applying machine passes to a file of MIR.

use expect_test::{Expect, expect};
use similar::TextDiff;

use super::{Opened, sample, text};

/// Clicks a lens, and compares the lines that changed, with one line around them.
#[track_caller]
fn check(mir: &str, lens: &str, expected: Expect) {
    let mut file = Opened::new("a.mir", mir);
    file.click(lens);
    assert_eq!(file.editor.drain("window/showMessage").first(), None);
    assert_eq!(file.editor.drain("workspace/applyEdit").len(), 1);
    let diff = TextDiff::from_lines(mir, file.text());
    let diff = diff.unified_diff().context_radius(1).to_string();
    let lines = diff.lines().map(|it| {
        if it.starts_with("@@") {
            "@@"
        } else {
            it.trim_end()
        }
    });
    expected.assert_eq(&lines.map(|it| format!("{it}\n")).collect::<String>());
}

#[test]
fn only_the_changed_instructions_are_edited() {
    let mir = sample("machine-cse.mir");
    check(
        &mir,
        "Apply machine-cse",
        expect![[r#"
        @@
             %10:gr32 = ADD32rr %1, %2, implicit-def dead $eflags
        -    %11:gr32 = ADD32rr %1, %2, implicit-def dead $eflags
             %unused:gr32 = MOV32ri 7
        -    %20:gr32 = IMUL32rr %10, %11, implicit-def dead $eflags ; the square
        +    %20:gr32 = IMUL32rr %10, %10, implicit-def dead $eflags ; the square
             $eax = COPY %20
    "#]],
    );
    check(
        &mir,
        "Apply dead-mi-elimination",
        expect![[r#"
        @@
             %11:gr32 = ADD32rr %1, %2, implicit-def dead $eflags
        -    %unused:gr32 = MOV32ri 7
             %20:gr32 = IMUL32rr %10, %11, implicit-def dead $eflags ; the square
    "#]],
    );
    check(
        &mir,
        "Apply up to dead-mi-elimination",
        expect![[r#"
        @@
             %10:gr32 = ADD32rr %1, %2, implicit-def dead $eflags
        -    %11:gr32 = ADD32rr %1, %2, implicit-def dead $eflags
        -    %unused:gr32 = MOV32ri 7
        -    %20:gr32 = IMUL32rr %10, %11, implicit-def dead $eflags ; the square
        +    %20:gr32 = IMUL32rr %10, %10, implicit-def dead $eflags ; the square
             $eax = COPY %20
    "#]],
    );
}

#[test]
fn a_pass_of_the_new_pass_manager_is_applied() {
    let mir = sample("machine-cse.mir").replace("-run-pass=", "-passes=");
    check(
        &mir,
        "Apply dead-mi-elimination",
        expect![[r#"
        @@
             %11:gr32 = ADD32rr %1, %2, implicit-def dead $eflags
        -    %unused:gr32 = MOV32ri 7
             %20:gr32 = IMUL32rr %10, %11, implicit-def dead $eflags ; the square
    "#]],
    );
    check(
        &mir,
        "Apply up to dead-mi-elimination",
        expect![[r#"
        @@
             %10:gr32 = ADD32rr %1, %2, implicit-def dead $eflags
        -    %11:gr32 = ADD32rr %1, %2, implicit-def dead $eflags
        -    %unused:gr32 = MOV32ri 7
        -    %20:gr32 = IMUL32rr %10, %11, implicit-def dead $eflags ; the square
        +    %20:gr32 = IMUL32rr %10, %10, implicit-def dead $eflags ; the square
             $eax = COPY %20
    "#]],
    );
}

#[test]
fn new_registers_avoid_the_numbers_of_the_text() {
    let mir = "\
# RUN: llc -mtriple=x86_64-- -run-pass phi-node-elimination %s -o -
---
name: pick
tracksRegLiveness: true
registers:
  # The argument.
  - { id: 3, class: gr32 }
body: |
  bb.0:
    successors: %bb.7, %bb.4
    liveins: $edi
    %3 = COPY $edi
    TEST32rr %3, %3, implicit-def $eflags
    JCC_1 %bb.4, 4, implicit $eflags

  bb.7:
    %8:gr32 = MOV32ri 1

  bb.4:
    ; Either value arrives here.
    %9:gr32 = PHI %3, %bb.0, %8, %bb.7 ; the result
    $eax = COPY %9
    RET 0, $eax
...
";
    check(
        mir,
        "Apply phi-node-elimination",
        expect![[r#"
        @@
           - { id: 3, class: gr32 }
        +  - { id: 10, class: gr32 }
         body: |
        @@
             TEST32rr %3, %3, implicit-def $eflags
        +    %10:gr32 = COPY %3
             JCC_1 %bb.4, 4, implicit $eflags
        @@
             %8:gr32 = MOV32ri 1
        +    %10:gr32 = COPY %8

        @@
             ; Either value arrives here.
        -    %9:gr32 = PHI %3, %bb.0, %8, %bb.7 ; the result
        +    %9:gr32 = COPY %10 ; the result
             $eax = COPY %9
    "#]],
    );
}

#[test]
fn changed_properties_are_written_and_the_others_stay() {
    let mir = "\
# RUN: llc -mtriple=x86_64-- -run-pass=prologepilog %s -o -
---
name: spill
tracksRegLiveness: true
frameInfo:
    hasCalls: false # It is a leaf.
stack:
  - { id: 4, size: 4, alignment: 4 }
body: |
  bb.0:
    liveins: $edi

    ; CHECK: PUSH64r
    MOV32mr %stack.4, 1, $noreg, 0, $noreg, $edi /* the spill */
    $ebx = MOV32ri 1
    RET 0
...
";
    check(
        mir,
        "Apply prologepilog",
        expect![[r#"
            @@
             frameInfo:
            +    stackSize:       8
            +    offsetAdjustment: -8
            +    maxCallFrameSize: 0
            +    cvBytesOfCalleeSavedRegisters: 8
            +    isCalleeSavedInfoValid: true
                 hasCalls: false # It is a leaf.
            +fixedStack:
            +  - { id: 0, type: spill-slot, offset: -16, size: 8, alignment: 16, callee-saved-register: '$rbx' }
             stack:
            -  - { id: 4, size: 4, alignment: 4 }
            +  - { id: 4, offset: -20, size: 4, alignment: 4 }
             body: |
               bb.0:
            -    liveins: $edi
            +    liveins: $edi, $rbx

                 ; CHECK: PUSH64r
            -    MOV32mr %stack.4, 1, $noreg, 0, $noreg, $edi /* the spill */
            +    frame-setup PUSH64r killed $rbx, implicit-def $rsp, implicit $rsp
            +    frame-setup CFI_INSTRUCTION def_cfa_offset 16
            +    CFI_INSTRUCTION offset $rbx, -16
            +    MOV32mr $rsp, 1, $noreg, -4, $noreg, $edi /* the spill */
                 $ebx = MOV32ri 1
            +    $rbx = frame-destroy POP64r implicit-def $rsp, implicit $rsp
            +    frame-destroy CFI_INSTRUCTION def_cfa_offset 8
                 RET 0
        "#]],
    );
}

#[test]
fn a_removed_block_takes_its_edges_along() {
    let mir = "\
# RUN: llc -mtriple=x86_64-- -run-pass=branch-folder %s -o -
---
name: hop
tracksRegLiveness: true
body: |
  bb.0:
    successors: %bb.1
    $eax = MOV32ri 1
    JMP_1 %bb.1 /* needless */

  bb.1:
    liveins: $eax
    ; This block is merged into the entry.
    RET 0, $eax
...
";
    check(
        mir,
        "Apply branch-folder",
        expect![[r#"
            @@
               bb.0:
            -    successors: %bb.1
                 $eax = MOV32ri 1
            -    JMP_1 %bb.1 /* needless */
            -
            -  bb.1:
            -    liveins: $eax
            +    /* needless */
                 ; This block is merged into the entry.
        "#]],
    );
}

#[test]
fn a_pass_that_changes_the_embedded_ir_edits_that() {
    let mir = "\
# RUN: llc -mtriple=x86_64-- -run-pass=mir-strip-debug -mir-strip-debugify-only=0 %s -o -
--- |
  ; This comment stays.
  define void @f() !dbg !7 {
    ret void, !dbg !9
  }

  !llvm.dbg.cu = !{!5}
  !llvm.module.flags = !{!4}
  !4 = !{i32 2, !\"Debug Info Version\", i32 3}
  !5 = distinct !DICompileUnit(language: DW_LANG_C, file: !6)
  !6 = !DIFile(filename: \"a.c\", directory: \"/\")
  !7 = distinct !DISubprogram(name: \"f\", unit: !5, spFlags: DISPFlagDefinition)
  !9 = !DILocation(line: 1, scope: !7)
...
---
name: f
body: |
  bb.0:
    RET 0, debug-location !9
...
";
    check(
        mir,
        "Apply mir-strip-debug",
        expect![[r#"
        @@
           ; This comment stays.
        -  define void @f() !dbg !7 {
        -    ret void, !dbg !9
        -  }

        -  !llvm.dbg.cu = !{!5}
        -  !llvm.module.flags = !{!4}
        -  !4 = !{i32 2, !"Debug Info Version", i32 3}
        -  !5 = distinct !DICompileUnit(language: DW_LANG_C, file: !6)
        -  !6 = !DIFile(filename: "a.c", directory: "/")
        -  !7 = distinct !DISubprogram(name: "f", unit: !5, spFlags: DISPFlagDefinition)
        -  !9 = !DILocation(line: 1, scope: !7)
        +  target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
        +  target triple = "x86_64-unknown-unknown"
        +  define void @f() {
        +    ret void
        +  }
         ...
        @@
           bb.0:
        -    RET 0, debug-location !9
        +    RET 0
         ...
    "#]],
    );
}

#[test]
fn a_property_is_stated_where_llvm_would_infer_another_value() {
    let mir = "\
# RUN: llc -mtriple=riscv32 -mattr=+d -run-pass=regbankselect %s -o -
---
name: copy
legalized: true
body: |
  bb.0:
    %0:_(s64) = COPY $f10_d
    PseudoRET implicit %0
...
";
    check(
        mir,
        "Apply regbankselect",
        expect![[r#"
        @@
         legalized: true
        +regBankSelected: true
        +noPhis:          false
         body: |
           bb.0:
        -    %0:_(s64) = COPY $f10_d
        +    %0:fprb(s64) = COPY $f10_d
             PseudoRET implicit %0
    "#]],
    );
}

#[test]
fn windows_line_ends_and_a_missing_last_one_stay() {
    let mir = sample("machine-cse.mir")
        .replace("\n...\n", "")
        .replace('\n', "\r\n");
    let mut file = Opened::new("a.mir", &mir);
    file.click("Apply dead-mi-elimination");
    assert_eq!(
        file.text(),
        mir.replace("    %unused:gr32 = MOV32ri 7\r\n", "")
    );
}

#[test]
fn a_pass_that_changes_nothing_makes_no_edit() {
    let mir = sample("machine-cse.mir").replace("=machine-cse,", "=opt-phis,");
    let mut file = Opened::new("a.mir", &mir);
    file.click("Apply opt-phis");
    let message = file.editor.next("window/showMessage");
    assert_eq!(message["message"], "Applying opt-phis changes nothing.");
    assert_eq!(file.text(), mir);
}

#[test]
fn mir_that_llvm_rejects_is_not_applied() {
    let mut source = Opened::new("a.ll", super::BAD_VA_ARG);
    (source.editor).run_action("a.ll", "llc", "Make a MIR test for finalize-isel");
    let test = source.editor.next("passlens/newDocument");
    let mir = text(&test["text"]).replace(" -verify-machineinstrs", "");
    let mut file = Opened::new("a.mir", &mir);
    file.click("Apply finalize-isel");
    let message = file.editor.next("window/showMessage");
    expect!["Could not apply finalize-isel: the file was not changed, because LLVM rejects the MIR that the passes made (Using a killed virtual register). `passlens run` prints the result of the passes"].assert_eq(text(&message["message"]));
    assert_eq!(file.text(), mir);
}
