//! Tests the editor's settings, and the question whether a plugin may be loaded.

use serde_json::{Value, json};

use crate::harness::modules::HANG;
use crate::harness::{Connection, Editor, Project, Setup};
use crate::inputs::{LOOP, with_run_line};

fn has_code(diagnostics: &[Value], code: &str) -> bool {
    diagnostics.iter().any(|it| it["code"] == code)
}

fn reconfigure(editor: &mut Editor, configuration: Value) {
    editor.configuration = configuration;
    editor.notify(
        "workspace/didChangeConfiguration",
        json!({"settings": null}),
    );
}

#[test]
fn without_an_llvm_the_user_is_told_what_to_install_and_navigation_works() {
    let project = Project::new();
    let mut setup = Setup::new(&project);
    setup.command.env_remove("PASSLENS_WORKER");
    setup.options = json!({"llvmConfig": "absent/llvm-config"});
    let mut editor = Editor::start_with(&project, setup);
    editor.open("a.ll", &with_run_line("-passes=licm", LOOP));
    let report = editor.rendered_diagnostics("a.ll");
    assert!(
        report.starts_with("error[toolchain] 1 `opt`") && report.contains("llvm-22-dev"),
        "{report}"
    );
    assert!(
        report.contains(project.path("absent/llvm-config").to_str().unwrap()),
        "{report}"
    );
    let definition = editor.request("textDocument/definition", editor.at("a.ll", "i32 |%square"));
    assert_eq!(
        definition["range"]["start"],
        editor.at("a.ll", "%square")["position"]
    );
}

#[test]
fn the_configuration_overrides_the_initial_options_without_a_restart() {
    let project = Project::new();
    let mut editor = Editor::with_options(&project, json!({"timeout": 0}));
    editor.open("hang.ll", HANG);
    reconfigure(&mut editor, json!({"timeout": 1}));
    editor.diagnostics_when("hang.ll", |it| has_code(it, "pass-timeout"));
}

#[test]
fn a_wrong_setting_is_named_and_the_others_still_count() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open("a.ll", LOOP);
    let mut params = editor.document("a.ll");
    params["range"] = editor.buffer("a.ll").range(0..LOOP.len());
    assert!(
        editor
            .request("textDocument/inlayHint", params.clone())
            .to_string()
            .contains("\"0:\"")
    );

    reconfigure(
        &mut editor,
        json!({"timeout": -1, "plugins": "x", "inlayHints": {"implicitNumbers": false}}),
    );
    for name in ["passlens.plugins", "passlens.timeout"] {
        assert!(
            editor.next("window/showMessage")["message"]
                .to_string()
                .contains(name)
        );
    }
    assert!(
        !editor
            .request("textDocument/inlayHint", params)
            .to_string()
            .contains("\"0:\"")
    );
}

#[test]
fn a_late_answer_does_not_bring_back_an_old_configuration() {
    let project = Project::new();
    let mut server = Connection::start(project.command());
    let capabilities = json!({"workspace": {"configuration": true}});
    server.send(json!({"id": 0, "method": "initialize", "params": {"capabilities": capabilities}}));
    let next = |server: &mut Connection, method: &str| {
        let mut messages = std::iter::repeat_with(|| server.receive());
        messages.find(|it| it["method"] == method).unwrap()
    };
    let be_asked = |server: &mut Connection| {
        let params = json!({"settings": null});
        server.send(json!({"method": "workspace/didChangeConfiguration", "params": params}));
        next(server, "workspace/configuration")["id"].take()
    };
    let (old, new) = (be_asked(&mut server), be_asked(&mut server));
    server.send(json!({"id": new, "result": [{"timeout": "new"}]}));
    next(&mut server, "window/showMessage");
    server.send(json!({"id": old, "result": [{"timeout": "old"}]}));

    // An empty answer changes nothing, so the warning shows which configuration is in force.
    let last = be_asked(&mut server);
    server.send(json!({"id": last, "result": [null]}));
    let complaint = next(&mut server, "window/showMessage")["params"]["message"].take();
    assert!(
        complaint.as_str().unwrap().contains("\"new\""),
        "{complaint}"
    );
}

/// The plugin is no library, so an attempt to load it shows as a `toolchain` error.
fn open_with_plugin(project: &Project, options: Value, choice: Option<&'static str>) -> Editor {
    project.write("plugin.so", "not a library");
    let mut editor = Editor::with_options(project, options);
    editor.choice = choice;
    editor.open(
        "a.ll",
        &with_run_line("-load-pass-plugin=%S/plugin.so -passes=licm", LOOP),
    );
    editor
}

#[test]
fn the_answer_about_a_plugin_is_remembered() {
    let project = Project::new();
    let mut editor = open_with_plugin(&project, Value::Null, None);
    assert!(has_code(&editor.diagnostics("a.ll"), "untrusted"));
    assert!(
        editor.next("window/showMessageRequest")["message"]
            .to_string()
            .contains("plugin.so")
    );

    editor.choice = Some("Allow");
    editor.run_action("a.ll", "plugin.so", "Allow this plugin");
    editor.diagnostics_when("a.ll", |it| {
        has_code(it, "toolchain") && !has_code(it, "untrusted")
    });
    let mut restarted = open_with_plugin(&project, Value::Null, None);
    assert!(has_code(&restarted.diagnostics("a.ll"), "toolchain"));
}

#[test]
fn restricted_mode_allows_no_plugin_of_the_workspace() {
    let project = Project::new();
    let options = json!({"trusted": false, "plugins": ["plugin.so"]});
    let mut editor = open_with_plugin(&project, options, Some("Allow"));
    editor.run_action("a.ll", "plugin.so", "Allow this plugin");
    assert!(
        editor.next("window/showMessage")["message"]
            .to_string()
            .contains("trusted")
    );
    assert_eq!(editor.drain("window/showMessageRequest"), [""; 0]);
    assert!(has_code(&editor.diagnostics("a.ll"), "untrusted"));
}
