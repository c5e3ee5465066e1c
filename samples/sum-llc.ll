; llc turns this loop into x86 code in about 200 pass runs.
;
; Hover over `llc` to see which passes changed something, and over `@sum` for
; its assembly. In the Pipeline view, step from the IR through instruction
; selection and register allocation to the assembly printer.
;
; RUN: llc -mtriple=x86_64-- < %s | FileCheck %s

; CHECK-LABEL: sum:
; CHECK: addl (%rdi,
; CHECK: retq
define i32 @sum(ptr %values, i64 %count) nounwind {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %total.next, %loop ]
  %address = getelementptr i32, ptr %values, i64 %i
  %value = load i32, ptr %address
  %total.next = add i32 %total, %value
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %count
  br i1 %more, label %loop, label %exit

exit:
  %result = phi i32 [ %total.next, %loop ]
  ret i32 %result
}
