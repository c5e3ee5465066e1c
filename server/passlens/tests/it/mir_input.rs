//! Tests `.mir` files as people save them, and the errors for text that is not valid YAML.

use expect_test::expect;
use passlens_engine::Encoding;
use serde_json::Value;

use crate::harness::{Editor, Project};
use crate::llc::{MIR, WITH_LLC, in_shell};

const LINE: &str = "llc -mtriple=x86_64 -run-pass=machine-cse %s -o -";
const EMBEDDED: &str = "--- |
  source_filename = \"f.c\"
  declare void @g()
  define i32 @f(i32 %x) {
    ret i32 %x
  }
...
";

fn clean() -> String {
    format!("# RUN: {LINE}\n{EMBEDDED}{MIR}")
}

/// Returns the diagnostics of each text.
fn reports(texts: impl IntoIterator<Item = String>) -> String {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    String::from_iter(texts.into_iter().enumerate().map(|(index, text)| {
        let name = format!("{index}.mir");
        editor.open(&name, &text);
        editor.rendered_diagnostics(&name)
    }))
}

#[test]
fn each_way_to_save_mir_gives_what_llc_prints_for_the_clean_file() {
    let (project, text) = (Project::new(), clean());
    project.write("t.mir", &text);
    let expected = in_shell(&project, LINE, "t.mir").success();
    let crlf = text.replace('\n', "\r\n");
    for (name, bytes) in [
        ("bom.mir", Encoding::Utf8WithBom.encode(&crlf)),
        ("powershell.mir", Encoding::Utf16Le.encode(&crlf)),
        ("no-newline.mir", text.trim_end().into()),
        ("crlf-no-newline.mir", crlf.trim_end().into()),
        ("UPPER.MIR", text.clone().into()),
    ] {
        project.write(name, bytes);
        let printed = project.run(&["run", name]).success();
        assert_eq!(printed.replace(name, "t.mir"), expected, "{name}");
        assert_eq!(project.check(&[name]), [Value::Null; 0], "{name}");
    }
}

#[test]
fn a_pass_applies_to_mir_with_a_byte_order_mark_and_no_final_line_break() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let as_saved = |text: &str| format!("\u{feff}{}", text.trim_end());
    let text = MIR.replace("name:", &format!("# RUN: {LINE}\nname:"));
    let [clean, saved] = [("a.mir", &text), ("b.mir", &as_saved(&text))].map(|(name, text)| {
        editor.open(name, text);
        editor.click_lens(name, "Apply machine-cse");
        editor.text(name).to_owned()
    });
    assert_eq!(clean.matches("ADD32ri").count(), 1);
    assert_eq!(saved, as_saved(&clean));
}

#[test]
fn a_line_that_breaks_the_yaml_is_marked_with_the_cause() {
    let edits = [
        ("# RUN", "; RUN"),
        ("body:", "; note\nbody:"),
        ("    $eax =", "; CHECK: COPY\n    $eax ="),
        ("    $eax =", "# CHECK: COPY\n    $eax ="),
        ("    $eax =", "    # CHECK: COPY\n    $eax ="),
        ("  define", "# note\n  define"),
        ("    ret", "# note\n    ret"),
        ("    $eax =", "\t$eax ="),
        ("    ret", "\tret"),
        ("    $eax =", "$eax ="),
        ("  bb.0", "bb.0"),
        ("    ret", "entry:\n    ret"),
        ("  bb.0", "\u{a0}\u{a0}bb.0"),
        ("COPY %3", "COPY\u{200b} %3"),
        ("ret i32", "ret\u{a0}i32"),
        ("x86_64", "x86_64 \0"),
    ];
    expect![[r#"
        error[syntax] 1 `; RUN: llc -mtriple=x86_64 -run-pass=machine-cse %s -o -`: a comment that is not indented starts with `#`, and cannot be inside the IR or a body
        error[syntax] 12 `; note`: a comment that is not indented starts with `#`, and cannot be inside the IR or a body
        error[syntax] 19 `; CHECK: COPY`: a comment that is not indented starts with `#`, and cannot be inside the IR or a body
        error[syntax] 19 `# CHECK: COPY`: inside the IR or a body, a comment is indented and starts with `;`
        error[syntax] 19 `# CHECK: COPY`: inside the IR or a body, a comment is indented and starts with `;`
        error[syntax] 5 `# note`: inside the IR or a body, a comment is indented and starts with `;`
        error[syntax] 6 `# note`: inside the IR or a body, a comment is indented and starts with `;`
        error[syntax] 19 `$eax = COPY %3`: each line of the IR or of a body must be indented with spaces
        error[syntax] 6 `ret i32 %x`: each line of the IR or of a body must be indented with spaces
        error[syntax] 19 `$eax = COPY %3`: each line of the IR or of a body must be indented with spaces
        error[syntax] 13 `bb.0:`: each line of the IR or of a body must be indented with spaces
        error[syntax] 6 `entry:`: each line of the IR or of a body must be indented with spaces
        error[syntax] 13 `\u{a0}`: this is a space that LLVM does not accept (U+00A0)
        error[syntax] 19 `\u{200b}`: this is an invisible character (U+200B)
        error[syntax] 6 `\u{a0}`: this is a space that LLVM does not accept (U+00A0)
        error[syntax] 1 `\u{0}`: this is an invisible character (U+0000)
    "#]].assert_eq(&reports(edits.map(|(old, new)| clean().replace(old, new))));
}

#[test]
fn what_yaml_allows_is_not_taken_for_the_cause_of_a_later_error() {
    let allowed = [
        ("body:", "# note\nbody:"),
        ("body:", "stack:\n\t- { id: 0, size: 4 }\nbody:"),
        ("  }\n", "  }\n# note\n"),
        ("    $eax =", "    ; caf\u{a0}\n    \t$eax ="),
        ("$eax\n...", "$eax\n# note\n..."),
    ];
    for (old, new) in allowed {
        let valid = clean().replace(old, new);
        assert_ne!(valid, clean());
        let report = reports([valid.clone(), valid + "---\nnam: g\n...\n"]);
        assert!(
            report.lines().count() == 1 && report.contains("missing required key 'name'"),
            "{new}: {report}"
        );
    }
}

#[test]
fn a_line_at_which_llvm_stops_reading_gets_a_warning() {
    let cut = clean().replace("    %3:", "%3:");
    for llvm in WITH_LLC {
        let project = Project::with(llvm);
        project.write("t.mir", &cut);
        let printed = in_shell(&project, LINE, "t.mir").success();
        assert!(printed.contains("COPY $edi") && !printed.contains("RET"));
    }
    let first = format!("# RUN: {LINE}\n%0\n{MIR}");
    let known = format!("# RUN: {LINE}\n%YAML 1.2\n{MIR}");
    expect![[r#"
        warning[syntax] 18 `%3:gr32 = SUB32rr %1, %2, implicit-def dead $eflags`: LLVM ignores the rest of the file, because this line starts with `%`: indent it
        warning[syntax] 2 `%0`: LLVM ignores the rest of the file, because this line starts with `%`: indent it
        error[syntax] 4 `f`: LLVM fails as it reads this MIR: it gives no reason
    "#]].assert_eq(&reports([cut, first, known]));
}

#[test]
fn a_text_in_another_language_is_named() {
    let project = Project::new();
    let ir = "define i32 @f(i32 %x) {\n  ret i32 %x\n}\n";
    project.write("t.ll", ir);
    let printed = in_shell(&project, "llc -print-after=machine-cse %s -o -", "t.ll");
    let pointer = "version https://git-lfs.github.com/spec/v1\nsize 3\n";
    let texts = [&printed.stderr, &printed.stdout, ir, pointer];
    expect![[r#"
        error[syntax] 7 `  %0:gr32 = COPY $edi`: this is not MIR: it looks like a debug dump of machine code, which LLVM cannot read: print MIR with `llc -stop-after=PASS`
        error[syntax] 1 `\t.file\t"t.ll"`: this is not MIR: it looks like assembly
        error[syntax] 1 `define i32 @f(i32 %x) {`: this is not MIR: it looks like LLVM IR: give the file the extension .ll, or indent the IR below a line `--- |`
        error[syntax] 1 `version https://git-lfs.github.com/spec/v1`: this is not MIR: it looks like a Git LFS pointer: run `git lfs pull`
    "#]].assert_eq(&reports(texts.map(str::to_owned)));
}

#[test]
fn one_fix_removes_what_came_with_pasted_text() {
    let coloured = ["define", "COPY"].map(|it| (it, format!("\x1b[1m{it}\x1b[0m")));
    let coloured = (coloured.iter()).fold(clean(), |text, (old, new)| text.replace(old, new));
    let indented = clean().replace("\n  ", "\n\u{a0}\u{a0}");
    let project = Project::new();
    let mut editor = Editor::start(&project);
    for (name, text, at, title) in [
        ("a.mir", coloured, "\x1b", "Remove the colour codes"),
        ("b.mir", indented, "\u{a0}", "Write a plain space"),
    ] {
        editor.open(name, &text);
        editor.run_action(name, at, title);
        assert_eq!(editor.text(name), clean());
    }
}
