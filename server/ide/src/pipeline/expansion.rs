//! The passes that an alias such as `default<O2>` stands for, as a pipeline that does the same.
//!
//! LLVM builds an alias from settings that `-print-pipeline-passes` does not all print. Those that
//! a pipeline can express are added here. The others seldom matter at `O0` to `O2`, and the server
//! runs both pipelines before it offers one for the other.

use passlens_protocol::{Level, ParsedPipeline};

use super::level;
use super::subject::Subject;
use super::tree::{self, Node};

/// These levels have their own thresholds for inlining and unrolling, which no pass takes as a
/// parameter.
const UNWRITABLE_LEVELS: [&str; 3] = ["O3", "Os", "Oz"];

/// None if the element is no alias, or if no pipeline text does what it does.
pub(super) fn members(subject: &Subject, id: u32) -> Option<Vec<Node>> {
    let (element, registry) = (&subject.pipeline[id], &subject.registry);
    let has = |level: &str| element.options().iter().any(|it| it.text == level);
    if !registry.is_alias(&element.text) || UNWRITABLE_LEVELS.into_iter().any(has) {
        return None;
    }
    let ParsedPipeline::Expanded(text) = registry.verdict(&element.text)? else {
        return None;
    };
    let mut nodes = tree::of_text(text);
    if !has("O0") {
        nodes = tree::rebuild(nodes, &|it| with_unprinted_settings(it, element.name()));
    }
    // A pass that has no pipeline name prints as its class, as Polly's do up to LLVM 21.
    let ParsedPipeline::Expanded(_) = registry.verdict(&tree::compact(&nodes))? else {
        return None;
    };
    // Asked alone, it got the adaptor that it needs only in a module pipeline.
    if subject.nesting[id].context == Some(Level::Function)
        && level::Adaptor::named(&nodes.first()?.text).is_some()
    {
        nodes = nodes.swap_remove(0).children;
    }
    (!nodes.is_empty()).then_some(nodes)
}

/// Follows `PassBuilderPipelines.cpp`, for the levels `O1` and `O2`.
fn with_unprinted_settings(mut node: Node, alias: &str) -> Vec<Node> {
    let is_post_link = matches!(alias, "lto" | "thinlto");
    let replacement = match node.text.as_str() {
        "coro-split" => "coro-split<reuse-storage>",
        "ipsccp" if alias.ends_with("pre-link") => "ipsccp<no-func-spec>",
        "cg-profile" if is_post_link => "cg-profile<in-lto-post-link>",
        "openmp-opt" if alias == "lto" => "openmp-opt-postlink",
        // LLVM 19 prints a second unswitching, which it runs only when `indvars` asks for it.
        "loop" => {
            let is_conditional = |it: &Node| it.text.starts_with("simple-loop-unswitch");
            node.children.retain(|it| !is_conditional(it));
            return vec![node];
        }
        // Without this, a later inliner would skip the functions that this one has simplified.
        "cgscc" if tree::compact(&node.children).contains("<should-not-run-function-passes>") => {
            let reset = tree::of_text("function(invalidate<should-not-run-function-passes>)");
            return [vec![node], reset].concat();
        }
        _ => return vec![node],
    };
    vec![Node::pass(replacement)]
}
