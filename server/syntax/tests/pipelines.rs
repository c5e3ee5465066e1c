//! Tests the parsers of pipeline text, `.pipeline` files and RUN lines.

use std::fmt::Write;
use std::path::Path;

use expect_test::{Expect, expect};
use passlens_syntax::lit::LlvmFeatures;
use passlens_syntax::pipeline::{MAX_DEPTH, Pipeline, PipelineErrorKind};
use passlens_syntax::pipeline_file::PipelineFile;
use passlens_syntax::run_line::LitScript;
use passlens_syntax::{Invocation, Span};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn script(text: &str) -> LitScript {
    let features = LlvmFeatures {
        assertions: false,
        targets: vec!["x86-64".to_owned()],
        default_triple: "x86_64-pc-linux-gnu".to_owned(),
        major: Some(22),
    };
    LitScript::parse(text, Path::new("/a b/t.ll"), &features)
}

fn describe(invocation: &Invocation, text: &str) -> String {
    if let Some(why) = &invocation.unsupported {
        return format!("`{}`: {}", why.span.text(text), why.reason);
    }
    let mut line = String::from(if invocation.expects_failure {
        "not "
    } else {
        ""
    });
    for input in &invocation.inputs {
        write!(line, "{} > ", input.name).unwrap();
    }
    for command in &invocation.upstream {
        write!(line, "{} > ", command.pipeline.text).unwrap();
    }
    write!(
        line,
        "[{}] {:?}",
        invocation.pipeline.text,
        invocation.flag_texts()
    )
    .unwrap();
    if invocation.output_to_file {
        line += " to a file";
    }
    if let Some(check) = &invocation.check {
        let prefixes = Vec::from_iter(check.prefixes.iter().map(|it| &it.text));
        match &check.unsupported {
            Some(why) => write!(line, " | {}", why.reason).unwrap(),
            None => write!(line, " | {:?} {prefixes:?}", check.stream).unwrap(),
        }
    }
    line
}

fn check_script(text: &str, expected: Expect) {
    let lines = script(text).invocations.into_iter();
    expected.assert_eq(
        &lines
            .map(|it| describe(&it, text) + "\n")
            .collect::<String>(),
    );
}

#[test]
fn every_spelling_of_a_pipeline() {
    check_script(
        r#"
; RUN: opt -passes=sroa,gvn -S %s
; RUN: opt --passes 'function(sroa)' < %s
; RUN: opt -p "loop-unroll<O2;partial>" <%s
; RUN: opt "-passes=print<da><normalized-results>" %s
; RUN: opt -passes=default\<O1\> %s
; RUN: opt -passes=default<O1> %s
; RUN: /usr/bin/opt-22 -O2 %s -o %t
; RUN: opt -mtriple aarch64 -loop-reduce %s
; RUN: lli < %s | FileCheck %s
; RUN: llc -O1 -mtriple=arm %s
"#,
        expect![[r#"
            /a b/t.ll > [sroa,gvn] ["-S"]
            <stdin> > [function(sroa)] []
            <stdin> > [loop-unroll<O2;partial>] []
            /a b/t.ll > [print<da><normalized-results>] []
            /a b/t.ll > [default<O1>] []
            /a b/t.ll > [default<O1>] []
            /a b/t.ll > [default<O2>] [] to a file
            /a b/t.ll > [] ["-mtriple", "aarch64", "-loop-reduce"]
            /a b/t.ll > [] ["-O1", "-mtriple=arm"] to a file
        "#]],
    );
}

#[test]
fn continuations_definitions_and_conditions() {
    check_script(
        r#"
; DEFINE: %{passes} = sroa
; DEFINE: %{run} = opt -S \
; DEFINE:   -passes=%{passes} %s
; RUN: %{run} \
; RUN:   | FileCheck %s --check-prefixes=A,B
; REDEFINE: %{passes} = gvn
; RUN: %{run}
; RUN: opt %s %if asserts %{ -debug %} %else %{ -stats %}
; RUN: %if x86-registered-target %{ opt -O1 %s %}
; RUN: %if aarch64-registered-target %{ opt -O3 %s %}
@text = constant [12 x i8] c"RUN: opt %s\00"
"#,
        expect![[r#"
            /a b/t.ll > [sroa] ["-S"] | Stdout ["A", "B"]
            /a b/t.ll > [gvn] ["-S"]
            /a b/t.ll > [] ["-stats"]
            /a b/t.ll > [default<O1>] []
            `aarch64-registered-target`: `aarch64-registered-target` does not hold for the LLVM in use
        "#]],
    );
}

#[test]
fn line_numbers_are_those_of_the_line_that_has_them() {
    check_script(
        r"
; DEFINE: %{limit} = -a=%(line)
; RUN: opt %s %{limit} -b=%(line-1) \
; RUN:   -c=%(line + 10) -d=%(line-9)
",
        expect![[r#"
            /a b/t.ll > [] ["-a=2", "-b=2", "-c=14", "-d=-5"]
        "#]],
    );
}

#[test]
fn data_is_followed_through_pipes_and_files() {
    check_script(
        r"
; RUN: opt -passes=sroa %s | opt -passes=gvn -S 2>&1 | FileCheck %s
; RUN: opt -passes=dce %s -o %t.bc && not opt -passes=verify %t.bc
; RUN: opt -passes=print %S/Inputs/x.ll 2>&1 >/dev/null | FileCheck %s
; RUN: opt -S %s | sort | FileCheck %s
; RUN: sed s/a/b/ %s | opt -S
; RUN: split-file %s %t
; RUN: opt -S %t/a.ll
; RUN: opt %loadMine -S %s
; RUN: opt -passes='gvn %s
",
        expect![[r#"
            /a b/t.ll > [sroa] []
            /a b/t.ll > sroa > [gvn] ["-S"] | Merged []
            /a b/t.ll > [dce] [] to a file
            not /a b/t.ll > dce > [verify] []
            /a b/Inputs/x.ll > [print] [] to a file | Stderr []
            /a b/t.ll > [] ["-S"] | the output goes through `sort` first
            `sed`: its input comes from `sed`
            passlens runs no other program. To check this command, save its input as a .ll file and have it read that.
            `%t/a.ll`: its input is a file that another tool makes
            passlens runs no other program. To check this command, save its input as a .ll file and have it read that.
            `%loadMine`: passlens cannot tell what `%loadMine` stands for
            passlens found no value for it in the lit configuration. Set one with `--substitute loadMine=TEXT`, or in the `substitutions` setting.
            `opt -passes='gvn %s`: a quote is not closed
        "#]],
    );
}

#[test]
fn paths_start_at_the_folder_once() {
    let text =
        "; RUN: opt -load-pass-plugin=%S/a.so -load-pass-plugin b.so -info-output-file - < %s";
    let script = LitScript::parse(text, Path::new("tests/t.ll"), &LlvmFeatures::default());
    let invocation = &script.invocations[0];
    let plugins = Vec::from_iter(invocation.plugins.iter().map(|it| &it.path));
    assert_eq!(plugins, [Path::new("tests/a.so"), Path::new("tests/b.so")]);
    assert_eq!(invocation.flag_texts(), ["-info-output-file", "-"]);
}

#[test]
fn unmet_conditions() {
    let text = "; RUN: opt %s\n; REQUIRES: asserts, x86-registered-target && !system-windows\n\
                ; UNSUPPORTED: target={{x86.*}}, target={{arm.*}}\n";
    let unmet = Vec::from_iter(
        script(text)
            .unmet_conditions
            .into_iter()
            .map(|it| it.condition.text),
    );
    assert_eq!(unmet, ["asserts", "target={{x86.*}}"]);
}

#[test]
fn a_file_has_directives_comments_and_trailing_commas() {
    let text = "# Top.\r\n@input a b.ll # why\n@option -x='1 #2' -y\nfunction( # open\n  gvn< pre;\n no-memdep >,\n),\n";
    let file = PipelineFile::parse(text, Path::new("/d/p.pipeline"));
    assert_eq!(
        Vec::from_iter(file.comments.iter().map(|it| it.text(text))),
        ["# Top.", "# why", "# open"]
    );
    assert_eq!(file.invocation.pipeline.errors, []);
    expect![[r#"/d/a b.ll > [function(gvn<pre;no-memdep>)] ["-x=1 #2", "-y"]"#]]
        .assert_eq(&describe(&file.invocation, text));
}

#[test]
fn all_syntax_errors_are_found_at_once() {
    use PipelineErrorKind::*;
    let pipeline = Pipeline::parse_str("a b,, c<x,y>),f(d<e");
    let kinds = Vec::from_iter(pipeline.errors.iter().map(|it| it.kind));
    assert_eq!(
        kinds,
        [
            MissingComma,
            StrayComma,
            Space,
            CommaInParameters,
            StrayBracket,
            UnclosedBracket,
            UnclosedAngle
        ]
    );
    assert_eq!(pipeline.text, "a,b,c<x;y>,f(d<e>)");
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth| Pipeline::parse_str(&("f(".repeat(depth) + "p" + &")".repeat(depth)));
    assert_eq!(nested(MAX_DEPTH).errors, []);
    assert_eq!(nested(100_000).errors[0].kind, PipelineErrorKind::TooDeep);
}

fn soup() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "; RUN: ",
        "opt ",
        "-passes=",
        "-p ",
        "%s",
        "%t",
        "%{a}",
        "DEFINE: %{a} =",
        "%if ",
        "%{",
        "%}",
        "%else",
        "'",
        "\"",
        "\\",
        "\n",
        "\r",
        " ",
        "|",
        "FileCheck ",
        "<",
        ">",
        "(",
        ")",
        ",",
        ";",
        "#",
        "@input ",
        "@option ",
        "é",
        "gvn",
        "-D",
        "=",
        "2>&1",
        "not ",
        "REQUIRES:",
        "\u{feff}",
        "\u{a0}",
    ];
    prop::collection::vec(prop::sample::select(PIECES), 0..30).prop_map(|it| it.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn spans_lie_in_the_text(soup in soup()) {
        let text = format!("; RUN: opt -passes={soup}");
        let file = PipelineFile::parse(&soup, Path::new("p.pipeline")).invocation;
        let invocations = script(&text).invocations.into_iter().map(|it| (it, &text));
        for (invocation, text) in invocations.chain([(file, &soup)]) {
            let pipeline = &invocation.pipeline;
            let mut spans: Vec<Span> = vec![invocation.span, invocation.anchor, pipeline.span];
            spans.extend(invocation.flags.iter().map(|it| it.span));
            spans.extend(pipeline.elements.iter().flat_map(|it| [it.span, it.name_span, it.full_span]));
            spans.extend(pipeline.errors.iter().flat_map(|it| [it.span, it.fix_at]));
            for span in spans {
                prop_assert!(text.get(span.range()).is_some(), "{span:?} in {text:?}");
            }
        }
    }
}
