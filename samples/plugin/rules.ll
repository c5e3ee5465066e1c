; Each RUN line breaks one rule with a pass of the sample plugin. Build it with
; `make -C samples/plugin`, and allow it when the editor asks. Change `bad-` to
; `good-` in a line, and its squiggle goes.

; DEFINE: %{plugin} = -load-pass-plugin=%S/build/sample-passes.so -disable-output

; The pass that makes the IR invalid is named, and not gvn, which comes after it.
; RUN: opt %{plugin} -passes='bad-dominance,gvn' %s

; A cached analysis is preserved, but no longer matches the IR.
; RUN: opt %{plugin} -passes='require<domtree>,bad-domtree' %s
; RUN: opt %{plugin} -passes='require<postdomtree>,bad-postdomtree' %s
; RUN: opt %{plugin} -passes='require<loops>,bad-loops' %s
; RUN: opt %{plugin} -passes='require<regions>,bad-regions' %s
; RUN: opt %{plugin} -passes='require<branch-prob>,bad-branch-prob' %s
; RUN: opt %{plugin} -passes='require<memoryssa>,bad-memoryssa' %s
; RUN: opt %{plugin} -passes='bad-scev' %s
; RUN: opt %{plugin} -passes='require<callgraph>,bad-callgraph' %s
; RUN: opt %{plugin} -passes='cgscc(bad-lcg)' %s
; RUN: opt %{plugin} -passes='loop(require<iv-users>,bad-loop-results)' %s
; RUN: opt %{plugin} -passes='loop(require<ddg>),loop(bad-loop-results)' %s
; RUN: opt %{plugin} -passes='loop(good-loop-mssa,bad-loop-nest,no-op-loopnest)' %s

; The plugin's own analysis is checked through its printer.
; RUN: opt %{plugin} -passes='require<opcodes>,bad-opcodes' %s

; The CFG analyses are wrongly preserved, which is harmless while none is cached.
; RUN: opt %{plugin} -passes='bad-claim' %s

; The pass changes the IR and reports no change.
; RUN: opt %{plugin} -passes='bad-report' %s
; RUN: opt %{plugin} -passes='bad-flags' %s

; Every loop pass must keep LCSSA and loop-simplify form, and MemorySSA under loop-mssa.
; RUN: opt %{plugin} -passes='loop(bad-lcssa)' %s
; RUN: opt %{plugin} -passes='loop(bad-loop-form)' %s
; RUN: opt %{plugin} -passes='loop-mssa(bad-loop-mssa)' %s

target datalayout = "n32:64"

define void @hook() {
  ret void
}

; Nothing reads %grid, so the passes that shorten these loops cause no miscompile.
define void @fill(i64 %width) {
entry:
  %grid = alloca [1024 x i64]
  br label %row

row:
  %y = phi i64 [ 0, %entry ], [ %y.next, %row.end ]
  %start = mul nsw i64 %y, %width
  br label %cell

cell:
  %x = phi i64 [ 0, %row ], [ %x.next, %cell ]
  %index = add i64 %start, %x
  %slot = getelementptr i64, ptr %grid, i64 %index
  store i64 %x, ptr %slot
  %x.next = add i64 %x, 1
  %more.cells = icmp ult i64 %x.next, 64
  br i1 %more.cells, label %cell, label %row.end

row.end:
  %y.next = add i64 %y, 1
  %more.rows = icmp ult i64 %y.next, 16
  br i1 %more.rows, label %row, label %exit

exit:
  %last = phi i64 [ %start, %row.end ]
  store i64 %last, ptr %grid
  ret void
}
