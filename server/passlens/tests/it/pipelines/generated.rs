//! Tests on random pipelines that passlens accepts what `opt` accepts, and that the quick fixes
//! lead to a valid pipeline.

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::errors::fixed_texts;
use super::{IR, arguments_of, test_with};
use crate::harness::{Editor, Llvm, ProgramOutput, Project};

/// The passes of one level, and its adaptors, each with the index of the level inside it.
type LevelElements = (&'static [&'static str], &'static [(&'static str, usize)]);

const LEVELS: [LevelElements; 4] = [
    (
        &["globaldce", "default<O0>", "require<callgraph>", "verify"],
        &[("module", 0), ("cgscc", 1), ("function<eager-inv>", 2)],
    ),
    (
        &["inline", "function-attrs", "invalidate<all>"],
        &[("devirt<2>", 1), ("function", 2)],
    ),
    (
        &["sroa", "gvn<no-pre>", "require<domtree>", "guard-widening"],
        &[("function", 2), ("loop", 3), ("loop-mssa", 3)],
    ),
    (
        &[
            "loop-deletion",
            "licm",
            "loop-interchange",
            "require<ddg>",
            "loop-rotate<no-header-duplication>",
        ],
        &[("loop", 3)],
    ),
];
const MISTAKES: &[&str] = &[
    "instcombin",
    "inlin",
    "licn",
    "zzz",
    "gvn<no-pree>",
    "dce<x>",
    "require<loop>",
    "default",
    "function",
    "loop()",
    " sroa",
    "sroa,",
    "gvn<pre,memdep>",
    "funtion(sroa)",
    "dce(sroa)",
];

/// Generates a pipeline that is mostly of one level, with an occasional misplaced pass or mistake.
fn pipeline(random: &mut impl FnMut(usize) -> usize, level: usize, depth: usize) -> String {
    let elements = (0..=random(3)).map(|_| {
        let (passes, adaptors) = LEVELS[if random(6) == 0 { random(4) } else { level }];
        match random(12) {
            0 => MISTAKES[random(MISTAKES.len())].to_owned(),
            1..4 if depth < 2 => {
                let (name, inner) = adaptors[random(adaptors.len())];
                format!("{name}({})", pipeline(random, inner, depth + 1))
            }
            _ => passes[random(passes.len())].to_owned(),
        }
    });
    elements.collect::<Vec<_>>().join(",")
}

/// Whether `opt` runs the test's RUN line to its end.
fn opt_accepts(project: &Project, test: &str) -> bool {
    let arguments = shlex::split(arguments_of(test)).unwrap();
    let mut opt = project.llvm.tool("opt");
    opt.args(arguments)
        .arg("-disable-output")
        .arg(project.path("input.ll"));
    ProgramOutput::of(opt.env("LLVM_DISABLE_SYMBOLIZATION", "1")).status == Some(0)
}

fn errors(editor: &mut Editor, test: &str) -> usize {
    editor.close("t.ll");
    editor.open("t.ll", test);
    editor
        .diagnostics("t.ll")
        .iter()
        .filter(|it| it["severity"] == 1)
        .count()
}

fn agree(llvm: Llvm, cases: usize) {
    let project = Project::with(llvm);
    project.write("input.ll", IR);
    let mut editor = Editor::start(&project);
    let mut runner = TestRunner::deterministic();
    let mut random = |below: usize| (0..below).new_tree(&mut runner).unwrap().current();
    let (mut valid, mut fixes) = (0, 0);
    for case in 0..cases {
        let pipeline = pipeline(&mut random, case % LEVELS.len(), 0);
        let mut test = test_with(&format!("-passes='{pipeline}'"));
        let mut count = errors(&mut editor, &test);
        assert_eq!(count == 0, opt_accepts(&project, &test), "{pipeline}");
        valid += usize::from(count == 0);
        // A fix may leave other mistakes, so each is followed by the first fix of what is left.
        for _ in 0..10 {
            if count == 0 {
                break;
            }
            let offered = fixed_texts(&mut editor, "t.ll");
            assert!(!offered.is_empty(), "no fix for {}", arguments_of(&test));
            for (title, fixed) in offered.iter().rev() {
                let left = errors(&mut editor, fixed);
                let context = format!(
                    "{title}: {} to {}",
                    arguments_of(&test),
                    arguments_of(fixed)
                );
                assert!(left > 0 || opt_accepts(&project, fixed), "{context}");
                assert_ne!(*fixed, test, "{context}");
                (count, fixes) = (left, fixes + 1);
            }
            test = offered[0].1.clone();
        }
        assert_eq!(count, 0, "the fixes of {pipeline} do not end");
    }
    assert!(
        valid > cases / 5 && fixes > cases / 5,
        "{valid} valid, {fixes} fixes"
    );
}

#[test]
fn with_llvm_22() {
    agree(Llvm::V22, 60);
}

#[test]
fn with_llvm_19() {
    agree(Llvm::V19, 20);
}
