; With the sample plugin, one pass inside default<O2> miscompiles this program,
; which should exit with 0. `check` names that pass without any test, and
; `bisect` finds it with a test of yours:
;
;   make -C samples/plugin
;   passlens check samples/plugin/miscompile.ll \
;     --plugin samples/plugin/build/sample-passes.so
;   passlens bisect samples/plugin/miscompile.ll --test lli-22 \
;     --plugin samples/plugin/build/sample-passes.so
;
; RUN: opt -load-pass-plugin=%S/build/sample-passes.so -passes='default<O2>' -S %s

@minus.seven = global i32 -7

define i32 @halve(i32 %n) noinline {
  %half = sdiv i32 %n, 2
  ret i32 %half
}

define i32 @main() {
  %n = load volatile i32, ptr @minus.seven
  %half = call i32 @halve(i32 %n)
  %wrong = icmp ne i32 %half, -3
  %status = zext i1 %wrong to i32
  ret i32 %status
}
