//! Tests that the machine verifier's errors survive its crashes, and the ways in which large inputs
//! are verified faster.

use serde_json::Value;

use crate::harness::{Llvm, Project};
use crate::llc::{MIR, WITH_LLC, in_shell, write};

#[test]
fn a_large_module_blames_the_same_pass_whichever_job_meets_the_fault() {
    let case =
        include_str!("../cases/llc-verifier-x86-va-arg.ll").replace("-verify-machineinstrs", "");
    let (line, faulty) = case.split_once('\n').unwrap();
    let project = Project::new();
    // The faulty function is shared between the jobs, or belongs to one of them.
    for (before, after) in [(0..0, 0..0), (0..3, 0..0), (0..99, 0..0), (0..0, 0..99)] {
        let function = |it| format!("define i32 @f{it}(i32 %x) {{\n  ret i32 %x\n}}\n");
        let [before, after] = [before, after].map(|it| String::from_iter(it.map(function)));
        let padding = "-".repeat(40_000);
        project.write(
            "t.ll",
            format!("{line}\n; {padding}\n{before}{faulty}{after}"),
        );
        let found = project.check(&["t.ll"]);
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| &it["pass"])),
            ["finalize-isel"],
            "{found:#?}"
        );
    }
}

#[test]
fn a_large_module_is_verified_after_register_allocation_too() {
    let (project, plugin) = (Project::new(), Llvm::V22.sample_plugin());
    let passes = "regallocfast,bad-machine-kill";
    let line = format!("llc -load {plugin} -mtriple=x86_64 -run-pass={passes} %s -o -");
    let faulty = "---
name: faulty
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $edi
    %0:gr32 = COPY $edi
    TEST32rr %0, %0, implicit-def dead $eflags
    $eax = COPY %0
    RET 0, $eax
...
";
    let function = |it| format!("---\nname: f{it}\nbody: |\n  bb.0:\n    RET 0\n...\n");
    // The faulty function is the second job's last, one of its others, or the main job's.
    for (before, after) in [(0..0, 0..0), (0..0, 0..9), (0..9, 0..0)] {
        let [before, after] = [before, after].map(|it| String::from_iter(it.map(function)));
        let text = format!("{before}{faulty}{after}# {}\n", "-".repeat(40_000));
        let found = project.check(&["--plugin", &plugin, write(&project, &line, &text)]);
        let blamed = Vec::from_iter(found.iter().map(|it| &it["pass"]));
        assert_eq!(blamed, ["bad-machine-kill"], "{found:#?}");
    }
}

/// Returns a function of 100 blocks without a kill flag. Its first use is of `%0`.
fn many_blocks(in_entry: &str, result: &str) -> String {
    let block = |it: usize| {
        let (def, used) = (it + 2, it + 1);
        format!("  bb.{it}:\n    %{def}:gr32 = ADD32ri %{used}, 1, implicit-def dead $eflags\n")
    };
    let blocks = String::from_iter((1..100).map(block));
    format!(
        "---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $edi
    %0:gr32 = COPY $edi
    %1:gr32 = COPY %0
    %2:gr32 = {in_entry}
{blocks}    $eax = COPY {result}
    RET 0, $eax
...
"
    )
}

#[test]
fn a_function_with_many_blocks_gets_llc_s_own_error() {
    let in_one_block = many_blocks("SUB32rr %1, %0, implicit-def dead $eflags", "%101");
    let across_blocks = many_blocks("COPY %1", "%0");
    for llvm in WITH_LLC {
        let (project, plugin) = (Project::with(llvm), llvm.sample_plugin());
        let line = format!("llc -load {plugin} -mtriple=x86_64 -run-pass=bad-machine-kill %s -o -");
        for (text, quotes_instruction) in [(&in_one_block, true), (&across_blocks, false)] {
            let name = write(&project, &line, text);
            let found = project.check(&["--plugin", &plugin, name]);
            let [finding] = &found[..] else {
                panic!("{llvm:?}: {found:#?}")
            };
            assert_eq!(finding["pass"], "bad-machine-kill");
            let message = finding["message"].as_str().unwrap();
            let of_llc = in_shell(&project, &format!("{line} -verify-machineinstrs"), name).stderr;
            let after = |start| Some(of_llc.split_once(start)?.1.lines().next().unwrap());
            let error = after("*** Bad machine code: ").unwrap();
            assert!(
                message.contains(error.trim_end_matches(['.', ' ', '*'])),
                "{message}"
            );
            let instruction = after("- instruction: ");
            assert_eq!(instruction.is_some(), quotes_instruction);
            assert!(
                instruction.is_none_or(|it| message.contains(it)),
                "{message}"
            );
        }
    }
}

#[test]
fn verifying_a_function_with_many_blocks_leaves_its_kill_flags_alone() {
    let checks = "# CHECK-NOT: killed\n# CHECK: COPY killed %0\n# CHECK-NOT: killed\n";
    let text = many_blocks("COPY %1", "%101") + checks;
    for llvm in WITH_LLC {
        let (project, plugin) = (Project::with(llvm), llvm.sample_plugin());
        let llc = format!("llc -load {plugin} -mtriple=x86_64 -run-pass=good-machine-kill");
        let name = write(&project, &format!("{llc} %s -o - | FileCheck %s"), &text);
        assert_eq!(
            project.check(&["--plugin", &plugin, name]),
            [Value::Null; 0]
        );
    }
}

/// With assertions, the verifier reports a copy without a source, and then aborts as it reads it.
#[test]
fn a_pass_is_blamed_for_an_error_after_which_the_verifier_crashes() {
    for llvm in WITH_LLC {
        let (project, plugin) = (Project::with(llvm), llvm.sample_plugin());
        for flag in ["", "-verify-machineinstrs"] {
            let llc = format!("llc -load {plugin} -mtriple=x86_64 {flag} %s -o -");
            let line = |pass| format!("{llc} -run-pass=opt-phis,{pass}-machine-operands");
            let check =
                |pass| project.check(&["--plugin", &plugin, write(&project, &line(pass), MIR)]);
            assert_eq!(check("good"), [Value::Null; 0]);
            let found = check("bad");
            let [finding] = &found[..] else {
                panic!("{llvm:?} {flag}: {found:#?}")
            };
            assert_eq!(
                [&finding["code"], &finding["pass"]],
                ["verifier", "bad-machine-operands"]
            );
            assert!(
                finding["message"].to_string().contains("Too few operands"),
                "{finding}"
            );
            assert_eq!(
                finding["related"][0]["range"]["start"]["line"], 7,
                "{finding}"
            );
            if matches!(llvm, Llvm::Assertions) && !flag.is_empty() {
                assert!(
                    in_shell(&project, &line("bad"), "t.mir")
                        .stderr
                        .contains("Assertion")
                );
            }
        }
    }
}

#[test]
fn mir_as_written_gets_an_error_after_which_the_verifier_crashes() {
    let second = MIR.replace("name: f", "name: g").replace("COPY %3", "COPY");
    for llvm in WITH_LLC {
        let project = Project::with(llvm);
        let line = "llc -mtriple=x86_64 -run-pass=none %s -o -";
        let found = project.check(&[write(&project, line, &format!("{MIR}{second}"))]);
        let first = &found[0];
        assert_eq!(
            [&first["code"], &first["message"]],
            [
                "verifier",
                "Too few operands\n2 operands expected, but 1 given."
            ],
            "{llvm:?}"
        );
        assert_eq!(first["range"]["start"]["line"], 24, "{llvm:?}");
    }
}

#[test]
fn a_pass_is_blamed_for_code_on_which_the_verifier_only_crashes() {
    let text = MIR.replace("RET 0, $eax", "NOOP\n  bb.1:");
    for llvm in WITH_LLC {
        let (project, plugin) = (Project::with(llvm), llvm.sample_plugin());
        for flag in ["", "-verify-machineinstrs"] {
            let llc = format!("llc -load {plugin} -mtriple=x86_64 {flag} %s -o -");
            let line = |pass| format!("{llc} -run-pass={pass}-machine-cfg,machine-sink");
            let check =
                |pass| project.check(&["--plugin", &plugin, write(&project, &line(pass), &text)]);
            assert_eq!(check("good"), [Value::Null; 0]);
            let found = check("bad");
            let [finding] = &found[..] else {
                panic!("{llvm:?} {flag}: {found:#?}")
            };
            assert_eq!(
                [&finding["code"], &finding["pass"]],
                ["verifier", "bad-machine-cfg"]
            );
            if matches!(llvm, Llvm::Assertions) {
                let message = finding["message"].as_str().unwrap();
                assert!(
                    message.contains("The verifier crashes on this function\n"),
                    "{message}"
                );
                assert!(message.contains("Assertion `"), "{message}");
            }
        }
    }
}

#[test]
fn a_crash_on_mir_as_written_is_on_its_function() {
    let project = Project::with(Llvm::Assertions);
    let second = MIR
        .replace("name: f", "name: g")
        .replace("RET 0, $eax", "JMP_1 5");
    let line = "llc -mtriple=x86_64 -run-pass=none %s -o -";
    let found = project.check(&[write(&project, line, &format!("{MIR}{second}"))]);
    let [finding] = &found[..] else {
        panic!("{found:#?}")
    };
    assert!(
        finding["message"].to_string().contains("Assertion `"),
        "{finding}"
    );
    assert_eq!(finding["range"]["start"]["line"], 15, "{finding}");
}

#[test]
fn a_crash_of_the_printer_is_not_blamed_on_the_pass_manager() {
    let project = Project::with(Llvm::Assertions);
    let plugin = project.llvm.sample_plugin();
    let line = format!("llc -load {plugin} -mtriple=x86_64 -run-pass=sample-missing-slot %s -o -");
    let found = project.check(&["--plugin", &plugin, write(&project, &line, MIR)]);
    let [finding] = &found[..] else {
        panic!("{found:#?}")
    };
    let message = finding["message"].as_str().unwrap();
    assert!(
        message.starts_with("`MIR Printing Pass` failed an assertion"),
        "{message}"
    );
    assert_eq!(finding["pass"], "MIR Printing Pass");
}
