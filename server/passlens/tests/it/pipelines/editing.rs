//! Tests completion, hovers, inlay hints and the outline of a pipeline.

use expect_test::expect;
use passlens_ide::pipeline::{describe_analysis, describe_pass};
use passlens_syntax::pipeline::Pipeline;
use serde_json::{Value, json};

use super::{IR, test_with};
use crate::harness::{Editor, Llvm, ProgramOutput, Project};

/// Returns the labels that are offered at the `|` of `text`.
pub(super) fn completions(editor: &mut Editor, name: &str, text: &str) -> Vec<String> {
    editor.open(name, &text.replace('|', ""));
    editor.diagnostics(name);
    let answer = editor.request("textDocument/completion", editor.at(name, text));
    editor.close(name);
    let items = answer
        .as_array()
        .or(answer["items"].as_array())
        .cloned()
        .unwrap_or_default();
    items
        .iter()
        .map(|it| it["label"].as_str().unwrap().to_owned())
        .collect()
}

/// Returns the open file with its inlay hints between `«` and `»`.
fn with_hints(editor: &mut Editor, name: &str) -> String {
    editor.diagnostics(name);
    let mut params = editor.document(name);
    let mut buffer = editor.buffer(name).clone();
    params["range"] = buffer.range(0..buffer.text.len());
    let hints = editor.request("textDocument/inlayHint", params);
    let edit = |it: &Value| json!({"range": {"start": it["position"], "end": it["position"]}, "newText": format!("«{}»", it["label"].as_str().unwrap())});
    buffer.apply(&hints.as_array().unwrap().iter().map(edit).collect());
    buffer.text
}

#[test]
fn completion_fits_the_level() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let cases: &[(&str, &[&str], &[&str])] = &[
        (
            "|",
            &["globaldce", "inline", "sroa", "licm", "function"],
            &["machine-sink"],
        ),
        (
            "function(|)",
            &["sroa", "loop-mssa", "loop-mssa(licm)"],
            &["inline", "globaldce", "cgscc"],
        ),
        ("sroa,\n  gv|", &["gvn"], &["globaldce"]),
        (
            "function(loop-mssa(indvars,|",
            &["licm", "loop-interchange"],
            &["sroa", "loop-mssa"],
        ),
        ("cgscc(|)", &["inline", "devirt"], &["globaldce"]),
        ("gvn<no-pre;|>", &["memdep"], &["pre", "no-pre", "sroa"]),
        ("function(require<|>)", &["domtree"], &["callgraph", "ddg"]),
        ("print<mem|", &["memoryssa"], &["aa"]),
        ("@|", &["@input"], &["sroa"]),
        ("@option -unroll|\nsroa", &["unroll-count"], &["sroa<>"]),
        ("@option -aa-pipeline=tbaa,|", &["basic-aa"], &["domtree"]),
        ("# |\nsroa", &[], &["sroa"]),
        ("; RUN: opt -passes=| %s", &["sroa"], &[]),
        ("; RUN: opt -passes='loop(|", &["indvars"], &["sroa"]),
        ("; RUN: opt %s \\\n; RUN: -|", &["passes", "mtriple"], &[]),
        ("; RUN: lli -|", &[], &["mtriple"]),
    ];
    for (text, wanted, unwanted) in cases {
        let name = if text.starts_with(';') {
            "t.ll"
        } else {
            "p.pipeline"
        };
        let labels = completions(&mut editor, name, text);
        let has = |it: &&str| labels.iter().any(|label| label == it);
        assert!(
            wanted.iter().all(has) && !unwanted.iter().any(has),
            "{text}: {labels:?}"
        );
    }
}

#[test]
fn hovers_say_what_each_name_is() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open(
        "p.pipeline",
        "@option -unroll-count=2\nfunction(require<loops>, loop-mssa(licm, loop-flatten))",
    );
    let hovers = [
        "unroll-count",
        "function",
        "require",
        "loop-mssa",
        "licm",
        "loop-flatten",
    ]
    .map(|it| editor.hover("p.pipeline", it).replace("  \n", "\n"));
    expect![[r#"
        **-unroll-count** · flag
        Use this unroll count for all loops including those with unroll\_count pragma values, for testing purposes
        =====
        **function** · adaptor from module to function passes
        Runs its passes on each function that has a body, finishing one function before the next.

        ---

        Parameters: `eager-inv`, `no-rerun`
        =====
        **require\<loops\>** · function analysis · `LoopAnalysis`
        Finds the natural loops, with their blocks and nesting. `require` computes this analysis unless it is cached.
        =====
        **loop-mssa** · adaptor from function to loop passes
        Runs its passes on each loop as `loop` does, and gives them MemorySSA, which each of them must preserve.
        =====
        **licm** · loop pass · `LICMPass`
        Hoists what does not change out of a loop, sinks what only its exits need, and keeps memory locations in registers.

        ---

        Parameters: `[no-]allowspeculation`
        =====
        **loop-flatten** · loop-nest pass · `LoopFlattenPass`
        Turns two perfectly nested loops into one that counts to the product of their trip counts."#]].assert_eq(&hovers.join("\n=====\n"));
}

#[test]
fn the_passes_that_matter_and_all_analyses_are_described() {
    for llvm in Llvm::ALL {
        let mut missing = Vec::new();
        let expanded = llvm.opt(&["-O3", "-print-pipeline-passes", "-disable-output"], "");
        for element in &Pipeline::parse_str(expanded.trim()).elements {
            missing.extend(
                describe_pass(element.name())
                    .is_none()
                    .then(|| element.text.clone()),
            );
        }
        let listing = ProgramOutput::of(llvm.tool("opt").arg("-print-passes")).success();
        let mut heading = "";
        for line in listing.lines().take_while(|it| !it.starts_with("Machine")) {
            let is_described = match line.strip_prefix("  ") {
                None => {
                    heading = line;
                    true
                }
                Some(name) if heading.contains("analyses") => describe_analysis(name).is_some(),
                Some(name) => {
                    !heading.starts_with("Loop")
                        || describe_pass(name.split('<').next().unwrap()).is_some()
                }
            };
            missing.extend((!is_described).then(|| line.to_owned()));
        }
        assert_eq!(missing, Vec::<String>::new());
    }
}

#[test]
fn hints_show_what_llvm_adds_and_what_each_pass_did() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let lines = [
        "-passes='mem2reg,dce,loop-mssa(licm),indvars'",
        "-passes=licm",
        "-O1",
        "-loop-reduce",
    ]
    .map(|arguments| {
        editor.open("t.ll", &test_with(arguments));
        let line = with_hints(&mut editor, "t.ll")
            .lines()
            .next()
            .unwrap()
            .to_owned();
        editor.close("t.ll");
        line
    });
    expect![[r#"
        ; RUN: opt -passes='«function(»mem2reg«-3 instructions»,dce«no change»,loop-mssa(«loop-simplify, lcssa,»licm«changed»),«loop(»«loop-simplify, lcssa,»indvars«changed»«)»«)»' -S %s
        ; RUN: opt -passes=«function(loop-mssa(»«loop-simplify, lcssa,»licm«changed»«))» -S %s
        ; RUN: opt -O1«-2 instructions» -S %s
        ; RUN: opt «+5 implicit»-loop-reduce«no change» -S %s"#]].assert_eq(&lines.join("\n"));
}

#[test]
fn a_pipeline_file_has_an_outline_folds_tokens_and_links() {
    let project = Project::new();
    project.write("in put.ll", IR);
    let mut editor = Editor::start(&project);
    editor.open(
        "p.pipeline",
        "# One.\n# Two.\n@input in put.ll\nfunction(\n  gvn<pre>,\n  loop(indvars),\n)\n",
    );
    let mut ask = |method: &str| {
        editor.request(
            &format!("textDocument/{method}"),
            editor.document("p.pipeline"),
        )
    };

    let symbols = ask("documentSymbol");
    assert_eq!(symbols[1]["children"][0]["name"], "gvn");
    assert_eq!(symbols[1]["children"][1]["children"][0]["name"], "indvars");
    let folds = ask("foldingRange");
    assert_eq!(
        Vec::from_iter(folds.as_array().unwrap().iter().map(|it| &it["startLine"])),
        [3, 0]
    );
    let tokens = ask("semanticTokens/full");
    let lengths = tokens["data"]
        .as_array()
        .unwrap()
        .chunks(5)
        .map(|it| &it[2]);
    assert_eq!(Vec::from_iter(lengths), [6, 6, 6, 9, 8, 3, 3, 4, 7]);
    assert_eq!(ask("documentLink")[0]["target"], editor.uri("in put.ll"));
}

#[test]
fn the_path_of_an_input_or_a_plugin_is_completed() {
    let project = Project::new();
    for name in ["a.ll", "notes.txt", "mine.so", ".old.ll", "sub/b c.ir"] {
        project.write(name, "");
    }
    let mut editor = Editor::start(&project);
    for (text, expected) in [
        ("@input |", "a.ll, sub"),
        ("@input su|\ngvn", "a.ll, sub"),
        ("@input .|", ".old.ll, a.ll, sub"),
        ("@input \"sub/b |\"", "b c.ir"),
        ("@input missing/|", ""),
        ("@input a.ll # |", ""),
        ("@plugin ./|", "mine.so, sub"),
    ] {
        let mut labels = completions(&mut editor, "p.pipeline", text);
        labels.sort();
        assert_eq!(labels.join(", "), expected, "{text}");
    }
}
