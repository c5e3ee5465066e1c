; RUN: %opt %loadall -passes=split-adds -S %s | %FileCheck %s

; CHECK: br label %sub

define i32 @sum(i32 %a, i32 %b) {
  %c = add i32 %a, %b
  ret i32 %c
}
