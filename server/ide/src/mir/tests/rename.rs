//! Tests renaming, and the reasons for which it is refused.

use expect_test::expect;

use super::{changed_lines, file_at};

fn renamed(cases: &[(&str, &str)]) -> String {
    let results = cases.iter().map(|(pattern, new)| {
        let (snapshot, offset) = file_at(pattern);
        assert!(crate::rename_span(&snapshot, offset).is_some(), "{pattern}");
        let result = match crate::rename(&snapshot, offset, new) {
            Ok(edits) => changed_lines(&snapshot, &edits),
            Err(reason) => reason + "\n",
        };
        format!("== {pattern} to {new}\n{result}")
    });
    results.collect()
}

#[test]
fn a_number_changes_in_the_properties_too() {
    expect![[r#"
        == %‸0 = COPY to %9
          - { id: 9, class: gr32 }
          - { reg: '$edi', virtual-reg: '%9' }
            %9 = COPY $edi
            %1 = ADD32rm %9, %stack.0.slot :: (load (s32) from %ir.slot)
        == bb.‸1 ( to bb.7
              blocks: [ '%bb.7' ]
            successors: %bb.7
            JMP_1 %bb.7.exit
          bb.7 (%ir-block.exit):
        == %stack.‸0 to 3
          - { id: 3, name: slot, size: 4 }
            %1 = ADD32rm %0, %stack.3.slot :: (load (s32) from %ir.slot)
        == id: ‸0, offset to %fixed-stack.2
          - { id: 2, offset: 8 }
            %1 = ADD32rm %1, %fixed-stack.2 :: (load (s32) from %ir.1)
    "#]]
    .assert_eq(&renamed(&[
        ("%‸0 = COPY", "%9"),
        ("bb.‸1 (", "bb.7"),
        ("%stack.‸0", "3"),
        ("id: ‸0, offset", "%fixed-stack.2"),
    ]));
}

#[test]
fn a_register_that_gets_a_name_takes_its_class_out_of_the_list_of_registers() {
    expect![[r#"
        == %‸1.sub to sum
        -  - { id: 1, class: gr32, preferred-register: '' }
            %sum:gr32 = ADD32rm %0, %stack.0.slot :: (load (s32) from %ir.slot)
            %sum = ADD32rm %sum, %fixed-stack.0 :: (load (s32) from %ir.1)
            RET 0, %sum.sub_8bit, %pair(s32)
        == %‸pair(s32) to 5
            %5:_(s32) = G_LOAD @g :: (load (s32) from `ptr getelementptr (%pair, ptr @g, i32 1)`)
            RET 0, %1.sub_8bit, %5(s32)
    "#]]
    .assert_eq(&renamed(&[("%‸1.sub", "sum"), ("%‸pair(s32)", "5")]));
}

#[test]
fn invalid_and_taken_names_are_refused() {
    expect![[r#"
        == %‸1.sub to 02
        %2 is already used in this function.
        == %‸1.sub to pair
        %pair is already used in this function.
        == %‸1.sub to a.b
        A virtual register is a number, or a name of letters, digits, `_`, `-` and `$` that does not start with a digit.
        == %‸1.sub to 1st
        A virtual register is a number, or a name of letters, digits, `_`, `-` and `$` that does not start with a digit.
        == %‸1.sub to 
        A virtual register is a number, or a name of letters, digits, `_`, `-` and `$` that does not start with a digit.
        == %‸1.sub to ir
        %ir is reserved, since MIR uses it as a prefix.
        == %‸1.sub to 4294967295
        4294967295 is too large a number.
        == %‸0 = COPY to argument
        %0 can only be given another number, because LLVM reads no named register in `liveins:`.
        == id: ‸2 to hinted
        %2 can only be given another number, because a named register cannot have `preferred-register`.
        == bb.‸1 ( to 0
        %bb.0 is already used in this function.
        == bb.‸1 ( to loop
        %bb.1 can only be given another number.
        == name: ‸f to g
        @g is already defined.
        == %‸slot =  to a b
        "a b" needs quotes, which the name on line 26 cannot be given.
        == !‸0 =  to 7
        !7 is already defined.
    "#]].assert_eq(&renamed(&[
        ("%‸1.sub", "02"),
        ("%‸1.sub", "pair"),
        ("%‸1.sub", "a.b"),
        ("%‸1.sub", "1st"),
        ("%‸1.sub", ""),
        ("%‸1.sub", "ir"),
        ("%‸1.sub", "4294967295"),
        ("%‸0 = COPY", "argument"),
        ("id: ‸2", "hinted"),
        ("bb.‸1 (", "0"),
        ("bb.‸1 (", "loop"),
        ("name: ‸f", "g"),
        ("%‸slot = ", "a b"),
        ("!‸0 = ", "7"),
    ]));
}

#[test]
fn a_name_of_the_ir_changes_in_the_machine_functions_too() {
    expect![[r#"
        == name: ‸f to main
          define i32 @main(ptr %0, ptr %4) {
        name: main
            %1:gr64 = MOV64ri blockaddress(@main, %ir-block.exit)
        == @‸g =  to a b
          @"a b" = global %pair zeroinitializer
            %pair:_(s32) = G_LOAD @"a b" :: (load (s32) from `ptr getelementptr (%pair, ptr @"a b", i32 1)`)
        == %‸pair = type to two
          %two = type { i32, i32 }
          @g = global %two zeroinitializer
            %pair:_(s32) = G_LOAD @g :: (load (s32) from `ptr getelementptr (%two, ptr @g, i32 1)`)
        == %‸slot =  to cell
            %cell = alloca i32
          - { id: 0, name: cell, size: 4 }
            %1 = ADD32rm %0, %stack.0.cell :: (load (s32) from %ir.cell)
        == %bb.1.‸exit to done
            br label %done
          done:
            JMP_1 %bb.1.done
          bb.1 (%ir-block.done):
            %1:gr64 = MOV64ri blockaddress(@f, %ir-block.done)
        == !‸0 =  to 3
            ret i32 0, !note !3
          !3 = !{}
          - '!7 = distinct !{!7, !3}'
    "#]].assert_eq(&renamed(&[
        ("name: ‸f", "main"),
        ("@‸g = ", "a b"),
        ("%‸pair = type", "two"),
        ("%‸slot = ", "cell"),
        ("%bb.1.‸exit", "done"),
        ("!‸0 = ", "3"),
    ]));
}

#[test]
fn naming_a_value_of_the_ir_renumbers_the_later_ones_in_mir() {
    expect![[r#"
        == ptr %‸0 to first
          define i32 @f(ptr %first, ptr %4) {
            %1 = ADD32rm %1, %fixed-stack.0 :: (load (s32) from %ir.0)
        == %ir.‸1 to second
          define i32 @f(ptr %0, ptr %second) {
            %1 = ADD32rm %1, %fixed-stack.0 :: (load (s32) from %ir.second)
    "#]]
    .assert_eq(&renamed(&[("ptr %‸0", "first"), ("%ir.‸1", "second")]));
}

#[test]
fn a_filecheck_variable_is_renamed_in_both_kinds_of_comment() {
    expect![[r#"
        == [[‸REG: to COPY
        # CHECK: [[COPY:%[0-9]+]]:gr32 = COPY
            ; CHECK: ADD32rr [[COPY]]
    "#]]
    .assert_eq(&renamed(&[("[[‸REG:", "COPY")]));
}

#[test]
fn a_constant_keeps_its_number() {
    let (snapshot, offset) = super::open("name: f\nbody: |\n  bb.0:\n    LOAD %const.‸0\n");
    assert_eq!(crate::rename_span(&snapshot, offset), None);
    assert!(crate::rename(&snapshot, offset, "1").is_err());
}

#[test]
fn the_names_of_the_target_cannot_be_renamed() {
    for pattern in ["COPY $e‸di", "class: gr‸32", "sub_‸8bit", "JMP‸_1"] {
        let (snapshot, offset) = file_at(pattern);
        assert_eq!(crate::rename_span(&snapshot, offset), None);
        assert!(crate::rename(&snapshot, offset, "x").is_err());
    }
}
