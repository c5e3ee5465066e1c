//! Tests the filters and rankings of `trace`. No test depends on how long anything takes.

use serde_json::Value;

use crate::capture::{run, with_sources};
use crate::harness::Project;

fn captured() -> Project {
    let project = with_sources();
    run(&project, "capture -o t.ll -- clang-22 -O2 -c loops.c").success();
    project
}

fn sum(rows: &Value, field: &str) -> i64 {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|it| it[field].as_i64().unwrap())
        .sum()
}

#[test]
fn filters_select_rows_of_the_whole_trace() {
    let project = captured();
    let mut expected = run(&project, "trace t.ll --format json").json_lines();
    expected
        .retain(|it| it["pass"] == "instcombine" && it["unit"] == "scan" && it["changed"] == true);
    let filtered = run(
        &project,
        "trace t.ll --format json --function scan --pass instcomb --changed",
    );
    assert!(expected.len() > 1);
    assert_eq!(filtered.json_lines(), expected);
    assert_eq!(
        run(&project, "trace t.ll --function nothing").status,
        Some(2)
    );
}

#[test]
fn the_rankings_add_up_and_the_size_ends_at_that_of_the_result() {
    let project = captured();
    let costs = &run(&project, "trace t.ll --summary --top 999 --format json").json_lines()[0];
    assert_eq!(
        sum(&costs["passes"], "nanos") + sum(&costs["analyses"], "nanos"),
        costs["nanos"]
    );
    assert_eq!(sum(&costs["functions"], "nanos"), costs["nanos"]);
    let times = Vec::from_iter(
        costs["passes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["nanos"].as_u64()),
    );
    assert!(times.is_sorted_by(|a, b| a >= b));
    let result = run(&project, "run t.ll").success();
    let is_instruction = |it: &&str| it.starts_with("  ") && !it.starts_with("   ") && *it != "  ]";
    let sizes = costs["sizes"].as_array().unwrap();
    assert_eq!(
        sizes.last().unwrap()["instructions"],
        result.lines().filter(is_instruction).count()
    );
}

#[test]
fn a_needless_recomputation_names_its_cause() {
    let project = captured();
    let passes = "function(require<domtree>,invalidate<domtree>,require<domtree>)";
    let summary = run(&project, &format!("trace t.ll --summary --passes {passes}")).success();
    let row = summary
        .lines()
        .skip_while(|it| !it.starts_with("Recomputed needlessly"))
        .nth(1)
        .unwrap();
    let cells = Vec::from_iter(row.split_whitespace());
    assert_eq!(
        [cells[0], cells[1], cells[cells.len() - 1]],
        ["domtree", "invalidate<domtree>", "5"]
    );
}

#[test]
fn the_spans_of_a_chrome_trace_nest() {
    let project = captured();
    let trace: Value =
        serde_json::from_str(&run(&project, "trace t.ll --format chrome").success()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let nanos = |it: &Value| (it.as_f64().unwrap() * 1e3).round() as u64;
    let mut open: Vec<u64> = Vec::new();
    for span in events.iter().filter(|it| it["ph"] == "X") {
        let (start, end) = (nanos(&span["ts"]), nanos(&span["ts"]) + nanos(&span["dur"]));
        open.retain(|&it| it > start);
        assert!(open.iter().all(|&it| end <= it), "{span}");
        open.push(end);
    }
    let rows = run(&project, "trace t.ll --format json").json_lines();
    assert_eq!(
        events.iter().filter(|it| it["cat"] == "pass").count(),
        rows.len()
    );
    assert!(events.iter().any(|it| it["ph"] == "C"));
}
