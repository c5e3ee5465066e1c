//! Tests the audits with the sample plugin's passes, which break each rule on purpose.

use std::fs;

use expect_test::expect;
use serde_json::{Value, json};

use crate::harness::modules::{FOLDABLE, with_run_line};
use crate::harness::{Editor, Llvm, Project, first_line, repository};

/// A project with `rules.ll`, and with the plugin at the path that its RUN lines name.
struct Sample {
    project: Project,
    text: String,
}

const PLUGIN: &str = "build/sample-passes.so";

impl Sample {
    fn new(llvm: Llvm) -> Self {
        let project = Project::with(llvm);
        project.write(PLUGIN, fs::read(llvm.sample_plugin()).unwrap());
        let text = fs::read_to_string(repository("samples/plugin/rules.ll")).unwrap();
        project.write("rules.ll", &text);
        Self { project, text }
    }

    fn check(&self, arguments: &[&str]) -> Vec<Value> {
        let arguments = [&["--plugin", PLUGIN, "rules.ll"], arguments].concat();
        self.project.check(&arguments)
    }

    fn only_finding(&self, passes: &str) -> Value {
        let found = self.check(&["--passes", passes]);
        assert_eq!(found.len(), 1, "{found:#?}");
        found[0].clone()
    }
}

fn summary(found: &[Value]) -> String {
    let line = |it: &Value| {
        let text = |name| first_line(it, name);
        format!(
            "{} {}: {}\n",
            text("severity"),
            text("code"),
            text("message")
        )
    };
    found.iter().map(line).collect()
}

#[test]
fn each_broken_rule_is_found_and_its_pass_named() {
    let [new, old] = Llvm::ALL.map(|llvm| Sample::new(llvm).check(&[]));
    expect![[r#"
        error dominance: `bad-dominance` broke dominance in @fill: %y no longer dominates its use in %entry
        error stale-analysis: `bad-domtree` preserved a stale analysis of @fill: the cached domtree has no node for %tail
        error stale-analysis: `bad-postdomtree` preserved a stale analysis of @fill: the cached postdomtree has no node for %tail
        error stale-analysis: `bad-loops` preserved a stale analysis of @fill: the cached loops has %tail in no loop, but recomputing it puts that block in the loop %cell at depth 2
        error stale-analysis: `bad-regions` preserved a stale analysis of @fill: the cached regions has %tail in no region, but recomputing it puts that block in the region %cell => %row.end
        error stale-analysis: `bad-branch-prob` preserved a stale analysis of @fill: the cached branch-prob has 97% : 3% for the branch in %cell, but recomputing it gives 3% : 97%
        error stale-analysis: `bad-memoryssa` preserved a stale analysis of @fill: the cached memoryssa lacks one def: the store in %cell has no access
        error stale-analysis: `bad-scev` preserved a stale analysis of @fill: the cached scalar-evolution has a backedge-taken count of 15 for the loop %row, but recomputing it gives 7
        error stale-analysis: `bad-callgraph` preserved a stale analysis of the module: the cached callgraph has no edge from @fill to @hook
        error stale-analysis: `bad-lcg` preserved a stale analysis of @fill: the cached lcg has no edge from @fill to @hook
        error stale-analysis: `bad-loop-results` preserved a stale analysis of @fill: the cached iv-users of the loop %cell lacks the use of %x by the freeze in %cell
        error stale-analysis: `bad-loop-results` preserved a stale analysis of @fill: the cached ddg of the loop %row has no node for one new instruction
        error stale-analysis: `bad-loop-nest` preserved a stale analysis of @fill: the cached loop-nest still has a deleted loop
        error stale-analysis: `bad-opcodes` preserved a stale analysis of @fill: the cached opcodes differs from a recomputed result: `print<opcodes>` prints "store 2" for the cached one and "store 3" for the recomputed one
        warning stale-analysis: `bad-claim` preserved the CFG analyses of @fill, but added the edge %cell -> %tail
        warning unreported-change: `bad-report` changed @fill and reported no change: it swapped the operands of %start
        information unreported-change: `bad-flags` changed @fill and reported no change: it changed the flags of %start
        error lcssa: `bad-lcssa` broke LCSSA form in @fill: %start is used in %exit, outside the loop %row, without a phi
        error lcssa: `bad-loop-form` broke loop-simplify form in @fill: the loop %cell has no preheader
        error memoryssa-not-preserved: `bad-loop-mssa` did not preserve MemorySSA in @fill, as every pass in `loop-mssa(…)` must
    "#]].assert_eq(&summary(&new));
    assert_eq!(summary(&old), summary(&new));
    for llvm in [Llvm::Assertions, Llvm::V23] {
        let found = Sample::new(llvm).check(&[]);
        assert_eq!(summary(&found), summary(&new), "{llvm:?}");
    }

    let sample = Sample::new(Llvm::V22);
    let lines: Vec<_> = sample.text.lines().collect();
    for finding in &new {
        let at = |end: &str, part: &str| finding["range"][end][part].as_u64().unwrap() as usize;
        let marked = &lines[at("start", "line")][at("start", "character")..at("end", "character")];
        assert!(marked.starts_with("bad-"), "{finding:#}");
        assert_eq!(finding["pass"], marked);
    }
    let run_lines = lines.iter().filter(|it| it.starts_with("; RUN:"));
    assert_eq!(new.len(), run_lines.count());
}

#[test]
fn the_correct_versions_have_no_findings() {
    for llvm in [Llvm::V19, Llvm::V22, Llvm::V23, Llvm::Assertions] {
        let sample = Sample::new(llvm);
        sample
            .project
            .write("rules.ll", sample.text.replace("bad-", "good-"));
        assert_eq!(summary(&sample.check(&[])), "");
    }
}

#[test]
fn an_unreported_change_is_found_under_the_legacy_pass_manager() {
    for llvm in [Llvm::V19, Llvm::V22] {
        let sample = Sample::new(llvm);
        let check = |pass: &str| {
            // `-unreachableblockelim` makes `opt` choose the legacy pass manager.
            let flags = format!("-load-pass-plugin=%S/{PLUGIN} -unreachableblockelim -{pass}");
            let ir = "define i32 @f(i32 %x) {\n  %y = mul i32 %x, 3\n  ret i32 %y\n}\n";
            sample.project.write("rules.ll", with_run_line(&flags, ir));
            summary(&sample.check(&[]))
        };
        expect![[r#"
            warning unreported-change: `bad-legacy-report` changed @f and reported no change: it swapped the operands of %y
        "#]]
        .assert_eq(&check("bad-legacy-report"));
        assert_eq!(check("good-legacy-report"), "");
    }
}

#[test]
fn a_stale_analysis_is_found_under_the_legacy_pass_manager() {
    for llvm in [Llvm::V19, Llvm::V22] {
        let sample = Sample::new(llvm);
        let check = |pass: &str| {
            let flags = format!("-load-pass-plugin=%S/{PLUGIN} -unreachableblockelim -{pass}");
            let ir = "define void @f(ptr %p) {\n  store i8 0, ptr %p\n  ret void\n}\n";
            sample.project.write("rules.ll", with_run_line(&flags, ir));
            summary(&sample.check(&[]))
        };
        expect![[r#"
            error stale-analysis: `bad-legacy-domtree` preserved a stale analysis of @f: the cached domtree has no node for %tail
        "#]].assert_eq(&check("bad-legacy-domtree"));
        assert_eq!(check("good-legacy-domtree"), "");
    }
}

#[test]
fn a_backedge_taken_count_is_shown_as_an_unsigned_number() {
    let sample = Sample::new(Llvm::V22);
    let ir = "define void @f() {\nentry:\n  br label %loop\nloop:\n  \
              %i = phi i8 [ 0, %entry ], [ %next, %loop ]\n  %next = add i8 %i, 1\n  \
              %again = icmp ne i8 %next, 200\n  br i1 %again, label %loop, label %exit\n\
              exit:\n  ret void\n}\n";
    sample.project.write("rules.ll", ir);
    let finding = sample.only_finding("bad-scev");
    let message = first_line(&finding, "message");
    assert!(
        message.ends_with("count of 199 for the loop %loop, but recomputing it gives 99"),
        "{message}"
    );
}

#[test]
fn the_first_pass_at_fault_is_blamed_and_not_later_ones() {
    let sample = Sample::new(Llvm::V22);
    for passes in [
        "require<domtree>,bad-domtree,bad-domtree",
        "require<domtree>,bad-domtree,require<loops>,good-memoryssa",
        "function(bad-dominance),cgscc(inline),function(good-report)",
        "loop(bad-lcssa,good-loop-mssa)",
    ] {
        let first = &passes[passes.find("bad-").unwrap()..];
        let first = first.split([',', ')']).next().unwrap();
        assert_eq!(sample.only_finding(passes)["pass"], first, "{passes}");
    }
}

#[test]
fn a_result_that_was_recomputed_is_audited_again() {
    let passes = "require<domtree>,bad-domtree,invalidate<domtree>,require<domtree>,bad-domtree";
    let found = Sample::new(Llvm::V22).check(&["--passes", passes]);
    let codes: Vec<_> = found.iter().map(|it| &it["code"]).collect();
    assert_eq!(codes, ["stale-analysis"; 2], "{found:#?}");
}

#[test]
fn each_kind_of_crash_names_the_pass_the_unit_and_the_cause() {
    let sample = Sample::new(Llvm::V22);
    for (pass, cause) in [
        ("sample-crash", "SIGSEGV"),
        ("sample-crash", "sample::crash"),
        ("sample-assert", "expected no body"),
        ("sample-fatal", "cannot cope with hook"),
        ("sample-eat", "memory"),
    ] {
        let finding = sample.only_finding(&format!("instsimplify,{pass}"));
        assert_eq!(finding["code"], "pass-crash");
        assert_eq!(finding["pass"], pass);
        let message = finding["message"].as_str().unwrap();
        assert!(
            message.contains("@hook") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn a_pass_that_floods_its_output_is_named_and_earlier_findings_stay() {
    let found =
        Sample::new(Llvm::V22).check(&["--passes", "function(bad-report),function(sample-flood)"]);
    let mut blamed = Vec::from_iter(found.iter().map(|it| [&it["code"], &it["pass"]]));
    blamed.sort_by_key(|[_, pass]| pass.as_str());
    assert_eq!(
        blamed,
        [
            ["unreported-change", "bad-report"],
            ["limit", "sample-flood"]
        ]
    );
}

#[test]
fn what_a_pass_prints_on_either_stream_is_in_its_hover() {
    let project = Project::new();
    let plugins = json!({"plugins": [project.llvm.sample_plugin()]});
    let mut editor = Editor::with_options(&project, plugins);
    editor.open("a.ll", &with_run_line("-passes=sample-print,dce", FOLDABLE));
    let [own, other] = ["sample-print", "dce"].map(|pass| editor.hover("a.ll", pass));
    for printed in ["f has 1 blocks", "and 2 instructions"] {
        assert!(
            own.contains(printed) && !other.contains(printed),
            "{own}\n{other}"
        );
    }
}

#[test]
fn a_pass_cannot_write_a_file_and_the_pipeline_goes_on() {
    let sample = Sample::new(Llvm::V22);
    let found = sample.check(&["--passes", "sample-write,bad-report"]);
    assert!(!sample.project.path("hook.txt").exists());
    assert!(summary(&found).contains("hook.txt"), "{found:#?}");
    assert!(
        found.iter().any(|it| it["pass"] == "bad-report"),
        "{found:#?}"
    );
}

#[test]
fn a_large_function_is_audited_like_a_small_one() {
    let sample = Sample::new(Llvm::V22);
    let padding: String = (0..400)
        .map(|n| format!("  %pad{n} = xor i64 %width, {n}\n"))
        .collect();
    let expected = summary(&sample.check(&[]));
    let padded = sample
        .text
        .replace("entry:\n", &format!("entry:\n{padding}"));
    sample.project.write("rules.ll", padded);
    assert_eq!(summary(&sample.check(&[])), expected);
}

#[test]
fn the_hover_of_a_pass_at_fault_does_not_call_the_stale_analysis_preserved() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open(
        "t.ll",
        include_str!("../cases/stale-domtree-extract-blocks.ll"),
    );
    let hover = editor.hover("t.ll", "|extract-blocks");
    let lines = Vec::from_iter(hover.lines().filter(|it| it.contains("`domtree`")));
    assert_eq!(
        lines,
        ["**Wrongly preserved**: `domtree` (no longer matches the IR after this pass)"],
        "{hover}"
    );
}
