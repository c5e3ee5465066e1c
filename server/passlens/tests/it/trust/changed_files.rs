//! Tests that a result is recomputed when a file that its job read or looked for changes, however
//! it was named.

use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::harness::modules::{FOLDABLE, codes, padded_to_large};
use crate::harness::{Editor, Project};

fn has_error(diagnostics: &[Value]) -> bool {
    diagnostics.iter().any(|it| it["severity"] == 1)
}

#[test]
fn a_file_that_a_flag_names_is_watched_whatever_its_name() {
    let line = "; RUN: opt -passes=forceattrs -forceattrs-csv-path attributes -S %s | FileCheck %s";
    let small = format!("{line}\n; CHECK: cold\n{FOLDABLE}");
    for text in [padded_to_large(&small), small] {
        let project = Project::new();
        let mut editor = Editor::start(&project);
        editor.open("a.ll", &text);
        assert_eq!(codes(&editor.diagnostics("a.ll")), ["unsupported"]);

        project.write("attributes", "f,cold");
        editor.diagnostics_when("a.ll", <[Value]>::is_empty);
        project.write("attributes", "f,noinline");
        editor.diagnostics_when("a.ll", |it| codes(it) == ["check-line"]);

        // No cached result outlives a change that came while the file was closed.
        editor.close("a.ll");
        project.write("attributes", "f,cold\n");
        editor.open("b.ll", &text);
        editor.replace("b.ll", "CHECK: cold", "CHECK: { cold }");
        assert_eq!(editor.diagnostics("b.ll"), [] as [Value; 0]);
    }
}

#[test]
fn a_response_file_inside_another_is_watched() {
    let project = Project::new();
    project.write("a.ll", FOLDABLE);
    project.write("outer", "@inner");
    let mut editor = Editor::start(&project);
    editor.open("a.pipeline", "@option @outer\ndce");
    editor.diagnostics("a.pipeline");

    project.write("inner", "-no-such-flag");
    let names_it = |it: &Value| it["message"].to_string().contains("no-such-flag");
    editor.diagnostics_when("a.pipeline", |it| it.iter().any(names_it));
    project.write("inner", "-verify-each");
    editor.diagnostics_when("a.pipeline", <[Value]>::is_empty);
}

#[test]
fn an_input_that_is_a_link_is_followed_when_it_leads_elsewhere() {
    let project = Project::new();
    project.write("good.ll", FOLDABLE);
    project.write("bad.ll", "define");
    symlink("good.ll", project.path("a.ll")).unwrap();
    let mut editor = Editor::start(&project);
    editor.open("a.pipeline", "dce");
    assert!(!has_error(&editor.diagnostics("a.pipeline")));

    symlink("bad.ll", project.path("new")).unwrap();
    std::fs::rename(project.path("new"), project.path("a.ll")).unwrap();
    editor.diagnostics_when("a.pipeline", has_error);
}
