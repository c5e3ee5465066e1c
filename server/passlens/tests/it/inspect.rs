//! LLVM's analyses at the cursor, what passes do to an instruction, remarks, and loop hints.

use expect_test::{Expect, expect};
use serde_json::json;

use crate::harness::{Editor, Llvm, Project};
use crate::inputs::{LOOP, TWO_FUNCTIONS, with_run_line};

const NEST: &str = "
define i32 @nest(ptr noalias %p, ptr noalias %q, i32 %n) {
entry:
  store i32 7, ptr %q
  %low = and i32 %n, 252
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %seven = load i32, ptr %q
  store i32 %j, ptr %p
  %j.next = add nuw nsw i32 %j, 2
  %again = icmp ult i32 %j.next, 20
  br i1 %again, label %inner, label %latch
latch:
  %i.next = add nuw nsw i32 %i, 1
  %more = icmp ne i32 %i.next, %low
  br i1 %more, label %outer, label %exit
exit:
  ret i32 %j.next
}
";

const CALLS: &str = "
declare void @opaque(i64)

define i32 @tiny(i32 %x) noinline {
  ret i32 %x
}

define i32 @caller(ptr %p) {
entry:
  %a = call i32 @tiny(i32 1)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @opaque(i64 %i)
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 1000
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %a
}
";

struct Opened {
    project: Project,
    editor: Editor,
}

fn open(llvm: Llvm, text: &str) -> Opened {
    let project = Project::with(llvm);
    let mut editor = Editor::start(&project);
    editor.open("a.ll", text);
    Opened { project, editor }
}

impl Opened {
    /// Returns the hover from `heading` on, with each link written as `[code]:LINE`.
    #[track_caller]
    fn section(&mut self, pattern: &str, heading: &str) -> String {
        let heading = format!("**{heading}**");
        self.editor.diagnostics("a.ll");
        let hover = self.editor.hover("a.ll", pattern);
        let start = hover.find(&heading);
        let hover = &hover[start.unwrap_or_else(|| panic!("no {heading} in {hover}"))..];
        let mut parts = hover.split("(file://");
        let first = parts.next().unwrap().to_owned();
        parts.fold(first, |text, part| {
            let (target, rest) = part.split_once(')').unwrap();
            format!("{text}:{}{rest}", target.split_once("#L").unwrap().1)
        })
    }

    /// Returns each hint with the line that it is on.
    fn hints(&mut self) -> String {
        self.editor.diagnostics("a.ll");
        let mut params = self.editor.document("a.ll");
        let position = |line: u32| json!({"line": line, "character": 0});
        params["range"] = json!({"start": position(1), "end": position(99)});
        let hints = self.editor.request("textDocument/inlayHint", params);
        let lines = Vec::from_iter(self.editor.text("a.ll").lines());
        let hints = hints.as_array().unwrap().iter().map(|hint| {
            let line = lines[hint["position"]["line"].as_u64().unwrap() as usize];
            format!("{} «{}»\n", line.trim(), hint["label"].as_str().unwrap())
        });
        hints.collect()
    }
}

#[track_caller]
fn check(text: &str, pattern: &str, heading: &str, expected: Expect) {
    expected.assert_eq(&open(Llvm::V22, text).section(pattern, heading));
}

#[test]
fn a_value_has_what_opt_prints_of_it() {
    for llvm in Llvm::ALL {
        let mut opened = open(llvm, NEST);
        let hover = opened.section("%j.n|ext = ", "Value");
        expect![[r#"
            **Value** of type `i32`, with 3 uses: [`%j`]:11, [`%again`]:15, [`ret`]:22

            - Known bits: `0 ?×30 0`
            - Range: `[2, 20]`
            - SCEV: `{2,+,2}<nuw><nsw><%inner>`
            - Value at the exit of loop [`%inner`]:10: `20`"#]]
        .assert_eq(&hover);
        let mut opt = llvm.tool("opt");
        opt.args(["-disable-output", "-passes=print<scalar-evolution>"]);
        let oracle =
            crate::harness::ProgramOutput::of(opt.arg(opened.project.write("b.ll", NEST))).stderr;
        let scev = hover
            .split("SCEV: `")
            .nth(1)
            .unwrap()
            .split('`')
            .next()
            .unwrap();
        assert!(oracle.contains(&format!("-->  {scev} U: [2,21) S: [2,21)\t\tExits: 20")));
    }
}

#[test]
fn a_branch_narrows_a_value_at_its_use() {
    let ir = "define i8 @f(i8 %n) {
  %small = icmp ult i8 %n, 10
  br i1 %small, label %yes, label %no
yes:
  ret i8 %n
no:
  ret i8 0
}";
    check(
        ir,
        "ret i8 %|n",
        "Value",
        expect![[r#"
        **Value** of type `i8`, with 2 uses: [`%small`]:2, [`ret`]:5

        - Range at this use: `[0, 9]`"#]],
    );
    check(
        ir,
        "@f(i8 %|n",
        "Value",
        expect!["**Value** of type `i8`, with 2 uses: [`%small`]:2, [`ret`]:5"],
    );
}

#[test]
fn a_load_links_to_the_write_that_clobbers_it() {
    check(
        NEST,
        "lo|ad",
        "MemorySSA",
        expect![[r#"
        **MemorySSA**: `MemoryUse(1)`

        - Nearest earlier write that may alias (its clobber): [`store i32 7, ptr %q`]:4"#]],
    );
    let aliased = NEST.replace("noalias ", "");
    check(
        &aliased,
        "lo|ad",
        "MemorySSA",
        expect![[r#"
        **MemorySSA**: `MemoryUse(3)`

        - Nearest earlier write that may alias (its clobber): the MemoryPhi of [`%inner`]:10
        - That phi merges: the MemoryPhi of [`%outer`]:7 from [`%outer`]:7, [`store i32 %j, ptr %p`]:13 from [`%inner`]:10"#]],
    );
}

#[test]
fn the_first_store_has_no_earlier_write() {
    check(
        NEST,
        "st|ore i32 7",
        "MemorySSA",
        expect![[r#"
        **MemorySSA**: `1 = MemoryDef(liveOnEntry)`

        - Nearest earlier write that may alias (its clobber): none in this function (`liveOnEntry`)"#]],
    );
}

#[test]
fn a_trip_count_that_needs_passes_first_says_so() {
    let ir = "define void @f(ptr %slot) {
entry:
  br label %loop
loop:
  %i = load i32, ptr %slot
  %next = add i32 %i, 1
  store i32 %next, ptr %slot
  %more = icmp ult i32 %next, 10
  br i1 %more, label %loop, label %exit
exit:
  ret void
}";
    let hover = open(Llvm::V22, ir).section("\n|loop:", "Loop header");
    expect![[r#"
        **Loop header**, in the IR as written, before any pass runs

        - Trip count: not computable. ScalarEvolution may find it after passes such as `mem2reg` or `loop-rotate`"#]].assert_eq(hover.split("\n- Preheader").next().unwrap());
}

#[test]
fn a_header_tells_of_its_block_and_its_loop() {
    check(
        NEST,
        "inn|er:",
        "Block",
        expect![[r#"
        **Block** in loop [`%inner`]:10, at depth 2

        - Predecessors: [`%outer`]:7, [`%inner`]:10
        - Successors: [`%inner`]:10 (96.9%), [`%latch`]:17 (3.12%)
        - Immediate dominator: [`%outer`]:7
        - Immediate post-dominator: [`%latch`]:17
        - Frequency: 1024 per call of the function, as LLVM estimates it
        - MemorySSA: `3 = MemoryPhi({outer,4},{inner,2})`

        **Loop header**, in the IR as written, before any pass runs

        - Trip count: `10` (backedge-taken count `9`)
        - Preheader: [`%outer`]:7
        - Latches: [`%inner`]:10
        - Exits: [`%inner`]:10 → [`%latch`]:17
        - Loop-simplify form: yes
        - Rotated form: yes
        - LCSSA form: no, since [`%j.next`]:14 is used by [`ret`]:22 outside the loop, without a phi at the exit"#]],
    );
}

#[test]
fn a_loop_says_why_it_lacks_a_form() {
    check(
        LOOP,
        "\n|1:",
        "Loop header",
        expect![[r#"
        **Loop header**, in the IR as written, before any pass runs

        - Trip count: `(1 smax %a)`, at most `2147483647` (backedge-taken count `(-1 + (1 smax %a))<nsw>`)
        - Preheader: none
        - Latches: [`%1`]:4
        - Exits: [`%1`]:4 → [`%2`]:12
        - Loop-simplify form: no, since it has no preheader: [`%0`]:3 does not simply branch to the header; and its exit [`%2`]:12 is also reached from [`%0`]:3
        - Rotated form: yes
        - LCSSA form: yes"#]],
    );
    let unrotated = "define void @f(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %i, 1
  br label %head
exit:
  ret void
}";
    check(
        unrotated,
        "he|ad:",
        "Loop header",
        expect![[r#"
        **Loop header**, in the IR as written, before any pass runs

        - Trip count: `(1 + (zext i32 %n to i33))<nuw>`, at most `4294967296` (backedge-taken count `%n`)
        - Preheader: [`%entry`]:2
        - Latches: [`%body`]:8
        - Exits: [`%head`]:4 → [`%exit`]:11
        - Loop-simplify form: yes
        - Rotated form: no, since its latch [`%body`]:8 does not exit the loop
        - LCSSA form: yes"#]],
    );
}

#[test]
fn numbers_are_those_of_the_text_and_other_functions_may_be_broken() {
    let ir = "define void @broken() {\n  oops\n}
define i32 @f(i32 %5) {
  %9 = shl i32 %5, 2
  ret i32 %9
}";
    check(
        ir,
        "%|9 = ",
        "Value",
        expect![[r#"
        **Value** of type `i32`, with 1 use: [`ret`]:6

        - Known bits: `?×30 00`
        - Range: `[0, 4294967292]` unsigned, `[-2147483648, 2147483644]` signed
        - SCEV: `(4 * %5)`"#]],
    );
}

#[test]
fn a_hover_names_the_pass_that_moved_replaced_or_deleted_it() {
    let ir = format!("{LOOP}{TWO_FUNCTIONS}");
    let text = with_run_line("-passes='mem2reg,loop-mssa(licm),instsimplify'", &ir);
    for llvm in Llvm::ALL {
        let mut opened = open(llvm, &text);
        let patterns = ["%squ|are =", "%|v =", "st|ore i32 %x", "r|et i32 %sum"];
        let changes = patterns.map(|it| opened.section(it, "In the pipeline"));
        let changes = changes.map(|it| it.split_once("\n\n").unwrap().1.to_owned());
        expect![[r#"
            - `licm` moved it to `%.preheader`
            - `licm` remarks: hoisting mul

            - `mem2reg` replaced it with `%x`

            - `mem2reg` deleted it

            - No pass moved, replaced or deleted it"#]]
        .assert_eq(&changes.join("\n\n"));
    }
}

#[test]
fn clearing_a_dead_instruction_is_no_replacement() {
    let text = with_run_line("-passes=sroa", TWO_FUNCTIONS);
    let change = open(Llvm::V22, &text).section("%|v =", "In the pipeline");
    assert!(change.ends_with("`sroa` replaced it with `%x`"), "{change}");
}

#[test]
fn an_input_shows_what_a_pipeline_file_does_to_it() {
    let mut opened = open(Llvm::V22, TWO_FUNCTIONS);
    opened
        .editor
        .open("p.pipeline", "@input a.ll\ndefault<O2>\n");
    opened.editor.diagnostics("p.pipeline");
    expect![[r#"
        **In the pipeline** [`default<O2>`]:2

        - `sroa` (in `default<O2>`) deleted it"#]]
    .assert_eq(&opened.section("%|p = ", "In the pipeline"));
}

#[test]
fn a_remark_on_a_terminator_in_a_loop_is_not_one_on_the_loop() {
    let ir = "
define void @callee() noinline {
  ret void
}
define void @invokes(i1 %c) personality ptr null {
entry:
  br label %loop
loop:
  invoke void @callee() to label %latch unwind label %pad
latch:
  br i1 %c, label %loop, label %exit
pad:
  landingpad i8 cleanup
  br label %exit
exit:
  ret void
}
declare void @opaque()
define void @branches(i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %write, label %latch
write:
  call void @opaque()
  br label %latch
latch:
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 1000
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
";
    let run_line = "-passes='cgscc(inline),function(loop-vectorize)'";
    let hints = open(Llvm::V22, &with_run_line(run_line, ir)).hints();
    expect![[r#"
        loop: «loop depth 1»
        loop: «trip count unknown as written»
        loop: «loop-vectorize: loop not vectorized: loop induction variable could not be identified (+4)»
        invoke void @callee() to label %latch unwind label %pad «loop-vectorize: loop not vectorized: Loop contains an unsupported terminator (+1)»
        landingpad i8 cleanup «%0 =»
        loop: «loop depth 1»
        loop: «trip count 1000»
        loop: «loop-vectorize: loop not vectorized: instruction cannot be vectorized (+3)»
        call void @opaque() «loop-vectorize: loop not vectorized: call instruction cannot be vectorized»
        br label %latch «loop-vectorize: loop not vectorized: Control flow cannot be substituted for a select»
    "#]].assert_eq(&hints);
}

#[test]
fn remarks_are_on_their_lines_with_or_without_debug_info() {
    let run_line = "-passes='cgscc(inline),function(loop-vectorize)'";
    let hints = |ir: &str| open(Llvm::V22, &with_run_line(run_line, ir)).hints();
    let plain = hints(CALLS);
    let mut opened = open(Llvm::V22, &with_run_line(run_line, CALLS));
    expect![[r#"
        %a = call i32 @tiny(i32 1) «inline: 'tiny' not inlined into 'caller' because it should never be inlined (cost=never): noinline…»
        loop: «loop depth 1»
        loop: «trip count 1000»
        loop: «loop-vectorize: loop not vectorized: instruction cannot be vectorized (+2)»
        call void @opaque(i64 %i) «loop-vectorize: loop not vectorized: call instruction cannot be vectorized»
    "#]].assert_eq(&plain);
    expect![[r#"
        **In the pipeline** [`cgscc(inline),function(loop-vectorize)`]:1

        - No pass moved, replaced or deleted it
        - `inline` reports a missed optimisation: 'tiny' not inlined into 'caller' because it should never be inlined (cost=never): noinline function attribute"#]].assert_eq(&opened.section("call i32 @t|iny", "In the pipeline"));

    let with_lines = opened.project.llvm.opt(&["-passes=debugify"], CALLS);
    let with_lines = hints(&with_lines);
    let outline = |hints: &str| -> Vec<String> {
        let words = |line: &str| {
            Some(format!(
                "{} {}",
                line.split(' ').next()?,
                line.split_once('«')?.1
            ))
        };
        hints.lines().filter_map(words).collect()
    };
    assert_eq!(outline(&with_lines), outline(&plain));
}

#[test]
fn each_kind_of_loop_hint_can_be_turned_off() {
    let mut opened = open(Llvm::V22, NEST);
    expect![[r#"
        outer: «loop depth 1»
        outer: «trip count (4 + (zext i32 (-4 + (4 * (zext i6 (trun…»
        inner: «loop depth 2»
        inner: «trip count 10»
    "#]]
    .assert_eq(&opened.hints());
    let settings = json!({"inlayHints": {"tripCount": false}});
    opened.editor.configuration = settings.clone();
    let params = json!({"settings": {"passlens": settings}});
    opened
        .editor
        .notify("workspace/didChangeConfiguration", params);
    expect![[r#"
        outer: «loop depth 1»
        inner: «loop depth 2»
    "#]]
    .assert_eq(&opened.hints());
}
