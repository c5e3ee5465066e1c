//! Tests that each pass run's changes are detected exactly, in functions and modules of any size.

use serde_json::Value;

use crate::harness::Project;
use crate::harness::modules::{FOLDABLE, codes, with_run_line};

fn trace(project: &Project, passes: &str, ir: &str) -> Vec<Value> {
    project.write("a.ll", with_run_line(&format!("-passes='{passes}'"), ir));
    project
        .run(&["trace", "--format=json", "a.ll"])
        .json_lines()
}

/// Returns a function whose values have no names.
fn chain(name: &str, length: usize) -> String {
    let steps = (1..=length).map(|n| format!("  %{n} = mul i32 %{}, 3\n", n - 1));
    let steps = String::from_iter(steps);
    format!("define {name}(i32 %0) {{\nentry:\n{steps}  ret i32 %{length}\n}}\n")
}

#[test]
fn new_names_are_a_change_in_a_function_of_any_size() {
    let project = Project::new();
    for length in [3, 250, 3000] {
        let rows = trace(&project, "instnamer,instnamer", &chain("i32 @f", length));
        let runs = rows.iter().filter(|it| it["pass"] == "instnamer");
        let changed = Vec::from_iter(runs.map(|it| &it["changed"]));
        assert_eq!(changed, [true, false], "{length}");
    }
}

#[test]
fn the_inliner_is_credited_with_the_functions_that_it_deletes() {
    let project = Project::new();
    for length in [5, 1500] {
        let ir = chain("internal i32 @callee", length)
            + "define i32 @f(i32 %x) {\n  %y = call i32 @callee(i32 %x) alwaysinline\n  ret i32 %y\n}\n";
        project.write("a.ll", with_run_line("-passes='cgscc(inline)'", &ir));
        let trace = project.run(&["trace", "a.ll"]).success();
        for line in ["cgscc on [module]", "inline on (f)"] {
            let line = format!("{line}: changed, -2 instructions");
            assert!(trace.contains(&line), "{length}: {trace}");
        }
    }
}

#[test]
fn what_a_pass_prints_is_in_the_trace() {
    let project = Project::new();
    let rows = trace(&project, "print<domtree>,dce", FOLDABLE);
    let printers = rows.iter().filter(|it| it.get("printed").is_some());
    assert_eq!(
        Vec::from_iter(printers.map(|it| &it["pass"])),
        ["print<domtree>"]
    );
    for command in ["trace", "run"] {
        let ran = project.run(&[command, "a.ll"]);
        assert!((ran.stdout + &ran.stderr).contains("DominatorTree for function: f"));
    }
}

#[test]
fn the_timing_flags_are_not_passed_over_in_silence() {
    let project = Project::new();
    project.write("a.ll", with_run_line("-passes=dce -time-passes", FOLDABLE));
    let report = project.run(&["run", "a.ll"]).stderr;
    assert!(report.contains("Pass execution timing report") && report.contains("DCEPass"));
    assert_eq!(codes(&project.check(&["a.ll"])), ["unsupported"]);
    assert!(
        project
            .run(&["trace", "a.ll"])
            .stderr
            .contains("passlens run")
    );

    project.write("a.ll", with_run_line("-passes=dce -time-trace", FOLDABLE));
    for command in ["run", "check"] {
        let ran = project.run(&[command, "a.ll"]);
        assert!(
            (ran.stdout + &ran.stderr).contains("out.time-trace"),
            "{command}"
        );
    }
}
