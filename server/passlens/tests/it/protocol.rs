//! Tests text synchronisation, and that the server keeps answering when an editor breaks the
//! protocol.

use serde_json::{Value, json};

use crate::harness::modules::HANG;
use crate::harness::{Editor, Project, Setup};
use crate::inputs::{LOOP, TWO_FUNCTIONS, with_run_line};

fn outline(editor: &mut Editor, name: &str) -> Vec<String> {
    let symbols = editor.request("textDocument/documentSymbol", editor.document(name));
    symbols
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["name"].as_str().unwrap().into())
        .collect()
}

#[test]
fn columns_count_the_unit_that_the_editor_chose() {
    for (offered, end) in [(json!([]), 18), (json!(["utf-32", "utf-8", "utf-16"]), 21)] {
        let project = Project::new();
        let capabilities = json!({"general": {"positionEncodings": offered}});
        let mut editor = Editor::start_with(
            &project,
            Setup {
                capabilities,
                ..Setup::new(&project)
            },
        );
        editor.open(
            "a.ll",
            "; \u{c}\u{85}\u{2028}\r\ndefine i8 @f(i8 %x) {\r\n%\"é😀\"=add i8 1,%x\r\nret i8 0}",
        );
        assert_eq!(editor.rendered_diagnostics("a.ll"), "");
        editor.replace("a.ll", "1,|%x", "%y");
        let range = &editor.diagnostics("a.ll")[0]["range"];
        assert_eq!(range["end"], json!({"line": 2, "character": end}));
        assert!(
            editor
                .rendered_diagnostics("a.ll")
                .starts_with("error[undefined-name] 3 `%y`")
        );
    }
}

#[test]
fn a_burst_of_edits_keeps_its_order() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open(
        "a.ll",
        &with_run_line("-passes=licm", &LOOP.replace("@fill", "@f0")),
    );
    for step in 0..200 {
        editor.replace("a.ll", &format!("@f{step}("), &format!("@f{}(", step + 1));
    }
    assert_eq!(outline(&mut editor, "a.ll"), ["@f200"]);
    assert!(editor.hover("a.ll", "licm").contains("@f200"));
    let published = editor.drain("textDocument/publishDiagnostics");
    assert!(published.is_sorted_by_key(|it| it["version"].as_i64()));
}

#[test]
fn edits_out_of_range_mean_the_nearest_place() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open("a.ll", "@a = global i8 0\n@😀b = global i8 0");
    let change = |from: [u32; 2], to: [u32; 2], text: &str| {
        let position = |[line, character]: [u32; 2]| json!({"line": line, "character": character});
        json!({"range": {"start": position(from), "end": position(to)}, "text": text})
    };
    let changes = [
        change([u32::MAX, 7], [u32::MAX, 9], "\n@c = global i8 0"),
        change([1, 3], [1, 2], ""),
        change([0, 999], [0, 999], "\n@d = global i8 0"),
    ];
    let id = json!({"uri": editor.uri("a.ll"), "version": 2});
    editor.notify(
        "textDocument/didChange",
        json!({"textDocument": id, "contentChanges": changes}),
    );
    assert_eq!(outline(&mut editor, "a.ll"), ["@a", "@d", "@b", "@c"]);
}

#[test]
fn malformed_messages_get_errors() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open("a.ll", LOOP);
    let deep = "[".repeat(100_000);
    for (body, code) in [
        ("{\"jsonrpc\": ", -32700),
        ("", -32700),
        (&deep, -32700),
        ("[]", -32600),
        (r#"{"jsonrpc": "2.0", "id": "x", "method": 7}"#, -32600),
        (
            r#"{"jsonrpc": "2.0", "id": "x", "method": "no/such"}"#,
            -32601,
        ),
        (
            r#"{"jsonrpc": "2.0", "id": "x", "method": "$/such"}"#,
            -32601,
        ),
        (
            r#"{"jsonrpc": "2.0", "id": "x", "method": "textDocument/hover", "params": {}}"#,
            -32602,
        ),
    ] {
        editor.connection.send_body(body);
        assert_eq!(
            editor.wait_for(|it| it.get("error").is_some())["error"]["code"],
            code,
            "{body:.80}"
        );
    }
    editor
        .connection
        .send_bytes(b"\xff no header\r\n\r\nContent-Length: many\r\n\r\n");
    editor
        .connection
        .send(json!({"id": 12345, "result": "an answer to no question"}));
    editor.notify("textDocument/didChange", json!({"textDocument": 1}));
    for arguments in [json!([]), json!([{"uri": editor.uri("a.ll")}])] {
        let id = editor.send(
            "workspace/executeCommand",
            json!({"command": "passlens.applyPass", "arguments": arguments}),
        );
        assert_eq!(editor.response(id)["error"]["code"], -32602);
    }
    for (name, pipeline, element) in [("a.ll", 9, 0), ("a.ll", 0, u32::MAX), ("closed.ll", 0, 0)] {
        for command in [
            "passlens.applyPass",
            "passlens.applyUpTo",
            "passlens.showDiff",
        ] {
            let argument =
                json!({"uri": editor.uri(name), "pipeline": pipeline, "element": element});
            editor.request(
                "workspace/executeCommand",
                json!({"command": command, "arguments": [argument]}),
            );
            editor.next("window/showMessage");
        }
    }
    assert_eq!(outline(&mut editor, "a.ll"), ["@fill"]);
}

#[test]
fn a_closed_file_loses_its_diagnostics_and_has_no_answers() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open("a.ll", &LOOP.replace("%a, %a", "%a, %b"));
    assert_eq!(editor.diagnostics("a.ll").len(), 1);
    let at = editor.at("a.ll", "%square");
    editor.close("a.ll");

    let id = json!({"uri": editor.uri("a.ll"), "version": 2});
    editor.notify(
        "textDocument/didChange",
        json!({"textDocument": id, "contentChanges": [{"text": "x"}]}),
    );
    editor.notify("textDocument/didClose", editor.document("a.ll"));
    for method in [
        "hover",
        "definition",
        "completion",
        "codeLens",
        "documentSymbol",
        "semanticTokens/full",
    ] {
        assert_eq!(
            editor.request(&format!("textDocument/{method}"), at.clone()),
            Value::Null
        );
    }
}

#[test]
fn a_request_that_waits_can_be_cancelled() {
    let project = Project::new();
    let mut editor = Editor::with_options(&project, json!({"timeout": 0}));
    editor.open("hang.ll", HANG);
    let argument = json!({"uri": editor.uri("hang.ll"), "pipeline": 0, "element": 0});
    let id = editor.send(
        "workspace/executeCommand",
        json!({"command": "passlens.showDiff", "arguments": [argument]}),
    );
    editor.notify("$/cancelRequest", json!({"id": id}));
    assert_eq!(editor.response(id)["error"]["code"], -32800);
    editor.notify("$/cancelRequest", json!({"id": 999}));
    editor.open("a.ll", LOOP);
    assert_eq!(outline(&mut editor, "a.ll"), ["@fill"]);
}

#[test]
fn a_long_run_shows_progress_and_can_be_cancelled() {
    let project = Project::new();
    let mut editor = Editor::with_options(&project, json!({"timeout": 0}));
    editor.open("hang.ll", HANG);
    let begin = editor.wait_for(|it| it["params"]["value"]["title"] == "Running passes: hang.ll");
    assert_eq!(begin["params"]["value"]["cancellable"], true);
    let hover = editor.request("textDocument/hover", editor.at("hang.ll", "instcombine"));
    assert!(hover.to_string().contains("Out of date"), "{hover}");

    let token = &begin["params"]["token"];
    editor.notify("window/workDoneProgress/cancel", json!({"token": token}));
    editor.wait_for(|it| it["params"]["token"] == *token && it["params"]["value"]["kind"] == "end");
    assert!(
        editor
            .rendered_diagnostics("hang.ll")
            .contains("This run was cancelled")
    );
}

#[test]
fn the_server_ends_at_exit_and_at_the_end_of_its_input() {
    for (shuts_down, says_exit) in [(true, true), (false, true), (false, false)] {
        let project = Project::new();
        let mut editor = Editor::start(&project);
        editor.open("a.ll", &with_run_line("-O2", TWO_FUNCTIONS));
        if shuts_down {
            editor.request("shutdown", Value::Null);
        }
        match says_exit {
            true => editor.notify("exit", Value::Null),
            false => editor.connection.input = None,
        }
        assert_eq!(
            editor.connection.process.wait().unwrap().code(),
            Some((!shuts_down).into())
        );
    }
}

#[test]
fn a_shown_text_has_navigation_and_nothing_else() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let name = "passlens:/after.ll?1";
    editor.open(
        name,
        &with_run_line("-passes=licm", &LOOP.replace("%a, %a", "%a, %b")),
    );
    let definition = editor.request("textDocument/definition", editor.at(name, "i32 |%square"));
    assert_eq!(definition["uri"], name);
    assert_eq!(
        editor.request("textDocument/codeLens", editor.document(name)),
        Value::Null
    );
    editor.open("a.ll", LOOP);
    editor.diagnostics("a.ll");
    assert!(
        editor
            .drain("textDocument/publishDiagnostics")
            .iter()
            .all(|it| it["uri"] != name)
    );
}

#[test]
fn untitled_buffers_and_odd_paths_work() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    for name in ["untitled:Untitled-1", "a b/[c] (é).LL"] {
        editor.open(name, &with_run_line("-passes=mem2reg", TWO_FUNCTIONS));
        editor.click_lens(name, "Apply mem2reg");
        assert!(!editor.text(name).contains("alloca"), "{name}");
    }
}

#[test]
fn workspace_symbols_come_from_buffers_and_else_from_disk() {
    let project = Project::new();
    project.write("open.ll", "@fill_saved = global i8 0");
    project.write(
        "deep/closed.ir",
        "@other = global i8 0\n@f_i_l_l = global i8 0",
    );
    project.write(".hidden/a.ll", "@fill_hidden = global i8 0");
    let mut editor = Editor::start(&project);
    editor.open("open.ll", LOOP);
    let mut search = || {
        let found = editor.request("workspace/symbol", json!({"query": "FILL"}));
        Value::from_iter(
            found
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["name"].clone()),
        )
    };
    assert_eq!(search(), json!(["@fill", "@f_i_l_l"]));
    std::fs::remove_file(project.path("deep/closed.ir")).unwrap();
    assert_eq!(search(), json!(["@fill"]));
}
