//! The analysis timeline.

use serde_json::{Value, json};

use super::{NAME, Views, list, text};

/// Returns each event of an analysis as "KIND by PASS".
fn history(timeline: &Value, analysis: &str) -> Vec<String> {
    let row = list(&timeline["rows"])
        .iter()
        .find(|it| it["analysis"] == analysis)
        .unwrap();
    let mut history = Vec::new();
    for cell in list(&row["cells"]) {
        let pass = text(&timeline["columns"][cell["column"].as_u64().unwrap() as usize]["pass"]);
        history.extend(
            list(&cell["events"])
                .iter()
                .map(|it| format!("{} by {pass}", text(&it["kind"]))),
        );
    }
    history
}

#[test]
fn an_analysis_is_computed_as_often_as_opt_says() {
    let mut views = Views::of_file("vscode-extension/test/editor/workspace/nest.ir");
    let timeline = views.ask("timeline", json!({}));
    let input = views.project.write(NAME, views.editor.text(NAME));
    let mut opt = views.project.llvm.tool("opt");
    let log = opt
        .args(["-O2", "-debug-pass-manager", "-disable-output"])
        .arg(input)
        .output()
        .unwrap();
    let log = String::from_utf8(log.stderr).unwrap();
    let classes = [
        ("domtree", "DominatorTree"),
        ("scalar-evolution", "ScalarEvolution"),
        ("memoryssa", "MemorySSA"),
    ];
    for (analysis, class) in classes {
        let row = list(&timeline["rows"])
            .iter()
            .find(|it| it["analysis"] == analysis)
            .unwrap();
        let times = log
            .matches(&format!("Running analysis: {class}Analysis on rows"))
            .count();
        assert!(times > 1);
        assert_eq!(
            [&row["computed"], &row["recomputed"]],
            [times, times - 1],
            "{analysis}"
        );
    }
}

#[test]
fn an_adaptor_has_a_column_where_it_acts_between_its_passes() {
    let timeline = Views::of_loop().ask("timeline", json!({"function": "@scale"}));
    let passes: Vec<_> = list(&timeline["columns"])
        .iter()
        .map(|it| text(&it["pass"]))
        .collect();
    assert_eq!(
        passes[..7],
        [
            "sroa",
            "loop-simplify",
            "lcssa",
            "loop-mssa",
            "loop-rotate",
            "licm",
            "gvn"
        ]
    );
    let history = history(&timeline, "scalar-evolution");
    assert_eq!(
        history[..3],
        [
            "computed by loop-mssa",
            "invalidated by simplifycfg",
            "recomputed by loop"
        ]
    );
    let on_loop = json!({"kind": "unit", "label": "%test", "first": 4, "last": 5});
    assert!(
        list(&timeline["bands"]).contains(&on_loop),
        "{}",
        timeline["bands"]
    );
}

#[test]
fn a_result_that_was_invalidated_for_nothing_is_waste() {
    let passes = "require<domtree>,no-op-function,invalidate<domtree>,require<domtree>";
    let mut views = Views::of(&format!(
        "; RUN: opt -passes='{passes}' %s\ndefine void @f() {{\n  ret void\n}}\n"
    ));
    let timeline = views.ask("timeline", json!({"hideQuiet": true}));
    let is_quiet = |it: &Value| it["pass"] == "no-op-function";
    assert!(!list(&timeline["columns"]).iter().any(is_quiet));
    assert_eq!(
        history(&timeline, "domtree")[2],
        "wasted by require<domtree>"
    );
}

#[test]
fn a_proxy_has_no_row_but_what_it_clears_has() {
    let passes = "cgscc(function(require<domtree>),invalidate<all>)";
    let mut views = Views::of(&format!(
        "; RUN: opt -passes='{passes}' %s\ndefine void @f() {{\n  ret void\n}}\n"
    ));
    let timeline = views.ask("timeline", json!({}));
    let rows = list(&timeline["rows"]);
    assert!(
        !rows
            .iter()
            .any(|it| text(&it["analysis"]).contains("proxy")),
        "{timeline}"
    );
    assert_eq!(
        history(&timeline, "domtree"),
        [
            "computed by require<domtree>",
            "invalidated by invalidate<all>"
        ]
    );
}

#[test]
fn a_stale_analysis_is_marked_at_the_pass_at_fault() {
    let timeline = Views::of_case("stale-domtree-extract-blocks.ll").ask("timeline", json!({}));
    assert_eq!(
        history(&timeline, "domtree")[..2],
        ["computed by require<domtree>", "stale by extract-blocks"]
    );
}
