//! Keeps the names of the variables in the old checks, so that an update changes few lines.

use std::sync::LazyLock;

use regex_lite::Regex;
use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::options::UpdateOptions;
use super::pattern::{DefinedVariables, PatternPiece, natural_name};

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\[\[([A-Za-z_]\w*)(?::(?:[^\[\]]|\[[^\]]*\])*)?\]\]").expect("it is valid")
});

/// Reuses the old names where an old pattern and a new line differ only in their variables.
///
/// Once lines have been added or removed, two that look alike may be different instructions. Then
/// only numbered values get old names, and never a name that a named value would get.
pub fn keep_names<'a>(
    old: &[&str],
    new: &[Vec<PatternPiece<'a>>],
    variables: &mut DefinedVariables<'a>,
    options: &UpdateOptions,
) {
    let old_shapes = old.iter().map(|it| VARIABLE.replace_all(it, "\0"));
    let old_shapes = Vec::from_iter(old_shapes.map(|it| it.trim().to_owned()));
    let new_shapes = Vec::from_iter(new.iter().map(|it| shape(it)));
    let changes = capture_diff_slices(Algorithm::Myers, &old_shapes, &new_shapes);
    // The first line is the signature, which has a line of its own only if it has a variable.
    let is_in_place = old.len() + usize::from(keys(&new[0]).next().is_none()) == new.len();

    let named = new
        .iter()
        .flat_map(|it| keys(it))
        .filter(|it| !is_numbered(it));
    let natural = FxHashSet::from_iter(named.map(|it| natural_name(it, "", options)));
    let equal = changes.iter().filter(|it| it.tag() == DiffTag::Equal);
    for (old_line, new_line) in equal.flat_map(|it| it.old_range().zip(it.new_range())) {
        for (key, variable) in keys(&new[new_line]).zip(VARIABLE.captures_iter(old[old_line])) {
            let name = &variable[1];
            if is_in_place || is_numbered(key) && !natural.contains(name) {
                variables.prefer(key, name);
            }
        }
    }
}

fn keys<'a>(pieces: &[PatternPiece<'a>]) -> impl Iterator<Item = &'a str> {
    pieces.iter().filter_map(|it| match it {
        PatternPiece::Variable { key, .. } => Some(*key),
        PatternPiece::Text(_) => None,
    })
}

fn is_numbered(key: &str) -> bool {
    key.starts_with(|it: char| it.is_ascii_digit())
}

fn shape(pieces: &[PatternPiece]) -> String {
    let texts = pieces.iter().map(|it| match it {
        PatternPiece::Text(text) => text,
        PatternPiece::Variable { .. } => "\0",
    });
    texts.collect::<String>().trim().to_owned()
}
