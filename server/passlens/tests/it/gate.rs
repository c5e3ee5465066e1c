//! Tests `check` as a gate in CI: SARIF, baselines, shards, the summary and expected findings.

use expect_test::expect;
use serde_json::Value;

use crate::capture::run;
use crate::harness::Project;

const BROKEN: &str = include_str!("../cases/dom-fusion-exit-phi.ll");
const CLEAN: &str = "; RUN: opt -passes=sroa %s\ndefine void @f() {\n  ret void\n}\n";

fn suite() -> Project {
    let project = Project::new();
    project.write("tests/a broken #1.ll", BROKEN);
    project.write("tests/b.ll", [0x7f, b'E', b'L', b'F']);
    project.write("tests/c.ll", CLEAN);
    project.write("tests/d.ll", BROKEN);
    project
}

#[test]
fn sarif_has_rules_and_related_locations() {
    let ran = run(&suite(), "check tests missing.ll --format sarif");
    let log: Value = serde_json::from_str(&ran.stdout).unwrap();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!((ran.status, &log["version"]), (Some(2), &"2.1.0".into()));
    assert_eq!(run["results"].as_array().unwrap().len(), 3);
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!(rule["id"], result["ruleId"]);
    assert!(
        rule["help"]["markdown"]
            .as_str()
            .unwrap()
            .contains("passlens check")
    );
    expect![[r#"
        {
          "level": "error",
          "locations": [
            {
              "physicalLocation": {
                "artifactLocation": {
                  "uri": "tests/a%20broken%20%231.ll",
                  "uriBaseId": "SRCROOT"
                },
                "region": {
                  "endColumn": 32,
                  "endLine": 1,
                  "startColumn": 21,
                  "startLine": 1
                }
              }
            }
          ],
          "message": {
            "text": "`loop-fusion` broke dominance in @fill_both: %carried no longer dominates its use in %finish\n  %carried = phi i32 [ %tag, %first ]\n  %result = phi i32 [ %carried, %first ]"
          },
          "properties": {
            "pass": "loop-fusion",
            "severity": "error"
          },
          "relatedLocations": [
            {
              "id": 0,
              "message": {
                "text": "in the source: %carried is used here"
              },
              "physicalLocation": {
                "artifactLocation": {
                  "uri": "tests/a%20broken%20%231.ll",
                  "uriBaseId": "SRCROOT"
                },
                "region": {
                  "endColumn": 31,
                  "endLine": 27,
                  "startColumn": 23,
                  "startLine": 27
                }
              }
            },
            {
              "id": 1,
              "message": {
                "text": "in the source: %carried is defined here"
              },
              "physicalLocation": {
                "artifactLocation": {
                  "uri": "tests/a%20broken%20%231.ll",
                  "uriBaseId": "SRCROOT"
                },
                "region": {
                  "endColumn": 11,
                  "endLine": 15,
                  "startColumn": 3,
                  "startLine": 15
                }
              }
            }
          ],
          "ruleId": "dominance",
          "ruleIndex": 2
        }"#]].assert_eq(&serde_json::to_string_pretty(result).unwrap());
}

#[test]
fn a_baseline_hides_what_it_has_even_after_lines_have_moved() {
    let project = suite();
    project.write(
        "base.json",
        run(&project, "check tests --format json").stdout,
    );
    project.write("tests/d.ll", format!("; A comment.\n\n{BROKEN}"));
    assert_eq!(
        project.check(&["./tests", "--baseline", "base.json"]),
        [Value::Null; 0]
    );

    // The same finding once more is new, and so is one in another file.
    project.write(
        "tests/d.ll",
        format!("; RUN: opt -passes=loop-fusion %s\n{BROKEN}"),
    );
    project.write("tests/c.ll", BROKEN);
    let found = project.check(&["tests", "--baseline", "base.json"]);
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| &it["file"])),
        ["tests/c.ll", "tests/d.ll"]
    );

    let wrong = run(&project, "check tests --baseline tests/c.ll");
    assert!(
        wrong.status == Some(2) && wrong.stderr.contains("is not an output of"),
        "{wrong:#?}"
    );
}

#[test]
fn shards_cover_each_file_once_and_a_folder_ends_with_a_table() {
    let project = suite();
    let mut parts = Vec::from_iter(
        ["1/3", "2/3", "3/3"]
            .iter()
            .flat_map(|it| project.check(&["tests", "--shard", it, "-j", "1"])),
    );
    parts.sort_by_key(|it| it["file"].to_string());
    assert_eq!(parts, project.check(&["tests"]));
    assert_eq!(run(&project, "check tests --shard 4/3").status, Some(2));
    expect![[r#"
        Pass         Code       Count
        loop-fusion  dominance      2
        (none)       syntax         1

        3 commands ran.
        Checked 4 files: 3 errors, no warnings.
    "#]]
    .assert_eq(&run(&project, "check tests").stderr);
}

#[test]
fn an_expected_finding_is_a_hint_and_its_absence_an_error() {
    let project = Project::new();
    let check = |comment: &str, ir: &str| {
        project.write("t.ll", format!("; passlens-expect: {comment}\n{ir}"));
        Vec::from_iter(
            project
                .check(&["t.ll"])
                .iter()
                .map(|it| format!("{} {}", it["severity"], it["code"]).replace('"', "")),
        )
    };
    assert_eq!(check("dominance loop-fusion", BROKEN), ["hint dominance"]);
    assert_eq!(check("dominance", BROKEN), ["hint dominance"]);
    assert_eq!(
        check("dominance licm", BROKEN),
        ["error expected-finding", "error dominance"]
    );
    assert_eq!(check("dominanse", CLEAN), ["error expected-finding"]);
    assert_eq!(check("profile", CLEAN), [""; 0]);
    assert_eq!(check("dominance", CLEAN), ["error expected-finding"]);
    assert_eq!(run(&project, "trace t.ll").status, Some(0));
}
