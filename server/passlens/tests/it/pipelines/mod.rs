//! Tests the language features for pipelines, in RUN lines and in `.pipeline` files.

mod actions;
mod editing;
mod errors;
mod format;
mod generated;
mod llvm_23;
mod run_lines;

use crate::harness::modules::with_run_line;

/// A loop with something to hoist, and a stack slot to promote.
const IR: &str = "\
define void @scale(ptr %out, i32 %k, i32 %n) {
start:
  %slot = alloca i32
  store i32 %k, ptr %slot
  %factor = load i32, ptr %slot
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  %square = mul i32 %factor, %factor
  %cell = getelementptr i32, ptr %out, i32 %i
  store i32 %square, ptr %cell
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
";

/// Returns a test whose only RUN line is `opt ARGUMENTS -S %s`.
fn test_with(arguments: &str) -> String {
    with_run_line(arguments, IR)
}

/// Returns the arguments of a test from `test_with`, after any edits.
fn arguments_of(test: &str) -> &str {
    let line = test.lines().next().unwrap_or_default();
    line.trim_start_matches("; RUN: opt")
        .trim_end_matches("-S %s")
        .trim()
}
