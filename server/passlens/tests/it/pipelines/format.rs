//! Tests `passlens fmt`, and formatting in the editor.

use expect_test::expect;
use passlens_syntax::pipeline_file::PipelineFile;

use crate::harness::{Editor, Project};

const UNTIDY: &str = "

# Head.
@input   a.ll   # why


globaldce , function( # open
sroa,gvn< pre >, # after
   # alone

loop-mssa(loop-rotate,licm),loop(indvars,)
# last
) # closed
,cgscc(inline),
";

#[test]
fn the_editor_and_the_command_lay_out_alike() {
    let project = Project::new();
    project.write("p.pipeline", UNTIDY);
    project.run(&["fmt", "p.pipeline"]).success();
    expect![[r#"
        # Head.
        @input a.ll # why

        globaldce,
        function( # open
          sroa,
          gvn<pre>, # after
          # alone

          loop-mssa(loop-rotate, licm),
          loop(
            indvars,
          ),
          # last
        ), # closed
        cgscc(inline)
    "#]]
    .assert_eq(&project.read("p.pipeline"));
    project.run(&["fmt", "--check", "p.pipeline"]).success();

    let mut editor = Editor::start(&project);
    editor.open("p.pipeline", UNTIDY);
    let mut params = editor.document("p.pipeline");
    params["options"] = serde_json::json!({"tabSize": 2, "insertSpaces": true});
    let edits = editor.request("textDocument/formatting", params);
    editor.edit("p.pipeline", &edits);
    assert_eq!(editor.text("p.pipeline"), project.read("p.pipeline"));
}

#[test]
fn what_opt_prints_becomes_readable_and_stays_the_same_pipeline() {
    let project = Project::new();
    let printed = project
        .llvm
        .opt(&["-O3", "-print-pipeline-passes", "-disable-output"], "");
    let path = project.write("p.pipeline", &printed);
    project.run(&["fmt", "p.pipeline"]).success();
    let text = project.read("p.pipeline");
    assert!(text.lines().all(|it| it.len() <= 80), "{text}");
    assert_eq!(
        PipelineFile::parse(&text, &path).invocation.pipeline.text,
        printed.trim()
    );
    project.run(&["fmt", "--check", "p.pipeline"]).success();
}

#[test]
fn nothing_is_written_on_a_check_or_after_an_error() {
    let project = Project::new();
    let cases = [
        ("a.pipeline", "sroa,gvn", "--check", 1),
        ("b.pipeline", "function(sroa,gvn", "--", 1),
        ("c.ll", "sroa,gvn", "--", 2),
    ];
    let reports = cases.map(|(name, text, flag, status)| {
        project.write(name, text);
        let ran = project.run(&["fmt", flag, name]);
        assert_eq!(
            (ran.status, project.read(name).as_str()),
            (Some(status), text)
        );
        ran.stdout + &ran.stderr
    });
    expect![[r#"
        --- a.pipeline
        +++ a.pipeline
        @@ -1 +1,2 @@
        -sroa,gvn
        \ No newline at end of file
        +sroa,
        +gvn
        error: b.pipeline:1:9: This `(` is never closed
        error: c.ll: only .pipeline files can be formatted
    "#]]
    .assert_eq(&reports.concat());
}

#[test]
fn line_ends_and_the_byte_order_mark_stay() {
    let project = Project::new();
    project.write("p.pipeline", "\u{feff}# é\r\nsroa,gvn");
    project.run(&["fmt", "p.pipeline"]).success();
    assert_eq!(
        project.read("p.pipeline"),
        "\u{feff}# é\r\nsroa,\r\ngvn\r\n"
    );
}
