//! Tests what an LLVM with assertions adds: statistics, debug output and failed assertions.

use std::fs;

use serde_json::json;

use crate::harness::modules::{FOLDABLE, codes, with_run_line};
use crate::harness::{Editor, Llvm, ProgramOutput, Project, repository};

/// Returns a function with a loop. Auditing it computes analyses that raise statistics and print.
fn looping() -> String {
    let sample = fs::read_to_string(repository("samples/sum.ir")).unwrap();
    let code = sample.lines().filter(|it| !it.starts_with(';'));
    code.flat_map(|it| [it, "\n"]).collect()
}

const LOOP_PASSES: &str = "-passes=function(sroa,instcombine,loop-mssa(loop-rotate,licm,indvars))";

/// Returns what `opt` prints on standard error.
fn errors_of_opt(project: &Project, flags: &[&str]) -> String {
    let mut opt = project.llvm.tool("opt");
    let ran = ProgramOutput::of(opt.args(flags).arg("-S").arg(project.path("a.ll")));
    assert_eq!(ran.status, Some(0), "{ran:#?}");
    assert_ne!(ran.stderr, "");
    ran.stderr
}

fn quoted(flags: &[&str]) -> String {
    Vec::from_iter(flags.iter().map(|it| format!("'{it}'"))).join(" ")
}

#[test]
fn run_prints_the_statistics_and_debug_output_of_opt() {
    let project = Project::with(Llvm::Assertions);
    for flags in [
        [LOOP_PASSES, "-stats"],
        ["-passes=default<O2>", "-stats"],
        [LOOP_PASSES, "-debug-only=instcombine,loop-rotate,indvars"],
    ] {
        project.write("a.ll", with_run_line(&quoted(&flags), &looping()));
        let ran = project.run(&["run", "a.ll"]);
        assert_eq!(ran.stderr, errors_of_opt(&project, &flags), "{flags:?}");
    }
}

#[test]
fn the_audits_add_nothing_to_what_filecheck_reads() {
    let project = Project::with(Llvm::Assertions);
    for flag in [
        "-stats",
        "-debug-only=scalar-evolution,dom-tree-builder,licm",
    ] {
        let flags = [LOOP_PASSES, flag];
        project.write("a.ll", looping());
        let printed = errors_of_opt(&project, &flags);
        // The verifier numbers the instructions of a block, whoever calls it.
        let lines = printed.lines().filter(|it| !it.trim().is_empty());
        let checks = lines.map(|it| match it.contains("renumberings") {
            true => "; CHECK: renumberings\n".to_owned(),
            false => format!("; CHECK{{LITERAL}}: {it}\n"),
        });
        let test = format!(
            "; REQUIRES: asserts\n; RUN: opt {} -disable-output %s 2>&1 \
             | FileCheck %s '--implicit-check-not={{{{[a-z]}}}}'\n{}{}",
            quoted(&flags),
            looping(),
            String::from_iter(checks).replace(": renumberings", ": {{.*}}renumberings{{.*}}"),
        );
        let mut editor = Editor::start(&project);
        editor.open("b.ll", &test);
        let report = editor.rendered_diagnostics("b.ll");
        assert!(!report.contains("check-line"), "{flag}: {report}");
        let lenses = json!(editor.lenses("b.ll")).to_string();
        assert!(lenses.contains("FileCheck passes"), "{flag}: {lenses}");
    }
}

#[test]
fn each_statistic_and_debug_line_goes_with_its_pass() {
    let project = Project::with(Llvm::Assertions);
    let test = with_run_line("-passes=dce,instcombine -debug-only=instcombine", FOLDABLE);
    let mut editor = Editor::start(&project);
    editor.open("a.ll", &test);
    let [idle, folding] = ["=|dce", ",|instcombine"].map(|it| editor.hover("a.ll", it));
    for part in ["1 `instcombine`: Number of insts combined", "ITERATION"] {
        assert!(folding.contains(part), "{folding}");
        assert!(!idle.contains(part), "{idle}");
    }

    project.write("a.ll", test);
    let rows = project
        .run(&["trace", "--format=json", "a.ll"])
        .json_lines();
    let row = rows.iter().find(|it| it["pass"] == "instcombine").unwrap();
    assert_eq!(row["statistics"]["instcombine.NumCombined"], 1);
    assert!(row["printed"].as_str().unwrap().contains("ITERATION"));
}

#[test]
fn collecting_statistics_adds_no_pass_to_a_default_pipeline() {
    let project = Project::with(Llvm::Assertions);
    project.write("a.ll", with_run_line("-passes='default<O1>'", FOLDABLE));
    let trace = project.run(&["trace", "a.ll"]).success();
    assert!(
        trace.contains("instcombine") && !trace.contains("instcount"),
        "{trace}"
    );
}

#[test]
fn a_failed_assertion_has_its_text_and_leads_to_its_line() {
    let project = Project::with(Llvm::Assertions);
    project.write("a.ll", with_run_line("-passes=sample-assert", FOLDABLE));
    let found = project.check(&["--plugin", &project.llvm.sample_plugin(), "a.ll"]);
    assert_eq!(codes(&found), ["pass-crash"]);
    let message = found[0]["message"].as_str().unwrap();
    assert!(message.contains("expected no body"), "{message}");

    let mut related = found[0]["related"].as_array().unwrap().iter();
    let place = related.find(|it| it["message"] == "the assertion that failed");
    let place = place.unwrap_or_else(|| panic!("{found:#?}"));
    let source = fs::read_to_string(place["file"].as_str().unwrap()).unwrap();
    let line = place["range"]["start"]["line"].as_u64().unwrap() as usize;
    assert!(
        source
            .lines()
            .nth(line)
            .unwrap()
            .contains("expected no body")
    );
}

#[test]
fn an_audit_that_crashes_blames_no_pass_and_the_others_go_on() {
    for llvm in [Llvm::V22, Llvm::Assertions] {
        let project = Project::with(llvm);
        let rules = fs::read_to_string(repository("samples/plugin/rules.ll")).unwrap();
        project.write("a.ll", rules);
        let passes = "function(sample-foil-audit,bad-report)";
        let plugin = llvm.sample_plugin();
        let found = project.check(&["--plugin", &plugin, "--passes", passes, "a.ll"]);
        assert_eq!(codes(&found), ["unreported-change", "limit"], "{found:#?}");
        assert_eq!(found[1]["pass"], json!(null));
        let message = found[1]["message"].as_str().unwrap();
        assert!(message.contains("could not audit `domtree`"), "{message}");
    }
}
