//! Polly's passes and analyses are held to the same rules as any others.

use expect_test::expect;

use super::{EAGER, NAME, case, sample};
use crate::harness::{Llvm, Project, first_line};

/// Returns the first line of each error and warning, with the pass that it blames.
fn faults(project: &Project, arguments: &[&str]) -> String {
    let diagnostics = project.check(&[&[NAME], arguments].concat()).into_iter();
    let faults = diagnostics.filter(|it| it["severity"] == "error" || it["severity"] == "warning");
    let lines = faults.map(|it| {
        let field = |name| first_line(&it, name);
        format!(
            "{} {}: {}\n",
            field("code"),
            field("pass"),
            field("message")
        )
    });
    lines.collect()
}

fn project(llvm: Llvm, text: &str) -> Project {
    let project = Project::with(llvm);
    project.write(NAME, text);
    project
}

#[test]
fn code_generation_is_blamed_for_broken_dominance() {
    let phases = project(Llvm::V22, &case("dom-polly-empty-domain.ll"));
    expect![[r#"
        dominance polly-custom: `polly-custom`, in its code generation (`codegen`) on the SCoP `loop => done`, broke dominance in @clear: %v no longer dominates its use in %done
    "#]].assert_eq(&faults(&phases, &[]));
    let passes = project(Llvm::V19, &case("dom-polly-empty-domain-19.ll"));
    expect![[r#"
        dominance polly-codegen: `polly-codegen` broke dominance in @clear: %v no longer dominates its use in %done
    "#]].assert_eq(&faults(&passes, &[]));
}

#[test]
fn preparing_alone_hides_its_change() {
    let ir = sample("polly-expect.ir").replace("entry:\n", "entry:\n  %unused = add i64 1, 2\n");
    let project = project(Llvm::V22, &ir);
    expect![[r#"
        unreported-change polly-custom: `polly-custom` changed @fill and reported no change: it added the br in %entry, with two more changes
    "#]].assert_eq(&faults(&project, &["--passes", "polly-custom<prepare>"]));
    assert_eq!(faults(&project, &["--passes", "polly"]), "");
}

#[test]
fn a_scop_analysis_must_not_outlive_its_adaptor() {
    let project = project(Llvm::V19, &sample("polly-expect.ir"));
    let under = |passes| faults(&project, &["--passes", passes, "--", EAGER]);
    assert_eq!(under("scop(require<polly-dependences>,polly-codegen)"), "");
    assert_eq!(under("scop(require<polly-dependences>),simplifycfg"), "");
    expect![[r#"
        stale-analysis scop: `scop` preserved a stale analysis of @fill: the cached polly-dependences outlives the SCoP loop => exit, which the adaptor frees after code generation
    "#]].assert_eq(&under(
        "scop(polly-codegen,require<polly-dependences>),simplifycfg",
    ));
}

#[test]
fn a_function_without_a_scop_keeps_no_analysis_of_polly() {
    let ir = sample("polly-expect.ir").replace("store i8", "store volatile i8");
    let project = project(Llvm::V19, &ir);
    let arguments = [
        "--passes",
        "function(scop(polly-codegen),simplifycfg)",
        "--",
        EAGER,
    ];
    assert_eq!(faults(&project, &arguments), "");
    let trace = project.run(&[&["trace", NAME, "--format", "json"], &arguments[..]].concat());
    let rows = trace.json_lines();
    let adaptor = rows.iter().find(|it| it["pass"] == "scop").unwrap();
    let mut dropped = adaptor["invalidated"].as_array().unwrap().clone();
    dropped.sort_by_key(ToString::to_string);
    assert_eq!(dropped, ["polly-detect", "polly-function-scops"]);
    assert!(!rows.iter().any(|it| it["pass"] == "polly-codegen"));
}

#[test]
fn detection_must_not_refer_to_what_is_gone() {
    let ir = sample("polly-expect.ir").replace("  store i8", "  br label %tail\ntail:\n  store i8");
    let project = project(Llvm::V19, &ir.replace("%next, %loop", "%next, %tail"));
    let plugin = Llvm::V19.sample_plugin();
    let under = |passes| {
        let all = faults(
            &project,
            &["--plugin", &plugin, "--passes", passes, "--", EAGER],
        );
        let about_polly = all.lines().filter(|it| it.contains("polly-"));
        about_polly.flat_map(|it| [it, "\n"]).collect::<String>()
    };
    assert_eq!(under("require<polly-function-scops>,good-merge"), "");
    expect![[r#"
        stale-analysis bad-merge: `bad-merge` preserved a stale analysis of @fill: the cached polly-function-scops still has the statement Stmt1 for a deleted block
    "#]].assert_eq(&under(
        "require<polly-function-scops>,bad-merge,instcombine",
    ));
    expect![[r#"
        stale-analysis invalidate<regions>: `invalidate<regions>` preserved a stale analysis of @fill: the cached polly-detect still refers to the result of regions, which was invalidated
    "#]].assert_eq(&under("require<polly-detect>,invalidate<regions>"));
}
