//! Polly's names in pipelines: completion, hovers, and the other version's spelling.

use expect_test::expect;

use super::{NAME, assert_has, fix_pipeline, sample, with_run};
use crate::harness::{Editor, Llvm, Project};

/// Returns each RUN line after its quick fix, which must leave no error.
fn fixed(llvm: Llvm, all: &[&str]) -> String {
    let project = Project::with(llvm);
    let mut editor = Editor::start(&project);
    let mut lines = String::new();
    for arguments in all {
        editor.open(NAME, &with_run(arguments, &sample("polly-expect.ir")));
        fix_pipeline(&mut editor, NAME);
        let report = editor.rendered_diagnostics(NAME);
        assert!(!report.contains("error["), "{arguments}: {report}");
        let line = editor.text(NAME).lines().next().unwrap();
        lines += &format!(
            "{}\n",
            line["; RUN: opt ".len()..].trim_end_matches(" -S %s")
        );
        editor.close(NAME);
    }
    lines
}

#[test]
fn passes_become_phases() {
    let all = [
        "-passes=polly-codegen",
        "'-passes=print<polly-detect>'",
        "-passes='polly-opt-isl,print<polly-ast>'",
        "-passes='polly-simplify,polly-optree,polly-simplify,polly-codegen'",
        "-passes='sroa,polly-prepare,scop(polly-opt-isl,polly-codegen),scop(polly-codegen)'",
        "%loadPolly -polly-opt-isl -polly-codegen",
    ];
    expect![[r#"
        -passes='polly-custom<codegen>'
        '-passes=polly-custom<detect;print-detect>'
        -polly-print-ast -passes='polly-custom<opt-isl;ast>'
        -passes='polly-custom<simplify-0;optree;simplify-1;codegen>'
        -passes='sroa,polly-custom<prepare;opt-isl;codegen>,polly-custom<codegen>'
        %loadPolly -passes='polly-custom<opt-isl;codegen>'
    "#]]
    .assert_eq(&fixed(Llvm::V22, &all));
}

#[test]
fn phases_become_passes() {
    let all = [
        "-passes='polly-custom<codegen>'",
        "-passes='polly-custom<detect>'",
        "-passes='globaldce,polly-custom<scops;opt-isl;ast>'",
        "-passes='polly<no-delicm;no-simplify>'",
        "-passes='function(sroa,polly<no-default-opts;stopafter=scops>)'",
    ];
    expect![[r#"
        -passes='scop(polly-codegen)'
        -passes='print<polly-detect>'
        -passes='globaldce,function(scop(polly-opt-isl,require<polly-ast>))'
        -passes='polly-prepare,scop(polly-optree,polly-prune-unprofitable,polly-opt-isl,polly-codegen)'
        -passes='function(sroa,require<polly-function-scops>)'
    "#]].assert_eq(&fixed(Llvm::V19, &all));
}

#[test]
fn a_wrong_phase_is_an_error_on_that_word() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let arguments = "-passes='polly-custom<opt-isl;codgen>'";
    editor.open(NAME, &with_run(arguments, &sample("polly-expect.ir")));
    expect![[r#"
        error[pipeline] 1 `codgen`: `polly-custom` has no parameter `codgen`; did you mean `codegen`?
    "#]].assert_eq(&editor.rendered_diagnostics(NAME));
    editor.replace(NAME, "polly-custom<opt-isl;codgen>", "polly<no-detect>");
    assert_has(
        &editor.rendered_diagnostics(NAME),
        &["error[pipeline]", "requires 'detect'"],
    );
}

#[test]
fn completion_offers_what_this_polly_has() {
    for (llvm, text, wanted, unwanted) in [
        (Llvm::V22, "function(|)", "polly-custom", "polly-codegen"),
        (Llvm::V22, "polly-custom<detect;|>", "opt-isl", "polly"),
        (
            Llvm::V22,
            "@option -polly-t|\npolly",
            "polly-tiling",
            "polly-custom",
        ),
        (Llvm::V19, "function(|)", "polly-prepare", "polly-custom"),
        (Llvm::V19, "function(scop(|))", "polly-codegen", "sroa"),
        (
            Llvm::V19,
            "function(scop(require<|>))",
            "polly-ast",
            "domtree",
        ),
    ] {
        let project = Project::with(llvm);
        let mut editor = Editor::start(&project);
        editor.open("p.pipeline", &text.replace('|', ""));
        editor.diagnostics("p.pipeline");
        let answer = editor.request("textDocument/completion", editor.at("p.pipeline", text));
        let items = answer.as_array().or(answer["items"].as_array()).unwrap();
        let has = |label: &str| items.iter().any(|it| it["label"] == label);
        assert!(has(wanted) && !has(unwanted), "{text}: {answer}");
    }
}

#[test]
fn hovers_and_lenses_are_those_of_any_pass() {
    for (llvm, passes, parts) in [
        (
            Llvm::V19,
            "polly-codegen",
            ["SCoP pass", "`polly::CodeGenerationPass`"],
        ),
        (
            Llvm::V22,
            "polly-custom<codegen>",
            ["`polly::PollyFunctionPass`", "`[no-]opt-isl`"],
        ),
    ] {
        let arguments = format!("-passes='{passes}' -polly-process-unprofitable");
        let (_project, mut editor) =
            super::open(llvm, &with_run(&arguments, &sample("polly-expect.ir")));
        let hover = editor.hover(NAME, "'|polly-");
        assert_has(&hover, &parts);
        assert_has(&hover, &["Invalidated"]);
        assert_has(
            &editor.hover(NAME, " -|polly-process"),
            &["unlikely to benefit"],
        );
        editor.click_lens(NAME, "Apply polly-");
        assert_has(editor.text(NAME), &["polly.stmt.loop:"]);
    }
}

#[test]
fn a_missing_jscop_file_is_no_crash() {
    for (llvm, passes) in [
        (Llvm::V19, "polly-import-jscop"),
        (Llvm::V22, "polly-custom<import-jscop>"),
    ] {
        let project = Project::with(llvm);
        let arguments = format!("%loadNPMPolly -passes='{passes}'");
        project.write(NAME, with_run(&arguments, &sample("polly-expect.ir")));
        let first = || project.check(&[NAME]).remove(0);
        assert_eq!(first()["code"], "unsupported");
        project.write("fill___%loop---%exit.jscop", "{}");
        assert_eq!(first()["code"], "pipeline");
    }
}
