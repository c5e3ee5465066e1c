//! Tests the MIR features that need no LLVM. `‸` marks the cursor.

mod any_text;
mod embedded_ir;
mod navigate;
mod rename;

use std::sync::Arc;

use passlens_syntax::Span;
use passlens_syntax::lit::LlvmFeatures;
use passlens_syntax::run_line::LitScript;

use crate::{IrFile, Snapshot, Source, TextEdit};

const FILE: &str = r#"# RUN: llc -run-pass=none %s -o - | FileCheck %s
# CHECK: [[REG:%[0-9]+]]:gr32 = COPY
--- |
  %pair = type { i32, i32 }
  @g = global %pair zeroinitializer

  define i32 @f(ptr %0, ptr %4) {
  entry:
    %slot = alloca i32
    br label %exit
  exit:
    ret i32 0, !note !0
  }

  !0 = !{}
...
---
name: f
registers:
  - { id: 0, class: gr32 }
  - { id: 1, class: gr32, preferred-register: '' }
  - { id: 2, class: gr32, preferred-register: '$eax' }
liveins:
  - { reg: '$edi', virtual-reg: '%0' }
stack:
  - { id: 0, name: slot, size: 4 }
fixedStack:
  - { id: 0, offset: 8 }
machineMetadataNodes:
  - '!7 = distinct !{!7, !0}'
jumpTable:
  kind: block-address
  entries:
    - id: 0
      blocks: [ '%bb.1' ]
body: |
  bb.0.entry:
    successors: %bb.1
    ; CHECK: ADD32rr [[REG]]
    %0 = COPY $edi
    %1 = ADD32rm %0, %stack.0.slot :: (load (s32) from %ir.slot)
    %1 = ADD32rm %1, %fixed-stack.0 :: (load (s32) from %ir.1)
    JMP_1 %bb.1.exit

  bb.1 (%ir-block.exit):
    %pair:_(s32) = G_LOAD @g :: (load (s32) from `ptr getelementptr (%pair, ptr @g, i32 1)`)
    RET 0, %1.sub_8bit, %pair(s32)
...
---
name: other
body: |
  bb.0:
    %1:gr64 = MOV64ri blockaddress(@f, %ir-block.exit)
...
"#;

fn open(fixture: &str) -> (Snapshot, u32) {
    let source = Source::new("/mir/a.mir", None, fixture.replace('‸', ""));
    let script = LitScript::parse(&source.text, &source.path, &LlvmFeatures::default());
    let mut snapshot = Snapshot::of_file(IrFile::of_mir(source));
    snapshot.script = Arc::new(script);
    (snapshot, fixture.find('‸').unwrap_or(0) as u32)
}

/// Opens [`FILE`] with the cursor where `pattern` has it.
fn file_at(pattern: &str) -> (Snapshot, u32) {
    let plain = pattern.replace('‸', "");
    assert!(FILE.contains(&plain), "{pattern}");
    open(&FILE.replacen(&plain, pattern, 1))
}

/// Returns the line of `span`, with the span between `«` and `»`.
fn quote(snapshot: &Snapshot, span: Span) -> String {
    let line = snapshot.source.line_span(snapshot.source.line(span.start));
    let part = |start, end| Span { start, end }.text(snapshot.text());
    let (before, after) = (part(line.start, span.start), part(span.end, line.end));
    format!(
        "{}«{}»{after}",
        before.trim_start(),
        span.text(snapshot.text())
    )
}

/// Returns the lines that the edits add, and those that they only remove with a `-` before them.
fn changed_lines(snapshot: &Snapshot, edits: &[TextEdit]) -> String {
    let edited = TextEdit::apply(edits, snapshot.text());
    let diff = similar::TextDiff::from_lines(snapshot.text(), &edited);
    let changes = diff.ops().iter().flat_map(|op| {
        let is_removal = op.tag() == similar::DiffTag::Delete;
        diff.iter_changes(op).filter_map(move |it| match it.tag() {
            similar::ChangeTag::Insert => Some(it.value().to_owned()),
            _ => is_removal.then(|| format!("-{}", it.value())),
        })
    });
    changes.collect()
}
