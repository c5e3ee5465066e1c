//! Tests the real LLVM bugs in `tests/cases`. `expected.tsv` has the code and the pass for each.

use std::fs;

use crate::harness::modules::with_run_line;
use crate::harness::{Editor, Llvm, Project, repository};

fn check_table(llvm: Llvm) {
    let project = Project::with(llvm);
    let folder = repository("server/passlens/tests/cases");
    let table = fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let mut checked = 0;
    for row in table.lines().skip(1) {
        let [file, versions, code, pass, _] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("a row has five columns: {row}");
        };
        if !versions.contains(&(llvm as u32).to_string()) || code == "-" {
            continue;
        }
        let path = folder.join(file);
        // The timeout is in wall-clock time, so it must outlast any wait for a free core.
        let timeout = if code == "pass-timeout" { "3" } else { "60" };
        let mut arguments = vec!["--timeout", timeout, path.to_str().unwrap()];
        if ["debug-location", "profile"].contains(&code) {
            arguments.extend(["--audit", code]);
        }
        let found = project.check(&arguments);
        let is_culprit = |it: &serde_json::Value| pass == "-" || it["pass"] == pass;
        assert!(
            found.iter().any(|it| it["code"] == code && is_culprit(it)),
            "{file}: no {code} by {pass} in {found:#?}"
        );
        let mut errors = found.iter().filter(|it| it["severity"] == "error");
        assert!(
            errors.all(is_culprit),
            "{file} blames a later pass: {found:#?}"
        );
        checked += 1;
    }
    assert!(checked >= 14, "only {checked} rows");
}

#[test]
fn each_case_names_its_pass_on_llvm_22() {
    check_table(Llvm::V22);
}

#[test]
fn each_case_names_its_pass_on_llvm_19() {
    check_table(Llvm::V19);
}

fn errors(file: &str, arguments: &[&str]) -> Vec<(String, String)> {
    let path = repository("server/passlens/tests/cases").join(file);
    let found = Project::new().check(&[&[path.to_str().unwrap()], arguments].concat());
    let field = |it: &serde_json::Value, name: &str| it[name].as_str().unwrap().to_owned();
    found
        .iter()
        .filter(|it| it["severity"] == "error" || it["severity"] == "warning")
        .map(|it| (field(it, "pass"), field(it, "message")))
        .collect()
}

#[test]
fn a_fault_that_llvm_has_fixed_is_not_reported() {
    assert_eq!(errors("changed-reassociate-operand-swap.ll", &[]), []);
}

#[test]
fn a_pass_that_an_adaptor_added_is_named() {
    let found = errors(
        "broken-lcssa-lifetime-phi.ll",
        &["--passes", "loop(loop-rotate)"],
    );
    let [(pass, _)] = &found[..] else {
        panic!("{found:#?}");
    };
    assert_eq!(pass, "lcssa");
}

#[test]
fn a_stale_result_that_is_invalidated_in_time_is_still_its_passes_fault() {
    let passes =
        "function(loop(require<ddg>),loop(loop-unroll-full),loop(invalidate<ddg>,print<ddg>))";
    let found = errors("stale-ddg-unroll.ll", &["--passes", passes]);
    let [(pass, message)] = &found[..] else {
        panic!("{found:#?}");
    };
    assert_eq!(pass, "loop-unroll-full");
    assert!(message.contains("ddg of the loop %outer"), "{message}");
}

#[test]
fn a_stale_result_says_what_it_lacks() {
    let found = errors("stale-mssa-flatten-versioning.ll", &[]);
    assert!(
        found[0]
            .1
            .contains("memoryssa lacks one def and three phis"),
        "{found:#?}"
    );
}

#[test]
fn the_legacy_manager_names_the_pass_at_fault_too() {
    let crash = "crash-fix-irreducible-switch.ll";
    let invalid = "broken-lcssa-lifetime-phi.ll";
    for (llvm, case, flags, expected) in [
        (
            Llvm::V22,
            crash,
            "-fix-irreducible",
            ["pass-crash", "fix-irreducible"],
        ),
        (
            Llvm::V19,
            crash,
            "-fix-irreducible",
            ["pass-crash", "fix-irreducible"],
        ),
        (
            Llvm::V22,
            invalid,
            "-lcssa -loop-reduce",
            ["verifier", "lcssa"],
        ),
    ] {
        let text =
            fs::read_to_string(repository("server/passlens/tests/cases").join(case)).unwrap();
        let project = Project::with(llvm);
        project.write(
            "a.ll",
            with_run_line(flags, text.split_once('\n').unwrap().1),
        );
        let found = project.check(&["a.ll"]);
        assert_eq!(
            [&found[0]["code"], &found[0]["pass"]],
            expected,
            "{found:#?}"
        );
    }
}

#[test]
fn a_deleted_debug_record_is_pointed_at() {
    let case = include_str!("../cases/changed-adce-debug-record.ll");
    // The record of a variable that is in scope stays, and the deleted one is the second.
    let kept = "    #dbg_value(i32 7, !10, !DIExpression(), !5)\n    #dbg_value";
    let two_records = case.replacen("    #dbg_value", kept, 1)
        + "!10 = !DILocalVariable(name: \"kept\", scope: !4, file: !1, line: 2, type: !9)\n";
    for llvm in Llvm::ALL {
        let project = Project::with(llvm);
        let mut editor = Editor::start(&project);
        for (text, line) in [(case, 4), (&two_records, 5)] {
            editor.open("t.ll", text);
            assert_eq!(
                editor.rendered_diagnostics("t.ll"),
                format!(
                    "information[unreported-change] 1 `adce`: `adce` changed @answer and reported \
                     no change: it deleted the debug record of `spare`\n    \
                     A pass that changes the IR must not return `PreservedAnalyses::all()`, or \
                     `false` under the legacy pass manager.\n  \
                     -> {line} `#dbg_value`: in the source: this debug record\n"
                )
            );
            editor.close("t.ll");
        }
    }
}

#[test]
fn an_attribute_without_its_type_is_the_syntax_of_an_older_llvm() {
    let path = repository("server/passlens/tests/cases/usage-parser-untyped-sret.ll");
    let found = Project::new().check(&[path.to_str().unwrap()]);
    let message = found[0]["message"].as_str().unwrap();
    assert!(
        message.contains("the syntax of an LLVM older than 22"),
        "{message}"
    );
}
