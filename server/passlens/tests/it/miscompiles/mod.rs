//! Tests the search for wrong code, in pipelines and in written pairs, and its interpreter.

mod against_lli;
mod pairs;
mod pipelines;
mod running;

use serde_json::Value;

fn miscompiles(mut diagnostics: Vec<Value>) -> Vec<Value> {
    diagnostics.retain(|it| it["code"] == "miscompile");
    diagnostics
}

/// Renders one side of a diff with each mark's label at the end of its line.
fn with_marks(side: &Value) -> String {
    let lines = side["text"]
        .as_str()
        .unwrap()
        .trim_end()
        .lines()
        .enumerate();
    let marked = lines.map(|(number, line)| {
        let marks = side["marks"].as_array().unwrap().iter();
        let here = marks.filter(|it| it["range"]["start"]["line"] == number);
        let labels = here.map(|it| format!(" ; {}", it["label"].as_str().unwrap()));
        format!("{line}{}\n", String::from_iter(labels))
    });
    marked.collect()
}
