//! Making a MIR test from a pass run.

use expect_test::expect;
use serde_json::{Value, json};

use super::{BAD_VA_ARG, Opened, sample, sum_under, text};
use crate::harness::{Llvm, ProgramOutput};

fn make(file: &mut Opened, pass: &str) {
    let mut argument = file.target(0);
    argument["run"] = file.node_of(pass)["run"].take();
    let command = json!({"command": "passlens.makeMirTest", "arguments": [argument]});
    file.editor.request("workspace/executeCommand", command);
}

fn new_document(file: &mut Opened) -> String {
    assert_eq!(
        file.editor.drain("window/showMessage").first(),
        None::<&Value>
    );
    let document = file.editor.next("passlens/newDocument");
    assert_eq!(document["language"], "llvm-mir");
    text(&document["text"]).to_owned()
}

/// Runs the test's RUN line with LLVM's own `llc`.
fn run_with_llc(file: &Opened, test: &str) -> ProgramOutput {
    let path = file.project.write("test", test);
    let words = test.lines().next().unwrap().split(' ').skip(3);
    let words = words.map(|it| it.replace("%s", path.to_str().unwrap()).replace('\'', ""));
    ProgramOutput::of(Llvm::V22.tool("llc").args(words))
}

#[test]
fn llc_runs_the_test_and_the_pass_does_its_work() {
    let command =
        "llc -mtriple=x86_64-- -mcpu znver3 -O2 -stop-after=greedy -print-after-all %s -o %t";
    let other = "define void @other() {\n  ret void\n}\n";
    let mut file = Opened::new("a.ll", &(sum_under(&[command]) + other));
    make(&mut file, "phi-node-elimination");
    let test = new_document(&mut file);
    expect!["# RUN: llc -mtriple=x86_64-- -mcpu znver3 -O2 -run-pass=phi-node-elimination -x mir %s -o -"].assert_eq(test.lines().next().unwrap());
    assert!(test.contains("= PHI ") && test.contains("declare void @other()"));
    let output = run_with_llc(&file, &test).success();
    assert!(output.contains("ADD32rm") && !output.contains("= PHI "));
}

#[test]
fn a_pass_that_run_pass_cannot_create_gets_start_and_stop_flags() {
    let mut file = Opened::sample("sum-llc.ll");
    make(&mut file, "x86-isel");
    let test = new_document(&mut file);
    expect![
        "# RUN: llc -mtriple=x86_64-- -start-before=x86-isel -stop-after=x86-isel -x mir %s -o -"
    ]
    .assert_eq(test.lines().next().unwrap());
    assert!(run_with_llc(&file, &test).success().contains("ADD32rm"));
}

#[test]
fn a_line_with_passes_keeps_the_new_pass_manager() {
    let mir = sample("machine-cse.mir").replace("-run-pass=", "-passes=");
    let mut file = Opened::new("a.mir", &mir);
    make(&mut file, "dead-mi-elimination");
    let test = new_document(&mut file);
    expect!["# RUN: llc -mtriple=x86_64-- -passes='function(machine-function(dead-mi-elimination))' -x mir %s -o -"].assert_eq(test.lines().next().unwrap());
    assert_eq!(test.matches("ADD32rr").count(), 1);
    assert!(test.contains("MOV32ri"));
    assert!(!run_with_llc(&file, &test).success().contains("MOV32ri"));
}

#[test]
fn the_test_of_a_finding_fails_in_llc_and_in_the_editor() {
    let mut file = Opened::new("a.ll", BAD_VA_ARG);
    (file.editor).run_action("a.ll", "llc", "Make a MIR test for finalize-isel");
    let test = new_document(&mut file);
    assert!(
        run_with_llc(&file, &test)
            .stderr
            .contains("Bad machine code")
    );
    file.editor.open("untitled:test.mir", &test);
    let diagnostics = file.editor.diagnostics("untitled:test.mir");
    assert_eq!(diagnostics[0]["data"]["pass"], "finalize-isel");
}

#[test]
fn a_pass_on_ir_or_the_assembly_printer_makes_no_test() {
    let mut file = Opened::sample("sum-llc.ll");
    let messages = ["loop-reduce", "x86-asm-printer"].map(|pass| {
        make(&mut file, pass);
        text(&file.editor.next("window/showMessage")["message"]).to_owned()
    });
    expect![[r#"
        A MIR test starts at a run of a machine pass.
        llc has no way to run x86-asm-printer alone. Make the test from a pass before it."#]]
    .assert_eq(&messages.join("\n"));
    assert!(file.editor.drain("passlens/newDocument").is_empty());
}
