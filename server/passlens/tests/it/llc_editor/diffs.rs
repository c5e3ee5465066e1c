//! Diffs whose sides are IR, MIR or assembly.

use expect_test::expect;
use serde_json::{Value, json};

use super::{BAD_VA_ARG, Opened, list, sample, sum_under, text};
use crate::harness::{Llvm, ProgramOutput};

/// Returns a diff's title and the languages of its sides.
fn outline(diff: &Value) -> String {
    let [before, after] = ["before", "after"].map(|it| text(&diff[it]["language"]));
    format!("{}: {before} to {after}", text(&diff["title"]))
}

#[test]
fn the_steps_lead_from_ir_through_mir_to_assembly() {
    let mut file = Opened::sample("sum-llc.ll");
    let (mut id, mut previous) = (Value::Null, Value::Null);
    let mut switches = Vec::new();
    while let Some(step) = Some(file.ask("step", json!({"id": id}))).filter(|it| !it.is_null()) {
        id = step["node"]["id"].clone();
        let diff = file.ask("diff", json!({"id": id}));
        let is_on_ir = diff["after"]["language"] == "llvm";
        assert_eq!(step["node"]["machine"], !is_on_ir, "{}", outline(&diff));
        if !previous.is_null() {
            assert_eq!(previous["language"], diff["before"]["language"]);
        }
        if diff["before"]["language"] != diff["after"]["language"] {
            switches.push(outline(&diff));
        }
        previous = diff["after"].clone();
    }
    assert_eq!(
        switches,
        [
            "x86-isel on @sum: llvm to llvm-mir",
            "x86-asm-printer on @sum: llvm-mir to assembly"
        ]
    );
    assert!(text(&previous["text"]).contains("\taddl\t(%rdi,"));
}

#[test]
fn the_diff_of_llc_ends_in_what_llc_prints() {
    for flags in ["-O1", "-stop-after=greedy"] {
        let command = format!("llc -mtriple=x86_64-- {flags} -filetype=asm < %s");
        let mut file = Opened::new("a.ll", &sum_under(&[&command]));
        file.click("Diff of llc");
        let diff = file.editor.next("passlens/showDiff");
        let input = std::fs::File::open(file.project.write("a.ll", file.text())).unwrap();
        let mut llc = Llvm::V22.tool("llc");
        let printed = ProgramOutput::of(llc.args(["-mtriple=x86_64--", flags]).stdin(input));
        assert_eq!(text(&diff["after"]["text"]), printed.success());
        assert!(text(&diff["before"]["text"]).contains("%total.next = add i32"));
        let language = if flags == "-O1" {
            "assembly"
        } else {
            "llvm-mir"
        };
        assert_eq!(outline(&diff), format!("llc on a.ll: llvm to {language}"));
    }
}

#[test]
fn the_diff_of_llc_shows_assembly_in_place_of_an_object_file() {
    let command = "llc -mtriple=x86_64-- -filetype=obj %s -o %t";
    let mut file = Opened::new("a.ll", &sum_under(&[command]));
    file.click("Diff of llc");
    let diff = file.editor.next("passlens/showDiff");
    assert!(text(&diff["after"]["text"]).contains("\tretq"), "{diff}");
}

#[test]
fn the_diff_of_a_named_pass_has_each_function_that_it_changed() {
    let sample = sample("machine-cse.mir").replace(" | FileCheck %s", "");
    let second = sample[sample.find("---").unwrap()..].replace("square_of_sum", "again");
    let mut file = Opened::new("a.mir", &(sample + &second));
    file.click("Diff of machine-cse");
    let diff = file.editor.next("passlens/showDiff");
    assert_eq!(
        outline(&diff),
        "machine-cse: 2 changes: llvm-mir to llvm-mir"
    );
    let count = |side: &str, part: &str| text(&diff[side]["text"]).matches(part).count();
    assert_eq!(
        [count("before", "ADD32rr"), count("after", "ADD32rr")],
        [4, 2]
    );
    assert_eq!(count("after", "# machine-cse on @again\n---\n"), 1);
}

#[test]
fn a_finding_of_the_machine_verifier_is_marked_on_its_instruction() {
    let mut file = Opened::new("a.ll", BAD_VA_ARG);
    (file.editor).run_action(
        "a.ll",
        "llc",
        "Show the code before and after finalize-isel",
    );
    let diff = file.editor.next("passlens/showDiff");
    let lines = Vec::from_iter(text(&diff["after"]["text"]).lines());
    let marks = list(&diff["after"]["marks"]).iter().map(|mark| {
        let at = |end: &str, field: &str| mark["range"][end][field].as_u64().unwrap() as usize;
        let line = lines[at("start", "line")];
        let marked = &line[at("start", "character")..at("end", "character")];
        format!(
            "`{marked}` in `{}`: {}\n",
            line.trim(),
            text(&mark["label"])
        )
    });
    expect![[r#"
        `killed %6` in `MOV32mr killed %6, 1, $noreg, 0, $noreg, %14 :: (store (s64) into %ir.list)`: Using a killed virtual register
    "#]].assert_eq(&marks.collect::<String>());
}

#[test]
fn two_llc_commands_are_named_by_the_flags_in_which_they_differ() {
    let mut file = Opened::new(
        "a.ll",
        &sum_under(&[
            "llc -mtriple=x86_64-unknown-linux-gnu -O2 < %s",
            "llc -mtriple=x86_64-unknown-linux-gnu -O2 -stop-after greedy < %s",
            "opt -passes=instcombine -S %s",
        ]),
    );
    let others = [file.target(1), file.target(2), json!("-O0")];
    let diffs = others.map(|other| file.ask("compare", json!({"other": other})));
    expect![[r#"
        llc ↔ llc -stop-after greedy: assembly to llvm-mir
        llc -mtriple=x86_64-unknown-linux-gnu -O… ↔ instcombine: assembly to llvm
        llc -O2 ↔ llc -O0: assembly to assembly"#]]
    .assert_eq(&diffs.each_ref().map(outline).join("\n"));
    assert!(text(&diffs[2]["after"]["text"]).contains("Spill"));
    assert!(!text(&diffs[2]["before"]["text"]).contains("Spill"));

    for (typed, advice) in [("gvn", "type flags"), ("-load=a.so", "write a RUN line")] {
        let params = json!({"target": file.target(0), "other": typed});
        let id = file.editor.send("passlens/compare", params);
        let refusal = file.editor.response(id);
        assert!(
            text(&refusal["error"]["message"]).contains(advice),
            "{refusal}"
        );
    }
}

#[test]
fn the_html_trace_has_the_diffs_of_machine_passes() {
    let file = Opened::sample("sum-llc.ll");
    file.project.write("a.ll", file.text());
    let page = file.project.run(&["trace", "a.ll", "--format", "html"]);
    let page = page.success();
    for part in ["\\n+name:            sum", "= PHI %", "\\n+\\tretq"] {
        assert!(page.contains(part), "{part}");
    }
}
