//! Tests that exceeding a limit gives a message, and not a crash or a hang.

use std::fs::File;

use passlens_engine::limits::FILE_SIZE;

use crate::harness::Project;
use crate::harness::modules::{FOLDABLE, HANG, codes, with_run_line};

#[test]
fn a_file_that_is_too_large_is_refused_unread() {
    let project = Project::new();
    let sparse = File::create(project.path("huge.ll")).unwrap();
    sparse.set_len(FILE_SIZE as u64 + 1).unwrap();
    assert_eq!(codes(&project.check(&["huge.ll"])), ["limit"]);
    project.write("huge.pipeline", "dce,".repeat(1 << 19));
    assert_eq!(codes(&project.check(&["huge.pipeline"])), ["limit"]);
}

#[test]
fn no_nesting_overflows_a_stack() {
    const DEPTH: usize = 100_000;
    let nested = |open: &str, core: &str, close: &str| {
        format!("{}{core}{}", open.repeat(DEPTH), close.repeat(DEPTH))
    };
    let project = Project::new();
    let files = [
        (
            "type.ll",
            format!("@g = external global {}", nested("[1 x ", "i8", "]")),
        ),
        ("metadata.ll", format!("!0 = {}", nested("!{", "", "}"))),
        ("deep.pipeline", nested("module(", "dce", ")")),
    ];
    for (name, text) in files {
        project.write(name, text);
        assert!(codes(&project.check(&[name])).contains(&"limit"), "{name}");
    }
}

#[test]
fn an_input_that_never_ends_is_not_read() {
    let project = Project::new();
    let pipe = project.path("pipe.ll");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(pipe)
            .status()
            .unwrap()
            .success()
    );
    project.write("a.pipeline", "@input pipe.ll\ndce");
    let message = project.check(&["a.pipeline"])[0]["message"].to_string();
    assert!(message.contains("not a regular file"), "{message}");
}

#[test]
fn a_pass_that_hangs_is_named_by_every_command() {
    let project = Project::new();
    project.write("a.ll", HANG);
    assert_eq!(
        codes(&project.check(&["a.ll", "--timeout=0.2"])),
        ["pass-timeout"]
    );
    for command in ["run", "trace"] {
        let ran = project.run(&[command, "a.ll", "--timeout=0.2"]);
        assert!(
            ran.status == Some(1) && ran.stderr.contains("`instcombine`"),
            "{ran:#?}"
        );
    }
}

#[test]
fn a_check_line_that_takes_too_long_to_match_gets_a_hint() {
    let project = Project::new();
    // Back references make the matcher try every way to split the name.
    let pattern = "[[A:a*]][[B:a*]][[C:a*]][[D:a*]][[E:a*]]b[[A]][[B]][[C]][[D]][[E]]c";
    let name = format!("{}b{}c", "a".repeat(300), "a".repeat(301));
    let line = "; RUN: opt -S %s | FileCheck %s";
    project.write(
        "a.ll",
        format!("{line}\n; CHECK: @{pattern}\ndeclare void @{name}()\n"),
    );
    let diagnostics = project.check(&["a.ll", "--timeout=0.5"]);
    assert_eq!(codes(&diagnostics), ["unsupported"]);
    let message = diagnostics[0]["message"].as_str().unwrap();
    assert!(message.contains("FileCheck did not finish"), "{message}");
}

#[test]
fn a_pass_that_eats_memory_is_stopped_and_named() {
    let project = Project::new();
    let ir = "define void @f(ptr %p) {\nstart:\n  br label %loop\nloop:\n\
              %i = phi i64 [ 0, %start ], [ %j, %loop ]\n  store volatile i64 %i, ptr %p\n\
              %j = add i64 %i, 1\n  %more = icmp ult i64 %j, 100000000\n\
              br i1 %more, label %loop, label %end\nend:\n  ret void\n}\n";
    let flags = "-passes=loop-unroll -unroll-count=10000000 -unroll-threshold=4000000000";
    project.write("a.ll", with_run_line(flags, ir));
    let found = &project.check(&["a.ll", "--memory=64"])[0];
    assert_eq!(
        [&found["code"], &found["pass"]],
        ["pass-crash", "loop-unroll"]
    );
    assert!(found["message"].to_string().contains("memory"), "{found}");
}

#[test]
fn a_flood_of_output_ends_the_job() {
    let project = Project::new();
    project.write("a.ll", format!("@{} = global i8 0\n", "a".repeat(1 << 20)));
    let passes = format!("--passes={}", ["print"; 300].join(","));
    assert_eq!(codes(&project.check(&["a.ll", &passes])), ["limit"]);
}

#[test]
fn diagnostics_are_capped_and_the_rest_counted() {
    let project = Project::new();
    let uses: String = (0..600)
        .map(|it| format!("  %sum{it} = add i32 %missing{it}, 1\n"))
        .collect();
    project.write("a.ll", FOLDABLE.replace("  ret", &format!("{uses}  ret")));
    let diagnostics = project.check(&["a.ll"]);
    assert_eq!(diagnostics.len(), passlens_ide::MAX_DIAGNOSTICS + 1);
    let last = diagnostics.last().unwrap();
    assert!(
        last["code"] == "limit" && last["message"].to_string().contains("100 more"),
        "{last}"
    );
}
