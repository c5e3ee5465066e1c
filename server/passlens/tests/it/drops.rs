//! Tests the audits `debug-location` and `profile`, and the counts in a pass's hover.

use expect_test::expect;

use crate::harness::{Editor, Llvm, Project, first_line};

const MEMCHR: &str = include_str!("../cases/debug-aggressive-instcombine-memchr.ll");
const SELECT: &str = include_str!("../cases/profile-simplifycfg-switch-to-select.ll");

fn found(project: &Project, ir: &str, arguments: &[&str]) -> String {
    project.write("t.ll", ir);
    let found = project.check(&[&["t.ll"], arguments].concat());
    found
        .iter()
        .map(|it| format!("{}\n", first_line(it, "message")))
        .collect()
}

/// Removes all metadata.
fn bare(ir: &str) -> String {
    let metadata = regex_lite::Regex::new(r"(?m),? !(dbg|prof) !\d+|^!.*$").unwrap();
    metadata.replace_all(ir, "").into_owned()
}

#[test]
fn the_audits_are_off_by_default_and_add_what_the_input_lacks() {
    let project = Project::with(Llvm::V19);
    let mut all = String::new();
    for (ir, audit) in [(MEMCHR, "debug-location"), (SELECT, "profile")] {
        assert_eq!(found(&project, ir, &[]), "");
        let with_own = found(&project, ir, &["--audit", audit]);
        assert_eq!(found(&project, &bare(ir), &["--audit", audit]), with_own);
        all += &with_own;
    }
    expect![[r#"
        `aggressive-instcombine` made %1 in @find_sign without a debug location
        `aggressive-instcombine` made the `switch` in %0 in @find_sign without a debug location
        `aggressive-instcombine` made the `br` in %memchr.case in @find_sign without a debug location
        `aggressive-instcombine` made the `br` in %memchr.case1 in @find_sign without a debug location
        `aggressive-instcombine` made the `br` in %memchr.case2 in @find_sign without a debug location
        `simplifycfg` dropped branch weights in @toll: it removed an instruction that had some, and made %switch.select without any
        `simplifycfg` dropped branch weights in @toll: it removed an instruction that had some, and made %switch.select2 without any
    "#]].assert_eq(&all);
}

#[test]
fn a_fixed_pass_and_a_pass_that_inherits_a_gap_are_not_blamed() {
    let both = ["--audit", "debug-location", "--audit", "profile"];
    assert_eq!(found(&Project::new(), SELECT, &both), "");
    let project = Project::with(Llvm::V19);
    let caller =
        "define ptr @caller(i32 %c) {\n  %r = call ptr @find_sign(i32 %c)\n  ret ptr %r\n}\n";
    let ir = bare(MEMCHR).replace(
        "'aggressive-instcombine'",
        "'function(aggressive-instcombine),cgscc(inline)'",
    ) + caller;
    let messages = found(&project, &ir, &both);
    assert!(
        !messages.is_empty()
            && messages
                .lines()
                .all(|it| it.starts_with("`aggressive-instcombine`")),
        "{messages}"
    );
}

#[test]
fn weights_that_follow_their_successors_are_right_and_others_are_not() {
    let (project, plugin) = (Project::new(), Llvm::V22.sample_plugin());
    let ir = "declare void @g()\ndefine void @f(i32 %x) {\n  %c = icmp ne i32 %x, 0\n  br i1 %c, label %a, label %b\na:\n  call void @g()\n  br label %b\nb:\n  ret void\n}\n";
    let with = |pass| {
        found(
            &project,
            ir,
            &["--audit", "profile", "--plugin", &plugin, "--passes", pass],
        )
    };
    assert_eq!(with("instcombine"), "");
    assert_eq!(with("good-weights"), "");
    expect![[r#"
        `bad-weights` gave the `br` in %0 in @f wrong branch weights: they were 30:50 and are 30:50, so two outcomes have each other's weight
    "#]].assert_eq(&with("bad-weights"));
}

#[test]
fn a_hover_counts_only_the_drops_of_real_information() {
    let project = Project::with(Llvm::V19);
    let mut editor = Editor::start(&project);
    for (ir, pass, count) in [
        (MEMCHR, "aggressive-instcombine", "without a debug location"),
        (
            SELECT,
            "simplifycfg",
            "Left 2 instructions without branch weights",
        ),
    ] {
        editor.open("real.ll", ir);
        editor.open("bare.ll", &bare(ir));
        assert!(editor.hover("real.ll", pass).contains(count));
        assert!(!editor.hover("bare.ll", pass).contains("without"));
        editor.close("real.ll");
        editor.close("bare.ll");
    }
}
