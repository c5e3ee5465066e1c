//! Tests that after any edits, a server gives the same results as a fresh server on the final text.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::harness::modules::{FUSION, padded_to_large};
use crate::harness::{Editor, Project};

/// `<<a|b|c>>` is a place that an edit gives one of those texts. What `@caller` becomes depends on
/// nearly all the others.
const MODULE: &str = r#"; RUN: opt -passes='<<function(sroa)|function(loop-fusion)|cgscc(inline)>>,<<ipsccp|function(instcombine)|globalopt>>,function(<<gvn|loop-mssa(licm)|early-cse,dce|gvm>>)' <<|-opt-bisect-limit=3|-inline-threshold=-99>> -S %s
<<|; a comment|
>>
target datalayout = "<<e|E|e-p:32:32>>"
%pair = type { <<i32|i64|[3 x i8]>>, i32 }
@limit = <<constant|global|internal global>> i32 <<1|0|256>>
define <<|internal>> i32 @callee(i32 %x) #0 {
  <<|store i32 %x, ptr @limit|%dead = mul i32 %x, 3>>
  ret i32 <<%x|7|%x ; same>>
}
<<|define void @extra() { ret void }|declare void @extra()>>
define i32 @caller(ptr %p, i1 %c) {
entry:
  %field = getelementptr %pair, ptr %p, i32 0, i32 1
  %fourth = getelementptr i8, ptr %p, i32 4
  store i32 5, ptr %fourth
  br label %loop
loop:
  %low = load i8, ptr @limit
  %seen = load i32, ptr %field, !range !0
  %got = call i32 @callee(i32 <<%seen|1|%seen|%seen|2|%sum|%nowhere|oops>>)
  %wide = zext i8 %low to i32
  %sum = add i32 %got, %wide
  %small = icmp ult i32 %seen, 10
  br i1 <<%small|%c>>, label %loop, label %exit
exit:
  ret i32 <<0|%sum>>
}
FUSION
attributes #0 = { <<nounwind|noinline|noinline optnone|nounwind willreturn memory(none)>> }
!0 = !{i32 0, i32 <<10|100>>}
"#;

const PIPELINE: &str = "@input a.ll
<<|@option -opt-bisect-limit=5|# a comment>>
<<function(require<domtree>, sroa)|default<O1>|function(loop(indvars))>>,
<<cgscc(function-attrs)|require<globals-aa>|function(loop-fusion)>>,
function(<<gvn|simplifycfg, adce|loop(licm)>>),
<<|globaldce|function(instcombine)>>";

const NAMES: [&str; 2] = ["a.ll", "a.pipeline"];

/// Returns the module and the pipeline, with one choice for each place.
fn texts(choices: &[usize], is_large: bool) -> [String; 2] {
    let mut choices = choices.iter();
    let [module, pipeline] = [MODULE, PIPELINE].map(|template| {
        let mut parts = template.split("<<");
        let mut text = parts.next().unwrap().to_owned();
        for (part, choice) in parts.zip(&mut choices) {
            let (options, rest) = part.rsplit_once(">>").unwrap();
            text += options.split('|').cycle().nth(*choice).unwrap();
            text += rest;
        }
        text
    });
    let module = module.replace("FUSION", FUSION.split_once('\n').unwrap().1);
    [
        if is_large {
            padded_to_large(&module)
        } else {
            module
        },
        pipeline,
    ]
}

/// Replaces each choice that is an error by a valid one.
fn repair(text: String) -> String {
    let repairs = [
        ("gvm", "gvn"),
        ("(i32 %sum)", "(i32 1)"),
        ("%nowhere", "1"),
        ("oops", "1"),
    ];
    repairs
        .iter()
        .fold(text, |text, (wrong, right)| text.replace(wrong, right))
}

fn places() -> usize {
    MODULE.matches("<<").count() + PIPELINE.matches("<<").count()
}

fn open(project: &Project, texts: &[String; 2]) -> Editor {
    let mut editor = Editor::start(project);
    for (name, text) in NAMES.iter().zip(texts) {
        editor.open(name, text);
    }
    editor
}

/// Waits for the results of both files. A change of its input does not give the pipeline a new
/// version to wait for, so it is edited first.
fn settle(editor: &mut Editor) {
    editor.replace("a.pipeline", "@input", "@input");
    for name in NAMES {
        editor.diagnostics(name);
    }
}

/// What a user sees of one file, without the times.
#[derive(Debug, Default, PartialEq)]
struct Observation {
    diagnostics: String,
    hovers: String,
    trace: Vec<Value>,
}

fn observe(editor: &mut Editor, name: &str) -> Observation {
    let mut seen = Observation {
        diagnostics: editor.rendered_diagnostics(name),
        ..Observation::default()
    };
    let text = editor.text(name).to_owned();
    let end = text.find(" -S %s").unwrap_or(text.len());
    for (at, _) in text[..end].match_indices(['\'', '(', ',', '\n']) {
        let mut params = editor.document(name);
        params["position"] = editor.buffer(name).position(text.len().min(at + 2));
        let hover = editor.request("textDocument/hover", params);
        let words = Vec::from_iter(hover["contents"]["value"].as_str().unwrap_or("").split(' '));
        let is_unit = |word: &str| {
            ["µs", "ms", "s"].contains(&word.split(|it: char| !it.is_alphabetic()).next().unwrap())
        };
        let timeless = words
            .windows(2)
            .filter(|it| !it.iter().any(|word| is_unit(word)));
        seen.hovers.extend(timeless.flat_map(|it| [it[0], " "]));
    }
    let mut pending = vec![Value::Null];
    while let Some(id) = pending.pop() {
        let target = json!({"target": {"uri": editor.uri(name), "pipeline": 0}, "id": id});
        for node in editor
            .request("passlens/tree", target)
            .as_array_mut()
            .unwrap()
        {
            pending.extend((node["hasChildren"] == true).then(|| node["id"].clone()));
            node["nanos"].take();
            seen.trace.push(node.take());
        }
    }
    seen
}

fn set_texts(editor: &mut Editor, texts: [String; 2]) {
    for (name, text) in NAMES.into_iter().zip(texts) {
        let range = editor.buffer(name).range(0..editor.text(name).len());
        editor.edit(name, &json!([{"range": range, "newText": text}]));
    }
}

/// Asserts that a fresh server shows the same for both files, and returns what both show.
fn compare_with_fresh(project: &Project, editor: &mut Editor) -> [Observation; 2] {
    settle(editor);
    let mut fresh = open(project, &NAMES.map(|it| editor.text(it).to_owned()));
    NAMES.map(|name| {
        let seen = observe(editor, name);
        assert_eq!(seen, observe(&mut fresh, name), "{name}");
        seen
    })
}

proptest! {
    #![proptest_config(Config {
        cases: std::env::var("PROPTEST_CASES").map_or(12, |it| it.parse().unwrap()).max(1),
        rng_seed: RngSeed::Fixed(5),
        max_shrink_iters: 40,
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn edits_end_where_a_fresh_server_starts(
        is_large in proptest::bool::weighted(0.75),
        // Each edit has a place, a choice for it, and whether the user first waits for the results.
        edits in vec((0..places(), 0..24usize, proptest::bool::weighted(0.6)), 4..24),
    ) {
        let project = Project::new();
        let mut choices = vec![0; places()];
        let mut editor = open(&project, &texts(&choices, is_large));
        for (place, choice, waits) in edits {
            if waits {
                settle(&mut editor);
            }
            choices[place] = choice;
            set_texts(&mut editor, texts(&choices, is_large));
        }
        let mut seen = compare_with_fresh(&project, &mut editor);
        // No pass runs on a text with an error, so that is repaired and compared again.
        let edited = texts(&choices, is_large);
        let repaired = edited.clone().map(repair);
        if repaired != edited {
            set_texts(&mut editor, repaired);
            seen = compare_with_fresh(&project, &mut editor);
        }
        for it in seen {
            prop_assert!(!it.hovers.is_empty() && it.trace.len() >= 3, "{it:#?}");
        }
    }
}
