//! Suggests what a misspelt or outdated name was meant to be.

use super::level::ADAPTORS;
use super::registry::Registry;

/// These names of older LLVMs differ too much from the current ones to be found as typos.
const RENAMED: &[(&str, &str)] = &[
    ("callbr-prepare", "inline-asm-prepare"),
    ("constprop", "instsimplify"),
    ("die", "dce"),
    ("ipconstprop", "ipsccp"),
    ("loop-unswitch", "simple-loop-unswitch"),
    ("print-function", "print"),
    ("print-module", "print"),
    ("prune-eh", "function-attrs"),
    ("scalarrepl", "sroa"),
    ("scev", "scalar-evolution"),
];

const MAX_SUGGESTIONS: usize = 3;

/// Returns the candidates nearest to `wrong`, if any is near. Case and punctuation are ignored.
pub(super) fn nearest<'a>(
    wrong: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Vec<&'a str> {
    let wanted = normalized(wrong);
    let limit = wanted.len().div_ceil(4).min(3);
    let mut scored: Vec<_> = candidates
        .into_iter()
        .filter(|it| *it != wrong && it.len().abs_diff(wrong.len()) <= limit + 4)
        .map(|it| (strsim::osa_distance(&wanted, &normalized(it)), it))
        .filter(|it| it.0 <= limit)
        .collect();
    scored.sort_unstable();
    scored.dedup();
    let best = scored.iter().take_while(|it| it.0 == scored[0].0);
    best.take(MAX_SUGGESTIONS).map(|it| it.1).collect()
}

/// Works like [`nearest`], but accepts only typos. Thousands of flags share their first words, so a
/// flag that differs by a whole word is a different one: `enable-new-pm` is not `enable-newgvn`.
pub(super) fn similar_flags<'a>(
    wrong: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Vec<&'a str> {
    let is_typo = |flag: &&str| {
        let [typed, meant] = [wrong, *flag].map(|it| Vec::from_iter(it.split(['-', '_'])));
        let is_near = |(typed, meant): (&&str, &&str)| {
            strsim::osa_distance(typed, meant) <= typed.len().max(meant.len()) / 4
        };
        strsim::osa_distance(&normalized(wrong), &normalized(flag)) <= 1
            || typed.len() == meant.len() && typed.iter().zip(&meant).all(is_near)
    };
    nearest(wrong, candidates.into_iter().filter(is_typo))
}

pub(super) fn similar_adaptors(wrong: &str) -> Vec<String> {
    let names = nearest(wrong, ADAPTORS.iter().map(|it| it.name));
    names.into_iter().map(str::to_owned).collect()
}

/// Returns the passes of which `wrong` may be a typo or another name.
pub(super) fn similar_passes(wrong: &str, registry: &Registry) -> Vec<String> {
    let exact = current_names(wrong, registry);
    if !exact.is_empty() {
        return exact;
    }
    let llvm_info = registry.llvm_info;
    let passes = llvm_info.passes.iter().map(|it| it.name.as_str());
    let Some((verb, name)) = wrong.strip_suffix('>').and_then(|it| it.split_once('<')) else {
        return Vec::from_iter(nearest(wrong, passes).into_iter().map(str::to_owned));
    };
    // Only the name in angle brackets is compared, or all short names would be near each other.
    let mut names: Vec<_> = passes.filter_map(|it| inside_angles(it, verb)).collect();
    if matches!(verb, "require" | "invalidate") {
        names.extend(llvm_info.analyses.iter().map(|it| it.name.as_str()));
    }
    let renamed = renamed(name).filter(|it| names.contains(it));
    let found = renamed.map_or_else(|| nearest(name, names), |it| vec![it]);
    found.iter().map(|it| format!("{verb}<{it}>")).collect()
}

/// Returns the pipeline elements for an old pass name, a class name, a flag or a bare analysis.
pub(super) fn current_names(wrong: &str, registry: &Registry) -> Vec<String> {
    let llvm_info = registry.llvm_info;
    let wanted = normalized(renamed(wrong).unwrap_or(wrong));
    let mut found = Vec::new();
    for pass in &llvm_info.passes {
        let is_class = |class: &String| normalized(class) == wanted;
        if normalized(&pass.name) == wanted || pass.class.iter().any(is_class) {
            found.push(pass.name.clone());
        }
        // `early-cse-memssa` is `early-cse<memssa>`, and `O2` is `default<O2>`.
        let rest = wanted.strip_prefix(&normalized(&pass.name));
        if let Some(rest) = rest.or((pass.name == "default").then_some(&wanted)) {
            let parameters = pass.parameters.iter().filter(|it| normalized(it) == rest);
            found.extend(parameters.map(|it| format!("{}<{it}>", pass.name)));
        }
    }
    let mut analyses = llvm_info.analyses.iter();
    if let Some(analysis) = analyses.find(|it| normalized(&it.name) == wanted) {
        let printer = format!("print<{}>", analysis.name);
        found.push(format!("require<{}>", analysis.name));
        found.extend(registry.passes(&printer).map(|it| it.name.clone()));
    }
    found.dedup();
    found.retain(|it| it != wrong);
    found
}

/// Returns the text between the angle brackets of `verb<…>`.
pub(super) fn inside_angles<'a>(name: &'a str, verb: &str) -> Option<&'a str> {
    name.strip_prefix(verb)?
        .strip_prefix('<')?
        .strip_suffix('>')
}

/// Returns the name that a later LLVM gives to this parameter of a pass.
pub(super) fn renamed_parameter(pass: &str, parameter: &str) -> Option<&'static str> {
    match (pass, parameter) {
        ("gvn", "pre") => Some("scalar-pre"),
        ("gvn", "no-pre") => Some("no-scalar-pre"),
        _ => None,
    }
}

fn renamed(name: &str) -> Option<&'static str> {
    RENAMED.iter().find(|it| it.0 == name).map(|it| it.1)
}

fn normalized(text: &str) -> String {
    let kept = text.chars().filter(char::is_ascii_alphanumeric);
    kept.map(|it| it.to_ascii_lowercase()).collect()
}
