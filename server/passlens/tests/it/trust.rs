//! Opening a file never runs a program, loads a library, writes a file or reads outside its
//! project.

mod changed_files;
mod kernels;
mod reading;

use std::fs;
use std::process::Command;

use walkdir::WalkDir;

use crate::harness::modules::{FOLDABLE, codes, with_run_line};
use crate::harness::{Llvm, ProgramOutput, Project};

/// A project whose program `./touch` and library `./touch.so` each make the file `touched`.
fn tempting(llvm: Llvm) -> Project {
    let project = Project::with(llvm);
    let touched = project.path("touched").display().to_string();
    project.script("touch", &format!(": > '{touched}'"));
    let source = format!(
        "#include <stdio.h>\n\
         __attribute__((constructor)) static void touch(void) {{ fopen(\"{touched}\", \"w\"); }}\n"
    );
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC"])
        .arg(project.write("touch.c", source));
    ProgramOutput::of(cc.arg("-o").arg(project.path("touch.so"))).success();
    project
}

fn contents(project: &Project) -> Vec<(std::path::PathBuf, Option<Vec<u8>>)> {
    let entries = WalkDir::new(project.path("")).sort_by_file_name();
    let paths = entries.into_iter().map(|it| it.unwrap().into_path());
    paths.map(|it| (it.clone(), fs::read(it).ok())).collect()
}

#[test]
fn what_a_flag_or_a_pass_would_write_or_start_is_refused_and_the_pipeline_still_runs() {
    let lines = [
        "-passes=instcombine -exec-on-ir-change=%S/touch",
        "-passes=instcombine -time-passes -info-output-file=%S/precious",
        "-passes=instcombine -pass-remarks-output=%S/precious",
        "-passes=instcombine -print-after-all -ir-dump-directory=%S/dumps",
        "-passes=instcombine,dot-cfg",
        "-passes=instcombine,view-cfg",
        "-passes=instcombine -o %S/precious",
    ];
    for llvm in Llvm::ALL {
        let project = tempting(llvm);
        project.write("precious", "as it was");
        for line in lines {
            project.write("a.ll", with_run_line(line, FOLDABLE));
            let before = contents(&project);
            let diagnostics = project.check(&["a.ll"]);
            let mut found = codes(&diagnostics);
            found.dedup();
            // With these two the worker never tries to open the file.
            let expected = match line {
                _ if line.contains(" -o ") => &[][..],
                _ if line.contains("-time-passes") => &["unsupported"],
                _ => &["untrusted"],
            };
            assert_eq!(found, expected, "{line}: {diagnostics:#?}");
            assert!(
                project
                    .run(&["run", "a.ll"])
                    .success()
                    .contains("ret i32 %x"),
                "{line}"
            );
            assert_eq!(contents(&project), before, "{line}");
        }
    }
}

#[test]
fn pollys_export_writes_nothing_and_says_so() {
    let (_, ir) = include_str!("../cases/polly-two-loops.ll")
        .split_once('\n')
        .unwrap();
    for (llvm, passes) in [
        (Llvm::V22, "polly-custom<export-jscop>"),
        (Llvm::V19, "scop(polly-export-jscop)"),
    ] {
        let project = Project::with(llvm);
        let flags =
            format!("-passes='{passes}' -polly-process-unprofitable -polly-import-jscop-dir=%S");
        project.write("a.ll", with_run_line(&flags, ir));
        let before = contents(&project);
        let diagnostics = project.check(&["a.ll"]);
        let is_refusal = |it: &serde_json::Value| {
            it["code"] == "untrusted" && it["message"].to_string().contains(".jscop")
        };
        assert!(diagnostics.iter().any(is_refusal), "{diagnostics:#?}");
        assert_eq!(contents(&project), before);
    }
}

#[test]
fn each_command_reports_the_files_that_a_plugin_may_not_write() {
    let project = Project::new();
    let plugin = format!("--plugin={}", project.llvm.sample_plugin());
    let functions = (0..20).map(|it| format!("define void @f{it}() {{\n  ret void\n}}\n"));
    project.write("a.ll", String::from_iter(functions));
    let before = contents(&project);
    for command in ["check", "run", "trace"] {
        for (passes, files) in [
            ("sample-write", "f0.txt, f1.txt, f2.txt and 17 more"),
            ("sample-write,sample-crash", "f0.txt"),
        ] {
            let ran = project.run(&[command, "a.ll", &plugin, "--passes", passes]);
            let warning =
                format!("warning[untrusted]: The output of `sample-write` to {files} was");
            let printed = format!("{}{}", ran.stdout, ran.stderr);
            assert_eq!(printed.matches(&warning).count(), 1, "{command}: {printed}");
        }
    }
    assert_eq!(contents(&project), before);
}

#[test]
fn a_relative_folder_on_the_path_offers_no_llvm_config() {
    let project = Project::new();
    project.script("llvm-config-here", ": > touched");
    let mut doctor = project.command();
    doctor.args(["doctor", "--llvm-config=llvm-config-here"]);
    let ran = ProgramOutput::of(doctor.env("PATH", "."));
    assert!(ran.stderr.contains("no such program on PATH"), "{ran:#?}");
    assert!(!project.path("touched").exists());
}

#[test]
fn no_way_of_naming_a_library_loads_it() {
    let project = tempting(Llvm::V22);
    let library = project.path("touch.so").display().to_string();
    project.write("flags", format!("-load-pass-plugin={library}"));
    project.write("old-flags", format!("--load {library}"));
    project.write("b.ll", FOLDABLE);
    let run = |flags: &str| with_run_line(&format!("-passes=dce {flags}"), FOLDABLE);
    let piped = format!("; RUN: opt -load={library} %s | opt -passes=dce\n{FOLDABLE}");
    let files = [
        ("a.ll", run("-load-pass-plugin=%S/touch.so")),
        ("a.ll", run("--load ./touch.so")),
        ("a.ll", run("@%S/flags")),
        ("a.ll", run("@%S/old-flags")),
        ("a.ll", piped),
        ("b.pipeline", "@plugin touch.so\ndce".to_owned()),
        (
            "b.pipeline",
            "@option -load-pass-plugin=touch.so\ndce".to_owned(),
        ),
    ];
    for (name, text) in files {
        project.write(name, &text);
        let diagnostics = project.check(&[name]);
        assert!(
            codes(&diagnostics).contains(&"untrusted"),
            "{text}: {diagnostics:#?}"
        );
        assert!(!project.path("touched").exists(), "{text}");
    }
    // This shows that loading the library does leave a trace.
    project.run(&["check", "b.ll", "--plugin=touch.so"]);
    assert!(project.path("touched").exists());
}
