//! The lenses, and the edits and diffs that they lead to.

use expect_test::expect;
use serde_json::{Value, json};

use crate::harness::{Editor, Project, Setup};
use crate::inputs::{LOOP, TWO_FUNCTIONS, with_run_line};

fn open(text: &str) -> (Project, Editor) {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open("a.ll", text);
    (project, editor)
}

fn titles(all: Vec<Value>) -> String {
    Vec::from_iter(all.iter().map(|it| it["title"].as_str().unwrap())).join(" | ")
}

/// Checks that one edit turns the buffer into what `opt` makes of it with the flag `oracle`.
#[track_caller]
fn check_click(arguments: &str, ir: &str, lens: &str, oracle: &str) -> String {
    let text = with_run_line(arguments, ir);
    let (project, mut editor) = open(&text);
    editor.click_lens("a.ll", lens);
    assert_eq!(
        editor.drain("workspace/applyEdit").len(),
        1,
        "{:?}",
        editor.drain("window/showMessage")
    );
    let applied = editor.text("a.ll");
    // Printing twice settles the order of the `preds` comments.
    let expected = project.llvm.opt(&[], &project.llvm.opt(&[oracle], &text));
    assert_eq!(project.llvm.opt(&[], applied), expected);
    applied.to_owned()
}

#[test]
fn a_few_passes_on_a_line_have_all_their_lenses() {
    let (_project, mut editor) = open(&with_run_line(
        "-passes='function(sroa,verify,gvn<no-pre>)'",
        LOOP,
    ));
    let lenses = editor.lenses("a.ll");
    assert_eq!(lenses[0]["command"], "passlens.applyPass");
    expect!["Apply sroa | Diff of sroa | Apply gvn | Apply up to gvn | Diff of gvn | Run a pass on this function… | Run with arguments…"].assert_eq(&titles(lenses));
}

#[test]
fn many_passes_on_a_line_leave_the_rest_to_code_actions() {
    let passes = "-passes=sroa,early-cse,gvn,sccp,dce,adce,sink,reassociate";
    let (_project, mut editor) = open(&with_run_line(passes, LOOP));
    expect!["Apply sroa | Apply early-cse | Apply gvn | Apply sccp | Apply dce | Apply up to reassociate | Diff of reassociate | More in each pass's code actions | Run a pass on this function… | Run with arguments…"].assert_eq(&titles(editor.lenses("a.ll")));
    assert!(
        titles(editor.actions("a.ll", "s|in"))
            .contains("Apply sink | Apply up to sink | Diff of sink")
    );
}

#[test]
fn a_repeated_pass_has_titles_of_its_own() {
    let (_project, mut editor) = open(&with_run_line("-passes=dce,dce", LOOP));
    expect!["Apply dce | Diff of dce | Apply dce #2 | Apply up to dce #2 | Diff of dce #2 | Run a pass on this function… | Run with arguments…"].assert_eq(&titles(editor.lenses("a.ll")));
}

#[test]
fn no_two_actions_of_a_menu_have_one_title() {
    let lines = "; RUN: opt -passes=dce -S %s; opt -passes=dce,sroa -S %s\n";
    let (_project, mut editor) = open(&format!("{lines}{LOOP}"));
    expect![[r#"
        Remove the pass that changes nothing on this input
        Remove the 2 passes that change nothing on this input
        Make the nesting explicit (1 of 2)
        Move the pipeline to a.pipeline, keeping the RUN line for its other commands
        Copy as opt command (1 of 2)
        Make the nesting explicit (2 of 2)
        Move the pipeline to a-2.pipeline, keeping the RUN line for its other commands
        Copy as opt command (2 of 2)
        Apply dce
        Diff of dce
        Apply dce #2
        Diff of dce #2
        Apply sroa
        Apply up to sroa
        Diff of sroa
        Bisect with a test command…
        Reduce with a test command…"#]]
    .assert_eq(&titles(editor.actions("a.ll", lines.trim_end())).replace(" | ", "\n"));
}

#[test]
fn a_misspelt_pass_is_offered_only_its_fix() {
    let (_project, mut editor) = open(&with_run_line("-passes='function(sroa,instcombin)'", LOOP));
    expect!["Apply sroa | Run a pass on this function… | Run with arguments…"]
        .assert_eq(&titles(editor.lenses("a.ll")));
    expect!["Change to `instcombine`"].assert_eq(&titles(editor.actions("a.ll", "inst|com")));
}

#[test]
fn an_edit_that_llvm_reads_otherwise_is_written_in_its_spelling() {
    // LLVM drops this invalid debug info as it reads the file, but not once the pass has deleted
    // the function at fault.
    let ir = "define internal void @unused() !dbg !2 {\n  ret void\n}
; Stays.\ndefine void @f() !dbg !3 {\n  ret void\n}
!llvm.dbg.cu = !{!0}\n!llvm.module.flags = !{!4}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: \"a.c\", directory: \"/\")
!2 = distinct !DISubprogram(name: \"unused\", spFlags: DISPFlagDefinition)
!3 = distinct !DISubprogram(name: \"f\", unit: !0, spFlags: DISPFlagDefinition)
!4 = !{i32 2, !\"Debug Info Version\", i32 3}\n";
    let applied = check_click(
        "-passes=globaldce",
        ir,
        "Apply globaldce",
        "-passes=globaldce",
    );
    assert!(applied.contains("; Stays."), "{applied}");
}

#[test]
fn applying_a_pass_keeps_comments_and_untouched_functions() {
    let applied = check_click(
        "-passes=mem2reg,instsimplify",
        TWO_FUNCTIONS,
        "Apply mem2reg",
        "-passes=mem2reg",
    );
    expect![[r#"
        ; RUN: opt -passes=mem2reg,instsimplify -S %s

        ; The first function.
        define i32 @slot(i32 %x) {
        entry:
          ; Read it back.
          %sum = add i32 %x, 0 ; CHECK: nothing
          br label %exit

        exit:
          ret i32 %sum
        }

        define   i32 @plain(i32 %y)   {
            ret i32   %y
        }
    "#]]
    .assert_eq(&applied);
}

#[test]
fn a_pass_is_applied_alone_or_with_those_before_it() {
    let passes = "-passes=mem2reg,instsimplify,simplifycfg";
    check_click(
        passes,
        TWO_FUNCTIONS,
        "Apply instsimplify",
        "-passes=instsimplify",
    );
    check_click(
        passes,
        TWO_FUNCTIONS,
        "Apply up to instsimplify",
        "-passes=mem2reg,instsimplify",
    );
}

#[test]
fn passes_of_every_kind_are_applied() {
    check_click(
        "-passes='sroa,loop-mssa(indvars,licm)'",
        LOOP,
        "Apply licm",
        "-passes=loop-mssa(licm)",
    );
    check_click(
        "-passes='cgscc(function-attrs)'",
        LOOP,
        "Apply function-attrs",
        "-passes=function-attrs",
    );
    check_click("-O1", TWO_FUNCTIONS, "Apply default<O1>", "-O1");
    check_click(
        "-structurizecfg -loop-reduce",
        LOOP,
        "Apply loop-reduce",
        "-loop-reduce",
    );
}

#[test]
fn an_edit_keeps_the_line_ends() {
    let text = with_run_line("-passes=licm", LOOP).replace('\n', "\r\n");
    let (_project, mut editor) = open(&text);
    editor.click_lens("a.ll", "Apply licm");
    let applied = editor.text("a.ll");
    assert!(applied.contains(".preheader"), "{applied}");
    assert_eq!(
        applied.matches('\n').count(),
        applied.matches("\r\n").count()
    );
}

#[test]
fn a_picked_pass_runs_on_one_function_alone() {
    let twin = LOOP.replace("@fill", "@twin");
    // A RUN line that LLVM refuses is no obstacle.
    let (_project, mut editor) = open(&with_run_line("-no-such-flag", &format!("{LOOP}{twin}")));
    editor.choice = Some("licm");
    editor.click_lens("a.ll", "Run a pass on this function");
    let offered = editor.next("passlens/pick")["items"].to_string();
    assert!(
        offered.contains("\"gvn\"") && !offered.contains("\"globaldce\""),
        "{offered}"
    );
    let first = editor.text("a.ll").strip_suffix(&twin).unwrap();
    assert!(first.find("%square = ") < first.find("%i = phi"), "{first}");
}

#[test]
fn a_pipeline_file_edits_its_input() {
    let project = Project::new();
    project.write("a.ll", TWO_FUNCTIONS);
    let mut editor = Editor::start(&project);
    editor.open("a.pipeline", "function(\n  mem2reg,\n)\n");
    editor.click_lens("a.pipeline", "Apply mem2reg");
    assert!(!editor.text("a.ll").contains("alloca"));
    assert_eq!(project.read("a.ll"), TWO_FUNCTIONS);
}

#[test]
fn an_edit_is_refused_if_the_buffer_changed_meanwhile() {
    let (_project, mut editor) = open(&with_run_line("-passes=mem2reg", TWO_FUNCTIONS));
    let old_lens = editor.lenses("a.ll").remove(0);
    editor.replace("a.ll", "%v, 0", "%v, 1");
    editor.request("workspace/executeCommand", old_lens);
    assert!(
        editor.next("window/showMessage")["message"]
            .to_string()
            .contains("changed meanwhile")
    );
    assert_eq!(editor.drain("workspace/applyEdit"), [""; 0]);

    // Either the server sees this edit in time, or the editor sees the version in the server's.
    let lens = editor.lenses("a.ll").remove(0);
    let id = editor.send("workspace/executeCommand", lens);
    editor.replace("a.ll", "%v, 1", "%v, 2");
    editor.response(id);
    assert!(
        editor.next("window/showMessage")["message"]
            .to_string()
            .contains("changed meanwhile")
    );
    assert!(editor.text("a.ll").contains("alloca"));
}

#[test]
fn a_pass_that_changes_nothing_or_crashes_edits_nothing() {
    let (_project, mut editor) = open(&with_run_line(
        "-passes=dce,trigger-crash-function",
        TWO_FUNCTIONS,
    ));
    for (lens, told) in [
        ("Apply dce", "changes nothing"),
        ("Diff of dce", "changed nothing"),
        (
            "Apply trigger-crash-function",
            "Could not apply trigger-crash-function",
        ),
    ] {
        editor.click_lens("a.ll", lens);
        let message = editor.next("window/showMessage")["message"].to_string();
        assert!(message.contains(told), "{message}");
    }
    assert_eq!(editor.drain("workspace/applyEdit"), [""; 0]);
    editor.click_lens("a.ll", "Diff of trigger-crash-function");
    assert_eq!(
        editor.next("passlens/showText")["name"],
        "before trigger-crash-function"
    );
}

#[test]
fn a_diff_is_of_that_pass_at_its_place_in_the_pipeline() {
    let (_project, mut editor) = open(&with_run_line(
        "-passes=mem2reg,instsimplify",
        TWO_FUNCTIONS,
    ));
    editor.click_lens("a.ll", "Diff of instsimplify");
    let diff = editor.next("passlens/showDiff");
    assert_eq!(diff["title"], "instsimplify on @slot");
    assert!(
        diff["before"]["text"]
            .to_string()
            .contains("%sum = add i32 %x, 0"),
        "{diff}"
    );
    assert!(
        diff["after"]["text"].to_string().contains("ret i32 %x"),
        "{diff}"
    );
}

#[test]
fn an_editor_without_the_extension_gets_the_diff_as_a_file() {
    let project = Project::new();
    let capabilities = json!({"window": {"showDocument": {"support": true}}});
    let mut editor = Editor::start_with(
        &project,
        Setup {
            capabilities,
            ..Setup::new(&project)
        },
    );
    let twin = TWO_FUNCTIONS
        .replace("@slot", "@twin")
        .replace("@plain", "@other");
    editor.open(
        "a.ll",
        &with_run_line("-passes=instsimplify", &format!("{TWO_FUNCTIONS}{twin}")),
    );
    editor.click_lens("a.ll", "Diff of instsimplify");
    let uri = editor.next("window/showDocument")["uri"].take();
    let path = uri.as_str().unwrap().strip_prefix("file://").unwrap();
    expect![[r#"
        instsimplify: 2 changes
        --- before instsimplify
        +++ after instsimplify
        @@ -4,11 +4,10 @@
           %p = alloca i32, align 4
           store i32 %x, ptr %p, align 4
           %v = load i32, ptr %p, align 4
        -  %sum = add i32 %v, 0
           br label %exit
 
         exit:                                             ; preds = %entry
        -  ret i32 %sum
        +  ret i32 %v
         }
 
         ; instsimplify on @twin
        @@ -17,9 +16,8 @@
           %p = alloca i32, align 4
           store i32 %x, ptr %p, align 4
           %v = load i32, ptr %p, align 4
        -  %sum = add i32 %v, 0
           br label %exit
 
         exit:                                             ; preds = %entry
        -  ret i32 %sum
        +  ret i32 %v
         }
    "#]]
    .assert_eq(&project.read(path).replace("\n \n", "\n\n"));
    editor.request("shutdown", Value::Null);
    assert!(!project.path(path).exists());
}

/// Lenses that arrive late move the text, and VS Code then closes an open hover.
#[test]
fn the_lenses_of_a_newly_opened_file_do_not_wait_for_its_pipeline() {
    let project = Project::new();
    project.llvm.worker();
    let mut setup = Setup::new(&project);
    setup.capabilities["workspace"]["codeLens"] = json!({"refreshSupport": true});
    let mut editor = Editor::start_with(&project, setup);
    let hang = include_str!("../cases/hang-instcombine-freeze-invoke.ll");
    editor.open("a.ll", hang);
    let mut params = editor.document("a.ll");
    params["range"] = editor.buffer("a.ll").range(0..hang.len());
    // Inlay hints do wait, so they show whether the later requests were answered first.
    let hints = editor.send("textDocument/inlayHint", params.clone());
    for _ in 0..2 {
        let lenses = editor.send("textDocument/codeLens", params.clone());
        let first = editor
            .wait_for(|it| it.get("method").is_none() && (it["id"] == hints || it["id"] == lenses));
        assert_eq!(first["id"], lenses);
    }
}
