//! Tests the refactorings of a pipeline, none of which may change the IR that it gives.

use std::process::Command;

use expect_test::expect;

use super::{IR, arguments_of, test_with};
use crate::harness::modules::with_run_line;
use crate::harness::{Editor, Llvm, ProgramOutput, Project};

/// Returns the RUN line's arguments after an action, and asserts that `opt`'s output is unchanged.
fn rewritten(arguments: &str, at: &str, title: &str) -> String {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open("t.ll", &test_with(arguments));
    editor.run_action("t.ll", at, title);
    let after = arguments_of(editor.text("t.ll"));
    let [old, new] = [arguments, after].map(|it| {
        let words = shlex::split(it).unwrap();
        project
            .llvm
            .opt(&Vec::from_iter(words.iter().map(String::as_str)), IR)
    });
    assert_eq!(old, new, "{after}");
    after.to_owned()
}

#[test]
fn making_the_nesting_explicit() {
    let cases = [
        "-passes=sroa,indvars,gvn",
        "-passes=globaldce,inline,sroa",
        "-passes=licm,indvars",
    ];
    let results = cases.map(|it| rewritten(it, "-passes", "Make the nesting explicit"));
    expect![[r#"
        -passes='function(sroa,loop(indvars),gvn)'
        -passes='globaldce,cgscc(inline),function(sroa)'
        -passes='function(loop-mssa(licm,indvars))'"#]]
    .assert_eq(&results.join("\n"));
}

#[test]
fn removing_the_passes_that_change_nothing() {
    let cases = [
        "-passes='dce,mem2reg,loop(loop-deletion),loop-mssa(licm),verify'",
        "-passes=dce,loop-reduce,mem2reg",
    ];
    let results = cases.map(|it| rewritten(it, "-passes", "Remove the"));
    expect![[r#"
        -passes='mem2reg,loop-mssa(licm),verify'
        -passes=mem2reg"#]]
    .assert_eq(&results.join("\n"));
}

#[test]
fn comments_and_directives_keep_their_meaning() {
    let project = Project::new();
    project.write("p.ll", IR);
    let mut editor = Editor::start(&project);
    editor.open(
        "p.pipeline",
        "mem2reg,\ndce, # Tidy up.\n@option -unroll-count=2\n",
    );
    editor.run_action("p.pipeline", "dce", "Remove the pass");
    editor.run_action("p.pipeline", "mem2reg", "Make the nesting explicit");
    assert_eq!(
        editor.text("p.pipeline"),
        "function(mem2reg)\n# Tidy up.\n@option -unroll-count=2\n"
    );
}

#[test]
fn expanding_a_level_in_a_run_line() {
    assert!(
        rewritten("-O1", "-O1", "Expand `default<O1>`")
            .contains("loop-mssa(licm<allowspeculation>)")
    );
}

#[test]
fn expanding_a_level_in_a_file_gives_a_pipeline_that_runs_alike() {
    let project = Project::new();
    project.write("p.ll", IR);
    project.write("p.pipeline", "# Keep me.\ndefault<O2>\n");
    let before = project.run(&["run", "p.pipeline"]).success();
    let mut editor = Editor::start(&project);
    editor.open("p.pipeline", &project.read("p.pipeline"));
    editor.run_action("p.pipeline", "default", "Expand");
    let text = editor.text("p.pipeline");
    assert!(
        text.starts_with("# Keep me.\n") && text.contains("\n      sroa<modify-cfg>,\n"),
        "{text}"
    );
    project.write("p.pipeline", text);
    assert_eq!(project.run(&["run", "p.pipeline"]).success(), before);
}

/// `@callee` costs more than the threshold for inlining at `O2`, and less than the one at `O3`.
fn costly_call() -> String {
    let stores = "  store volatile i32 0, ptr %p\n".repeat(55);
    format!(
        "define void @callee(ptr %p) {{\n{stores}  ret void\n}}\n\
         define void @caller(ptr %p) {{\n  call void @callee(ptr %p)\n  ret void\n}}\n"
    )
}

/// At `O0` the alias inlines without lifetime markers, which `always-inline` cannot be told to do.
const ALWAYS_INLINED: &str = "\
define void @callee() alwaysinline {
  %slot = alloca i32
  store volatile i32 0, ptr %slot
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
";

/// Whether the expansion is offered. If it is, `opt` must give the same IR for it.
fn expands(editor: &mut Editor, llvm: Llvm, alias: &str, ir: &str) -> bool {
    editor.open("t.ll", &with_run_line(&format!("-passes='{alias}'"), ir));
    let mut actions = editor.actions("t.ll", alias).into_iter();
    let is_offered = actions.any(|it| it["title"].as_str().unwrap().starts_with("Expand"));
    if is_offered {
        editor.run_action("t.ll", alias, "Expand");
        let words = shlex::split(arguments_of(editor.text("t.ll"))).unwrap();
        assert_eq!(
            llvm.opt(&[&words[0]], ir),
            llvm.opt(&[&format!("-passes={alias}")], ir),
            "{alias}"
        );
    }
    editor.close("t.ll");
    is_offered
}

#[test]
fn an_alias_is_expanded_only_where_its_passes_give_the_same_ir() {
    let ir = IR.to_owned() + &costly_call();
    for llvm in Llvm::ALL {
        let project = Project::with(llvm);
        let mut editor = Editor::start(&project);
        for kind in [
            "default",
            "thinlto-pre-link",
            "thinlto",
            "lto-pre-link",
            "lto",
        ] {
            let alias = format!("{kind}<O2>");
            assert!(expands(&mut editor, llvm, &alias, &ir), "{alias}");
        }
        for alias in ["default<O3>", "default<Os>", "default<Oz>", "lto<O3>"] {
            assert!(!expands(&mut editor, llvm, alias, &ir), "{alias}");
        }
        assert!(expands(&mut editor, llvm, "default<O0>", &ir));
        assert!(!expands(&mut editor, llvm, "default<O0>", ALWAYS_INLINED));
    }
}

#[test]
fn moving_a_run_line_to_a_file() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open(
        "t.ll",
        &test_with("-passes='function(sroa,loop(indvars))' -mtriple x86_64 -unroll-count=2"),
    );
    editor.run_action("t.ll", "sroa", "Move the pipeline to t.pipeline");
    assert_eq!(editor.text("t.ll"), IR);
    expect![[r#"
        @input t.ll
        @option -mtriple x86_64
        @option -unroll-count=2

        function(
          sroa,
          loop(indvars),
        )
    "#]]
    .assert_eq(&project.read("t.pipeline"));
    editor.open("t.pipeline", &project.read("t.pipeline"));
    assert_eq!(editor.rendered_diagnostics("t.pipeline"), "");
}

#[test]
fn the_copied_command_gives_what_passlens_gives() {
    let project = Project::new();
    let test = format!(
        "; RUN: opt -passes=mem2reg < %s | opt -passes='loop-mssa(licm),gvn<pre>' -mtriple=x86_64\n{IR}"
    );
    project.write("it's here/t.ll", &test);
    let mut editor = Editor::start(&project);
    editor.open("it's here/t.ll", &test);
    let actions = editor.actions("it's here/t.ll", "licm");
    let commands = actions.iter().filter(|it| {
        it["title"]
            .as_str()
            .unwrap()
            .starts_with("Copy as opt command")
    });
    let commands =
        Vec::from_iter(commands.map(|it| it["command"]["arguments"][0]["text"].as_str().unwrap()));
    assert!(
        commands[1].contains(" -passes='loop-mssa(licm)' "),
        "{commands:?}"
    );

    let bindir = ProgramOutput::of(Command::new(project.llvm.config()).arg("--bindir")).success();
    let path = format!("{}:{}", bindir.trim(), std::env::var("PATH").unwrap());
    let copied = ProgramOutput::of(
        Command::new("sh")
            .args(["-c", commands[0]])
            .env("PATH", path),
    );
    assert_eq!(
        copied.success(),
        project.run(&["run", "it's here/t.ll"]).success()
    );
}
