//! Tests reducing, bisecting, debugging and "Update CHECK lines" on RUN lines of `llc`.

use std::process::Stdio;

use expect_test::expect;
use serde_json::json;

use crate::check_lines::update::update;
use crate::harness::{Editor, ProgramOutput, Project};
use crate::llc::{MIR, in_shell, write};

const TIMES_NINE: &str = "\
define i32 @times_nine(i32 %x) {
  %r = mul i32 %x, 9
  ret i32 %r
}
";
const INCREMENT: &str = "\
define i32 @increment(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}
";
/// On x86-64, `finalize-isel` uses the pointer after it is killed.
const VA_ARG: &str = "\
define i64 @next(ptr %a, ptr %b, ptr %c, ptr %d, ptr %e, ptr %f, ptr %list) {
  %item = va_arg ptr %list, i64
  ret i64 %item
}
";
/// On AArch64, `machine-sink` crashes on an address that uses one register twice.
const SINK: &str = "\
---
name: sink
tracksRegLiveness: true
body: |
  bb.0:
    %0:gpr64common = SBFMXri undef %1:gpr64, 0, 31
    STRHHroX undef %2:gpr32, %0, %0, 0, 0 :: (store (s16))
...
";

/// Runs the RUN line of a reduced case with the real `llc`, and returns the errors it must print.
fn errors_of_llc(project: &Project, name: &str) -> String {
    let text = project.read(name);
    let line = text.lines().next().unwrap().split_once("RUN: ").unwrap().1;
    let line = format!("LLVM_DISABLE_SYMBOLIZATION=1 {line}");
    let ran = in_shell(project, &line, name);
    assert_ne!(ran.status, Some(0), "{text}");
    ran.stderr
}

fn first_lines(project: &Project, name: &str) -> String {
    String::from_iter(project.read(name).split_inclusive('\n').take(2))
}

#[test]
fn a_verifier_error_after_a_pipe_keeps_its_target_and_fails_in_llc() {
    let project = Project::new();
    let line = "opt -mtriple=x86_64-linux %s | llc -stop-before=finalize-isel \
                | llc -x mir -start-before finalize-isel -mattr=+avx,+bmi";
    let name = write(&project, line, &[TIMES_NINE, VA_ARG].concat());
    project.run(&["reduce", name, "-o", "small.ll"]).success();
    expect![[r#"
        ; RUN: llc -mtriple=x86_64-unknown-linux -verify-machineinstrs %s -o -
        ; With LLVM 22, `finalize-isel` makes the machine code invalid (Using a killed virtual register).

        define i64 @next(ptr %a, ptr %b, ptr %c, ptr %d, ptr %e, ptr %f, ptr %list) {
          %item = va_arg ptr %list, i64
          ret i64 %item
        }
    "#]].assert_eq(&project.read("small.ll"));
    assert!(errors_of_llc(&project, "small.ll").contains("Using a killed virtual register"));
}

#[test]
fn a_node_that_cannot_be_selected_keeps_its_subtarget() {
    let project = Project::new();
    let code = "define <4 x i32> @f() {\n  %r = call <4 x i32> @llvm.aarch64.neon.vsli.v4i32(\
                <4 x i32> poison, <4 x i32> poison, i32 40)\n  ret <4 x i32> %r\n}\n";
    let line = "llc -mtriple aarch64 -mattr=+neon -O1 < %s";
    let name = write(&project, line, code);
    project.run(&["reduce", name, "-o", "small.ll"]).success();
    expect![[r#"
        ; RUN: llc -mtriple=aarch64 -mattr=+neon %s -o -
        ; With LLVM 22, `aarch64-isel` cannot select `v4i32 = AArch64ISD::VSLI`.
    "#]]
    .assert_eq(&first_lines(&project, "small.ll"));
    assert!(errors_of_llc(&project, "small.ll").contains("Cannot select"));
}

#[test]
fn the_editor_reduces_a_crash_in_mir_to_a_mir_file_with_one_pass() {
    let project = Project::new();
    let other = "---\nname: other\nbody: |\n  bb.0:\n    RET_ReallyLR\n...\n";
    let line =
        "# RUN: llc -mtriple=aarch64 -run-pass=machine-cse,machine-sink,peephole-opt %s -o -";
    let mut editor = Editor::start(&project);
    editor.open("a.mir", &format!("{line}\n{other}{SINK}"));
    editor.run_action("a.mir", "machine-s|ink", "Reduce to");
    expect![[r#"
        # RUN: llc -mtriple=aarch64 -run-pass=machine-sink %s -o -
        # With LLVM 22, `machine-sink` crashes with SIGSEGV.

        ---
        name:            sink
        tracksRegLiveness: true
        body:             |
          bb.0:
            %0:gpr64common = SBFMXri undef %1:gpr64, 0, 31
            STRHHroX undef %2:gpr32, undef %0, undef %0, 0, 0 :: (store (s16))
        ...
    "#]]
    .assert_eq(&project.read("a.reduced.mir"));
    assert!(errors_of_llc(&project, "a.reduced.mir").contains("Machine code sinking"));
}

#[test]
fn a_case_is_written_in_the_language_of_its_file() {
    let project = Project::new();
    let name = write(&project, "llc -mtriple=x86_64 < %s", VA_ARG);
    project.run(&["reduce", name, "-o", "small.mir"]).success();
    expect![[r#"
        # RUN: llc -mtriple=x86_64 -run-pass=finalize-isel -verify-machineinstrs %s -o -
        # With LLVM 22, `finalize-isel` makes the machine code invalid (Using a killed virtual register).
    "#]].assert_eq(&first_lines(&project, "small.mir"));
    assert!(errors_of_llc(&project, "small.mir").contains("Using a killed virtual register"));
}

#[test]
fn bisecting_names_the_run_and_the_limit_at_which_the_assembly_goes_bad() {
    let project = Project::new();
    let code = [TIMES_NINE, INCREMENT].concat();
    let name = write(&project, "llc -mtriple=x86_64 < %s", &code);
    let ran = project.run(&["bisect", name, "--test", "! grep -q 'leal.1('"]);
    assert_eq!(ran.status, Some(1), "{ran:#?}");
    assert!(ran.stderr.contains("/step.s\n"), "{ran:#?}");
    assert!(
        ran.stdout
            .contains("after `twoaddressinstruction` on @increment"),
        "{ran:#?}"
    );
    let is_added = |it: &str| it.starts_with('+') && it.contains("LEA64_32r");
    assert!(ran.stdout.lines().any(is_added), "{ran:#?}");

    let mut lines = ran.stdout.lines();
    let (command, limit) = lines
        .find_map(|it| it.split_once(" -opt-bisect-limit="))
        .unwrap();
    let limit: u32 = limit.parse().unwrap();
    for (limit, is_bad) in [(limit - 1, false), (limit, true)] {
        let command = format!("{command} -opt-bisect-limit={limit}");
        let assembly = in_shell(&project, &command, name).success();
        assert_eq!(assembly.contains("leal\t1("), is_bad, "{assembly}");
    }
}

#[test]
fn bisecting_says_when_no_optional_pass_is_to_blame() {
    let project = Project::new();
    for (flags, code, test, status, told) in [
        (
            "",
            TIMES_NINE,
            "! grep -q ret",
            2,
            "even with every optional pass off",
        ),
        (
            "-run-pass=phi-node-elimination",
            MIR,
            "false",
            2,
            "only required passes",
        ),
        ("-filetype=null", TIMES_NINE, "true", 2, "writes nothing"),
        ("-filetype=obj", TIMES_NINE, "grep -q ELF", 0, "/step.o\n"),
        (
            "-run-pass=machine-cse",
            MIR,
            "grep -c ADD32ri $1 | grep -q 2",
            1,
            "/step.mir ",
        ),
    ] {
        let name = write(
            &project,
            &format!("llc -mtriple=x86_64 {flags} %s -o -"),
            code,
        );
        let ran = project.run(&["bisect", name, "--test", test]);
        assert_eq!(ran.status, Some(status), "{ran:#?}");
        assert!(ran.stderr.contains(told), "{ran:#?}");
    }
}

#[test]
fn a_test_command_reduces_to_the_function_that_the_pass_changes() {
    let project = Project::new();
    let code = [TIMES_NINE, INCREMENT].concat();
    let name = write(&project, "llc -mtriple=x86_64 -mcpu=x86-64 < %s", &code);
    let ran = project.run(&["reduce", name, "--test", "! grep -q 'leal.1('"]);
    expect![[r#"
        ; RUN: llc -mtriple=x86_64 %s -o -
        ; With LLVM 22, `! grep -q 'leal.1('` passes on the output with -opt-bisect-limit=0, and fails once `twoaddressinstruction` runs.

        define i32 @increment(i32 %x) {
          %r = add i32 %x, 1
          ret i32 %r
        }
    "#]].assert_eq(&ran.success());
}

#[test]
fn gdb_stops_before_a_machine_pass_and_prints_the_machine_function() {
    let project = Project::new();
    let name = write(
        &project,
        "llc -mtriple=aarch64 -run-pass=machine-sink %s -o -",
        SINK,
    );
    let mut passlens = project.command();
    passlens.args(["debug", name, "--debugger", "gdb"]);
    let commands = ["call (void)passlens_print_unit()", "continue", "continue"];
    passlens.args(commands.iter().flat_map(|it| ["--ex", it]));
    let ran = ProgramOutput::of(passlens.stdin(Stdio::null()).env_remove("DEBUGINFOD_URLS"));
    for printed in [
        "stopped before machine-sink on sink",
        "# Machine code for function sink",
    ] {
        assert!(ran.stderr.contains(printed), "{ran:#?}");
    }
    let (_, entered) = ran.stdout.split_once("Temporary breakpoint 1, ").unwrap();
    assert!(
        entered.contains("Program received signal SIGSEGV"),
        "{ran:#?}"
    );
}

#[test]
fn checks_of_assembly_and_of_mir_are_written_without_the_scripts() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let assembly = format!(
        "; RUN: llc -mtriple=x86_64 < %s | FileCheck %s --check-prefixes=X86,X64
; RUN: llc -mtriple=i686 < %s | FileCheck %s --check-prefixes=X86,X32,SPARE
; RUN: llc -mtriple=aarch64 < %s | FileCheck %s --check-prefix=A64
; RUN: llc -mtriple=armv7 < %s | FileCheck %s --check-prefix=ARM
; RUN: llc -mtriple=riscv64 < %s | FileCheck %s --check-prefix=RV
; A64-LABEL: increment:
; A64: written by hand
{INCREMENT}define void @nothing() {{\n  ret void\n}}\n"
    );
    let mir =
        format!("# RUN: llc -mtriple=x86_64 -run-pass=machine-cse %s -o - | FileCheck %s\n{MIR}");
    let updated = [("t.ll", assembly), ("t.mir", mir)].map(|(name, text)| {
        let (updated, told) = update(&mut editor, name, &text);
        assert_eq!(told, "");
        let again = update(&mut editor, name, &updated);
        assert_eq!(again.1, "The CHECK lines are up to date.");
        project.write(name, &updated);
        for (_, line) in updated.lines().filter_map(|it| it.split_once("RUN: ")) {
            in_shell(&project, line, name).success();
        }
        updated
    });
    expect![[r#"
        ; NOTE: Assertions have been autogenerated by utils/update_llc_test_checks.py UTC_ARGS: --version 5
        ; RUN: llc -mtriple=x86_64 < %s | FileCheck %s --check-prefixes=X86,X64
        ; RUN: llc -mtriple=i686 < %s | FileCheck %s --check-prefixes=X86,X32,SPARE
        ; RUN: llc -mtriple=aarch64 < %s | FileCheck %s --check-prefix=A64
        ; RUN: llc -mtriple=armv7 < %s | FileCheck %s --check-prefix=ARM
        ; RUN: llc -mtriple=riscv64 < %s | FileCheck %s --check-prefix=RV
        define i32 @increment(i32 %x) {
        ; X64-LABEL: increment:
        ; X64:       # %bb.0:
        ; X64-NEXT:    # kill: def $edi killed $edi def $rdi
        ; X64-NEXT:    leal 1(%rdi), %eax
        ; X64-NEXT:    retq
        ;
        ; X32-LABEL: increment:
        ; X32:       # %bb.0:
        ; X32-NEXT:    movl {{[0-9]+}}(%esp), %eax
        ; X32-NEXT:    incl %eax
        ; X32-NEXT:    retl
        ;
        ; A64-LABEL: increment:
        ; A64:       // %bb.0:
        ; A64-NEXT:    add w0, w0, #1
        ; A64-NEXT:    ret
        ;
        ; ARM-LABEL: increment:
        ; ARM:       @ %bb.0:
        ; ARM-NEXT:    add r0, r0, #1
        ; ARM-NEXT:    bx lr
        ;
        ; RV-LABEL: increment:
        ; RV:       # %bb.0:
        ; RV-NEXT:    addiw a0, a0, 1
        ; RV-NEXT:    ret
          %r = add i32 %x, 1
          ret i32 %r
        }
        define void @nothing() {
        ; X86-LABEL: nothing:
        ; X86:       # %bb.0:
        ; X86-NEXT:    ret{{[l|q]}}
        ;
        ; A64-LABEL: nothing:
        ; A64:       // %bb.0:
        ; A64-NEXT:    ret
        ;
        ; ARM-LABEL: nothing:
        ; ARM:       @ %bb.0:
        ; ARM-NEXT:    bx lr
        ;
        ; RV-LABEL: nothing:
        ; RV:       # %bb.0:
        ; RV-NEXT:    ret
          ret void
        }
        ;; NOTE: These prefixes are unused and the list is autogenerated. Do not add tests below this line:
        ; SPARE: {{.*}}
        # NOTE: Assertions have been autogenerated by utils/update_mir_test_checks.py UTC_ARGS: --version 5
        # RUN: llc -mtriple=x86_64 -run-pass=machine-cse %s -o - | FileCheck %s
        ---
        name: f
        tracksRegLiveness: true
        body: |
          bb.0:
            liveins: $edi
            ; CHECK-LABEL: name: f
            ; CHECK: liveins: $edi
            ; CHECK-NEXT: {{  $}}
            ; CHECK-NEXT: [[COPY:%[0-9]+]]:gr32 = COPY $edi
            ; CHECK-NEXT: [[ADD32ri:%[0-9]+]]:gr32 = ADD32ri [[COPY]], 1, implicit-def dead $eflags
            ; CHECK-NEXT: [[SUB32rr:%[0-9]+]]:gr32 = SUB32rr [[ADD32ri]], [[ADD32ri]], implicit-def dead $eflags
            ; CHECK-NEXT: $eax = COPY [[SUB32rr]]
            ; CHECK-NEXT: RET 0, $eax
            %0:gr32 = COPY $edi
            %1:gr32 = ADD32ri %0, 1, implicit-def dead $eflags
            %2:gr32 = ADD32ri %0, 1, implicit-def dead $eflags
            %3:gr32 = SUB32rr %1, %2, implicit-def dead $eflags
            $eax = COPY %3
            RET 0, $eax
        ...
    "#]].assert_eq(&updated.concat());
}

#[test]
fn checks_of_llc_are_kept_where_none_of_their_form_can_be_written() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let code = INCREMENT.replace("{\n", "{\n; CHECK: ret\n");
    let note = |script| format!("; NOTE: Assertions have been autogenerated by utils/{script}\n");
    let run = |command| format!("; RUN: {command} < %s | FileCheck %s\n");
    let told = [
        note("update_test_checks.py") + &run("llc -mtriple=x86_64"),
        note("update_llc_test_checks.py") + &run("opt -S"),
        note("update_mir_test_checks.py") + &run("llc -mtriple=x86_64"),
        note("update_llc_test_checks.py UTC_ARGS: --llc=./other") + &run("llc"),
        run("llc -mtriple=x86_64") + &run("opt -S"),
        run("llc -mtriple=x86_64") + &run("llc -mtriple=aarch64"),
        run("llc -mtriple=x86_64 -asm-verbose=false"),
        run("llc -mtriple=sparc"),
    ]
    .map(|head| {
        let text = head + &code;
        let (updated, told) = update(&mut editor, "t.ll", &text);
        assert_eq!(updated, text, "{told}");
        told.replace("The CHECK lines were not changed. ", "") + "\n"
    });
    expect![[r#"
        The checks for line 2 were not updated: it prints assembly, and update_test_checks.py writes checks of IR.
        The checks for line 2 were not updated: it prints IR, and update_llc_test_checks.py writes checks of assembly.
        The checks for line 2 were not updated: it prints assembly, and update_mir_test_checks.py writes checks of MIR.
        `--llc` after `UTC_ARGS:` names a program to run in place of the `llc` of the LLVM in use. Remove it.
        The checks for line 1 were not updated: it shares the prefix `CHECK` with line 2, whose checks cannot be written.
        The RUN lines on lines 1 and 2 share the prefix `CHECK` but give different assembly for @increment, so no checks can be written for it. Give each a prefix of its own too, as in `--check-prefixes=CHECK,A` and `--check-prefixes=CHECK,B`.
        The checks for line 1 were not updated: `llc` prints no function, or has `-asm-verbose=false`.
        Only LLVM's own script supports the target `sparc`. Set passlens.updateTestChecks to the path of llvm/utils/update_llc_test_checks.py in a checkout of llvm-project.
    "#]].assert_eq(&told.concat());
}

/// Writes a stand-in for a script. It runs each RUN line's `llc` as LLVM's scripts do, and replaces
/// the word `STALE` by the last line of code in the output.
fn write_script(project: &Project, path: &str) {
    let script = format!(
        r#"import subprocess, sys
llc, test = sys.argv[sys.argv.index("--llc-binary") + 1], sys.argv[-1]
text = open(test).read()
arguments = text.split("RUN: llc")[1].split("|")[0].replace("%s", "")
output = subprocess.check_output(llc + arguments, shell=True, text=True, stdin=open(test))
code = [it.strip() for it in output.splitlines() if it.strip().lower().startswith("ret")]
open(test, "w").write(text.replace("STALE", code[-1]))
print("WARNING: {path} for", arguments.split("-mtriple=")[1].split()[0], file=sys.stderr)
"#
    );
    project.write(path, script);
}

#[test]
fn the_script_that_fits_the_test_is_used() {
    let project = Project::new();
    for folder in ["checkout/llvm/utils", "chosen"] {
        project.write(
            &format!("{folder}/update_test_checks.py"),
            "exit('not for llc')",
        );
        write_script(&project, &format!("{folder}/update_llc_test_checks.py"));
    }
    write_script(&project, "checkout/llvm/utils/update_mir_test_checks.py");
    let code = INCREMENT.replace("{\n", "{\n; CHECK: STALE\n");
    let assembly = format!("; RUN: llc -mtriple=x86_64 < %s | FileCheck %s\n{code}");
    let through_shell = assembly.replace("llc -mtriple=x86_64 < %s", "llc -mtriple=i686 < %t");
    let mir = format!(
        "# RUN: llc -mtriple=x86_64 -run-pass=none %s -o - | FileCheck %s\n{}",
        MIR.replace("  bb.0:", "  ; CHECK: STALE\n  bb.0:")
    );
    let options = json!({"updateTestChecks": "chosen/update_test_checks.py"});
    let mut editor = Editor::with_options(&project, options);
    let told =
        [("t.ll", assembly, "retq"), ("t.mir", mir, "RET 0, $eax")].map(|(name, text, new)| {
            let (updated, told) = update(&mut editor, &format!("checkout/llvm/test/{name}"), &text);
            assert_eq!(updated, text.replace("STALE", new), "{told}");
            told + "\n"
        });
    expect![[r#"
        The CHECK lines were updated.
        update_llc_test_checks.py says: chosen/update_llc_test_checks.py for x86_64
        The CHECK lines were updated.
        update_mir_test_checks.py says: checkout/llvm/utils/update_mir_test_checks.py for x86_64
    "#]]
    .assert_eq(&told.concat());
    assert!(editor.drain("window/showMessageRequest").is_empty());

    let (updated, _) = update(&mut editor, "t.ll", &through_shell);
    let question = editor.next("window/showMessageRequest");
    assert!(
        question["message"]
            .as_str()
            .unwrap()
            .ends_with("$ llc -mtriple=i686 < %t")
    );
    assert_eq!(updated, through_shell);
}
