//! The tree of runs, stepping through it, and the diffs.

use expect_test::expect;
use serde_json::{Value, json};

use super::{NAME, Views, list, text};
use crate::harness::modules::{padded_to_large, with_run_line};
use crate::harness::processes::process_tree;
use crate::harness::wait_until;

fn outline(views: &mut Views, id: &Value, filter: &Value, indent: &str) -> String {
    let mut lines = String::new();
    for node in list(&views.ask("tree", json!({"id": id, "filter": filter}))) {
        lines += &format!("{indent}{}", text(&node["label"]));
        lines += if node["implicit"] == true {
            " (implicit)"
        } else {
            ""
        };
        if node["changed"] == true {
            lines += &format!(" {:+}", node["growth"].as_i64().unwrap());
        }
        lines += "\n";
        if node["hasChildren"] == true {
            lines += &outline(views, &node["id"], filter, &format!("{indent}  "));
        }
    }
    lines
}

#[test]
fn the_tree_has_adaptors_units_and_passes() {
    let mut views = Views::of_loop();
    let mut filtered = |filter| outline(&mut views, &Value::Null, &filter, "");
    expect![[r#"
        function (implicit) -1
          @scale -1
            sroa -3
            loop-mssa +2
              loop-simplify (implicit)
              lcssa (implicit)
              loop %test +2
                loop-rotate +2
                licm +0
            gvn
            simplifycfg -1
            loop +1
              loop-simplify (implicit) +1
              lcssa (implicit)
              loop %body +0
                indvars +0
    "#]]
    .assert_eq(&filtered(json!({"function": "@scale"})));
    expect![[r#"
        function (implicit) -1
          @scale -1
            gvn
          @same
            gvn
    "#]]
    .assert_eq(&filtered(json!({"name": "GVN"})));
    assert!(!filtered(json!({"changedOnly": true})).contains("@same"));
}

#[test]
fn the_steps_lead_from_the_input_to_what_opt_prints() {
    let mut views = Views::of_loop();
    let input = views.editor.text(NAME).to_owned();
    let llvm = views.project.llvm;
    let function = |module: &str| {
        let start = module.find("define void @scale").unwrap();
        module[start..][..module[start..].find("\n}").unwrap()].to_owned()
    };
    let mut ir = function(&llvm.opt(&[], &input));
    let steps = views.steps(json!({}));
    for step in &steps {
        let diff = views.ask("diff", json!({"id": step["node"]["id"]}));
        assert_eq!(
            function(text(&diff["before"]["text"])),
            ir,
            "{}",
            diff["title"]
        );
        let after = function(text(&diff["after"]["text"]));
        assert_ne!(std::mem::replace(&mut ir, after), ir, "{}", diff["title"]);
    }
    let passes = "-passes=sroa,loop-mssa(loop-rotate,licm),gvn,simplifycfg,loop(indvars)";
    assert_eq!(ir, function(&llvm.opt(&[passes], &input)));

    let back = views.ask(
        "step",
        json!({"id": steps[2]["node"]["id"], "backwards": true}),
    );
    assert_eq!(back["node"]["id"], steps[1]["node"]["id"]);
}

#[test]
fn an_id_outlives_an_edit_that_renumbers_the_runs() {
    let mut views = Views::of_loop();
    let licm = views.steps(json!({"name": "licm"})).remove(0)["node"].take();
    views.editor.replace(NAME, "sroa,", "dce,sroa,");
    views.editor.replace(NAME, "%k, 1", "%k, 41");
    let diff = views.ask("diff", json!({"id": licm["id"]}));
    assert!(text(&diff["after"]["text"]).contains("%k, 41"), "{diff}");
    let found = views.ask("locate", json!({"id": licm["id"]}));
    assert_eq!(found["node"]["label"], "licm");
    assert_ne!(found["node"]["run"], licm["run"]);
    let buffer = views.editor.buffer(NAME);
    assert_eq!(&buffer.text[buffer.bytes(&found["range"])], "licm");

    views.editor.replace(NAME, ",licm", "");
    let gone = json!({"target": views.target(), "id": licm["id"]});
    let request = views.editor.send("passlens/diff", gone);
    let error = views.editor.response(request)["error"].take();
    assert_eq!(error["message"], "The pipeline no longer has this run.");
}

#[test]
fn a_crash_is_a_step_with_the_input_of_its_pass() {
    let mut views = Views::of_case("crash-fix-irreducible-switch.ll");
    let step = views.steps(json!({})).pop().unwrap();
    assert_eq!(step["node"]["label"], "fix-irreducible");
    assert!(text(&step["node"]["faults"][0]).contains("SIG"), "{step}");
    assert!(
        list(&step["ancestors"])
            .iter()
            .all(|it| it["faultInside"] == true)
    );
    let diff = views.ask("diff", json!({"id": step["node"]["id"]}));
    assert!(text(&diff["before"]["text"]).contains("switch"));
}

#[test]
fn a_module_pass_can_be_cut_down_to_one_function() {
    let define = |name| format!("define i32 @{name}(i32 %x) {{\n  ret i32 %x\n}}\n");
    let run = "; RUN: opt -passes='cgscc(function-attrs)' -S %s\n";
    let mut views = Views::of(&format!("{run}{}{}", define("f"), define("g")));
    let adaptor = views.ask("tree", json!({}))[0]["id"].take();
    let diff = views.ask("diff", json!({"id": adaptor, "function": "@g"}));
    let after = text(&diff["after"]["text"]);
    assert!(
        after.starts_with("define i32 @g(i32 returned %x)") && !after.contains("@f"),
        "{after}"
    );
}

/// `dce` deletes the first user of a group and of a node, which shifts LLVM's numbers of the
/// others.
const NUMBERED: &str = "declare i8 @g()
define internal void @unused() cold {
  ret void, !a !{i8 0}
}
define i8 @f(ptr %p) {
  %dead = call i8 @g() nounwind willreturn memory(none), !a !{i8 1}
  %x = call i8 @g() nobuiltin, !a !{i8 2}
  store i8 %x, ptr %p, !a !{i8 3}
  ret i8 %x, !a !{!{i8 3}}
}
";

/// Returns the lines that only one side has, without comments.
fn changed_lines(diff: &Value) -> String {
    let [before, after] = ["before", "after"].map(|side| text(&diff[side]["text"]));
    let only_in = |own: &str, other: &str, sign: char| {
        let lines = own
            .lines()
            .filter(|line| !other.lines().any(|it| it == *line));
        let code = lines.filter(|line| !line.starts_with(';'));
        String::from_iter(code.map(|line| format!("{sign}{line}\n")))
    };
    only_in(before, after, '-') + &only_in(after, before, '+')
}

#[test]
fn a_line_whose_groups_and_nodes_are_only_renumbered_is_not_in_a_diff() {
    let mut views = Views::of(&format!(
        "; RUN: opt -passes='globaldce,function(dce)' -S %s\n{NUMBERED}"
    ));
    let mut diffs = Vec::new();
    for step in views.steps(json!({"changedOnly": true})) {
        diffs.push(changed_lines(
            &views.ask("diff", json!({"id": step["node"]["id"]})),
        ));
    }
    diffs.push(changed_lines(
        &views.ask("compare", json!({"other": "globaldce"})),
    ));
    expect![[r#"
        -define internal void @unused() #0 {
        -  ret void, !a !0
        -attributes #0 = { cold }
        -!0 = !{i8 0}

        -  %dead = call i8 @g() #0, !a !0

        +  %dead = call i8 @g() #1, !a !3
        +attributes #1 = { nounwind willreturn memory(none) }
        +!3 = !{i8 1}
    "#]]
    .assert_eq(&diffs.join("\n"));
}

#[test]
fn a_changed_group_is_in_a_diff_although_llvm_prints_the_same_number() {
    let mut views = Views::of(
        "; RUN: opt -passes='cgscc(function-attrs)' -S %s\ndefine void @f() cold {\n  ret void\n}\n",
    );
    let step = views.steps(json!({"changedOnly": true})).remove(0);
    let diff = views.ask("diff", json!({"id": step["node"]["id"]}));
    assert_eq!(
        changed_lines(&diff),
        "-define void @f() #0 {\n+define void @f() #1 {\n"
    );
}

#[test]
fn two_pipelines_are_compared_as_opt_runs_them() {
    let mut views = Views::of_loop();
    let diff = views.ask("compare", json!({"other": "default<O1>"}));
    let expected = views.project.llvm.opt(&["-O1"], views.editor.text(NAME));
    let body = |module: &str| module[module.find("@bias").unwrap()..].to_owned();
    assert_eq!(body(text(&diff["after"]["text"])), body(&expected));
    assert_ne!(diff["before"]["text"], diff["after"]["text"]);
}

#[test]
fn an_input_knows_the_pipelines_on_it_and_why_they_do_not_run() {
    let mut views = Views::of("define void @f() {\n  ret i32 0\n}\n");
    views
        .editor
        .open("b.pipeline", "@input a.ll\ninstcombine\n");
    views.editor.diagnostics("b.pipeline");
    let uri = views.editor.uri(NAME);
    let found = views
        .editor
        .request("passlens/pipelines", json!({"uri": uri}));
    let [pipeline] = list(&found) else {
        panic!("{found}")
    };
    assert_eq!(pipeline["target"]["uri"], views.editor.uri("b.pipeline"));
    assert_eq!(
        [&pipeline["state"], &pipeline["note"]],
        ["blocked", "the IR has errors"]
    );
}

#[test]
fn the_diff_of_a_large_module_has_only_what_differs() {
    let kept = (0..8000).map(|it| format!("@kept.as.it.is.{it} = global i32 {it}\n"));
    let run = "; RUN: opt -passes=globaldce -S %s\n@unused = internal global i8 0\n";
    let mut views = Views::of(&(run.to_owned() + &String::from_iter(kept)));
    let id = views.steps(json!({}))[0]["node"]["id"].take();
    let diff = views.ask("diff", json!({"id": id}));
    assert_eq!(diff["before"]["text"], "@unused = internal global i8 0\n");
    assert_eq!(diff["after"]["text"], "");
    assert_eq!(diff["title"], "globaldce on the module (what differs)");
}

#[test]
fn a_run_on_another_function_is_not_cut_down_to_nothing() {
    let mut views = Views::of_loop();
    for step in views.steps(json!({})) {
        let id = &step["node"]["id"];
        let whole = views.ask("diff", json!({"id": id}));
        assert_eq!(
            views.ask("diff", json!({"id": id, "function": "@same"})),
            whole
        );
    }
}

#[test]
fn a_diff_that_is_cut_down_says_so_if_that_hides_a_change() {
    let mut views = Views::of(
        "; RUN: opt -passes=globaldce,verify -S %s
define internal void @dead() {\n  ret void\n}
define void @kept() {\n  ret void\n}\n",
    );
    let passes = views.ask("tree", json!({}));
    let mut diff = |pass: usize, function| {
        let id = &passes[pass]["id"];
        views.ask("diff", json!({"id": id, "function": function}))
    };
    assert_eq!(
        diff(0, "@kept")["title"],
        "globaldce on the module (@kept only)"
    );
    let deleted = diff(0, "@dead");
    assert!(text(&deleted["before"]["text"]).contains("@dead"));
    assert_eq!(deleted["after"]["text"], "");
    let later = diff(1, "@dead");
    assert!(text(&later["after"]["text"]).contains("@kept"), "{later}");
}

#[test]
fn one_request_unfolds_the_way_to_every_match() {
    fn leaves(nodes: &Value) -> Vec<String> {
        let of = |node: &Value| match node.get("children") {
            Some(children) => leaves(children),
            None => vec![format!(
                "{} on {}",
                text(&node["label"]),
                text(&node["unit"])
            )],
        };
        list(nodes).iter().flat_map(of).collect()
    }
    let mut views = Views::of_loop();
    let nodes = views.ask("tree", json!({"filter": {"name": "ssa"}, "unfold": true}));
    let [scale, same] = ["lcssa on @scale", "lcssa on @same"];
    assert_eq!(leaves(&nodes), [scale, scale, same, same]);
}

#[test]
fn the_closed_pipeline_files_on_an_input_are_listed() {
    let ir = "define void @f() {\n  ret void\n}\n";
    let mut views = Views::of(ir);
    for (name, text) in [
        (NAME, ir),
        ("other.ll", ir),
        ("a.pipeline", "sroa\n"),
        ("deep/b.pipeline", "@input ../a.ll\ngvn\n"),
        ("open.pipeline", "@input a.ll\ndce\n"),
        ("other.pipeline", "adce\n"),
    ] {
        views.project.write(name, text);
    }
    views.editor.open("open.pipeline", "@input a.ll\ndce\n");
    let input = json!({"uri": views.editor.uri(NAME)});
    assert_eq!(
        views.editor.request("passlens/closedPipelines", input),
        json!([
            {"uri": views.editor.uri("a.pipeline"), "text": "sroa"},
            {"uri": views.editor.uri("deep/b.pipeline"), "text": "gvn"},
        ])
    );
}

#[test]
fn a_paused_replay_gives_the_steps_in_any_order_and_ends_with_an_edit() {
    // Unrolling and simplifying each of these takes some milliseconds.
    let function = |n| {
        format!(
            "define i32 @f{n}(i32 %x) {{\nentry:\n  br label %loop\nloop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ {n}, %entry ], [ %more, %loop ]
  %more = add i32 %sum, %i
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 1000
  br i1 %again, label %loop, label %exit, !llvm.loop !0\nexit:\n  ret i32 %more\n}}\n"
        )
    };
    let ir = String::from_iter((0..120).map(function))
        + "!0 = distinct !{!0, !1}\n!1 = !{!\"llvm.loop.unroll.full\"}\n";
    let passes = "-passes='function(loop-unroll,instcombine,simplifycfg)'";
    let mut views = Views::of(&with_run_line(passes, &padded_to_large(&ir)));
    let steps = views.steps(json!({"name": "simplifycfg"}));
    assert_eq!(steps.len(), 120);
    let server = views.editor.connection.process.id();
    let earlier = process_tree(server);
    let added = || {
        process_tree(server)
            .into_iter()
            .filter(|it| !earlier.contains(it))
    };
    for n in [100, 101, 119, 110, 90, 3, 118] {
        let diff = views.ask("diff", json!({"id": steps[n]["node"]["id"]}));
        let result = format!("ret i32 {}\n", n + 1000 * 999 / 2);
        let [before, after] = ["before", "after"].map(|it| text(&diff[it]["text"]));
        assert!(
            after.contains(&format!("@f{n}(")) && after.contains(&result),
            "{diff}"
        );
        assert!(
            before.contains(&result) && before.len() > after.len(),
            "{diff}"
        );
    }
    let [paused] = wait_until(|| <[u32; 1]>::try_from(Vec::from_iter(added())).ok());
    views
        .editor
        .replace(NAME, "ret i32 %more", "ret i32 %more ; edited");
    wait_until(|| added().all(|it| it != paused).then_some(()));
}
