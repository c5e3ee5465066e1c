; lit passes this test, though the pass leaves a stale dominator tree.
; RUN: opt --load-pass-plugin=%shlibdir/libFindAdds%shlibext \
; RUN:   --load-pass-plugin=%shlibdir/libSplitAdds%shlibext \
; RUN:   -passes='require<domtree>,careless-split-adds' -S %s | FileCheck %s

; CHECK: br label %add

define i32 @sum(i32 %a, i32 %b) {
  %c = add i32 %a, %b
  ret i32 %c
}
