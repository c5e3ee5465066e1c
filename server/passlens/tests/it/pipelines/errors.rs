//! Tests the position, the message and the fixes of each kind of error in a pipeline.

use std::fmt::Write;

use expect_test::{Expect, expect};

use super::{IR, arguments_of, test_with};
use crate::harness::{Editor, Llvm, Project};

/// Returns the title of each quick fix in the open file, and the text after applying it.
pub(super) fn fixed_texts(editor: &mut Editor, name: &str) -> Vec<(String, String)> {
    let text = editor.text(name).to_owned();
    let mut actions = editor.actions(name, &text);
    actions.retain(|it| it["kind"] == "quickfix" && !it["edit"].is_null());
    let fixed = actions.iter().map(|action| {
        let mut buffer = editor.buffer(name).clone();
        buffer.apply(&action["edit"]["documentChanges"][0]["edits"]);
        (action["title"].as_str().unwrap().to_owned(), buffer.text)
    });
    let mut fixed: Vec<_> = fixed.collect();
    fixed.dedup();
    fixed
}

fn check_on(llvm: Llvm, cases: &[&str], expected: &Expect) {
    let project = Project::with(llvm);
    let mut editor = Editor::start(&project);
    let mut report = String::new();
    for case in cases {
        editor.open("t.ll", &test_with(case));
        write!(report, "## {case}\n{}", editor.rendered_diagnostics("t.ll")).unwrap();
        for (title, text) in fixed_texts(&mut editor, "t.ll") {
            writeln!(report, "  {title}: {}", arguments_of(&text)).unwrap();
        }
        editor.close("t.ll");
    }
    expected.assert_eq(&report);
}

fn check(cases: &[&str], expected: Expect) {
    check_on(Llvm::V22, cases, &expected);
}

#[test]
fn misspelt_names() {
    check(
        &[
            "-passes=instcombin,sroa,gvm",
            "-passes=sroa,inlin",
            "-passes='funtion(sroa)'",
            "-passes='require<domtre>'",
            "-passes=print-memoryssa",
            "-passes=early-cse-memssa",
            "-passes=O2",
            "-passes=nvvm-intr-range",
            "-passes=nvvm-intr-range -mtriple=nvptx64",
            "-passes=sroa,frobnicate",
            "-passes=defualt",
            "-passes='sroa,require<>,<pre>'",
        ],
        expect![[r#"
            ## -passes=instcombin,sroa,gvm
            error[pipeline] 1 `instcombin`: This LLVM has no pass `instcombin`; did you mean `instcombine`?
            error[pipeline] 1 `gvm`: This LLVM has no pass `gvm`; did you mean `gvn`?
              Change to `instcombine`: -passes=instcombine,sroa,gvm
              Change to `gvn`: -passes=instcombin,sroa,gvn
            ## -passes=sroa,inlin
            error[pipeline] 1 `inlin`: This LLVM has no pass `inlin`; did you mean `inline`?
              Change to `inline`: -passes='function(sroa),cgscc(inline)'
            ## -passes='funtion(sroa)'
            error[pipeline] 1 `funtion`: This LLVM has no adaptor `funtion`; did you mean `function`?
              Change to `function`: -passes='function(sroa)'
            ## -passes='require<domtre>'
            error[pipeline] 1 `require<domtre>`: This LLVM has no analysis `domtre`; did you mean `require<domtree>`?
              Change to `require<domtree>`: -passes='require<domtree>'
            ## -passes=print-memoryssa
            error[pipeline] 1 `print-memoryssa`: This LLVM has no pass `print-memoryssa`; did you mean `print<memoryssa>`?
              Change to `print<memoryssa>`: -passes='print<memoryssa>'
            ## -passes=early-cse-memssa
            error[pipeline] 1 `early-cse-memssa`: This LLVM has no pass `early-cse-memssa`; did you mean `early-cse<memssa>`?
              Change to `early-cse<memssa>`: -passes='early-cse<memssa>'
            ## -passes=O2
            error[pipeline] 1 `O2`: This LLVM has no pass `O2`; did you mean `default<O2>`?
              Change to `default<O2>`: -passes='default<O2>'
            ## -passes=nvvm-intr-range
            error[pipeline] 1 `nvvm-intr-range`: This LLVM has no pass `nvvm-intr-range`; NVPTX's passes need its target triple, in the module or as `-mtriple`
              Remove `nvvm-intr-range`: -passes=
            ## -passes=nvvm-intr-range -mtriple=nvptx64
            ## -passes=sroa,frobnicate
            error[pipeline] 1 `frobnicate`: This LLVM has no pass `frobnicate`
              Remove `frobnicate`: -passes=sroa
            ## -passes=defualt
            error[pipeline] 1 `defualt`: This LLVM has no pass `defualt`; did you mean `default<O2>`?
              Change to `default<O2>`: -passes='default<O2>'
            ## -passes='sroa,require<>,<pre>'
            error[pipeline] 1 `require<>`: `require` needs the name of an analysis, as in `require<domtree>`
            error[pipeline] 1 `<pre>`: These parameters have no pass before them
              Remove `require<>`: -passes='sroa,<pre>'
              Remove `<pre>`: -passes='sroa,require<>'
        "#]],
    );
}

#[test]
fn wrong_parameters() {
    check(
        &[
            "-passes='gvn<no-pree;memdep;zzz>'",
            "-passes='instcombine<max-iterations=many>'",
            "-passes='dce<fast>'",
            "-passes=default",
            "-passes='default<O4>'",
            "-passes='function<eager>(sroa)'",
            "-passes='print<da><normalised-results>'",
        ],
        expect![[r#"
            ## -passes='gvn<no-pree;memdep;zzz>'
            error[pipeline] 1 `no-pree`: `gvn` has no parameter `no-pree`; did you mean `no-pre`?
            error[pipeline] 1 `zzz`: `gvn` has no parameter `zzz`
                Its parameters are `no-pre`, `pre`, `no-load-pre`, `load-pre`, `no-split-backedge-load-pre`, `split-backedge-load-pre`, `no-memdep`, `memdep`, `no-memoryssa`, `memoryssa`.
              Change to `no-pre`: -passes='gvn<no-pre;memdep;zzz>'
              Remove the wrong parameters: -passes='gvn<memdep>'
            ## -passes='instcombine<max-iterations=many>'
            error[pipeline] 1 `max-iterations=many`: `instcombine` expects the form `max-iterations=N`: invalid argument to InstCombine pass max-iterations parameter: 'many'
              Remove `max-iterations=many`: -passes='instcombine'
            ## -passes='dce<fast>'
            error[pipeline] 1 `fast`: `dce` takes no parameters
              Remove `fast`: -passes='dce'
            ## -passes=default
            error[pipeline] 1 `default`: `default` needs a parameter, such as `default<O2>`
              Change to `default<O2>`: -passes='default<O2>'
            ## -passes='default<O4>'
            error[pipeline] 1 `O4`: `default` has no parameter `O4`; did you mean `O0` or `O1` or `O2`?
              Change to `O0`: -passes='default<O0>'
              Change to `O1`: -passes='default<O1>'
              Change to `O2`: -passes='default<O2>'
            ## -passes='function<eager>(sroa)'
            error[pipeline] 1 `eager`: `function` has no parameter `eager`
                Its parameters are `eager-inv`, `no-rerun`.
              Remove `eager`: -passes='function(sroa)'
            ## -passes='print<da><normalised-results>'
            error[pipeline] 1 `normalised-results`: `print<da>` has no parameter `normalised-results`; did you mean `normalized-results`?
              Change to `normalized-results`: -passes='print<da><normalized-results>'
              Remove `normalised-results`: -passes='print<da>'
        "#]],
    );
}

#[test]
fn wrong_levels() {
    check(
        &[
            "-passes=instcombine,inline",
            "-passes='function(sroa,globaldce,gvn)'",
            "-passes='loop(indvars,instcombine)'",
            "-passes='globaldce,loop(indvars)'",
            "-passes='verify,require<domtree>'",
            "-passes='gvn(dce)'",
            "-passes='sroa,loop()'",
        ],
        expect![[r#"
            ## -passes=instcombine,inline
            error[pipeline] 1 `inline`: `inline` is a CGSCC pass, but the first pass, `instcombine`, made this a function pipeline
              Change to `function(instcombine),cgscc(inline)`: -passes='function(instcombine),cgscc(inline)'
            ## -passes='function(sroa,globaldce,gvn)'
            error[pipeline] 1 `globaldce`: `globaldce` is a module pass, but `function(…)` holds a function pipeline
              Change to `function(sroa),globaldce,function(gvn)`: -passes='function(sroa),globaldce,function(gvn)'
            ## -passes='loop(indvars,instcombine)'
            error[pipeline] 1 `instcombine`: `instcombine` is a function pass, but `loop(…)` holds a loop pipeline
              Change to `function(loop(indvars),instcombine)`: -passes='function(loop(indvars),instcombine)'
            ## -passes='globaldce,loop(indvars)'
            error[pipeline] 1 `loop`: `loop(…)` belongs in a function pipeline, but the first pass, `globaldce`, made this a module pipeline
              Change to `globaldce,function(loop(indvars))`: -passes='globaldce,function(loop(indvars))'
            ## -passes='verify,require<domtree>'
            error[pipeline] 1 `require<domtree>`: `require<domtree>` names a function analysis, but the first pass, `verify`, made this a module pipeline
              Change to `verify,function(require<domtree>)`: -passes='verify,function(require<domtree>)'
            ## -passes='gvn(dce)'
            error[pipeline] 1 `gvn`: `gvn` is a pass and not an adaptor, so it cannot contain other passes
              Move the nested passes after `gvn`: -passes='gvn,dce'
            ## -passes='sroa,loop()'
            error[pipeline] 1 `loop`: `loop` is an adaptor, and needs at least one pass in parentheses after it
              Remove `loop`: -passes='sroa'
        "#]],
    );
}

#[test]
fn licm_needs_memoryssa() {
    check(
        &[
            "-passes='loop(licm)'",
            "-passes=sroa,licm",
            "-passes=loop-rotate,licm",
            "-passes=licm,loop-rotate",
        ],
        expect![[r#"
            ## -passes='loop(licm)'
            error[pipeline] 1 `licm`: `licm` needs MemorySSA, so it must be inside `loop-mssa(…)`
              Use `loop-mssa`: -passes='loop-mssa(licm)'
            ## -passes=sroa,licm
            error[pipeline] 1 `licm`: `licm` needs MemorySSA, so it must be inside `loop-mssa(…)`
              Use `loop-mssa`: -passes='sroa,loop-mssa(licm)'
            ## -passes=loop-rotate,licm
            error[pipeline] 1 `licm`: `licm` needs MemorySSA, so it must be inside `loop-mssa(…)`
              Use `loop-mssa`: -passes='function(loop-mssa(loop-rotate,licm))'
            ## -passes=licm,loop-rotate
        "#]],
    );
}

#[test]
fn brackets_commas_and_spaces() {
    check(
        &[
            "-passes='function(sroa'",
            "-passes='sroa),gvn'",
            "-passes='sroa, gvn'",
            "-passes=sroa, gvn",
            "-passes='gvn<pre,memdep>'",
            "-passes=sroa,",
        ],
        expect![[r#"
            ## -passes='function(sroa'
            error[pipeline] 1 `(`: This `(` is never closed
              Add `)` at the end: -passes='function(sroa)'
            ## -passes='sroa),gvn'
            error[pipeline] 1 `)`: This parenthesis belongs to no adaptor
              Remove the parenthesis: -passes='sroa,gvn'
            ## -passes='sroa, gvn'
            error[pipeline] 1 ` `: `-passes=` takes no spaces: LLVM reads one as part of a name
              Remove the space: -passes='sroa,gvn'
            ## -passes=sroa, gvn
            error[pipeline] 1 ` `: `-passes=` takes no spaces: LLVM reads one as part of a name
              Remove the space: -passes=sroa,gvn
            ## -passes='gvn<pre,memdep>'
            error[pipeline] 1 `,`: Parameters are separated by `;`: LLVM ends the pass at a comma
              Use `;`: -passes='gvn<pre;memdep>'
            ## -passes=sroa,
            error[pipeline] 1 `,`: This comma has no pass on one side
              Remove the comma: -passes=sroa
        "#]],
    );
}

#[test]
fn flags() {
    check(
        &[
            "-mem2reg",
            "-instcombine -inline",
            "-passes=sroa -gvn",
            "-passes=sroa -loop-reduce -structurizecfg",
            "-passes=sroa -unroll-cout=2 -unroll-threshold=x",
            "-passes=sroa -aa-pipeline=tbaa,basicaa",
            "-O2 -passes=sroa",
            "-passes=sroa -debug-only=sroa",
            "-passes=pgo-instr-use -pgo-test-profile-file=absent.profdata",
        ],
        expect![[r#"
            ## -mem2reg
            error[pipeline] 1 `-mem2reg`: `-mem2reg` names a pass in the legacy syntax, which `opt` no longer accepts; write `-passes=mem2reg`
              Change to `-passes=mem2reg`: -passes=mem2reg
            ## -instcombine -inline
            error[pipeline] 1 `-instcombine`: `-instcombine` names a pass in the legacy syntax, which `opt` no longer accepts; write `-passes=instcombine`
            error[pipeline] 1 `-inline`: `-inline` names a pass in the legacy syntax, which `opt` no longer accepts; write `-passes=inline`
              Change to `-passes='function(instcombine),cgscc(inline)'`: -passes='function(instcombine),cgscc(inline)'
            ## -passes=sroa -gvn
            error[pipeline] 1 `-gvn`: `-gvn` names a pass in the legacy syntax, which `opt` no longer accepts; write `-passes=gvn`
              Move the passes into the pipeline: -passes=sroa,gvn
            ## -passes=sroa -loop-reduce -structurizecfg
            error[pipeline] 1 `-loop-reduce`: `-loop-reduce` names a pass in the legacy syntax, which `opt` no longer accepts; write `-passes=loop-reduce`
            error[pipeline] 1 `-structurizecfg`: `-structurizecfg` names a pass in the legacy syntax, which `opt` no longer accepts; write `-passes=structurizecfg`
              Move the passes into the pipeline: -passes=sroa,loop-reduce,structurizecfg
            ## -passes=sroa -unroll-cout=2 -unroll-threshold=x
            error[pipeline] 1 `unroll-cout`: This LLVM has no flag `-unroll-cout`; did you mean `-unroll-count`?
            error[pipeline] 1 `x`: `-unroll-threshold`: 'x' value invalid for uint argument
              Change to `-unroll-count`: -passes=sroa -unroll-count=2 -unroll-threshold=x
              Remove `-unroll-cout`: -passes=sroa -unroll-threshold=x
            ## -passes=sroa -aa-pipeline=tbaa,basicaa
            error[pipeline] 1 `basicaa`: `opt` refuses this value: unknown alias analysis name 'basicaa'; did you mean `basic-aa`?
              Change to `basic-aa`: -passes=sroa -aa-pipeline=tbaa,basic-aa
            ## -O2 -passes=sroa
            error[pipeline] 1 `-passes=sroa`: `opt` takes one pipeline, and `sroa` is a second one
              Join the two pipelines: -passes='default<O2>,function(sroa)'
            ## -passes=sroa -debug-only=sroa
            hint[unsupported] 1 `debug-only`: passlens cannot check this command: `-debug-only` needs an LLVM built with assertions
            ## -passes=pgo-instr-use -pgo-test-profile-file=absent.profdata
            hint[unsupported] 1 `absent.profdata`: passlens cannot check this command: `pgo-instr-use` cannot read a file: absent.profdata: No such file or directory
        "#]],
    );
}

#[test]
fn the_value_of_a_flag() {
    check(
        &[
            "-passes=sroa -unroll-threshold=1 -unroll-threshold x",
            "-passes=sroa -unroll-cout 2",
            "-passes=sroa -mattr=tba -aa-pipeline tbaa,tba",
        ],
        expect![[r#"
            ## -passes=sroa -unroll-threshold=1 -unroll-threshold x
            error[pipeline] 1 `x`: `-unroll-threshold`: 'x' value invalid for uint argument
            ## -passes=sroa -unroll-cout 2
            error[pipeline] 1 `unroll-cout`: This LLVM has no flag `-unroll-cout`; did you mean `-unroll-count`?
              Change to `-unroll-count`: -passes=sroa -unroll-count 2
              Remove `-unroll-cout`: -passes=sroa
            ## -passes=sroa -mattr=tba -aa-pipeline tbaa,tba
            error[pipeline] 1 `tba`: `opt` refuses this value: unknown alias analysis name 'tba'; did you mean `tbaa`?
              Change to `tbaa`: -passes=sroa -mattr=tba -aa-pipeline tbaa,tbaa
        "#]],
    );
}

#[test]
fn instcombine_without_a_fixpoint() {
    let cases = ["-passes='instcombine<max-iterations=0>'"];
    let expected = expect![[r#"
        ## -passes='instcombine<max-iterations=0>'
        error[pipeline] 1 `instcombine<max-iterations=0>`: `instcombine` did not reach a fixpoint in @scale: one more iteration would change the IR again
            `instcombine` checks this only when it is named, not inside `default<O2>`.
          Change to `instcombine<no-verify-fixpoint>`: -passes='instcombine<max-iterations=0;no-verify-fixpoint>'
    "#]];
    check_on(Llvm::V22, &cases, &expected);
    check_on(Llvm::V19, &cases, &expected);
}

#[test]
fn a_pipeline_file_keeps_its_comments_through_a_fix() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open(
        "p.pipeline",
        "# Why.\n@inptu a.ll\n@option -unroll-cout=2\n\nsroa, # first\ninline,\n",
    );
    let mut report = editor.rendered_diagnostics("p.pipeline");
    for (title, text) in fixed_texts(&mut editor, "p.pipeline") {
        write!(report, "## {title}\n{text}").unwrap();
    }
    expect![[r#"
        error[pipeline] 2 `@inptu`: `@inptu` is not a directive; did you mean `@input`?
        error[pipeline] 3 `unroll-cout`: This LLVM has no flag `-unroll-cout`; did you mean `-unroll-count`?
        error[pipeline] 6 `inline`: `inline` is a CGSCC pass, but the first pass, `sroa`, made this a function pipeline
        ## Change to `@input`
        # Why.
        @input a.ll
        @option -unroll-cout=2

        sroa, # first
        inline,
        ## Change to `-unroll-count`
        # Why.
        @inptu a.ll
        @option -unroll-count=2

        sroa, # first
        inline,
        ## Remove `-unroll-cout`
        # Why.
        @inptu a.ll

        sroa, # first
        inline,
        ## Change to `function(sroa),cgscc(inline)`
        # Why.
        @inptu a.ll
        @option -unroll-cout=2

        function(
          sroa, # first
        ),
        cgscc(inline)
    "#]].assert_eq(&report);
}

#[test]
fn passes_move_out_of_the_options_of_a_pipeline_file() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let text = "@option -gvn -unroll-count=2 -dce\n@option -sink # why\nsroa\n";
    editor.open("p.pipeline", text);
    editor.run_action("p.pipeline", "-gvn", "Move the passes into the pipeline");
    assert_eq!(
        editor.text("p.pipeline"),
        "@option -unroll-count=2\n# why\nsroa,\ngvn,\ndce,\nsink\n"
    );
}

#[test]
fn a_pipeline_from_the_command_line_has_its_fix_in_words() {
    let project = Project::new();
    project.write("t.ll", IR);
    for (passes, meant) in [
        ("function(sroa", "`function(sroa)`"),
        ("sroa,inline", "`function(sroa),cgscc(inline)`"),
    ] {
        let diagnostics = project.check(&["t.ll", "--passes", passes]);
        assert!(
            diagnostics[0]["message"].as_str().unwrap().contains(meant),
            "{diagnostics:?}"
        );
    }
}

#[test]
fn flags_of_older_llvms() {
    let cases = [
        "-analyze --delinearize -enable-new-pm=0",
        "-enable-new-pm=0 -scalar-evolution -analyze",
        "-enable-new-pm=0 -mem2reg -instcombine",
        "-enable-new-pm=1 -passes=sroa",
        "-passes=sroa -opaque-pointers",
        "-std-link-opts",
        "-passes=sroa -enable-gvn-sync -enable-new-gvn -enable-old-pre",
    ];
    check(
        &cases,
        expect![[r#"
        ## -analyze --delinearize -enable-new-pm=0
        error[pipeline] 1 `-analyze`: `-analyze` is a flag of older LLVM versions, and has been removed
            It printed the analyses of the legacy pass manager. Now a pass such as `print<loops>` prints an analysis, to standard error.
        error[pipeline] 1 `--delinearize`: `-delinearize` names a pass in the legacy syntax, which `opt` no longer accepts; write `-passes='print<delinearization>'`
        error[pipeline] 1 `-enable-new-pm=0`: `-enable-new-pm` is a flag of older LLVM versions, and has been removed
            It chose between the legacy pass manager and the new one, which `opt` now always uses for `-passes=`.
          Change to `-passes='print<delinearization>'`: -passes='print<delinearization>'
        ## -enable-new-pm=0 -scalar-evolution -analyze
        error[pipeline] 1 `-enable-new-pm=0`: `-enable-new-pm` is a flag of older LLVM versions, and has been removed
            It chose between the legacy pass manager and the new one, which `opt` now always uses for `-passes=`.
        error[pipeline] 1 `-analyze`: `-analyze` is a flag of older LLVM versions, and has been removed
            It printed the analyses of the legacy pass manager. Now a pass such as `print<loops>` prints an analysis, to standard error.
          Change to `-passes='print<scalar-evolution>'`: -passes='print<scalar-evolution>'
        ## -enable-new-pm=0 -mem2reg -instcombine
        error[pipeline] 1 `-enable-new-pm=0`: `-enable-new-pm` is a flag of older LLVM versions, and has been removed
            It chose between the legacy pass manager and the new one, which `opt` now always uses for `-passes=`.
          Change to `-passes=mem2reg,instcombine`: -passes=mem2reg,instcombine
        ## -enable-new-pm=1 -passes=sroa
        error[pipeline] 1 `-enable-new-pm=1`: `-enable-new-pm` is a flag of older LLVM versions, and has been removed
            It chose between the legacy pass manager and the new one, which `opt` now always uses for `-passes=`.
          Remove `-enable-new-pm`: -passes=sroa
        ## -passes=sroa -opaque-pointers
        error[pipeline] 1 `-opaque-pointers`: `-opaque-pointers` is a flag of older LLVM versions, and has been removed
            All pointers are now opaque.
          Remove `-opaque-pointers`: -passes=sroa
        ## -std-link-opts
        error[pipeline] 1 `-std-link-opts`: `-std-link-opts` is a flag of older LLVM versions, and has been removed
            Write `-passes='lto<O3>'`.
        ## -passes=sroa -enable-gvn-sync -enable-new-gvn -enable-old-pre
        error[pipeline] 1 `enable-gvn-sync`: This LLVM has no flag `-enable-gvn-sync`
        error[pipeline] 1 `enable-new-gvn`: This LLVM has no flag `-enable-new-gvn`; did you mean `-enable-newgvn`?
        error[pipeline] 1 `enable-old-pre`: This LLVM has no flag `-enable-old-pre`
          Remove `-enable-gvn-sync`: -passes=sroa -enable-new-gvn -enable-old-pre
          Change to `-enable-newgvn`: -passes=sroa -enable-gvn-sync -enable-newgvn -enable-old-pre
          Remove `-enable-new-gvn`: -passes=sroa -enable-gvn-sync -enable-old-pre
          Remove `-enable-old-pre`: -passes=sroa -enable-gvn-sync -enable-new-gvn
    "#]],
    );
}

#[test]
fn a_test_that_used_analyze_passes_again_after_the_fix() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let run = "; RUN: opt < %s -analyze -enable-new-pm=0 -loops | FileCheck %s";
    editor.open("t.ll", &format!("{run}\n; CHECK: Loop at depth 1\n{IR}"));
    editor.run_action("t.ll", "-analyze", "Change to");
    assert_eq!(
        editor.text("t.ll").lines().next().unwrap(),
        "; RUN: opt < %s -passes='print<loops>' -disable-output 2>&1 | FileCheck %s"
    );
    assert_eq!(editor.rendered_diagnostics("t.ll"), "");
}

#[test]
fn a_pass_that_lacks_a_target_or_an_analysis_runs_after_the_fixes() {
    for llvm in Llvm::ALL {
        let project = Project::with(llvm);
        let mut editor = Editor::start(&project);
        editor.open("t.ll", &test_with("-passes=codegenprepare"));
        project.write("p.ll", IR);
        editor.open("p.pipeline", "# Why.\nexpand-memcmp,codegenprepare\n");
        for (name, first) in [("t.ll", "codegenprepare"), ("p.pipeline", "expand-memcmp")] {
            let report = editor.rendered_diagnostics(name);
            assert!(
                report.contains("` needs a target, and the module names none"),
                "{report}"
            );
            assert!(!report.contains("pass-crash"), "{report}");
            editor.run_action(name, first, "Add `-mtriple=");
            let report = editor.rendered_diagnostics(name);
            assert!(
                report.contains("needs the module analysis `profile-summary`"),
                "{report}"
            );
            assert!(!report.contains("pass-crash"), "{report}");
            editor.run_action(
                name,
                "codegenprepare",
                "Run `require<profile-summary>` first",
            );
            assert_eq!(editor.rendered_diagnostics(name), "");
        }
        let arguments = arguments_of(editor.text("t.ll"));
        assert!(
            arguments.ends_with("-passes='require<profile-summary>,function(codegenprepare)'"),
            "{arguments}"
        );
    }
}
