//! Tests the structure and the names that the MIR parser finds.

use std::fmt::Write;

use expect_test::expect;
use passlens_syntax::mir::{MirFile, Role};

const SAMPLE: &str = include_str!("any_text/sample.mir");

fn structure(text: &str) -> String {
    let mut out = String::new();
    for function in MirFile::parse(text).functions {
        writeln!(out, "function {}", function.name).unwrap();
        for block in &function.blocks {
            writeln!(out, "{} -> {:?}", block.label.text(text), block.successors).unwrap();
            for it in &block.instructions {
                let indent = if it.is_bundled { "    " } else { "  " };
                let (opcode, all) = (it.opcode.text(text), it.span.text(text));
                writeln!(out, "{indent}[{opcode}] {all}").unwrap();
            }
        }
    }
    out
}

#[test]
fn blocks_have_their_instructions_and_successors() {
    expect![[r#"
        function f
        bb.0.entry -> [1]
          [COPY] %0:gr32 = COPY $edi
          [MOV32mr] MOV32mr %stack.0.slot, 1, $noreg, 0, $noreg, %0 :: (store (s32) into %ir.slot)
          [BUNDLE] BUNDLE implicit-def %1
            [MOV32rm] %1:gr32 = MOV32rm $rip, 1, $noreg, @g, $noreg
            [INLINEASM] INLINEASM &"mov %5, {x}", 1
        bb.1 -> [1]
          [ADD8rr] undef %sum.sub_8bit:gr32, dead $eflags = nsw ADD8rr %0.sub_8bit, %fixed-stack.0
          [G_PHI] %2:_(<2 x s32>) = G_PHI %0, %bb.0
          [JMP_1] JMP_1 %bb.1
    "#]]
    .assert_eq(&structure(SAMPLE));
}

#[test]
fn names_are_found_in_properties_and_operands_but_not_in_comments_or_strings() {
    let function = &MirFile::parse(SAMPLE).functions[0];
    let mut out = String::new();
    let line = |offset: u32| SAMPLE[..offset as usize].matches('\n').count();
    for names in (function.names).chunk_by(|a, b| line(a.span.start) == line(b.span.start)) {
        let described = names.iter().map(|it| {
            let role = if it.role == Role::Use { "" } else { "=" };
            format!("{:?}{role}({})", it.kind, it.id.text(SAMPLE))
        });
        writeln!(out, "{}", Vec::from_iter(described).join(" ")).unwrap();
    }
    expect![[r#"
        Global=(f)
        VirtualRegister=(0) RegisterClass(gr32) VirtualRegister(1)
        PhysicalRegister(edi) VirtualRegister(0)
        StackSlot=(0) IrValue(slot)
        Metadata(3)
        FixedStackSlot=(0)
        JumpTable=(0)
        Block(1) Block(0)
        Block=(0) IrBlock(entry)
        Block(1)
        PhysicalRegister(edi)
        VirtualRegister=(0) RegisterClass(gr32) PhysicalRegister(edi)
        StackSlot(0) IrValue(slot) PhysicalRegister(noreg) PhysicalRegister(noreg) VirtualRegister(0) IrValue(slot)
        VirtualRegister=(1)
        VirtualRegister=(1) RegisterClass(gr32) PhysicalRegister(rip) PhysicalRegister(noreg) Global(g) PhysicalRegister(noreg)
        Block=(1) IrBlock("the end")
        VirtualRegister=(sum) SubregisterIndex(sub_8bit) RegisterClass(gr32) PhysicalRegister=(eflags) VirtualRegister(0) SubregisterIndex(sub_8bit) FixedStackSlot(0)
        VirtualRegister=(2) RegisterClass(_) VirtualRegister(0) Block(0)
        Block(1)
    "#]].assert_eq(&out);
}

#[test]
fn declarations_are_flow_or_block_mappings() {
    let function = &MirFile::parse(SAMPLE).functions[0];
    let entries = function.declarations.iter().map(|it| it.span.text(SAMPLE));
    expect![[r#"
        { id: 0, class: gr32, preferred-register: '%1' }
        { id: 0, name: slot, size: 4,
              debug-info-variable: '!3' }
        id:     0 # %9 is in a comment.
            offset: 8
        id:              0
              blocks:          [ '%bb.1', '%bb.0' ]"#]]
    .assert_eq(&Vec::from_iter(entries).join("\n"));
    let size = function.declarations[1].field("size", SAMPLE);
    assert_eq!(size.unwrap().text(SAMPLE), "4");
}

#[test]
fn the_embedded_ir_keeps_its_offsets() {
    let file = MirFile::parse(SAMPLE);
    let ir = file.only_ir(SAMPLE);
    assert_eq!(ir.find("define"), SAMPLE.find("define"));
    assert_eq!(ir.lines().count(), SAMPLE.lines().count());
    assert!(ir.trim().starts_with("@g") && ir.trim().ends_with("%n\n  }"));
    let document = file.functions[0].span.text(SAMPLE);
    assert!(document.starts_with("---\nname:") && document.ends_with("%bb.1\n..."));
}

#[test]
fn markers_and_the_ir_are_optional_and_lines_may_end_with_crlf() {
    let text = "name: \"\\x01a b\"\r\nbody: |\r\n  bb.0:\r\n    %0 =\r\n---\r\n  name: 'it''s'\r\n  \
                body: |\r\n    bb.3: RET 0\r\n";
    assert_eq!(MirFile::parse(text).ir, None);
    assert_eq!(
        structure(text),
        "function \x01a b\nbb.0 -> []\n  [] %0 =\nfunction it's\nbb.3 -> []\n  [RET] RET 0\n"
    );
}

#[test]
fn a_class_may_stand_apart_from_its_register() {
    let text = "body: |\n  bb.0:\n    %0 : gpr = LOAD %1 :: (load (s8))\n";
    assert!(structure(text).contains("[LOAD]"));
    let names = &MirFile::parse(text).functions[0].names;
    let spelt = Vec::from_iter(names.iter().map(|it| it.span.text(text)));
    assert_eq!(spelt, ["bb.0", "%0", "gpr", "%1"]);
}
