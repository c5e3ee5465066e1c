//! Tests that encodings, line ends and unusual file names do not change any result.

use passlens_engine::Encoding;
use serde_json::Value;

use crate::harness::modules::{FOLDABLE, FUSION, codes};
use crate::harness::{Editor, ProgramOutput, Project};

/// Returns files that mean the same as `text`, with the same lines and columns.
fn variants(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let crlf = text.replace('\n', "\r\n");
    vec![
        ("crlf.ll", crlf.clone().into()),
        ("bom.ll", Encoding::Utf8WithBom.encode(text)),
        ("powershell.ll", Encoding::Utf16Le.encode(&crlf)),
        ("big-endian.ll", Encoding::Utf16Be.encode(text)),
        ("latin1.ll", [text.as_bytes(), b"; caf\xE9\n"].concat()),
        ("no-newline.ll", text.trim_end().into()),
        ("tabs.ll", text.replace("\n  ", "\n\t\t").into()),
        ("a [b] (c)/d é's.ll", text.into()),
        ("UPPER.LL", text.into()),
    ]
}

fn without_paths(diagnostics: Vec<Value>, name: &str) -> String {
    Value::from(diagnostics).to_string().replace(name, "FILE")
}

#[test]
fn every_variant_has_the_same_diagnostics() {
    let project = Project::new();
    let unparsable = FUSION.replace("store i32 2,", "store i32 2");
    for (text, code) in [(FUSION, "dominance"), (&unparsable, "syntax")] {
        project.write("clean.ll", text);
        let clean = project.check(&["clean.ll"]);
        assert_eq!(codes(&clean), [code]);
        let clean = without_paths(clean, "clean.ll");
        for (name, bytes) in variants(text) {
            project.write(name, bytes);
            assert_eq!(without_paths(project.check(&[name]), name), clean, "{name}");
        }
    }
}

#[test]
fn snippets_are_the_same_with_any_line_end() {
    let project = Project::new();
    let [lf, crlf, cr] = ["\n", "\r\n", "\r"].map(|end| {
        project.write("a.ll", FUSION.replace('\n', end));
        project.run(&["check", "a.ll"]).stdout
    });
    assert!(lf.contains("is defined here"), "{lf}");
    assert_eq!(crlf, lf);
    assert_eq!(cr, lf);
}

#[test]
fn every_variant_is_the_same_input_to_a_pipeline_in_any_encoding() {
    let project = Project::new();
    let text = format!("source_filename = \"f.c\"\n{FOLDABLE}");
    let body = |ir: String| ir.split_once('\n').unwrap().1.to_owned();
    let expected = body(project.llvm.opt(&["-passes=instcombine"], &text));
    let encodings = [Encoding::Utf16Le, Encoding::Utf8WithBom, Encoding::Utf16Be];
    for ((name, bytes), encoding) in variants(&text).into_iter().zip(encodings.iter().cycle()) {
        project.write(name, bytes);
        let pipeline = format!("# café\r\n@input {name}\r\ninstcombine");
        project.write("A.PIPELINE", encoding.encode(&pipeline));
        assert_eq!(
            body(project.run(&["run", "A.PIPELINE"]).success()),
            expected,
            "{name}"
        );
    }
}

#[test]
fn bytes_that_are_not_utf8_give_the_same_module_as_in_opt() {
    let project = Project::new();
    let ir = b"; \"caf\xE9\n@s = constant [6 x i8] c\"\xE9\\\xE9;\\\\\xFF\" ; \xE9\n";
    let file = project.write("a.ll", ir);
    let ours = project.run(&["run", file.to_str().unwrap(), "--passes=verify"]);
    let theirs = ProgramOutput::of(project.llvm.tool("opt").arg("-S").arg(&file));
    assert_eq!(ours.success(), theirs.success());
}

#[test]
fn a_file_that_does_not_decode_gets_the_cause() {
    let project = Project::new();
    let utf16 = Encoding::Utf16Le.encode("; a\n");
    for (name, bytes, cause) in [
        (
            "latin1.pipeline",
            &b"dce\n# caf\xE9\n"[..],
            "line 2 is not valid UTF-8",
        ),
        (
            "no-mark.ll",
            &utf16[2..],
            "UTF-16 without a byte order mark",
        ),
        ("cut.ll", &utf16[..5], "line 1 is not valid UTF-16LE"),
    ] {
        project.write(name, bytes);
        let message = project.check(&[name])[0]["message"].to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn columns_count_utf16_units() {
    let project = Project::new();
    let line = "define i32 @\"é😀\"() { ret i32 %missing }";
    project.write("a.ll", line);
    let column = line[..line.find('%').unwrap()].encode_utf16().count();
    assert_eq!(
        project.check(&["a.ll"])[0]["range"]["start"]["character"],
        column
    );
}

#[test]
fn an_editor_may_leave_the_byte_order_mark_in() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open("a.ll", &format!("\u{feff}{FUSION}"));
    assert_eq!(codes(&editor.diagnostics("a.ll")), ["dominance"]);
}

#[test]
fn an_empty_file_is_a_module() {
    let project = Project::new();
    project.write("empty.ll", "");
    assert!(
        project
            .check(&["empty.ll", "--passes=default<O2>"])
            .is_empty()
    );
}
