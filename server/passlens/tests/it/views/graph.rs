//! The control-flow graph.

use expect_test::expect;
use serde_json::{Value, json};

use super::{NAME, Views, list, text};

/// Returns a line for each block, with its groups from the outside in, its dominator, edges and
/// marks.
fn sketch(graph: &Value) -> String {
    let at = |table: &str, index: &Value| Some(&graph[table][index.as_u64()? as usize]);
    let mut sketch = String::new();
    for block in list(&graph["blocks"]) {
        let groups = std::iter::successors(at("groups", &block["group"]), |it| {
            at("groups", &it["parent"])
        });
        sketch += &groups.fold(String::new(), |inner, it| {
            format!("[{}] {inner}", text(&it["label"]))
        });
        sketch += text(&block["name"]);
        if let Some(dominator) = at("blocks", &block["dominator"]) {
            sketch += &format!(" under {}", text(&dominator["name"]));
        }
        for edge in list(&block["successors"]) {
            sketch += if edge["back"] == true {
                " back to "
            } else {
                " to "
            };
            sketch += text(&at("blocks", &edge["block"]).unwrap()["name"]);
            sketch.extend(edge["label"].as_str().map(|it| format!(" ({it})")));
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

fn written(views: &mut Views, pattern: &str) -> String {
    let position = views.editor.at(NAME, pattern)["position"].take();
    let params = json!({"source": {"uri": views.editor.uri(NAME)}, "position": position});
    sketch(&views.editor.request("passlens/graph", params))
}

#[test]
fn loops_are_nested() {
    let mut views = Views::of_file("vscode-extension/test/editor/workspace/nest.ir");
    expect![[r#"
        %entry to %outer
        [loop %outer] %outer under %entry to %inner
        [loop %outer] [loop %inner] %inner under %outer back to %inner (true) to %latch (false)
        [loop %outer] %latch under %inner back to %outer (true) to %exit (false)
        %exit under %latch
    "#]]
    .assert_eq(&written(&mut views, "fadd"));
}

#[test]
fn invalid_ir_has_a_graph_with_the_error_marked() {
    let mut views = Views::of(
        "define void @other() {\n  ret void\n}
        define i8 @f(i8 %x) {
          switch i8 %x, label %end [ i8 1, label %one  i8 -2, label %one ]
        one:
          %y = add i8 %x,   ; why not
                      1
          br label %end
        dead:
          br label %dead
        end:
          ret i8 %y
        }",
    );
    expect![[r#"
        %0 to %end (default) to %one (1, -2)
        %one under %0 to %end
          %y = add i8 %x, 1: %y is defined here
        %dead to %dead
        %end under %0
          ret i8 %y: %y is used here
    "#]]
    .assert_eq(&written(&mut views, "switch"));
}

#[test]
fn a_step_has_a_graph_on_each_side() {
    let mut views = Views::of_case("dom-fusion-exit-phi.ll");
    let id = views.steps(json!({"name": "loop-fusion"}))[0]["node"]["id"].take();
    let mut side = |side| {
        let source = json!({"target": views.target(), "id": id, "side": side});
        sketch(
            &views
                .editor
                .request("passlens/graph", json!({"source": source})),
        )
    };
    assert!(side("before").contains("[loop %second]"));
    expect![[r#"
        %start to %first
        [loop %first] %first under %start back to %first (true) to %finish (false)
        %finish under %first
          %result = phi i32 [ %carried, %first ]: %carried is used here
          %carried = phi i32 [ %tag, %first ]: %carried is defined here
    "#]]
    .assert_eq(&side("after"));
}
