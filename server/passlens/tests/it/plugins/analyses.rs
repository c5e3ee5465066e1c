//! Tests that a plugin's own analysis is verified through its printer.

use expect_test::expect;

use super::{IR, check_all, plain_plugin};
use crate::harness::Project;
use crate::harness::modules::with_run_line;

#[test]
fn a_stale_result_is_found_at_each_level() {
    expect![[r###"
        ## -passes='print<store-list>,dup-store'
        error[stale-analysis] `dup-store` preserved a stale analysis of @fill: the cached store-list differs from a recomputed result: `print<store-list>` prints "stores at <address> to: cell done" for the cached one and "stores at <address> to: cell cell done" for the recomputed one
        information[limit] `dup-store` preserved `plain::Stores<plain::Style::Unprinted>`, which is not checked because it has no printer
        ## -passes='print<tally>,dup-store'
        error[stale-analysis] `dup-store` preserved a stale analysis of @fill: the cached tally differs from a recomputed result: `print<tally>` prints "3 stores" only for the recomputed one
        information[limit] `dup-store` preserved `plain::Stores<plain::Style::Unprinted>`, which is not checked because it has no printer
        ## -passes='dump-size,function(dup-store<update>)'
        error[stale-analysis] `dup-store` preserved a stale analysis of @fill: the cached plain::ModuleSize differs from a recomputed result: `dump-size` prints "size 9" for the cached one and "size 10" for the recomputed one
        information[limit] `dup-store` preserved `plain::Stores<plain::Style::Unprinted>`, which is not checked because it has no printer
        ## -passes='loop(print<header-size>,pad-header)'
        error[stale-analysis] `pad-header` preserved a stale analysis of @fill: the cached header-size differs from a recomputed result: `print<header-size>` prints "size 6" for the cached one and "size 7" for the recomputed one
    "###]].assert_eq(&check_all(&[
        "-passes='print<store-list>,dup-store'",
        "-passes='print<tally>,dup-store'",
        "-passes='dump-size,function(dup-store<update>)'",
        "-passes='loop(print<header-size>,pad-header)'",
    ]));
}

/// The updated list has another order and other addresses than a fresh one, and the tally has the
/// time in it.
#[test]
fn order_addresses_and_times_in_the_printers_output_are_no_difference() {
    expect![[r#"
        ## -passes='print<store-list>,dup-store<update>'
        information[limit] `dup-store` preserved `plain::Stores<plain::Style::Unprinted>`, which is not checked because it has no printer
        ## -passes='print<tally>,dup-store<update>'
        information[limit] `dup-store` preserved `tally`, which is not checked in full because its printer's output varies between calls
        information[limit] `dup-store` preserved `plain::Stores<plain::Style::Unprinted>`, which is not checked because it has no printer
        ## -passes='print<store-list>,instcombine,simplifycfg'
    "#]].assert_eq(&check_all(&[
        "-passes='print<store-list>,dup-store<update>'",
        "-passes='print<tally>,dup-store<update>'",
        "-passes='print<store-list>,instcombine,simplifycfg'",
    ]));
}

#[test]
fn the_audit_changes_nothing_that_the_pipeline_prints() {
    let project = Project::new();
    let passes = "-passes='dump-size,function(dup-store),dump-size'";
    let checks = "; CHECK-COUNT-2: size 9\n; CHECK-NOT: size\n";
    let test = with_run_line(passes, IR).replacen('\n', " -disable-output | FileCheck %s\n", 1);
    project.write("t.ll", test + checks);
    let found = project.check(&["t.ll", "--plugin", plain_plugin()]);
    let errors = found.iter().filter(|it| it["severity"] == "error");
    assert_eq!(
        Vec::from_iter(errors.map(|it| &it["code"])),
        ["stale-analysis"],
        "{found:#?}"
    );
}

#[test]
fn a_result_that_outlives_one_of_llvms_passes_points_to_its_own_invalidate() {
    let project = Project::new();
    project.write(
        "t.ll",
        with_run_line(
            "-passes='dump-size,function(instsimplify)'",
            &IR.replace("  ret", "  %same = add i64 %count, 0\n  ret"),
        ),
    );
    let found = project.check(&["t.ll", "--plugin", plain_plugin()]);
    let message = found[0]["message"].as_str().unwrap();
    assert!(
        message.ends_with("check the `invalidate()` of its result."),
        "{found:#?}"
    );
}
