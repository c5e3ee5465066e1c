//! Holds the state of an evaluation: Python's variables, and what RUN lines need of `config`.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::value::Value;
use super::{MatchBoundary, Substitution, SuiteConfig, UNKNOWN};

#[derive(Clone, Default)]
pub(super) struct Config {
    /// The keys are dotted names: `tools`, `config.llvm_tools_dir`.
    pub variables: FxHashMap<Rc<str>, Value>,
    pub suite: SuiteConfig,
}

const MAX_SUBSTITUTIONS: usize = 512;
const MAX_FEATURES: usize = 512;

impl Config {
    /// Adds an item of `config.substitutions`, which is a pattern and its replacement.
    pub fn add_substitution(&mut self, position: usize, pair: &Value) {
        if let [pattern, text] = &pair.items()[..] {
            let substitution = match pattern {
                Value::Tool(tool) => Some((tool.0.clone(), MatchBoundary::Tool)),
                _ => pattern.known_text().and_then(name_in_pattern),
            };
            if let Some((name, boundary)) = substitution {
                self.insert(position, name, text.to_text(), boundary);
            }
        }
    }

    /// Adds an item of `add_tool_substitutions`, unless lit would only prefix it with a folder.
    pub fn add_tool_substitution(&mut self, tool: &Value) {
        if let Value::Tool(tool) = tool
            && tool.0 != tool.1
        {
            self.insert(
                usize::MAX,
                tool.0.clone(),
                tool.1.clone(),
                MatchBoundary::Tool,
            );
        }
    }

    pub fn add_feature(&mut self, feature: &Value) {
        let features = &mut self.suite.features;
        if features.len() < MAX_FEATURES {
            features.extend(feature.known_text().map(str::to_owned));
        }
    }

    /// Estimates the steps that copying or merging the state costs.
    pub fn size(&self) -> usize {
        let variables: usize = self.variables.values().map(Value::size).sum();
        variables + self.suite.substitutions.len().pow(2) / 8 + self.suite.features.len()
    }

    /// Keeps what holds whichever of the two branches of an `if` is taken.
    pub fn merge(&mut self, other: Config) {
        for (name, value) in &mut self.variables {
            *value = (other.variables.get(name)).map_or(Value::Unknown, |it| it.or(value));
        }
        let (suite, other) = (&mut self.suite, other.suite);
        suite.features.retain(|it| other.features.contains(it));
        suite.exclusion = suite.exclusion.take().filter(|_| other.exclusion.is_some());

        // A `%name` from either branch is kept, since a test that uses it assumes that it is
        // defined. A plain word is replaced only if both branches agree.
        let (ours, theirs) = (&mut suite.substitutions, other.substitutions);
        ours.retain(|it| it.name.starts_with('%') || theirs.contains(it));
        let mut seen = Vec::new();
        for alternative in theirs.iter().filter(|it| it.name.starts_with('%')) {
            if seen.contains(&&alternative.name) {
                continue;
            }
            seen.push(&alternative.name);
            match ours.iter_mut().find(|it| it.name == alternative.name) {
                Some(own) => own.text = merge_texts(&own.text, &alternative.text),
                None => ours.push(alternative.clone()),
            }
        }
    }

    fn insert(&mut self, position: usize, name: String, text: String, boundary: MatchBoundary) {
        let all = &mut self.suite.substitutions;
        if !name.is_empty() && name != "%" && all.len() < MAX_SUBSTITUTIONS {
            let substitution = Substitution {
                name,
                text,
                boundary,
                is_from_user: false,
            };
            all.insert(position.min(all.len()), substitution);
        }
    }
}

/// Merges the texts that two branches give a substitution. If one loads a plugin and the other is
/// blank, the first wins: the blank is for a plugin linked into `opt`, and the worker has none.
fn merge_texts(one: &str, other: &str) -> String {
    let loads = |text: &str| text.trim_start_matches([' ', '-']).starts_with("load");
    match (one, other) {
        _ if one == other => one.to_owned(),
        (flags, blank) | (blank, flags) if blank.trim().is_empty() && loads(flags) => {
            flags.to_owned()
        }
        _ => UNKNOWN.to_string(),
    }
}

/// Returns the one name that a substitution's regular expression matches, or `None` if it is more.
fn name_in_pattern(pattern: &str) -> Option<(String, MatchBoundary)> {
    let boundary = match pattern.ends_with(r"\b") || !pattern.contains('%') {
        true => MatchBoundary::Word,
        false => MatchBoundary::None,
    };
    let name = pattern.replace(r"\b", "");
    let is_plain = |part: &str| !part.contains(['(', ')', '[', '*', '+', '?', '|', '^', '$']);
    let has_class = (name.split('\\').skip(1)).any(|it| it.starts_with(char::is_alphanumeric));
    (is_plain(&name) && !has_class).then(|| (name.replace('\\', "").trim().to_owned(), boundary))
}
