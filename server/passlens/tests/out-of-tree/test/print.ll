; RUN: opt -load-pass-plugin %shlibdir/libFindAdds%shlibext -passes="print<find-adds>" \
; RUN:   -disable-output %S/Inputs/sum.ll 2>&1 | FileCheck %s
; RUN: opt -load-pass-plugin %shlibdir/libFindAdds%shlibext -O1 \
; RUN:   -disable-output %S/Inputs/sum.ll 2>&1 | FileCheck %s

; CHECK: sum has 1 additions
