//! Tests confinement on kernels that have only one of seccomp and Landlock, or neither.

use std::process::Command;

use super::contents;
use super::reading::{SECRET, assert_nothing_leaks, with_secret};
use crate::harness::modules::{FOLDABLE, codes, with_run_line};
use crate::harness::{ProgramOutput, Project};

/// Runs `passlens` as on a kernel that lacks these features.
fn kernel_without<'a>(
    project: &'a Project,
    lacking: &'a str,
) -> impl Fn(&[&str]) -> ProgramOutput + 'a {
    let source = project.write("kernel_without.c", include_str!("kernel_without.c"));
    let program = project.path("kernel_without");
    ProgramOutput::of(Command::new("cc").arg(source).arg("-o").arg(&program)).success();
    let run = move |arguments: &[&str]| {
        let mut command = project.program(&program);
        command.args([lacking, env!("CARGO_BIN_EXE_passlens")]);
        ProgramOutput::of(command.args(arguments))
    };
    let doctor = run(&["doctor"]).success();
    let means = doctor.lines().find(|it| it.contains("confined by"));
    let means = means.expect(&doctor);
    assert!(!lacking.split(',').any(|it| means.contains(it)), "{means}");
    run
}

#[test]
fn either_means_alone_keeps_files_from_being_read_or_written() {
    for lacking in ["seccomp", "landlock"] {
        let project = with_secret(Project::new());
        let run = kernel_without(&project, lacking);
        assert_nothing_leaks(&project, &run);

        project.write("own/precious", "as it was");
        let line = "-passes=dot-cfg -pass-remarks-output=%S/precious";
        project.write("own/a.ll", with_run_line(line, FOLDABLE));
        let before = contents(&project);
        let diagnostics = run(&["check", "--format=json", "own/a.ll"]).json_lines();
        assert_eq!(codes(&diagnostics), ["untrusted"], "{diagnostics:#?}");
        assert_eq!(contents(&project), before);
    }
}

#[test]
fn either_means_alone_stops_a_plugin_that_makes_its_own_system_calls() {
    for lacking in ["seccomp", "landlock"] {
        let project = with_secret(Project::new());
        let run = kernel_without(&project, lacking);
        let source = project.write("raw_calls.c", include_str!("raw_calls.c"));
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC"]).arg(source).arg("-o");
        ProgramOutput::of(cc.arg(project.path("raw.so"))).success();
        project.write("own/a.pipeline", "@input input.ll\ndce");
        let before = contents(&project);

        let ran = run(&["run", "own/a.pipeline", "--plugin=raw.so"]);
        let shown = "input.ll: define \n../secret: \n";
        assert!(ran.stderr.contains(shown), "{ran:#?}");
        // Landlock alone gives the plugin an error, which it can report itself.
        let is_reported = ran.stderr.contains("input.ll, renamed and more-flags");
        assert_eq!(is_reported, lacking == "landlock", "{ran:#?}");
        assert_eq!(contents(&project), before);
    }
}

#[test]
fn with_neither_only_what_is_known_to_be_harmless_runs() {
    let project = with_secret(Project::new());
    let run = kernel_without(&project, "seccomp,landlock");
    project.write("own/precious", "as it was");
    project.write("own/flags", "-verify-each");
    for (line, unknown) in [
        (
            "-passes=dce -time-passes -info-output-file=%S/precious",
            "-info-output-file=own/precious",
        ),
        (
            "-passes=dce --pass-remarks-output %S/precious",
            "--pass-remarks-output",
        ),
        ("-passes=dce @%S/flags", "@own/flags"),
        ("-passes='function(dce,dot-cfg)'", "dot-cfg"),
        ("-O2 -passes-ep-peephole=dot-cfg", "-passes-ep-peephole"),
        ("-dot-regions", "-dot-regions"),
    ] {
        project.write("own/a.ll", with_run_line(line, FOLDABLE));
        let before = contents(&project);
        let diagnostics = run(&["check", "--format=json", "own/a.ll"]).json_lines();
        assert_eq!(codes(&diagnostics), ["untrusted"], "{diagnostics:#?}");
        let message = diagnostics[0]["message"].as_str().unwrap();
        assert!(message.starts_with(&format!("`{unknown}")), "{message}");
        assert!(message.contains("neither seccomp nor Landlock"));
        assert_eq!(run(&["run", "own/a.ll"]).status, Some(1), "{line}");
        assert_eq!(contents(&project), before, "{line}");
    }

    let line = "-passes='default<O2>,function(loop-mssa(licm))' -mtriple=x86_64 -verify-each";
    project.write("own/a.ll", with_run_line(line, FOLDABLE));
    assert!(run(&["run", "own/a.ll"]).success().contains("ret i32 %x"));

    // A module can name a file too.
    let ir = "target triple = \"x86_64-linux\"\nmodule asm \".include \\22secret\\22\"\n";
    project.write(
        "own/a.ll",
        format!("; RUN: opt %s 2>&1 | FileCheck %s\n; CHECK: x\n{ir}"),
    );
    let ran = run(&["check", "own/a.ll"]);
    assert!(ran.stdout.contains("leads outside"), "{ran:#?}");
    assert!(!ran.stdout.contains(SECRET), "{ran:#?}");
}
