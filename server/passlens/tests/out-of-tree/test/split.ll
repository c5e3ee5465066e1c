; RUN: %opt %loadall -passes=split-adds -S %s | %FileCheck %s

; Only the first command has the plugin that prints under -O1.
; RUN: opt %loadall -passes=split-adds %s | opt -O1 -disable-output 2>&1 \
; RUN:   | FileCheck %s --allow-empty --check-prefix=QUIET

; CHECK: br label %add
; QUIET-NOT: additions

define i32 @sum(i32 %a, i32 %b) {
  %c = add i32 %a, %b
  ret i32 %c
}
