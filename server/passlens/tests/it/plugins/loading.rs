//! Tests that a plugin which fails to load is reported once, with the real cause.

use std::process::Command;

use expect_test::expect;

use super::{IR, check, plain_plugin};
use crate::harness::modules::{codes, with_run_line};
use crate::harness::{Editor, Llvm, ProgramOutput, Project, first_line};

/// The entry point of a plugin for LLVM 22, in C. It runs `BODY` in place of registering passes.
const ENTRY: &str = r#"
struct Info { unsigned version; const char *name, *release; void (*callback)(void *); void *other; };
static void callback(void *builder) { BODY; }
struct Info llvmGetPassPluginInfo(void) { return (struct Info){VERSION, "p", "1", callback, 0}; }
"#;

fn entry(declarations: &str, body: &str) -> String {
    declarations.to_owned() + &ENTRY.replace("BODY", body).replace("VERSION", "2")
}

fn library(project: &Project, name: &str, source: &str, flags: &[&str]) {
    project.write("source.c", source);
    let mut cc = Command::new("cc");
    cc.current_dir(project.path(""));
    ProgramOutput::of(
        cc.args(["-shared", "-fPIC", "source.c", "-o", name])
            .args(flags),
    )
    .success();
}

/// Each plugin is named by two RUN lines.
#[test]
fn each_cause_is_named_once() {
    let project = Project::new();
    let libdir = ProgramOutput::of(Command::new(Llvm::V19.config()).arg("--libdir")).success();
    let link_19 = ["-Wl,--no-as-needed", "-L", libdir.trim(), "-lLLVM-19"];
    library(&project, "libhelp.so", "int help;", &[]);
    let needs = |symbol: &str| entry(&format!("extern int {symbol};"), &format!("++{symbol}"));
    let built: [(_, _, &[_]); 8] = [
        ("needs-library.so", needs("help"), &["-L.", "-lhelp"]),
        ("needs-plugin.so", needs("_ZN3RIV3KeyE"), &[]),
        ("needs-llvm.so", needs("_ZN4llvm7Removed3KeyE"), &[]),
        (
            "with-assertions.so",
            needs("_ZN4llvm23EnableABIBreakingChecksE"),
            &[],
        ),
        (
            "calls-llvm.so",
            entry("void _ZN4llvm4goneEv(void);", "_ZN4llvm4goneEv()"),
            &["-Wl,-z,lazy"],
        ),
        ("linked-to-19.so", entry("", ""), &link_19),
        (
            "old-interface.so",
            ENTRY.replace("BODY", "").replace("VERSION", "1"),
            &[],
        ),
        ("legacy.so", "int pass;".to_owned(), &[]),
    ];
    for (name, source, flags) in &built {
        library(&project, name, source, flags);
    }
    project.write("text.so", "no library".repeat(10));

    let mut editor = Editor::start(&project);
    editor.choice = Some("Allow");
    let mut report = String::new();
    for name in built.iter().map(|it| it.0).chain(["text.so", "absent.so"]) {
        let run = format!("; RUN: opt -load-pass-plugin=%S/{name} -passes=mine %s\n");
        editor.open("t.ll", &format!("{run}{run}{IR}"));
        editor.diagnostics_when("t.ll", |all| all.iter().all(|it| it["code"] != "untrusted"));
        report += &editor.rendered_diagnostics("t.ll");
        editor.close("t.ll");
    }
    let folder = project.path("").display().to_string();
    expect![[r#"
        error[toolchain] 1 `%S/needs-library.so`: passlens cannot load the plugin `needs-library.so`: it needs the library libhelp.so, which was not found
            Add that library's folder to LD_LIBRARY_PATH, or link the plugin with an rpath.
        error[toolchain] 1 `%S/needs-plugin.so`: passlens cannot load the plugin `needs-plugin.so`: it needs `RIV::Key`, which neither it nor a loaded library defines
            Define that, link the library that has it, or load that plugin before this one.
        error[toolchain] 1 `%S/needs-llvm.so`: passlens cannot load the plugin `needs-llvm.so`: it needs `llvm::Removed::Key`, which this LLVM lacks, so it was probably built for another LLVM
            Build it again with the `llvm-config` that `passlens doctor` shows, or choose its LLVM with `--llvm-config` or the `llvmConfig` setting.
        error[toolchain] 1 `%S/with-assertions.so`: passlens cannot load the plugin `with-assertions.so`: it was built for another LLVM: one of the two has assertions, the other not
            Build it again with the `llvm-config` that `passlens doctor` shows, or choose its LLVM with `--llvm-config` or the `llvmConfig` setting.
        error[toolchain] 1 `%S/calls-llvm.so`: passlens cannot load the plugin `calls-llvm.so`: it needs `_ZN4llvm4goneEv`, which this LLVM lacks, so it was probably built for another LLVM
            Build it again with the `llvm-config` that `passlens doctor` shows, or choose its LLVM with `--llvm-config` or the `llvmConfig` setting.
        error[toolchain] 1 `%S/linked-to-19.so`: passlens cannot load the plugin `linked-to-19.so`: it was built for another LLVM, and links to libLLVM.so.19.1
            Build it again with the `llvm-config` that `passlens doctor` shows, or choose its LLVM with `--llvm-config` or the `llvmConfig` setting.
        error[toolchain] 1 `%S/old-interface.so`: passlens cannot load the plugin `old-interface.so`: it was built for another LLVM, whose plugin interface differs
            Build it again with the `llvm-config` that `passlens doctor` shows, or choose its LLVM with `--llvm-config` or the `llvmConfig` setting.
        error[toolchain] 1 `%S/legacy.so`: passlens cannot load the plugin `legacy.so`: it does not export `llvmGetPassPluginInfo`
            A plugin for `-passes=` must define that function as `extern "C"`. Passes that `RegisterPass` registers are for the legacy pass manager only.
        error[toolchain] 1 `%S/text.so`: passlens cannot load the plugin `text.so`: it is not a shared library for this machine
            Link it with `-shared -fPIC`.
        error[toolchain] 1 `%S/absent.so`: The plugin `absent.so` does not exist
            Build it, or correct its path.
    "#]].assert_eq(&report.replace(&folder, ""));
}

#[test]
fn a_plugin_of_the_command_line_is_reported_once_for_all_files() {
    let project = Project::new();
    for name in ["a.ll", "b.ll"] {
        project.write(name, with_run_line("-passes=mine", IR));
    }
    let ran = project.run(&["check", "a.ll", "b.ll", "--plugin=absent.so"]);
    let told = (ran.stdout.clone() + &ran.stderr)
        .matches("does not exist")
        .count();
    assert_eq!((ran.status, told), (Some(2), 1), "{ran:#?}");
}

#[test]
fn a_plugin_is_loaded_after_the_one_that_it_needs_but_opt_needs_that_order() {
    let project = Project::new();
    library(
        &project,
        "first.so",
        &entry("extern int shared;", "++shared"),
        &[],
    );
    library(&project, "second.so", &entry("int shared;", ""), &[]);
    let messages = |arguments: &str| {
        project.write("t.ll", with_run_line(arguments, IR));
        let found = project.check(&["t.ll", "--plugin=first.so", "--plugin=second.so"]);
        Vec::from_iter(found.iter().map(|it| it["message"].to_string()))
    };
    let [first, second] = ["first", "second"].map(|it| format!("-load-pass-plugin=%S/{it}.so"));
    assert_eq!(messages("-passes=dce"), [""; 0]);
    assert_eq!(messages(&format!("{second} {first} -passes=dce")), [""; 0]);
    let found = messages(&format!("{first} {second} -passes=dce"));
    assert!(
        matches!(&found[..], [it] if it.contains("a plugin that comes later")),
        "{found:?}"
    );
}

#[test]
fn load_gives_opt_the_flags_of_a_plugin_and_not_its_passes() {
    let project = Project::new();
    let load = format!("-load {}", plain_plugin());
    assert_eq!(
        check(&project, &format!("{load} -passes=dce -plain-misplace")),
        ""
    );
    assert_eq!(
        check(&project, &format!("{load} -passes=dump-size")),
        "error[pipeline] `opt` does not find `dump-size`, because `-load` does not register a \
         plugin's passes\n"
    );

    let mut editor =
        Editor::with_options(&project, serde_json::json!({"plugins": [plain_plugin()]}));
    editor.open("t.ll", &project.read("t.ll"));
    editor.run_action("t.ll", "load", "Change to `-load-pass-plugin`");
    assert!(
        editor
            .text("t.ll")
            .starts_with("; RUN: opt -load-pass-plugin /")
    );
    assert_eq!(editor.rendered_diagnostics("t.ll"), "");
}

#[test]
fn a_function_that_is_missing_when_a_pass_calls_it_is_no_crash_of_that_pass() {
    let project = Project::new();
    project.write("t.ll", with_run_line("-passes=call-absent", IR));
    let ran = project.run(&["check", "--format=json", "t.ll", "--plugin", plain_plugin()]);
    let found = ran.json_lines();
    assert_eq!((ran.status, codes(&found)), (Some(2), vec!["toolchain"]));
    assert_eq!(
        first_line(&found[0], "message").replace(plain_plugin(), "plain.so"),
        "The plugin plain.so calls `absent`, which no loaded library defines"
    );
}

#[test]
fn a_plugin_that_is_built_later_is_noticed() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open(
        "t.ll",
        &with_run_line("-load-pass-plugin=%S/late.so -passes=dce", IR),
    );
    assert!(
        editor
            .rendered_diagnostics("t.ll")
            .contains("does not exist")
    );
    project.write("late.so", "");
    editor.diagnostics_when("t.ll", |all| all.iter().any(|it| it["code"] == "untrusted"));
}
