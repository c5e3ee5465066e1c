//! The tree, the timeline and the graph of machine functions.

use expect_test::expect;
use serde_json::{Value, json};

use super::{BAD_VA_ARG, Opened, list, text};

/// Returns a line for each block, with its innermost loop, its edges and its marked instructions.
fn sketch(graph: &Value) -> String {
    let at = |table: &str, index: &Value| Some(&graph[table][index.as_u64()? as usize]);
    let mut sketch = format!("{}\n", text(&graph["function"]));
    for block in list(&graph["blocks"]) {
        sketch += text(&block["name"]);
        let group = at("groups", &block["group"]);
        sketch.extend(group.map(|it| format!(" in {}", text(&it["label"]))));
        for edge in list(&block["successors"]) {
            let back = if edge["back"] == true { " back" } else { "" };
            let target = at("blocks", &edge["block"]).unwrap();
            sketch += &format!(",{back} to {}", text(&target["name"]));
        }
        for line in list(&block["lines"])
            .iter()
            .filter(|it| !it["mark"].is_null())
        {
            sketch += &format!("\n  {}: {}", text(&line["text"]), text(&line["mark"]));
        }
        sketch += "\n";
    }
    sketch
}

fn graph_of_step(file: &mut Opened, pass: &str, side: &str) -> Value {
    let id = file.node_of(pass)["id"].take();
    let source = json!({"target": file.target(0), "id": id, "side": side});
    let request = file
        .editor
        .send("passlens/graph", json!({"source": source}));
    file.editor.response(request)
}

#[test]
fn the_tree_has_a_function_and_then_its_machine_function() {
    let mut file = Opened::sample("sum-llc.ll");
    let document = json!({"uri": file.editor.uri(file.name)});
    let pipelines = file.editor.request("passlens/pipelines", document);
    assert_eq!(pipelines[0]["tool"], "llc");
    assert_eq!(pipelines[0]["text"], "llc -mtriple=x86_64--");

    let filter = json!({"changedOnly": true, "function": "@sum"});
    let tree = file.ask("tree", json!({"filter": filter, "unfold": true}));
    let units = list(&tree[0]["children"]);
    let labels = Vec::from_iter(units.iter().map(|it| text(&it["label"])));
    assert_eq!(labels, ["@sum", "machine function @sum"]);
    let diff = file.ask("diff", json!({"id": units[1]["id"], "function": "@sum"}));
    assert_eq!(diff["before"]["language"], "llvm");
    assert_eq!(diff["after"]["language"], "assembly");
}

#[test]
fn the_timeline_has_rows_for_machine_analyses() {
    let mut file = Opened::sample("sum-llc.ll");
    let timeline = file.ask("timeline", json!({"function": "@sum"}));
    let mut rows = list(&timeline["rows"]).iter();
    let row = rows.find(|it| it["analysis"] == "machinedomtree").unwrap();
    assert_eq!(row["level"], "machine_function");
    assert!(row["recomputed"].as_u64().unwrap() > 0);
    let cells = list(&timeline["rows"])
        .iter()
        .flat_map(|it| list(&it["cells"]));
    for kind in ["invalidated", "freed"] {
        let ends_so = |it: &&Value| list(&it["events"]).last().unwrap()["kind"] == kind;
        let states = Vec::from_iter(cells.clone().filter(ends_so).map(|it| text(&it["after"])));
        assert!(states.contains(&"absent") && !states.contains(&"cached"));
    }
    assert_eq!(list(&row["cells"]).last().unwrap()["after"], "absent");
    let mut bands = list(&timeline["bands"]).iter();
    let band = bands
        .find(|it| it["label"] == "machine function @sum")
        .unwrap();
    let pass_at = |end: &str| &timeline["columns"][band[end].as_u64().unwrap() as usize]["pass"];
    assert_eq!(
        [pass_at("first"), pass_at("last")],
        ["x86-isel", "x86-asm-printer"]
    );
}

#[test]
fn the_graph_of_a_mir_file_guesses_successors_as_llvm_does() {
    let mut file = Opened::new(
        "a.mir",
        "\
# RUN: llc -mtriple=x86_64-- -run-pass=none %s -o -
---
name: first
body: |
  bb.0:
    RET 0
...
---
name: count
body: |
  bb.0:
    $eax = MOV32ri 9
  bb.5:
    $eax = DEC32r $eax, implicit-def $eflags
    JCC_1 %bb.5, 5, implicit $eflags
  bb.2:
    TAILJMPr64 $rax
  bb.3:
    successors:
    TRAP
  bb.4:
    RET 0
...
",
    );
    let mut params = file.editor.at("a.mir", "DEC32r");
    params["uri"] = params["textDocument"]["uri"].clone();
    params["source"] = json!({"uri": params["uri"]});
    assert_eq!(
        file.editor.request("passlens/functionAt", params.clone()),
        "@count"
    );
    expect![[r#"
        @count
        %bb.0, to %bb.5
        %bb.5 in loop %bb.5, back to %bb.5, to %bb.2
        %bb.2
        %bb.3
        %bb.4
    "#]]
    .assert_eq(&sketch(&file.editor.request("passlens/graph", params)));
}

#[test]
fn the_graph_of_a_step_is_of_ir_or_mir_and_never_of_assembly() {
    let mut file = Opened::sample("sum-llc.ll");
    let sides =
        ["before", "after"].map(|it| sketch(&graph_of_step(&mut file, "x86-isel", it)["result"]));
    expect![[r#"
        @sum
        %entry, to %loop
        %loop in loop %loop, back to %loop, to %exit
        %exit
        @sum
        %bb.0.entry, to %bb.1.loop
        %bb.1.loop in loop %bb.1.loop, back to %bb.1.loop, to %bb.2.exit
        %bb.2.exit
    "#]]
    .assert_eq(&sides.concat());
    let refusal = graph_of_step(&mut file, "x86-asm-printer", "after");
    assert!(text(&refusal["error"]["message"]).contains("assembly, which has no graph"));
}

#[test]
fn the_graph_marks_what_the_machine_verifier_rejects() {
    let mut file = Opened::new("a.ll", BAD_VA_ARG);
    let graph = graph_of_step(&mut file, "finalize-isel", "after");
    expect![[r#"
        @next_item
        %bb.0, to %bb.1, to %bb.2
        %bb.1, to %bb.3
          MOV32mr killed %6, 1, $noreg, 0, $noreg, %14 :: (store (s64) into %ir.list): Using a killed virtual register
        %bb.2, to %bb.3
        %bb.3
    "#]].assert_eq(&sketch(&graph["result"]));
}
