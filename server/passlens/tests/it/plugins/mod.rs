//! Tests that a plugin's passes and analyses are treated like LLVM's own.

mod analyses;
mod loading;
mod names;

use std::sync::OnceLock;

use crate::harness::modules::with_run_line;
use crate::harness::{Project, test_plugin};

/// Two stores, of which the first is in a loop.
const IR: &str = "\
define void @fill(ptr %cells, ptr %done, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i64, ptr %cells, i64 %i
  store volatile i64 %i, ptr %cell
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %exit
exit:
  store volatile i64 1, ptr %done
  ret void
}
";

/// Builds the plugin in `tests/plain-plugin` for LLVM 22, and returns its path.
fn plain_plugin() -> &'static str {
    static PATH: OnceLock<String> = OnceLock::new();
    PATH.get_or_init(|| test_plugin("plain", "-O2"))
}

/// Returns the diagnostics of `opt ARGUMENTS` with the plain plugin, one on each line.
fn check(project: &Project, arguments: &str) -> String {
    project.write("t.ll", with_run_line(arguments, IR));
    let found = project.check(&["t.ll", "--plugin", plain_plugin()]);
    let line = |it: &serde_json::Value| {
        let text = |name| crate::harness::first_line(it, name);
        format!(
            "{}[{}] {}\n",
            text("severity"),
            text("code"),
            text("message")
        )
    };
    found.iter().map(line).collect()
}

/// Returns each case's arguments followed by its diagnostics.
fn check_all(cases: &[&str]) -> String {
    let project = Project::new();
    let report = |it: &&str| format!("## {it}\n{}", check(&project, it));
    cases.iter().map(report).collect()
}
