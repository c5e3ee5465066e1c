//! Tests the IR features that need no LLVM. `‸` marks the cursor, since `$0` and `|` occur in IR.

mod any_text;
mod complete;
mod diagnose;
mod fix;
mod hover;
mod llvm_23;
mod merge;
mod navigate;
mod rename;

use passlens_syntax::Span;

use crate::{Snapshot, Source};

/// Returns the fixture's snapshot and the cursor's offset, which is zero without a cursor.
fn open(fixture: &str) -> (Snapshot, u32) {
    let source = Source::new("/ir/a.ll", None, fixture.replace('‸', ""));
    let snapshot = Snapshot::of_syntax(source);
    (snapshot, fixture.find('‸').unwrap_or(0) as u32)
}

/// Draws each line that has a span, with its spans marked below it.
fn draw(snapshot: &Snapshot, marks: impl IntoIterator<Item = (Span, String)>) -> String {
    let mut drawing = String::new();
    let mut drawn = None;
    for (span, label) in marks {
        let line = snapshot.source.line_span(snapshot.source.line(span.start));
        if drawn.replace(line) != Some(line) {
            drawing += &format!("{}\n", line.text(snapshot.text()));
        }
        let indent = " ".repeat((span.start - line.start) as usize);
        let carets = "^".repeat((span.end.min(line.end) - span.start).max(1) as usize);
        drawing += format!("{indent}{carets} {label}").trim_end();
        drawing += "\n";
    }
    drawing
}

/// This module has every kind of name.
const MODULE: &str = r#"%pair = type { i32, i32 }
$f = comdat any
@"a b" = global ptr blockaddress(@f, %exit)

define i32 @f(i32, ptr %pair) #0 comdat !dbg !1 {
  add nsw i32 %0, 1
    #dbg_value(i32 %2, !1, !DIExpression(), !2)
  %v = load %pair, ptr %pair, !dbg !2
  br label %exit

exit:
  %r = phi i32 [ %2, %1 ]
  call void @g(ptr @"a\20b", i32 %r)
  call void @g(ptr @f, i32 0)
  ret i32 %r
}

declare void @g(ptr noundef, i32)

attributes #0 = { nounwind }
!0 = !DIFile(filename: "a b.c", directory: "/src")
!1 = distinct !DISubprogram(name: "f", file: !0, line: 1)
!2 = !DILocation(line: 2, column: 3, scope: !1, inlinedAt: !3)
!3 = !DILocation(line: 9, scope: !1)
"#;

/// Opens [`MODULE`] with the cursor where `pattern` has it.
fn module_at(pattern: &str) -> (Snapshot, u32) {
    let plain = pattern.replace('‸', "");
    assert!(MODULE.contains(&plain), "{pattern}");
    open(&MODULE.replacen(&plain, pattern, 1))
}
