//! Tests which analyses are cached under the legacy pass manager, with the log of
//! `-debug-pass=Details` as the oracle.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::harness::Project;
use crate::llc::{IR, MIR, WITH_LLC, in_shell, trace, write};

/// Returns the description of each pass that ran, with those of the passes available at its start.
fn available_by_log(log: &str) -> Vec<(&str, BTreeSet<&str>)> {
    fn quoted<'a>(line: &'a str, before: &str) -> Option<&'a str> {
        let rest = line.split_once(before)?.1;
        Some(rest.rsplit_once("' on ").map_or(rest, |it| it.0))
    }
    let (mut runs, mut available) = (Vec::new(), BTreeSet::new());
    for line in log.lines() {
        if let Some(pass) = quoted(line, "Executing Pass '") {
            runs.push((pass, available.clone()));
            available.insert(pass);
        } else if let Some(pass) = quoted(line, "Freeing Pass '") {
            available.remove(pass);
        } else if let Some(pass) = quoted(line, "' is not preserving '") {
            available.remove(&pass[..pass.len() - 1]);
        }
    }
    runs
}

fn names<'a>(row: &'a Value, fields: &[&str]) -> Vec<&'a str> {
    let lists = fields.iter().filter_map(|it| row[it].as_array());
    Vec::from_iter(lists.flatten().map(|it| it.as_str().unwrap()))
}

fn assert_same_cache(project: &Project, line: &str, code: &str) {
    let name = write(project, line, code);
    let rows = trace(project, name);
    let logged = in_shell(project, &format!("{line} -debug-pass=Details"), name).stderr;
    let mut logged = available_by_log(&logged).into_iter();

    let analyses = rows.iter().flat_map(|row| {
        let computed = names(row, &["computed"]).into_iter();
        computed.map(|it| (row["class"].as_str().unwrap(), it))
    });
    let analyses = BTreeMap::from_iter(analyses);
    let mut cached = BTreeSet::new();
    // An adaptor comes before its passes in the trace, but frees analyses after them.
    let mut open: Vec<&Value> = Vec::new();
    for row in &rows {
        for ended in open.split_off(row["depth"].as_u64().unwrap() as usize) {
            cached.extend(names(ended, &["computed"]));
            for name in names(ended, &["invalidated", "freed"]) {
                assert!(cached.remove(name), "{line}: {name} in {ended}");
            }
        }
        open.push(row);
        // LLVM may keep what a region pass does not preserve until the last region is done.
        let is_on_region = row["unit"].as_str().unwrap().contains(" => ");
        if row["adaptor"] == false && !is_on_region {
            let (_, available) = logged.find(|it| row["class"] == it.0).unwrap();
            let expected = available.iter().filter_map(|it| analyses.get(it).copied());
            let expected = BTreeSet::from_iter(expected);
            assert_eq!(cached, expected, "{line}: {row}");
            let listed = BTreeSet::from_iter(names(row, &["preserved", "invalidated"]));
            assert_eq!(listed, expected, "{line}: {row}");
        }
    }
    assert!(rows.iter().any(|it| it["freed"].is_array()), "{line}");
}

#[test]
fn a_pass_preserves_or_invalidates_exactly_the_analyses_that_llvm_has_cached() {
    for llvm in WITH_LLC {
        let project = Project::with(llvm);
        assert_same_cache(&project, "llc -mtriple=x86_64 < %s", IR);
        let line = "llc -mtriple=x86_64 -run-pass=machine-sink,machine-cse,livevars -x mir < %s";
        assert_same_cache(&project, line, MIR);
    }
    let project = Project::new();
    for line in [
        "llc -mtriple=aarch64 -global-isel < %s",
        "llc -mtriple=amdgcn -mcpu=gfx900 < %s",
        "llc -mtriple=riscv64 -O0 < %s",
        "opt -mtriple=x86_64 -loop-reduce -codegenprepare -S < %s",
    ] {
        assert_same_cache(&project, line, IR);
    }
}
