//! Translates between Polly's two pipeline syntaxes: one pass for each phase up to LLVM 21, and one
//! pass with the phases as its parameters from LLVM 22 on.

use passlens_protocol::LlvmInfo;
use passlens_syntax::PipelineSpelling;
use passlens_syntax::pipeline::pass_name;

use super::context::PipelineContext;
use super::registry::Registry;
use super::renest;
use super::tree::{self, ElementNode};
use crate::{CodeAction, TextEdit};

/// Each phase and its pass, in the order in which the phases run.
const PHASES: &[(&str, &str)] = &[
    ("prepare", "polly-prepare"),
    ("detect", "require<polly-detect>"),
    ("print-detect", "print<polly-detect>"),
    ("dot-scops", "polly-scop-printer"),
    ("dot-scops-only", "polly-scop-only-printer"),
    ("view-scops", "polly-scop-viewer"),
    ("view-scops-only", "polly-scop-only-viewer"),
    ("scops", "require<polly-function-scops>"),
    ("print-scops", "print<polly-function-scops>"),
    ("deps", "require<polly-dependences>"),
    ("print-deps", "print<polly-dependences>"),
    ("import-jscop", "polly-import-jscop"),
    ("simplify-0", "polly-simplify"),
    ("optree", "polly-optree"),
    ("delicm", "polly-delicm"),
    ("simplify-1", "polly-simplify"),
    ("dce", "polly-dce"),
    ("mse", "polly-mse"),
    ("prune", "polly-prune-unprofitable"),
    ("opt-isl", "polly-opt-isl"),
    ("export-jscop", "polly-export-jscop"),
    ("ast", "require<polly-ast>"),
    ("codegen", "polly-codegen"),
];

/// Each of these parameters stands for several phases.
const GROUPS: &[(&str, &str)] = &[
    ("simplify", "simplify-0;simplify-1"),
    ("end2end", "codegen"),
    (
        "default-opts",
        "prepare;simplify;optree;delicm;prune;opt-isl",
    ),
];

/// From LLVM 22 on, `print<polly-NAME>` for these names is a phase and the flag
/// `-polly-print-NAME`.
const PRINTERS: &[&str] = &["ast", "delicm", "mse", "opt-isl", "optree", "simplify"];

/// Whether this LLVM's Polly is one pass with phases.
pub(crate) fn polly_has_phases(llvm_info: &LlvmInfo) -> bool {
    llvm_info.passes.iter().any(|it| it.name == "polly-custom")
}

/// Returns a message and a fix if the unknown element uses the syntax of the other version.
pub(super) fn explain_other_syntax(
    cx: &PipelineContext,
    id: u32,
) -> Option<(String, Option<CodeAction>)> {
    let (element, registry) = (&cx.pipeline[id], &cx.registry);
    let name = element.pass();
    let (message, nodes) = if polly_has_phases(registry.llvm_info) {
        if name != "scop" && phase_of(name).is_none() {
            return None;
        }
        let now = "its steps are parameters of `polly-custom`";
        let message = format!("`{name}` is Polly's syntax up to LLVM 21; in this LLVM, {now}");
        (message, to_phases(cx.tree()))
    } else {
        registry.passes("polly-codegen").next()?;
        passes_of(&element.text)?;
        let now = "each of its phases is a pass";
        let message = format!("`{name}` is Polly's syntax from LLVM 22 on; in this LLVM, {now}");
        let spell = |node: ElementNode| passes_of(&node.text).unwrap_or_else(|| vec![node]);
        (message, tree::rebuild(cx.tree(), &spell))
    };
    let mut nodes = renest::fix_if_needed(nodes, registry);
    let text = tree::to_text(&nodes);
    let title = match text.len() {
        ..60 => format!("Change to `{text}`"),
        _ => "Convert Polly's passes to the syntax of this LLVM".to_owned(),
    };
    let printed = (cx.pipeline.elements.iter()).filter_map(|it| printer(it.pass()));
    let mut flags = Vec::from_iter(printed.map(|it| format!("-polly-print-{it}")));
    flags.sort();
    flags.dedup();
    let mut edits = Vec::new();
    for flag in flags {
        match cx.invocation.spelling {
            PipelineSpelling::Passes { argument, .. } => {
                edits.push(TextEdit::insert(argument.start, flag + " "));
            }
            _ => nodes.insert(0, ElementNode::own_line(&format!("@option {flag}"))),
        }
    }
    let all = cx.replace_all(&nodes).map(|it| [edits, it].concat());
    Some((message, all.map(|it| CodeAction::fix(title, it))))
}

/// Returns this LLVM's pipeline element for a flag that names a Polly pass in some version.
pub(super) fn pass_of_flag(flag: &str, registry: &Registry) -> Option<String> {
    let step = match flag.strip_prefix("polly-")? {
        "print-dependences" => "print-deps",
        "print-function-scops" => "print-scops",
        "dependences" => "deps",
        "function-scops" => "scops",
        "prune-unprofitable" => "prune",
        "simplify" => "simplify-0",
        step => step,
    };
    let known = PHASES.iter().find(|it| it.0 == step);
    if polly_has_phases(registry.llvm_info) {
        return Some(format!("polly-custom<{}>", known?.0));
    }
    let printer = || Some(format!("print<polly-{}>", step.strip_prefix("print-")?));
    let pass = known.map(|it| it.1.to_owned()).or_else(printer)?;
    let is_listed = registry.passes(&pass).count() + registry.analyses(&pass).count() > 0;
    is_listed.then_some(pass)
}

/// Merges adjacent `polly-custom` passes that a fix created, if their phases are in order. As
/// separate passes, each would start from a fresh SCoP.
pub(super) fn merge_adjacent(nodes: Vec<ElementNode>) -> Vec<ElementNode> {
    let phases = |node: &ElementNode| {
        let list = node.text.strip_prefix("polly-custom<")?.strip_suffix('>')?;
        node.id.is_none().then(|| list.to_owned())
    };
    let mut all: Vec<ElementNode> = Vec::new();
    for node in nodes {
        let last = all.iter_mut().rfind(|it| it.is_element());
        let join = |last: &ElementNode| join_phases(&phases(last)?, &phases(&node)?);
        match last.and_then(|it| Some((join(it)?, it))) {
            Some((list, last)) => last.text = format!("polly-custom<{list}>"),
            None => all.push(node),
        }
    }
    all
}

/// Joins two lists of phases, if the second can follow the first within one run.
fn join_phases(first: &str, second: &str) -> Option<String> {
    let rank = |phase: &str| PHASES.iter().position(|it| it.0 == phase);
    let mut phases = Vec::from_iter(first.split(';'));
    for phase in second.split(';') {
        let last = rank(phases.last()?);
        let again = (phase == "simplify-0").then_some("simplify-1");
        if Some(&phase) != phases.last() || phase == "codegen" {
            let mut candidates = [phase].into_iter().chain(again);
            phases.push(candidates.find(|it| rank(it) > last)?);
        }
    }
    Some(phases.join(";"))
}

/// Returns the `NAME` of `print<polly-NAME>`, if a flag has replaced that pass.
fn printer(pass: &str) -> Option<&str> {
    let name = pass.strip_prefix("print<polly-")?.strip_suffix('>')?;
    PRINTERS.contains(&name).then_some(name)
}

fn phase_of(pass: &str) -> Option<&str> {
    match printer(pass) {
        Some("simplify") => Some("simplify-0"),
        Some(phase) => Some(phase),
        None if pass == "print<polly-detect>" => Some("detect;print-detect"),
        None => PHASES.iter().find(|it| it.1 == pass).map(|it| it.0),
    }
}

fn to_phases(nodes: Vec<ElementNode>) -> Vec<ElementNode> {
    let spell = |mut node: ElementNode| {
        node.children = merge_adjacent(node.children);
        match phase_of(&node.text) {
            _ if node.text == "scop" => node.children,
            Some(phase) => vec![ElementNode::pass(&format!("polly-custom<{phase}>"))],
            None => vec![node],
        }
    };
    merge_adjacent(tree::rebuild(nodes, &spell))
}

fn phases_in(parameter: &str) -> Vec<&str> {
    match GROUPS.iter().find(|it| it.0 == parameter) {
        Some((_, list)) => list.split(';').flat_map(phases_in).collect(),
        None => vec![parameter],
    }
}

/// Translates `polly<…>` or `polly-custom<…>` into the passes of LLVM 21 and earlier.
fn passes_of(element: &str) -> Option<Vec<ElementNode>> {
    let name = pass_name(element);
    let mut on = match name {
        "polly" => [phases_in("default-opts"), phases_in("end2end")].concat(),
        "polly-custom" => Vec::new(),
        _ => return None,
    };
    let mut last = "codegen";
    for parameter in element[name.len()..].trim_matches(['<', '>']).split(';') {
        match (parameter.strip_prefix("no-"), parameter.split_once('=')) {
            (Some(off), _) => on.retain(|it| !phases_in(off).contains(it)),
            (_, Some((_, phase))) => last = phase,
            _ => on.extend(phases_in(parameter)),
        }
    }
    let count = PHASES.iter().position(|it| it.0 == last)? + 1;
    on.extend((last != "codegen").then_some(last));
    let steps = PHASES[..count].iter().filter(|it| on.contains(&it.0));
    let mut passes = Vec::from_iter(steps.map(|it| it.1));
    // A later pass computes what it needs by itself.
    let end = passes.pop().map(|it| match it {
        "require<polly-detect>" => "print<polly-detect>",
        pass => pass,
    });
    passes.retain(|it| !it.starts_with("require<"));
    passes.push(end.unwrap_or("no-op-function"));

    let first_on_scops = PHASES.iter().position(|it| it.0 == "deps")?;
    let is_on_scops = |pass: &&str| PHASES[first_on_scops..].iter().any(|it| it.1 == *pass);
    let (inner, outer): (Vec<_>, Vec<_>) = passes.into_iter().partition(is_on_scops);
    let mut nodes = Vec::from_iter(outer.into_iter().map(ElementNode::pass));
    if !inner.is_empty() {
        let inner = inner.into_iter().map(ElementNode::pass).collect();
        nodes.extend(ElementNode::wrap(&["scop"], inner));
    }
    Some(nodes)
}
