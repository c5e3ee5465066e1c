//! Tests the reasons for a loop's remarks, the fates of inlined instructions, and demangled names.

use expect_test::expect;
use serde_json::json;

use crate::capture::{run, with_sources};
use crate::harness::{Editor, Project};

const REASON: &str =
    "loop not vectorized: cannot prove it is safe to reorder floating-point operations";

fn captured(command: &str) -> (Project, Editor) {
    let project = with_sources();
    run(&project, &format!("capture --lines -o t.ll -- {command}")).success();
    let mut editor = Editor::start(&project);
    editor.open("t.ll", &project.read("t.ll"));
    editor.diagnostics("t.ll");
    (project, editor)
}

/// Returns the label of each inlay hint that has the reason, after its line's text.
fn hints_with_reason(editor: &mut Editor) -> Vec<String> {
    let lines = Vec::from_iter(editor.text("t.ll").lines().map(str::to_owned));
    let range =
        json!({"start": {"line": 0, "character": 0}, "end": {"line": lines.len(), "character": 0}});
    let hints = editor.request(
        "textDocument/inlayHint",
        json!({"textDocument": {"uri": editor.uri("t.ll")}, "range": range}),
    );
    let hints = hints
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["label"].to_string().contains(REASON));
    hints
        .map(|it| lines[it["position"]["line"].as_u64().unwrap() as usize].clone())
        .collect()
}

#[test]
fn a_loop_of_c_shows_its_reason_on_its_header_and_its_source_line() {
    let (project, mut editor) = captured("clang-22 -O2 -c dot.c");
    expect![[r#"
        dot.c:12:3: missed[loop-vectorize] in @dot: loop not vectorized: cannot prove it is safe to reorder floating-point operations
        dot.c:18:3: passed[loop-vectorize] in @scale: vectorized loop (vectorization width: 4, interleaved count: 2)
    "#]].assert_eq(&run(&project, "remarks t.ll --pass loop-vectorize").success());
    let shown = hints_with_reason(&mut editor);
    assert!(shown.iter().any(|it| it.starts_with("for.")), "{shown:#?}");

    let target = json!({"uri": editor.uri("t.ll"), "pipeline": 0});
    let remarks = editor.request("passlens/remarks", json!({"target": target}));
    let remark = remarks
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["message"] == REASON)
        .unwrap();
    assert_eq!(
        remark["source"],
        json!([{"uri": editor.uri("dot.c"), "position": {"line": 11, "character": 2}}])
    );

    let place = editor.request(
        "passlens/irLocation",
        json!({"uri": editor.uri("t.ll"), "source": editor.uri("dot.c"), "line": 18}),
    );
    assert_eq!(place["function"], "@scale");
    let back = editor.request(
        "passlens/sourceLocations",
        json!({"uri": editor.uri("t.ll"), "position": place["range"]["start"]}),
    );
    assert_eq!(back[0]["position"]["line"], 18);
}

#[test]
fn a_loop_of_rust_shows_its_reason_in_the_users_function() {
    let (project, mut editor) = captured("rustc -O --crate-type=lib lib.rs");
    let printed = run(
        &project,
        "remarks t.ll --function dot --kind missed --pass vectorize",
    )
    .success();
    assert!(
        printed.contains(&format!("missed[loop-vectorize] in lib::dot: {REASON}"))
            && printed.contains("lib.rs:3:"),
        "{printed}"
    );
    let text = project.read("t.ll");
    // The name ends in one of these ways, depending on rustc's mangling scheme.
    let is_dot = |header: &str| header.contains("3lib3dot17h") || header.contains("3lib3dot(");
    let dot = text
        .split("\ndefine ")
        .find(|it| is_dot(it.lines().next().unwrap()))
        .unwrap();
    let shown = hints_with_reason(&mut editor);
    assert!(
        shown
            .iter()
            .any(|it| it.contains("call ") && dot.contains(it)),
        "{shown:#?}"
    );
}

#[test]
fn a_fate_goes_on_after_inlining() {
    let project = Project::new();
    let ir = "; RUN: opt -passes='cgscc(inline),function(instcombine,simplifycfg),globaldce' %s
declare void @log()
define internal i32 @clamp(i32 %x, i32 %y) {
entry:
  %positive = icmp sgt i32 %x, 0
  %twice = mul i32 %y, 2
  br i1 %positive, label %done, label %other
other:
  call void @log()
  br label %done
done:
  ret i32 %twice
}
define i32 @constant(i32 %y) {
  %c = call i32 @clamp(i32 3, i32 %y)
  ret i32 %c
}
define i32 @small(i8 %a) {
  %wide = zext i8 %a to i32
  %x = or i32 %wide, 1
  %s = call i32 @clamp(i32 %x, i32 4)
  ret i32 %s
}
";
    project.write("t.ll", ir);
    expect![[r#"
        t.ll:5: %positive = icmp sgt i32 %x, 0
          inline deleted it with the rest of its function
          inline made a copy in @constant, inlined at %c = call i32 @clamp(i32 3, i32 %y)
            inline folded it to true
          inline made a copy in @small, inlined at %s = call i32 @clamp(i32 %x, i32 4)
            inline folded it to true
        t.ll:6: %twice = mul i32 %y, 2
          inline deleted it with the rest of its function
          inline made a copy in @constant, inlined at %c = call i32 @clamp(i32 3, i32 %y)
            instcombine replaced it with %twice.i = shl i32 %y, 1
          inline made a copy in @small, inlined at %s = call i32 @clamp(i32 %x, i32 4)
            inline folded it to i32 8
        t.ll:7: br i1 %positive, label %done, label %other
          inline deleted it with the rest of its function
          inline made a copy in @constant, inlined at %c = call i32 @clamp(i32 3, i32 %y)
            inline made it unconditional, since its condition is true
          inline made a copy in @small, inlined at %s = call i32 @clamp(i32 %x, i32 4)
            inline made it unconditional, since its condition is true
        t.ll:9: call void @log()
          inline deleted it with the rest of its function
          inline made a copy in @constant, inlined at %c = call i32 @clamp(i32 3, i32 %y)
            inline deleted it
          inline made a copy in @small, inlined at %s = call i32 @clamp(i32 %x, i32 4)
            inline deleted it
        t.ll:10: br label %done
          inline deleted it with the rest of its function
          inline made a copy in @constant, inlined at %c = call i32 @clamp(i32 3, i32 %y)
            inline deleted it
          inline made a copy in @small, inlined at %s = call i32 @clamp(i32 %x, i32 4)
            inline deleted it
        t.ll:12: ret i32 %twice
          inline deleted it with the rest of its function
          inline made a copy in @constant, inlined at %c = call i32 @clamp(i32 3, i32 %y)
            inline deleted it
          inline made a copy in @small, inlined at %s = call i32 @clamp(i32 %x, i32 4)
            inline deleted it
        t.ll:15: %c = call i32 @clamp(i32 3, i32 %y)
          inline inlined it
        t.ll:16: ret i32 %c
          no pass moved, replaced or deleted it
        t.ll:19: %wide = zext i8 %a to i32
          instcombine deleted it
        t.ll:20: %x = or i32 %wide, 1
          instcombine deleted it
        t.ll:21: %s = call i32 @clamp(i32 %x, i32 4)
          inline inlined it
          inline folded it to i32 8
        t.ll:22: ret i32 %s
          no pass moved, replaced or deleted it
    "#]]
    .assert_eq(&run(&project, "fates t.ll").success());
    let mut editor = Editor::start(&project);
    editor.open("t.ll", ir);
    let hover = editor.hover("t.ll", "%positive =");
    assert!(
        hover.contains("folded it to `true`") && hover.contains("t.ll#L15"),
        "{hover}"
    );
}

#[test]
fn names_are_demangled() {
    let (project, mut editor) = captured("clang++-22 -O2 -c shapes.cpp");
    let signature = "geometry::total(Shape const&, unsigned int)";
    let outline = editor.request(
        "textDocument/documentSymbol",
        json!({"textDocument": {"uri": editor.uri("t.ll")}}),
    );
    assert!(
        outline
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["name"] == signature),
        "{outline}"
    );
    assert!(
        editor
            .hover("t.ll", "@_ZN8geometry5total")
            .contains(signature)
    );
    let trace = run(
        &project,
        "trace t.ll --function total --pass sroa --changed",
    )
    .success();
    assert!(
        trace.contains("sroa on geometry::total: changed"),
        "{trace}"
    );
}
