//! Tests that the fork that shares a job's audits changes no result. These tests need two cores.

use std::fs;
use std::sync::LazyLock;

use serde_json::Value;

use crate::harness::modules::with_run_line;
use crate::harness::{Project, first_line, repository, test_plugin};

const PADDING: usize = 1000;

static PLUGIN: LazyLock<String> = LazyLock::new(|| test_plugin("forking", "-Wall -Wextra -Werror"));

fn padding() -> String {
    let function = |n| format!("define void @padding{n}(i32 %x) {{\n  ret void\n}}\n");
    String::from_iter((0..PADDING).map(function))
}

/// Returns the first line of each diagnostic's message.
fn messages(project: &Project, text: &str) -> Vec<String> {
    project.write("a.ll", text);
    let found = project.check(&["a.ll", "--plugin", &PLUGIN, "--no-audit", "miscompile"]);
    let line = |it: &Value| first_line(it, "message").to_owned();
    Vec::from_iter(found.iter().map(line))
}

#[test]
fn the_job_reports_the_faults_that_its_fork_met_first() {
    let project = Project::new();
    for case in [
        "broken-lcssa-lifetime-phi",
        "changed-adce-debug-record",
        "dom-fusion-exit-phi",
        "lcssa-lsr-switch-entry",
        "stale-ddg-unroll",
        "stale-mssa-flatten-versioning",
    ] {
        let path = repository(&format!("server/passlens/tests/cases/{case}.ll"));
        let text = fs::read_to_string(path).unwrap();
        let alone = messages(&project, &text);
        assert!(!alone.is_empty(), "{case}");

        let [start, pipeline, rest] = text.splitn(3, '\'').collect::<Vec<_>>()[..] else {
            panic!("{case} quotes its pipeline");
        };
        let pipeline = format!("function(grow-padding),await-fork,function({pipeline})");
        let text = format!("{start}'{pipeline}'{rest}{}", padding());
        assert_eq!(messages(&project, &text), alone, "{case}");
    }
}

#[test]
fn a_plugin_s_pass_is_audited_in_the_job_even_if_it_was_right_in_the_fork() {
    let victim = "define i32 @victim(i32 %x) {
  %a = add i32 %x, 1
  %b = add i32 %a, 1
  ret i32 %b
}\n";
    let passes = "-passes='function(grow-padding),await-fork,function(break-in-job)'";
    assert_eq!(
        messages(
            &Project::new(),
            &with_run_line(passes, &(padding() + victim))
        ),
        ["`break-in-job` broke dominance in @victim: %a no longer dominates its use in %0"]
    );
}

#[test]
fn a_file_that_a_pass_keeps_open_is_read_by_the_job_alone() {
    let project = Project::new();
    project.write("bytes.txt", "x".repeat(2 * PADDING));
    let passes = "-passes='function(read-byte,grow-padding),await-fork,function(read-byte)'";
    assert_eq!(
        messages(&project, &with_run_line(passes, &padding())),
        [""; 0]
    );
}
