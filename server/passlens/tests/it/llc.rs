//! Tests RUN lines of `llc`, with `llc` itself as the oracle.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use expect_test::expect;
use serde_json::Value;

use crate::harness::{Editor, Llvm, ProgramOutput, Project, repository};

pub const IR: &str = "
define i32 @sum(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %value = load i32, ptr %at
  %more = add i32 %sum, %value
  %next = add i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  %last = phi i32 [ %more, %loop ]
  ret i32 %last
}

define i32 @twice(ptr %p) {
  %sum = call i32 @sum(ptr %p, i64 7)
  %twice = mul i32 %sum, 2
  ret i32 %twice
}
";

pub const MIR: &str = "\
---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $edi
    %0:gr32 = COPY $edi
    %1:gr32 = ADD32ri %0, 1, implicit-def dead $eflags
    %2:gr32 = ADD32ri %0, 1, implicit-def dead $eflags
    %3:gr32 = SUB32rr %1, %2, implicit-def dead $eflags
    $eax = COPY %3
    RET 0, $eax
...
";

/// These have the programs `opt` and `llc`.
pub const WITH_LLC: [Llvm; 4] = [Llvm::V22, Llvm::V19, Llvm::Assertions, Llvm::V23];

/// Writes a test with one RUN line, and returns its name.
pub fn write(project: &Project, line: &str, code: &str) -> &'static str {
    let (name, comment) = if code.starts_with("---") {
        ("t.mir", '#')
    } else {
        ("t.ll", ';')
    };
    project.write(name, format!("{comment} RUN: {line}\n{code}"));
    name
}

/// Runs a RUN line in a shell, with the programs of the project's LLVM.
pub fn in_shell(project: &Project, line: &str, name: &str) -> ProgramOutput {
    let llc = project.llvm.tool("llc");
    let folder = std::path::Path::new(llc.get_program()).parent().unwrap();
    let script = format!(
        "PATH={}:$PATH; {}",
        folder.display(),
        line.replace("%s", name)
    );
    ProgramOutput::of(
        Command::new("sh")
            .current_dir(project.path(""))
            .args(["-c", &script]),
    )
}

fn assert_same_output(project: &Project, line: &str, code: &str) {
    let name = write(project, line, code);
    let expected = in_shell(project, line, name).success();
    assert!(!expected.is_empty(), "{line}");
    assert_eq!(
        project.run(&["run", name]).success(),
        expected,
        "{:?}: {line}",
        project.llvm
    );
}

fn rendered(project: &Project, name: &str) -> String {
    let mut editor = Editor::start(project);
    editor.open(name, &project.read(name));
    editor.rendered_diagnostics(name)
}

pub fn trace(project: &Project, name: &str) -> Vec<Value> {
    project
        .run(&["trace", "--format", "json", name])
        .json_lines()
}

#[test]
fn run_prints_what_llc_prints_on_every_llvm() {
    for llvm in WITH_LLC {
        let project = Project::with(llvm);
        for line in [
            "llc -mtriple=x86_64-linux < %s",
            "llc -mtriple=x86_64-linux -O0 -show-mc-encoding %s -o -",
            "llc -mtriple=x86_64-linux -global-isel -global-isel-abort=0 -mattr=+avx2 < %s",
            "llc -mtriple=i686-windows-msvc -stop-after=greedy < %s",
            "opt -O1 %s | llc -mtriple=x86_64-linux -relocation-model=pic",
            "llc -mtriple=x86_64 -stop-after=finalize-isel < %s | llc -mtriple=x86_64 -x mir -start-after=finalize-isel",
        ] {
            assert_same_output(&project, line, IR);
        }
        for line in [
            "llc -mtriple=x86_64 -run-pass=machine-cse,dead-mi-elimination %s -o -",
            "llc -mtriple=x86_64 -passes=dead-mi-elimination %s -o -",
            "llc -mtriple=x86_64 -start-before=machine-cse -x mir < %s",
        ] {
            assert_same_output(&project, line, MIR);
        }
    }
}

#[test]
fn a_static_llvm_without_programs_compiles_too() {
    let line = "llc -mtriple=x86_64 -run-pass=machine-cse %s -o -";
    let project = Project::with(Llvm::Static23);
    let printed = project.run(&["run", write(&project, line, MIR)]).success();
    assert_eq!(printed.matches("ADD32ri").count(), 1, "{printed}");
}

#[test]
fn run_prints_what_llc_prints_for_other_targets() {
    let project = Project::new();
    for flags in [
        "aarch64 -global-isel",
        "thumbv7m -fast-isel",
        "riscv64",
        "amdgcn -mcpu=gfx900",
        "wasm32",
        "nvptx64",
    ] {
        assert_same_output(&project, &format!("llc -mtriple={flags} < %s"), IR);
    }
}

#[test]
fn the_audits_change_neither_the_output_nor_the_pipeline() {
    let project = Project::new();
    for flags in ["x86_64", "amdgcn -mcpu=gfx900"] {
        let line = format!("llc -mtriple={flags} -debug-pass=Structure < %s 2>&1");
        let expected = in_shell(&project, &line, write(&project, &line, IR)).success();
        let is_plain =
            |it: &&str| !it.trim().is_empty() && !it.contains("[[") && !it.contains("{{");
        let checks = expected
            .lines()
            .filter(is_plain)
            .map(|it| format!("; CHECK: {it}\n"));
        let line =
            format!("{line} | FileCheck --match-full-lines --implicit-check-not=passlens %s");
        let name = write(&project, &line, &(String::from_iter(checks) + IR));
        let mut editor = Editor::start(&project);
        editor.open(name, &project.read(name));
        assert_eq!(editor.rendered_diagnostics(name), "");
        let lenses = editor.lenses(name);
        assert!(
            lenses.iter().any(|it| it["title"] == "✓ FileCheck passes"),
            "{lenses:#?}"
        );
    }
}

#[test]
fn the_trace_has_the_machine_passes_that_print_changed_shows() {
    for llvm in [Llvm::V22, Llvm::V19] {
        let project = Project::with(llvm);
        let name = write(&project, "llc -mtriple=aarch64 < %s", IR);
        let rows = trace(&project, name);
        let changed = rows.iter().filter(|it| it["changed"] == true);
        let changed = BTreeSet::from_iter(changed.map(|it| {
            format!(
                "({}) on {}",
                it["pass"].as_str().unwrap(),
                it["unit"].as_str().unwrap()
            )
        }));
        let dumps = in_shell(
            &project,
            "llc -mtriple=aarch64 -print-changed=quiet < %s",
            name,
        )
        .stderr;
        let dumped = dumps
            .lines()
            .filter_map(|it| it.strip_prefix("*** IR Dump After ")?.strip_suffix(" ***"));
        let dumped = Vec::from_iter(
            dumped
                .map(|it| &it[it.rfind('(').unwrap()..])
                .filter(|it| !it.starts_with("()")),
        );
        assert!(dumped.len() > 10, "{dumps}");
        for run in dumped {
            assert!(changed.contains(run), "{run} is not in {changed:#?}");
        }
        let of = |pass: &str| rows.iter().find(|it| it["pass"] == pass).unwrap();
        assert_eq!(of("loop-reduce")["changed"], true);
        assert_eq!(of("stack-coloring")["changed"], false);
        assert!(
            of("greedy")["preserved"]
                .as_array()
                .unwrap()
                .contains(&"liveintervals".into())
        );
    }
}

#[test]
fn hovers_say_what_llc_and_a_named_pass_did() {
    let project = Project::new();
    let name = write(
        &project,
        "llc -mtriple=x86_64 -run-pass=machine-cse,machine-sink %s -o -",
        MIR,
    );
    let mut editor = Editor::start(&project);
    editor.open(name, &project.read(name));
    expect![[r#"
        **machine-cse** · code generator pass  
        Machine Common Subexpression Elimination

        ---

        **Ran once** and changed the machine code of `@f` (-1 instruction).

        **Preserved** (of those cached): `machine-block-freq`, `machine-loops`, `machinedomtree`

        **Invalidated**: none

        **Added by LLVM**, whose legacy pass manager schedules what a pass requires
        - `machinedomtree` was computed once
        - `machine-loops` was computed once
        - `machine-block-freq` was computed once"#]]
    .assert_eq(&editor.hover(name, "machine-c|se"));
    expect![[r#"
        **Expanded to 10 pass runs** and changed the code of the module (-1 instruction).  
        Changes came from `machine-cse`.

        **Preserved** (of those cached): `domtree`, `aa`

        <details><summary>6 more</summary>

        `basic-aa`, `machine-block-freq`, `machine-cycles`, `machine-loops`, `machinedomtree`, `machinepostdomtree`

        </details>

        **Invalidated**: none

        **Computed**: `domtree`, `aa`

        <details><summary>6 more</summary>

        `basic-aa`, `machine-block-freq`, `machine-cycles`, `machine-loops`, `machinedomtree`, `machinepostdomtree`

        </details>"#]].assert_eq(&editor.hover(name, "l|lc"));
    editor.replace(
        name,
        "-run-pass=machine-cse,machine-sink",
        "-start-after=machine-cse",
    );
    let hover = editor.hover(name, "machine-c|se");
    assert!(hover.contains("`llc` starts after this pass"), "{hover}");
}

#[test]
fn the_machine_verifier_runs_without_its_flag_unless_that_turns_it_off() {
    let case = fs::read_to_string(repository(
        "server/passlens/tests/cases/llc-verifier-x86-va-arg.ll",
    ))
    .unwrap();
    let project = Project::new();
    let blamed = |flag: &str| {
        project.write("t.ll", case.replace("-verify-machineinstrs", flag));
        let found = project.check(&["t.ll"]);
        Vec::from_iter(
            found
                .iter()
                .map(|it| format!("{} {}", it["code"], it["pass"])),
        )
    };
    assert_eq!(blamed(""), [r#""verifier" "finalize-isel""#]);
    assert_eq!(blamed("-verify-machineinstrs"), blamed(""));
    assert_eq!(blamed("-verify-machineinstrs=0"), [""; 0]);
    assert_eq!(blamed("-stop-before=finalize-isel"), [""; 0]);
}

#[test]
fn a_machine_pass_of_a_plugin_is_blamed_on_its_operand() {
    for llvm in WITH_LLC {
        let (project, plugin) = (Project::with(llvm), llvm.sample_plugin());
        let check = |pass: &str, flag: &str| {
            let line = format!(
                "llc -load {plugin} -mtriple=x86_64 {flag} -run-pass=opt-phis,{pass},machine-sink %s -o -"
            );
            project.check(&["--plugin", &plugin, write(&project, &line, MIR)])
        };
        for flag in ["", "-verify-machineinstrs"] {
            assert_eq!(check("good-machine-kill", flag), [Value::Null; 0]);
            let found = check("bad-machine-kill", flag);
            let [finding] = &found[..] else {
                panic!("{llvm:?}: {found:#?}")
            };
            assert_eq!(
                [&finding["code"], &finding["pass"]],
                ["verifier", "bad-machine-kill"]
            );
            let related = &finding["related"][0];
            assert_eq!(related["message"], "in the source: this operand");
            assert_eq!(
                related["range"]["start"],
                serde_json::json!({"line": 9, "character": 22})
            );
        }
    }
}

#[test]
fn errors_in_mir_are_on_their_token() {
    for llvm in [Llvm::V22, Llvm::V19] {
        let project = Project::with(llvm);
        let embedded = "--- |\n  define void @f() {\n    ret i32 %x\n  }\n...\n---\n";
        let reports = [
            ("SUB32rr", "SUB33rr"),
            ("COPY %3", "COPY %7"),
            ("RET 0, $eax", "JMP_1 %bb.4"),
            ("SUB32rr %1, %2", "SUB32rr %1, $esi"),
            ("tracksRegLiveness", "tracksLiveness"),
            ("---\n", embedded),
        ]
        .map(|(old, new)| {
            let line = "llc -mtriple=x86_64 -run-pass=none %s -o -";
            rendered(&project, write(&project, line, &MIR.replace(old, new)))
        });
        expect![[r#"
            error[syntax] 11 `SUB33rr`: unknown machine instruction name 'SUB33rr'
            error[syntax] 12 `%7`: Cannot determine class/bank of virtual register 7 in function 'f'
            error[undefined-name] 13 `%bb.4`: use of undefined machine basic block #4
            error[verifier] 11 `$esi`: Using an undefined physical register
            error[syntax] 4 `tracksLiveness`: unknown key 'tracksLiveness'
            error[syntax] 4 `i32`: value doesn't match function result type 'void'
            error[undefined-name] 4 `%x`: use of undefined value %x in @f
        "#]]
        .assert_eq(&reports.concat());
    }
}

#[test]
fn mir_without_a_run_line_is_checked_and_takes_passes_from_the_command_line() {
    let project = Project::new();
    project.write("t.mir", MIR);
    assert_eq!(project.check(&["t.mir"]), [Value::Null; 0]);
    let printed = project
        .run(&["run", "t.mir", "--", "-run-pass=machine-cse"])
        .success();
    assert_eq!(printed.matches("ADD32ri").count(), 1);
    project.write("t.mir", MIR.replace("$edi", "$w0"));
    expect![[r#"
        error[syntax] 6 `$w0`: unknown register name 'w0'
            The file names no target, so it was read for LLVM's default one. For another, add a line such as `# RUN: llc -mtriple=aarch64 -run-pass=none %s -o -`.
    "#]].assert_eq(&rendered(&project, "t.mir"));
}

#[test]
fn mistakes_in_the_command_are_explained() {
    let project = Project::new();
    let reports = [
        "llc -mtriple=x86_64 -stop-after=gredy < %s",
        "llc -mtriple=x86_64 -run-pass=greedy < %s",
        "llc -mtriple=x86_64 -S < %s",
        "llc -mtriple=x86_64 -O5 < %s",
        "llc -mtriple=x86_64 -code-model=tiny < %s",
        "llc -mtriple=x86_64 -basic-block-sections=%t.list < %s",
        "llc -mtriple=x86_64 -filetype=obj < %s | llvm-objdump -d - | FileCheck %s",
    ]
    .map(|line| rendered(&project, write(&project, line, IR)));
    expect![[r#"
        error[pipeline] 1 `gredy`: This LLVM's `llc` has no pass `gredy`; did you mean `greedy`?
        error[pipeline] 1 `llc`: `llc` refuses to start: run-pass is for .mir file only.
        error[pipeline] 1 `S`: This LLVM has no flag `-S`
        error[pipeline] 1 `llc`: `llc` refuses to start: invalid optimization level.
        error[pipeline] 1 `llc`: `llc` refuses to start: target does not support the tiny CodeModel
        hint[unsupported] 1 `llc`: passlens cannot check this command: Error loading basic block sections function list file: No such file or directory
        hint[unsupported] 1 `llvm-objdump`: passlens cannot evaluate this FileCheck command: the output goes through `llvm-objdump` first
    "#]].assert_eq(&reports.concat());
}

#[test]
fn a_test_of_an_error_passes_and_one_that_no_longer_fails_does_not() {
    let project = Project::new();
    let call = "define void @f() {\n  call void asm \"bogus\", \"\"()\n  ret void\n}\n";
    let ir = format!("; CHECK: error: invalid instruction mnemonic 'bogus'\n{call}");
    let severities = |line: &str, ir: &str| {
        let found = project.check(&[write(&project, line, ir)]);
        Vec::from_iter(
            found
                .iter()
                .map(|it| format!("{} {}", it["severity"], it["code"])),
        )
    };
    let line = "not llc -mtriple=x86_64 < %s 2>&1 | FileCheck %s";
    assert_eq!(severities(line, &ir), [r#""hint" "pipeline""#]);
    assert_eq!(
        severities(line, &ir.replace("\"bogus\"", "\"nop\"")),
        [r#""error" "check-line""#]
    );
    assert_eq!(
        severities("llc -mtriple=x86_64 < %s", call),
        [r#""error" "pipeline""#]
    );
}

#[test]
fn llc_writes_no_file_and_reads_none_outside_the_project() {
    let (project, outside) = (Project::new(), Project::new());
    let secret = outside.write("secret.s", "the-secret\n");
    let including = format!("module asm \".include \\22{}\\22\"\n", secret.display());
    let ran = project.run(&[
        "check",
        write(&project, "llc -mtriple=x86_64 < %s", &including),
    ]);
    assert!(
        ran.stdout.contains("[untrusted]") && !ran.stdout.contains("the-secret"),
        "{ran:#?}"
    );

    let line = "llc -mtriple=x86_64 -filetype=obj -split-dwarf-output=t.dwo %s";
    project.check(&[write(&project, line, IR)]);
    let names = fs::read_dir(project.path(""))
        .unwrap()
        .map(|it| it.unwrap().file_name());
    assert_eq!(Vec::from_iter(names), ["t.ll"]);
}

#[test]
fn a_target_that_was_not_built_gets_one_hint() {
    let project = Project::with(Llvm::V23);
    for (line, code) in [
        ("llc -march=arm < %s | FileCheck %s", IR),
        ("llc -mtriple=riscv64 -run-pass=none %s -o -", MIR),
    ] {
        let found = project.check(&[write(&project, line, code)]);
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| &it["severity"])),
            ["hint"],
            "{found:#?}"
        );
    }
}

#[test]
fn flags_and_pass_names_of_llc_are_completed() {
    let project = Project::new();
    let name = write(
        &project,
        "llc -mtriple=x86_64 -asm-v -stop-after=gree < %s",
        IR,
    );
    let mut editor = Editor::start(&project);
    editor.open(name, &project.read(name));
    editor.diagnostics(name);
    let mut labels = |pattern: &str| {
        let answer = editor.request("textDocument/completion", editor.at(name, pattern));
        let items = answer.get("items").unwrap_or(&answer).as_array().unwrap();
        BTreeSet::from_iter(
            items
                .iter()
                .map(|it| it["label"].as_str().unwrap().to_owned()),
        )
    };
    let (flags, passes) = (labels("-asm-v|"), labels("=gree|"));
    assert!(flags.contains("asm-verbose") && !flags.contains("disable-output"));
    assert!(passes.contains("greedy") && !passes.contains("asm-verbose"));
}

#[test]
fn lcssa_form_is_mentioned_only_if_a_line_runs_opt() {
    let body = "define i32 @f(i1 %c) {\nentry:\n  br label %l\nl:\n  %x = freeze i32 0\n  br i1 %c, label %l, label %e\ne:\n  ret i32 %x\n}\n";
    let project = Project::new();
    let codes = |lines: &str| {
        project.write("t.ll", format!("; RUN: llc %s -o -\n{lines}{body}"));
        Vec::from_iter(project.check(&["t.ll"]).iter().map(|it| it["code"].clone()))
    };
    assert_eq!(codes(""), [""; 0]);
    assert_eq!(codes("; RUN: opt -passes=verify %s\n"), ["lcssa"]);
}
