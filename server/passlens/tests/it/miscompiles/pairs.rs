//! Tests the comparison of `@src` with `@tgt`.

use std::fs;

use expect_test::expect;
use serde_json::json;

use super::{miscompiles, with_marks};
use crate::harness::{Editor, Llvm, ProgramOutput, Project, first_line, repository};

const WRONG: &str = include_str!("wrong.ll");
const RIGHT: &str = include_str!("right.ll");

fn targets(text: &str) -> Vec<&str> {
    let headers = text.lines().filter(|it| it.starts_with("define"));
    let names = headers.filter_map(|it| it[it.find("@tgt")?..].split('(').next());
    names.collect()
}

fn sample() -> String {
    fs::read_to_string(repository("samples/wrong-fold.ir")).unwrap()
}

#[test]
fn each_wrong_pair_gets_a_witness() {
    for llvm in [Llvm::V19, Llvm::V22, Llvm::V23, Llvm::Assertions] {
        let project = Project::with(llvm);
        project.write("a.ll", WRONG);
        let found = project.check(&["a.ll"]);
        let errors = found.iter().filter(|it| it["code"] == "miscompile");
        let named = errors.map(|it| first_line(it, "message").split(' ').next().unwrap());
        assert_eq!(Vec::from_iter(named), targets(WRONG), "{llvm:?} {found:#?}");
    }
}

#[test]
fn each_right_pair_is_compared_and_gets_none() {
    for llvm in [Llvm::V19, Llvm::V22, Llvm::V23, Llvm::Assertions] {
        let project = Project::with(llvm);
        project.write("a.ll", RIGHT);
        let ran = project.run(&["check", "a.ll"]);
        let compared = format!("Compared {} pairs", targets(RIGHT).len());
        assert!(ran.stderr.contains(&compared), "{llvm:?} {ran:#?}");
        assert_eq!(ran.success(), "", "{llvm:?}");
    }
}

#[test]
fn each_kind_of_difference_has_its_sentence() {
    let project = Project::new();
    project.write("a.ll", WRONG);
    let found = project.check(&["a.ll"]);
    let kinds = [
        "_alias ",
        "_argument ",
        "_call_dropped ",
        "_division ",
        "_escaped ",
        "_store ",
    ];
    let messages = found.iter().map(|it| it["message"].as_str().unwrap());
    let chosen = messages.filter(|it| kinds.iter().any(|kind| it.contains(kind)));
    expect![[r#"
        @tgt_division is not a refinement of @src_division: for %x = 0 and %y = 0 @src_division returned 0, but @tgt_division divides by zero
        @tgt_store is not a refinement of @src_store: for %p = @object1 the bytes at offset 0 of @object1 are 0x02 0x01 in @src_store and 0x01 0x02 in @tgt_store
        @tgt_alias is not a refinement of @src_alias: for %p = @object1 and %q = @object1 the result is 2 in @src_alias and 1 in @tgt_alias
        @tgt_argument is not a refinement of @src_argument: for %x = 1 argument 1 of @use is 1 in @src_argument and 0 in @tgt_argument
        @tgt_call_dropped is not a refinement of @src_call_dropped: call 1 goes to @effect in @src_call_dropped and nothing in @tgt_call_dropped
        @tgt_escaped is not a refinement of @src_escaped: the result is 0 in @src_escaped and 1 in @tgt_escaped
        The rest of the input:
          after call 1 (@use_pointer), a local object holds i8 0 at 0
    "#]].assert_eq(&String::from_iter(chosen.map(|it| format!("{it}\n"))));
}

#[test]
fn the_json_has_a_witness_that_llvm_can_read_and_no_pass() {
    let project = Project::new();
    project.write("a.ll", sample());
    let found = project.check(&["a.ll"]);
    assert_eq!(found[0]["pass"], json!(null));
    let witness = json!({
        "function": "@src",
        "arguments": ["i8 -128"],
        "circumstances": [],
        "before": "127",
        "after": "poison",
    });
    assert_eq!(found[0]["witness"], witness);

    project.write("a.ll", WRONG);
    let found = project.check(&["a.ll"]);
    let arguments = found
        .iter()
        .flat_map(|it| it["witness"]["arguments"].as_array().unwrap());
    let arguments = Vec::from_iter(arguments.map(|it| it.as_str().unwrap()));
    let objects = (1..9).map(|it| format!("@object{it} = external global i8\n"));
    let call = format!("call void (...) @use({})", arguments.join(", "));
    let module = format!(
        "{}@shared = external global i8\ndeclare void @use(...)\n\
         define void @f() {{\n{call}\nret void\n}}",
        String::from_iter(objects)
    );
    project.llvm.opt(&["-passes=verify"], &module);
}

#[test]
fn the_sample_is_compared_on_each_edit_and_its_lens_shows_the_values() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open("a.ir", &sample());
    expect![[r#"
        error[miscompile] 15 `@tgt`: @tgt is not a refinement of @src: for %x = -128 the result is 127 in @src and poison in @tgt
          -> 17 `%clamped = call i8 @llvm.umin.i8(i8 %size, i8 127)`: = poison, and here the two sides part
    "#]].assert_eq(&editor.rendered_diagnostics("a.ir"));
    editor.click_lens(
        "a.ir",
        "✗ Against @src: wrong for %x = -128: 127 became poison",
    );
    let diff = editor.next("passlens/showDiff");
    expect![[r#"
        define i8 @src(i8 %x) { ; %x = -128
          %negative = icmp slt i8 %x, 0 ; = true
          %negated = call i8 @llvm.ssub.sat.i8(i8 0, i8 %x) ; = 127
          %clamped = select i1 %negative, i8 %negated, i8 %x ; = 127
          ret i8 %clamped
        }
        define i8 @tgt(i8 %x) { ; %x = -128
          %size = call i8 @llvm.abs.i8(i8 %x, i1 true) ; = poison
          %clamped = call i8 @llvm.umin.i8(i8 %size, i8 127) ; = poison, and here the two sides part
          ret i8 %clamped
        }
    "#]]
    .assert_eq(&(with_marks(&diff["before"]) + &with_marks(&diff["after"])));

    editor.replace("a.ir", "i1 true", "i1 false");
    assert_eq!(editor.rendered_diagnostics("a.ir"), "");
    let lenses = editor.lenses("a.ir");
    let mut titles = lenses.iter().map(|it| it["title"].as_str().unwrap());
    let answer = titles.find(|it| it.contains("Against")).unwrap();
    assert!(
        answer.starts_with("Against @src: no difference found in "),
        "{answer}"
    );
}

#[test]
fn a_pair_that_cannot_be_compared_says_why() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let text = "define i8 @src(i8 %x) {\n ret i8 %x\n}\ndefine i8 @tgt(i16 %x) {\n ret i8 0\n}\n\
        define void @src_asm() {\n call void asm \"\", \"\"()\n ret void\n}\n\
        define void @tgt_asm() {\n unreachable\n}\n\
        define void @src_metadata(ptr %p) {\n load i8, ptr %p, !promise !{}\n ret void\n}\n\
        define void @tgt_metadata(ptr %p) {\n unreachable\n}\n\
        define void @src_loop() {\n br label %a\na:\n br label %a\n}\n\
        define void @tgt_loop() {\n unreachable\n}\n";
    editor.open("a.ll", text);
    expect![[r#"
        information[limit] 4 `@tgt`: @tgt is not checked, because the two functions have different types
        information[limit] 11 `@tgt_asm`: @tgt_asm is not checked, because the interpreter does not model inline assembly
        information[limit] 18 `@tgt_metadata`: @tgt_metadata is not checked, because the interpreter does not model the metadata `!promise`
        information[limit] 26 `@tgt_loop`: @tgt_loop is not checked, because it ran for too long on the inputs that were tried
    "#]].assert_eq(&editor.rendered_diagnostics("a.ll"));
}

#[test]
fn a_file_with_a_pipeline_or_with_errors_is_not_compared() {
    let project = Project::new();
    project.write(
        "a.ll",
        format!("; RUN: opt -passes=verify %s\n{}", sample()),
    );
    assert_eq!(project.check(&["a.ll"]), [] as [serde_json::Value; 0]);
    project.write("a.ll", sample().replace("i8 127", "i16 127"));
    let found = project.check(&["a.ll"]);
    assert!(
        found
            .iter()
            .all(|it| it["code"] != "miscompile" && it["code"] != "limit")
    );
    assert!(!found.is_empty());
}

/// These tests of Alive2 expect no error, although their transformations are wrong.
const UNMARKED: [&str; 5] = [
    "attrs/init-bb",
    "bugs/pr10067",
    "bugs/pr11390",
    "bugs/pr23599",
    "calls/nocapture",
];

#[test]
#[ignore = "needs the corpus: run `scripts/test CORPUS`"]
fn most_of_alive2s_wrong_pairs_get_a_witness_and_no_right_one_does() {
    let project = Project::new();
    let corpus = std::env::var_os("PASSLENS_CORPUS").unwrap();
    let archive = std::path::Path::new(&corpus).join("refinement-pairs.tar.xz");
    ProgramOutput::of(project.program("tar").arg("xf").arg(archive)).success();
    let listed = ProgramOutput::of(project.program("grep").args(["-rl", "ERROR:", "tests"]));
    let listed = listed.success();
    let wrong = Vec::from_iter(listed.lines());

    let found = miscompiles(project.check(&["tests"]));
    let mut files = Vec::from_iter(found.iter().map(|it| it["file"].as_str().unwrap()));
    files.dedup();
    let (caught, others): (Vec<&str>, Vec<&str>) = files.iter().partition(|it| wrong.contains(it));
    println!(
        "{} of {} wrong pairs have a witness",
        caught.len(),
        wrong.len()
    );
    assert!(wrong.len() > 100 && caught.len() * 100 >= wrong.len() * 90);
    assert_eq!(
        others,
        UNMARKED.map(|it| format!("tests/alive-tv/{it}.srctgt.ll"))
    );
}
