//! Tests FileCheck's result for each RUN line, and the navigation of its variables.

pub mod update;

use expect_test::expect;
use serde_json::json;

use crate::harness::{Editor, ProgramOutput, Project};

const TEST: &str = "\
; RUN: opt -passes=instcombine -S %s | FileCheck %s --implicit-check-not=mul -DTYPE=i32
define i32 @double(i32 %x) {
; CHECK-LABEL: @double(
; CHECK-NEXT: [[R:%.*]] = shl [[TYPE]] %x, [[#BITS:]]
; CHECK-NEXT: ret i32 [[R]]
  %r = mul i32 %x, 2
  ret i32 %r
}
define i32 @quadruple(i32 %x) {
; CHECK-LABEL: @quadruple(
; CHECK-NEXT: [[R:%.*]] = shl i32 %x, [[#BITS+1]]
; CHECK-NEXT: ret i32 [[R]]
  %s = mul i32 %x, 4
  ret i32 %s
}
";

fn open(project: &Project, text: &str) -> Editor {
    let mut editor = Editor::start(project);
    editor.open("t.ll", text);
    editor
}

fn filecheck_lenses(editor: &mut Editor) -> Vec<String> {
    let titles = editor
        .lenses("t.ll")
        .into_iter()
        .map(|it| it["title"].as_str().unwrap().to_owned());
    titles.filter(|it| it.contains("FileCheck")).collect()
}

#[test]
fn the_result_follows_edits_of_the_ir_and_of_the_directives() {
    let project = Project::new();
    let mut editor = open(&project, TEST);
    assert_eq!(filecheck_lenses(&mut editor), ["✓ FileCheck passes"]);
    assert_eq!(editor.rendered_diagnostics("t.ll"), "");
    expect![[r#"
        Matches line 5 of `opt`'s output for the RUN line on line 1:

        ```llvm
        %r = shl i32 %x, 1
        ```

        - `TYPE` = `i32`
        - `R` = `%r`
        - `BITS` = `1`"#]]
    .assert_eq(&editor.hover("t.ll", "shl [[TYPE]]"));

    editor.replace("t.ll", "%x, 4", "%x, 8");
    assert_eq!(
        filecheck_lenses(&mut editor),
        ["✗ FileCheck fails on line 11"]
    );
    expect![[r#"
        error[check-line] 11 `CHECK-NEXT: [[R:%.*]] = shl i32 %x, [[#BITS+1]]`: No match in the output; the closest is output line 10: `%s = shl i32 %x, 3`
            BITS+1 = 2
          -> 1 `FileCheck`: the RUN line that checks it
    "#]].assert_eq(&editor.rendered_diagnostics("t.ll"));

    editor.replace("t.ll", "BITS+1", "BITS+2");
    assert_eq!(filecheck_lenses(&mut editor), ["✓ FileCheck passes"]);
}

#[test]
fn flags_streams_and_what_cannot_be_evaluated() {
    let project = Project::new();
    let mut editor = open(
        &project,
        "; RUN: opt -passes='print<domtree>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=TREE
; RUN: opt -S %s | FileCheck %s --check-prefix=PART --match-full-lines
; RUN: opt -S %s | FileCheck %s --check-prefix=PART --implicit-check-not=ret
; RUN: opt -S %s | not FileCheck %s --check-prefix=TREE
; RUN: opt -S %s | FileCheck %s --check-prefix=ABSENT
; RUN: opt -S %s | sort | FileCheck %s --check-prefix=PART
; TREE: DominatorTree for function: f
; PART: define void
; PATR-NEXT: ret
; TODO: more
define void @f() {
  ret void
}
",
    );
    expect![[r#"
        ✓ FileCheck passes
        ✗ FileCheck fails on line 8
        ✗ FileCheck fails
        ✓ FileCheck fails, as `not` expects
        ✗ FileCheck fails
        error[check-line] 3 `FileCheck`: Line 5 of the output matches a forbidden pattern: `ret`
        error[check-line] 5 `FileCheck`: FileCheck: no check strings found with prefix 'ABSENT:'
        hint[unsupported] 6 `sort`: passlens cannot evaluate this FileCheck command: the output goes through `sort` first
        error[check-line] 8 `PART: define void`: No match in the output; the closest is output line 4: `define void @f() {`
          -> 2 `FileCheck`: the RUN line that checks it
        information[check-line] 9 `PATR`: No RUN line uses the prefix `PATR`, so FileCheck never reads this directive
    "#]].assert_eq(&(filecheck_lenses(&mut editor).join("\n") + "\n" + &editor.rendered_diagnostics("t.ll")));
}

#[test]
fn a_module_that_goes_to_a_file_is_written_by_a_pass_and_is_not_in_the_pipe() {
    let project = Project::new();
    let mut editor = open(
        &project,
        "; RUN: opt -S -o %t -debug-pass-manager -passes=dce %s 2>&1 | FileCheck %s
; CHECK: Running pass: PrintModulePass
; CHECK-NOT: define
define void @f() {
  ret void
}
",
    );
    assert_eq!(filecheck_lenses(&mut editor), ["✓ FileCheck passes"]);
}

#[test]
fn a_variable_is_found_and_renamed_within_its_function() {
    let project = Project::new();
    let mut editor = open(&project, TEST);
    let mut definition = |pattern| {
        let found = editor.request("textDocument/definition", editor.at("t.ll", pattern));
        found["range"]["start"]["line"].as_u64()
    };
    assert_eq!(definition("ret i32 [[|R]]\n  %s"), Some(10));
    assert_eq!(definition("[[#|BITS+1"), Some(3));
    assert_eq!(definition("[[|TYPE]]"), Some(0));

    let mut params = editor.at("t.ll", "[[|R]]");
    params["newName"] = json!("BITS");
    let refused = editor.send("textDocument/rename", params.clone());
    assert!(
        editor.response(refused)["error"]["message"]
            .as_str()
            .unwrap()
            .contains("in use")
    );
    params["newName"] = json!("TWICE");
    let edit = editor.request("textDocument/rename", params);
    editor.apply(&edit);
    assert_eq!(editor.text("t.ll"), TEST.replacen("[[R", "[[TWICE", 2));
}

#[test]
fn a_failing_opt_gets_a_result_where_its_output_is_known() {
    let project = Project::new();
    let mut editor = open(
        &project,
        "; RUN: not opt -passes='loop(licm)' -S %s 2>&1 | FileCheck %s
; RUN: not opt -passes=bogus -S %s 2>&1 | FileCheck %s
; RUN: not opt -passes=dce -S %s 2>&1 | FileCheck %s
; RUN: not opt -passes=bogus -S %s 2>&1 | FileCheck %s --check-prefix=NAME
; RUN: not opt -bogus -S %s 2>&1 | FileCheck %s --check-prefix=FLAG
; RUN: not --crash opt -passes=bogus -S %s 2>&1 | FileCheck %s --check-prefix=NAME
; RUN: not opt -O1 -O2 -S %s 2>&1 | FileCheck %s
; RUN: opt -passes=pgo-instr-use -pgo-test-profile-file=absent -S %s 2>&1 | FileCheck %s
; CHECK: LICM requires MemorySSA
; NAME: opt: unknown pass name 'bogus'
; FLAG: Unknown command line argument '-bogus'
define void @f() {
  br label %loop
loop:
  br label %loop
}
",
    );
    expect![[r#"
        ✓ FileCheck passes
        ✗ FileCheck fails on line 9
        ✗ Fails before FileCheck: opt succeeds despite `not`
        ✓ FileCheck passes
        ✓ FileCheck passes
        ✗ Fails before FileCheck: opt exits without the expected crash
        ✗ Fails before FileCheck: opt fails
        hint[pipeline] 1 `licm`: `licm` needs MemorySSA, so it must be inside `loop-mssa(…)`
        hint[pipeline] 2 `bogus`: This LLVM has no pass `bogus`
        error[check-line] 3 `opt`: `opt` succeeds, but `not` expects it to fail
        hint[pipeline] 4 `bogus`: This LLVM has no pass `bogus`
        hint[pipeline] 5 `bogus`: This LLVM has no flag `-bogus`
        error[check-line] 6 `opt`: `opt` fails without the crash that `not --crash` expects
        hint[pipeline] 6 `bogus`: This LLVM has no pass `bogus`
        hint[pipeline] 7 `-O2`: `opt` takes one pipeline, and `default<O2>` is a second one
        hint[unsupported] 7 `FileCheck`: passlens cannot evaluate this FileCheck command: it reads an error message of `opt` that passlens cannot reproduce
        hint[unsupported] 8 `pgo-instr-use`: passlens cannot check this command: `pgo-instr-use` cannot read a file: absent: No such file or directory
        error[check-line] 9 `CHECK: LICM requires MemorySSA`: No match in the output; the closest is output line 1: `opt: unknown pass name 'bogus'`
          -> 2 `FileCheck`: the RUN line that checks it
    "#]].assert_eq(&(filecheck_lenses(&mut editor).join("\n") + "\n" + &editor.rendered_diagnostics("t.ll")));
}

#[test]
fn the_error_of_opt_on_invalid_ir_is_checked() {
    let project = Project::new();
    let mut editor = open(
        &project,
        "; RUN: not opt -S %s 2>&1 | FileCheck %s
; RUN: opt -S %s | FileCheck %s
define i32 @f() {
; CHECK: t.ll:5:11: error: use of undefined value '%x'
  ret i32 %x
}
",
    );
    let failed = "✗ Fails before FileCheck: opt fails";
    assert_eq!(
        filecheck_lenses(&mut editor),
        ["✓ FileCheck passes", failed]
    );

    // A comment changes no token, but it does change the line number in `opt`'s message.
    editor.replace("t.ll", "define", "; Below.\ndefine");
    assert_eq!(
        filecheck_lenses(&mut editor),
        ["✗ FileCheck fails on line 5", failed]
    );

    editor.replace("t.ll", "  ret i32 %x", "  %x = add i32 %x, 1\n  ret i32 %x");
    editor.replace(
        "t.ll",
        "t.ll:5:11: error: use of undefined value '%x'",
        "Only PHI nodes may reference their own value\n; CHECK: input module is broken",
    );
    assert_eq!(
        filecheck_lenses(&mut editor),
        ["✓ FileCheck passes", failed]
    );
}

const ONE_FUNCTION: &str = "\
define i32 @f(i32 %x) {
  %y = add i32 %x, 0
  ret i32 %y
}
";

#[test]
fn a_failure_fails_check_unless_lit_would_let_it_pass() {
    let project = Project::new();
    let failing = "; RUN: opt -passes=instsimplify -S %s | FileCheck %s\n; CHECK: add i32\n";
    for (line, severity) in [
        ("", "error"),
        ("; XFAIL: *\n", "hint"),
        ("; REQUIRES: system-windows\n", "warning"),
    ] {
        project.write("t.ll", [line, failing, ONE_FUNCTION].concat());
        // `check` also asserts that the exit status matches the severities.
        let found = project.check(&["t.ll"]);
        let failure = found.iter().find(|it| it["code"] == "check-line");
        assert_eq!(failure.unwrap()["severity"], severity, "{line}");
    }
}

#[test]
fn a_failure_stops_no_other_command() {
    let project = Project::new();
    let script = "; RUN: opt -passes=instsimplify -S %s | FileCheck %s
; RUN: lli %s | FileCheck %s --bogus
; CHECK: add i32
";
    project.write("t.ll", [script, ONE_FUNCTION].concat());
    assert_eq!(project.run(&["check", "t.ll"]).status, Some(1));
    let test = project.script("test.sh", "grep -q add \"$1\"");
    let test = test.to_str().unwrap();
    assert!(
        project
            .run(&["run", "t.ll"])
            .success()
            .contains("ret i32 %x")
    );
    for command in [
        &["trace"][..],
        &["bisect", "--test", test],
        &["reduce", "--test", test],
    ] {
        let ran = project.run(&[command, &["t.ll"]].concat());
        assert!(!ran.stderr.contains("check-line"), "{ran:#?}");
        assert!(ran.stdout.contains("instsimplify"), "{ran:#?}");
        // A bisection that finds its pass ends with 1.
        assert_eq!(ran.status, Some((command[0] == "bisect").into()));
    }
    let ran = project.run(&["reduce", "t.ll"]);
    assert!(ran.stderr.contains("there is no error"), "{ran:#?}");

    let mut editor = open(&project, &project.read("t.ll"));
    editor.run_action("t.ll", "instsimplify", "Apply");
    assert!(editor.text("t.ll").contains("ret i32 %x"));
}

#[test]
fn arguments_are_refused_where_file_check_refuses_them() {
    let project = Project::new();
    let arguments = [
        "t.ll --check-prefix=A,B",
        "t.ll --check-prefixes A,B",
        "t.ll --check-prefixes=A,,B",
        "t.ll --check-prefixes=A,A",
        "t.ll --check-prefix A --check-prefix=B",
        "t.ll --check-prefix=COM",
        "t.ll --check-prefix=A.",
        "t.ll --check-prefix",
        "t.ll --comment-prefixes=CHECK",
        "t.ll --bogus",
        "--bogus t.ll",
        "t.ll -D X=1",
        "t.ll -DX",
        "t.ll -D=1",
        "t.ll --DX=1",
        "t.ll --allow-empty=yes",
        "t.ll --allow-empty=True",
        "t.ll --dump-input=sometimes",
        "t.ll --dump-input never",
        "t.ll --dump-input-context=x",
        "t.ll --dump-input-on-failure",
        "t.ll -vvv --color=0 --stats",
        "-- t.ll",
        "t.ll t.ll",
        "-v",
    ];
    let lines = arguments.map(|it| format!("; RUN: opt -S %s | FileCheck {it}\n"));
    let directives = "; CHECK: define\n; A: define\n; B: ret\n";
    project.write("t.ll", [&lines.concat(), directives, ONE_FUNCTION].concat());
    project.write("output", ONE_FUNCTION);
    let found = project.check(&["t.ll"]);
    for (line, arguments) in arguments.iter().enumerate() {
        let mut file_check = project.llvm.tool("FileCheck");
        let input = std::fs::File::open(project.path("output")).unwrap();
        file_check.args(arguments.split(' ')).stdin(input);
        let passes = ProgramOutput::of(file_check.current_dir(project.path(""))).status == Some(0);
        let ours = found.iter().find(|it| it["range"]["start"]["line"] == line);
        let expected = (!passes).then(|| json!("error"));
        assert_eq!(
            ours.map(|it| it["severity"].clone()),
            expected,
            "{arguments}"
        );
    }
}

#[test]
fn a_refused_argument_is_explained_and_fixed() {
    let project = Project::new();
    let script = "; RUN: opt -S %s | FileCheck %s --check-prefix=A,B
; RUN: opt -S %s | FileCheck %s --check-prefix=A --allow-emtpy
; RUN: opt -S %s | not FileCheck %s --check-prefix=A --bogus
; A: define
; B: ret
";
    let mut editor = open(&project, &[script, ONE_FUNCTION].concat());
    expect![[r#"
        error[check-line] 1 `check-prefix`: FileCheck refuses this command: `--check-prefix` takes one prefix. For several, write `--check-prefixes`
        error[check-line] 2 `allow-emtpy`: FileCheck refuses this command: it has no flag `--allow-emtpy`
    "#]].assert_eq(&editor.rendered_diagnostics("t.ll"));
    editor.run_action("t.ll", "check-prefix=A,B", "Change to `--check-prefixes`");
    editor.run_action("t.ll", "allow-emtpy", "Change to `--allow-empty`");
    assert_eq!(editor.rendered_diagnostics("t.ll"), "");
}

#[test]
fn a_file_that_opt_wrote_gets_a_result() {
    let project = Project::new();
    let script = "; RUN: opt -passes=instsimplify -S < %s -o %t
; RUN: FileCheck %s --input-file=%t --check-prefix=GONE
; RUN: FileCheck %s --check-prefix=KEPT < %t
; RUN: opt -passes='print<domtree>' -S %s > %t 2> %t.log
; RUN: cat %t | FileCheck %s --check-prefix=KEPT
; RUN: FileCheck --input-file %t.log %s --check-prefix=TREE --implicit-check-not=define
; RUN: sed -i s/add/sub/ %t
; RUN: FileCheck %s --check-prefix=SUB < %t
; RUN: opt -S %s >> %t.log
; RUN: FileCheck %s --check-prefix=TREE < %t.log
; RUN: llvm-profdata merge %S/absent -o %t.profile
; RUN: opt -passes=function-import -summary-file %t.profile -S %s | FileCheck %s --check-prefix=SUB
; GONE: ret i32 %x
; KEPT: %y = add
; TREE: DominatorTree
; SUB: sub i32
";
    let mut editor = open(&project, &[script, ONE_FUNCTION].concat());
    expect![[r#"
        ✓ FileCheck passes
        ✗ FileCheck fails on line 14
        ✓ FileCheck passes
        ✓ FileCheck passes
        hint[unsupported] 8 `%t`: passlens cannot evaluate this FileCheck command: it reads a file that no `opt` or `llc` command wrote
        hint[unsupported] 10 `%t.log`: passlens cannot evaluate this FileCheck command: it reads a file that no `opt` or `llc` command wrote
        hint[unsupported] 12 `%t.profile`: passlens cannot evaluate this FileCheck command: `opt` may need this file, which another command makes
        error[check-line] 14 `KEPT: %y = add`: No match in the output; the closest is output line 1: `; ModuleID = '<stdin>'`
          -> 3 `FileCheck`: the RUN line that checks it
    "#]].assert_eq(&(filecheck_lenses(&mut editor).join("\n") + "\n" + &editor.rendered_diagnostics("t.ll")));
}

#[test]
fn a_failure_is_reported_in_full_with_the_warnings_of_opt() {
    let project = Project::new();
    let script = "; RUN: opt -S %s | FileCheck %s --check-prefix=NEAR
; RUN: opt -S %s | FileCheck %s --check-prefix=UNSET -DSET=1
; RUN: opt -passes=sample-profile -sample-profile-file=%S/profile -S %s | FileCheck %s --check-prefix=HOT
; NEAR: fine i32 @g(
; UNSET: add i32 [[X]], [[SET]]
; HOT: function_entry_count\", i64 11
define void @hot() \"use-sample-profile\" {
  ret void
}
define void @debugged() !dbg !0 {
  ret void
}
!0 = distinct !DISubprogram()
";
    project.write("profile", "hot:10:10\n 1: 10\n");
    let mut editor = open(&project, &[script, ONE_FUNCTION].concat());
    let report = editor.rendered_diagnostics("t.ll");
    expect![[r#"
        information[unreported-change] 3 `sample-profile`: `sample-profile` changed @hot and reported no change: it changed the metadata of @hot
            A pass that changes the IR must not return `PreservedAnalyses::all()`, or `false` under the legacy pass manager.
          -> 7 `@hot`: in the source: @hot is defined here
        error[check-line] 4 `NEAR: fine i32 @g(`: No match in the output; the closest is output line 12: `define i32 @f(i32 %x) {`
            `opt` warns: ignoring debug info with an invalid version (0) in t.ll
          -> 1 `FileCheck`: the RUN line that checks it
        error[check-line] 5 `UNSET: add i32 [[X]], [[SET]]`: FileCheck cannot use this pattern: undefined variable: X
            SET = 1
            `opt` warns: ignoring debug info with an invalid version (0) in t.ll
          -> 2 `FileCheck`: the RUN line that checks it
        error[check-line] 6 `HOT: function_entry_count", i64 11`: No match in the output; the closest is output line 50: `!29 = !{!"function_entry_count", i64 -1}`
            `opt` warns: ignoring debug info with an invalid version (0) in t.ll
            `opt` warns: No debug information found in function hot: Function profile not used
          -> 3 `FileCheck`: the RUN line that checks it
        information[verifier] 7 `define`: LLVM is ignoring debug info with an invalid version (0) in t.ll
    "#]].assert_eq(&report.replace(project.path("").to_str().unwrap(), ""));
}

#[test]
fn a_file_that_a_flag_writes_gets_a_result_without_affecting_the_others() {
    let project = Project::new();
    let script = "; RUN: opt -passes=inline -pass-remarks-output=%t.yaml -S %s | FileCheck %s
; RUN: FileCheck %s --check-prefix=INLINED --input-file=%t.yaml
; RUN: FileCheck %s --check-prefix=MISSED < %t.yaml
; RUN: opt -passes=dot-cfg -cfg-dot-filename-prefix=%t.cfg -S %s 2>&1 | FileCheck %s --check-prefix=MISSED
; RUN: cat %t.cfg.g.dot | FileCheck %s --check-prefix=DOT
; RUN: opt -passes=dce -time-passes -info-output-file=%t.times -S %s 2>&1 | FileCheck %s --implicit-check-not=timing
; RUN: FileCheck %s --check-prefix=TIMES --input-file=%t.times
; CHECK: define i32 @g(
; INLINED: Name: Inlined
; MISSED: --- !Missed
; DOT: digraph \"CFG for 'g' function\"
; TIMES: Pass execution timing report
define i32 @g() {
  %r = call i32 @f(i32 1)
  ret i32 %r
}
";
    let mut editor = open(&project, &[script, ONE_FUNCTION].concat());
    let (passes, fails) = ("✓ FileCheck passes", "✗ FileCheck fails on line 10");
    let expected = [passes, passes, fails, fails, passes, passes, passes];
    assert_eq!(
        filecheck_lenses(&mut editor),
        expected,
        "{}",
        editor.rendered_diagnostics("t.ll")
    );
    assert!(!project.path("Output").exists());

    // Nothing is written here, and no earlier command could have made the file.
    let script = "; RUN: opt -info-output-file=%t -S %s | FileCheck %s\n; CHECK: absent\n";
    editor.open("t.ll", &[script, ONE_FUNCTION].concat());
    assert_eq!(
        filecheck_lenses(&mut editor),
        ["✗ FileCheck fails on line 2"]
    );
}
