//! Holds small modules that several test files run passes on.

pub use crate::harness::modules::with_run_line;

/// `mem2reg` changes `@slot` and not `@plain`, whose odd spacing shows whether it was reprinted.
pub const TWO_FUNCTIONS: &str = "
; The first function.
define i32 @slot(i32 %x) {
entry:
  %p = alloca i32
  store i32 %x, ptr %p
  ; Read it back.
  %v = load i32, ptr %p
  %sum = add i32 %v, 0 ; CHECK: nothing
  br label %exit

exit:
  ret i32 %sum
}

define   i32 @plain(i32 %y)   {
    ret i32   %y
}
";

/// A loop with no preheader, an invariant product, and no name for its header.
pub const LOOP: &str = "
define void @fill(ptr %p, i32 %a, i1 %go) {
  br i1 %go, label %1, label %2
1:
  %i = phi i32 [ 0, %0 ], [ %next, %1 ]
  %square = mul i32 %a, %a
  %cell = getelementptr i32, ptr %p, i32 %i
  store i32 %square, ptr %cell
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %1, label %2
2:
  ret void
}
";
