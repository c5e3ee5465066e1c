//! Bitcode is an input wherever IR is.

use serde_json::json;

use crate::capture::run;
use crate::harness::{Editor, Llvm, ProgramOutput, Project};

const BROKEN: &str = include_str!("../cases/dom-fusion-exit-phi.ll");
const IR: &str = "@text = constant [5 x i8] c\"RUN: \"\n\ndefine i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}\n";

fn assemble(project: &Project, llvm: Llvm, ir: &str) {
    project.write("source.txt", ir);
    ProgramOutput::of(llvm.tool("llvm-as").current_dir(project.path("")).args([
        "source.txt",
        "-o",
        "m.bc",
    ]))
    .success();
}

fn opt(project: &Project, script: &str) -> String {
    let script = script
        .replace("opt ", "opt-22 ")
        .replace("llvm-as ", "llvm-as-22 ");
    ProgramOutput::of(project.program("sh").args(["-c", &script])).success()
}

#[test]
fn each_way_to_name_bitcode_prints_what_opt_prints() {
    let project = Project::new();
    assemble(&project, Llvm::V19, IR);
    let expected = opt(&project, "opt -S -passes=instcombine m.bc");
    project.write("p.pipeline", "@input m.bc\ninstcombine\n");
    project.write("t.ll", "; RUN: opt -passes=instcombine -S m.bc\n");
    for arguments in ["m.bc --passes instcombine", "p.pipeline", "t.ll"] {
        assert_eq!(
            run(&project, &format!("run {arguments}")).success(),
            expected,
            "{arguments}"
        );
    }
    let body = IR.replace("RUN", "run");
    for line in [
        "llvm-as < %s | opt -passes=instcombine -S",
        "llvm-as %s -o - | opt -passes=instcombine -S",
        "llvm-as %s -o t.bc && opt -passes=instcombine -S t.bc",
    ] {
        project.write("t.ll", format!("; RUN: {line}\n{body}"));
        assert_eq!(
            run(&project, "run t.ll").success(),
            opt(&project, &line.replace("%s", "t.ll")),
            "{line}"
        );
    }
}

#[test]
fn a_finding_is_shown_in_the_disassembly_and_can_be_reduced() {
    let project = Project::new();
    assemble(&project, Llvm::V22, BROKEN);
    project.write("p.pipeline", "@input m.bc\nloop-fusion\n");
    for arguments in ["m.bc --passes loop-fusion", "p.pipeline"] {
        let checked = run(&project, &format!("check {arguments}"));
        assert!(
            checked.stdout.contains("%carried = phi i32"),
            "{checked:#?}"
        );
        let reduced = run(&project, &format!("reduce {arguments}")).success();
        assert!(
            reduced.starts_with("; RUN: opt") && reduced.contains("define"),
            "{reduced}"
        );
    }
}

#[test]
fn newer_or_damaged_bitcode_says_so() {
    let project = Project::with(Llvm::V19);
    assemble(&project, Llvm::V22, IR);
    project.write("p.pipeline", "@input m.bc\nsroa\n");
    for arguments in [
        "check m.bc",
        "check p.pipeline",
        "run m.bc --passes sroa",
        "run p.pipeline",
    ] {
        let ran = run(&project, arguments);
        let printed = ran.stdout + &ran.stderr;
        assert!(
            printed.contains("LLVM 22.") && printed.contains("LLVM 19."),
            "{arguments}: {printed}"
        );
        assert_ne!(ran.status, Some(0));
    }
    assemble(&project, Llvm::V19, IR);
    project.write(
        "cut.bc",
        &std::fs::read(project.path("m.bc")).unwrap()[..200],
    );
    let found = project.check(&["cut.bc"]);
    assert!(
        found[0]["message"]
            .as_str()
            .unwrap()
            .contains("cannot read its bitcode"),
        "{found:#?}"
    );
}

#[test]
fn an_editor_gets_the_text_and_its_findings() {
    let project = Project::new();
    assemble(&project, Llvm::V22, BROKEN);
    let mut editor = Editor::start(&project);
    let text = editor.request("passlens/disassemble", json!({"uri": editor.uri("m.bc")}));
    let text = format!(
        "; RUN: opt -passes=loop-fusion %s\n{}",
        text.as_str().unwrap()
    );
    let uri = format!("passlens-ir:{}.ll?bitcode", project.path("m.bc").display());
    editor.notify(
        "textDocument/didOpen",
        json!({"textDocument": {"uri": uri, "languageId": "llvm", "version": 1, "text": text}}),
    );
    let published =
        editor.wait_for(|it| it["params"]["uri"] == uri && it["params"]["state"] == "settled");
    assert_eq!(published["params"]["diagnostics"][0]["code"], "dominance");
}
