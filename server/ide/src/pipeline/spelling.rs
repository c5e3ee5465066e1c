//! What a misspelt name was probably meant to be.

use super::level::ADAPTORS;
use super::registry::Registry;

/// Names of older LLVMs that are too far from today's to be taken for a slip.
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

/// The candidates that are nearest to `wrong`, if any is near. Case and punctuation do not count.
pub(super) fn nearest<'a>(
    wrong: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Vec<&'a str> {
    let wanted = letters(wrong);
    let limit = wanted.len().div_ceil(4).min(3);
    let mut scored: Vec<_> = candidates
        .into_iter()
        .filter(|it| *it != wrong && it.len().abs_diff(wrong.len()) <= limit + 4)
        .map(|it| (strsim::osa_distance(&wanted, &letters(it)), it))
        .filter(|it| it.0 <= limit)
        .collect();
    scored.sort_unstable();
    scored.dedup();
    let best = scored.iter().take_while(|it| it.0 == scored[0].0);
    best.take(MAX_SUGGESTIONS).map(|it| it.1).collect()
}

/// As [`nearest`], but only slips of the finger count. Thousands of flags share their first words,
/// so one that differs by a whole word is a different flag: `enable-new-pm` is not `enable-newgvn`.
pub(super) fn flags_like<'a>(
    wrong: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Vec<&'a str> {
    let is_slip = |flag: &&str| {
        let [typed, meant] = [wrong, *flag].map(|it| Vec::from_iter(it.split(['-', '_'])));
        let is_near = |(typed, meant): (&&str, &&str)| {
            strsim::osa_distance(typed, meant) <= typed.len().max(meant.len()) / 4
        };
        strsim::osa_distance(&letters(wrong), &letters(flag)) <= 1
            || typed.len() == meant.len() && typed.iter().zip(&meant).all(is_near)
    };
    nearest(wrong, candidates.into_iter().filter(is_slip))
}

pub(super) fn adaptors_like(wrong: &str) -> Vec<&'static str> {
    nearest(wrong, ADAPTORS.iter().map(|it| it.name))
}

/// Passes that `wrong` may be a slip of, or another way to say.
pub(super) fn passes_like(wrong: &str, registry: &Registry) -> Vec<String> {
    let exact = other_spellings(wrong, registry);
    if !exact.is_empty() {
        return exact;
    }
    let catalogue = registry.catalogue;
    let passes = catalogue.passes.iter().map(|it| it.name.as_str());
    let Some((verb, name)) = wrong.strip_suffix('>').and_then(|it| it.split_once('<')) else {
        return nearest(wrong, passes)
            .into_iter()
            .map(str::to_owned)
            .collect();
    };
    // Only what is between the angles counts, or every short name would be near.
    let mut names: Vec<_> = passes.filter_map(|it| inside(it, verb)).collect();
    if matches!(verb, "require" | "invalidate") {
        names.extend(catalogue.analyses.iter().map(|it| it.name.as_str()));
    }
    let renamed = renamed(name).filter(|it| names.contains(it));
    let found = renamed.map_or_else(|| nearest(name, names), |it| vec![it]);
    found.iter().map(|it| format!("{verb}<{it}>")).collect()
}

/// Today's spellings of an old name, a class, a flag or a bare analysis.
pub(super) fn other_spellings(wrong: &str, registry: &Registry) -> Vec<String> {
    let catalogue = registry.catalogue;
    let wanted = letters(renamed(wrong).unwrap_or(wrong));
    let mut found = Vec::new();
    for pass in &catalogue.passes {
        let is_class = |class: &String| letters(class) == wanted;
        if letters(&pass.name) == wanted || pass.class.iter().any(is_class) {
            found.push(pass.name.clone());
        }
        // `early-cse-memssa` is `early-cse<memssa>`, and `O2` is `default<O2>`.
        let rest = wanted.strip_prefix(&letters(&pass.name));
        if let Some(rest) = rest.or((pass.name == "default").then_some(&wanted)) {
            let parameters = pass.parameters.iter().filter(|it| letters(it) == rest);
            found.extend(parameters.map(|it| format!("{}<{it}>", pass.name)));
        }
    }
    if let Some(analysis) = catalogue
        .analyses
        .iter()
        .find(|it| letters(&it.name) == wanted)
    {
        let printer = format!("print<{}>", analysis.name);
        found.push(format!("require<{}>", analysis.name));
        found.extend(registry.passes(&printer).map(|it| it.name.clone()));
    }
    found.dedup();
    found.retain(|it| it != wrong);
    found
}

/// What stands between the angles of `verb<…>`.
pub(super) fn inside<'a>(name: &'a str, verb: &str) -> Option<&'a str> {
    name.strip_prefix(verb)?
        .strip_prefix('<')?
        .strip_suffix('>')
}

/// What a later LLVM calls this parameter of a pass.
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

fn letters(text: &str) -> String {
    let kept = text.chars().filter(char::is_ascii_alphanumeric);
    kept.map(|it| it.to_ascii_lowercase()).collect()
}
