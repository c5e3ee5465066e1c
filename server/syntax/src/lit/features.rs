//! Decides which lit features, such as `asserts`, the LLVM in use has.

use super::target;

/// The facts about the LLVM in use. The default, for an LLVM that has not answered yet, is a
/// release build with every target.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LlvmFeatures {
    pub assertions: bool,
    /// The targets are named as in `llc -version`. An empty list stands for all targets.
    pub targets: Vec<String>,
    pub default_triple: String,
    pub major: Option<u32>,
}

impl LlvmFeatures {
    /// Returns whether LLVM was built with this target, which is named as in [`target`].
    pub fn has_target(&self, name: &str) -> bool {
        self.targets.is_empty() || target::is_among(name, &self.targets)
    }

    pub(crate) fn built_targets(&self) -> impl Iterator<Item = &'static str> {
        target::all().filter(|it| self.has_target(it))
    }

    /// Returns `None` for a feature that only a test suite can define.
    pub(crate) fn has(&self, name: &str) -> Option<bool> {
        let triple = &self.default_triple;
        if let Some(other) = name.strip_suffix("-registered-target") {
            // A fork of LLVM may have a target of its own.
            let is_listed = || self.targets.is_empty() || self.targets.iter().any(|it| it == other);
            return Some(target::of_feature(name).map_or_else(is_listed, |it| self.has_target(it)));
        }
        if let Some(pattern) = name.strip_prefix("target=") {
            return Some(matches_pattern(pattern, triple));
        }
        if let Some(system) = name.strip_prefix("system-") {
            return Some(system == std::env::consts::OS);
        }
        Some(match name {
            "*" | "true" | "default_triple" | "shell" | "native" | "object-emission"
            | "plugins" | "zlib" | "thread_support" => true,
            "asserts" => self.assertions,
            "x86_64-linux" => triple.starts_with("x86_64") && triple.contains("linux"),
            _ => return None,
        })
    }

    /// Finds the first target that a condition names and that was not built.
    pub(crate) fn missing_target(&self, condition: &str) -> Option<&'static str> {
        let names = condition.split(|it: char| it.is_whitespace() || "!&|()".contains(it));
        (names.filter_map(target::of_feature)).find(|it| !self.has_target(it))
    }
}

fn matches_pattern(pattern: &str, text: &str) -> bool {
    let mut regex = String::from("^");
    for (index, part) in pattern.split("{{").enumerate() {
        let (inner, literal) = part
            .split_once("}}")
            .filter(|_| index > 0)
            .unwrap_or(("", part));
        regex += &format!("(?:{inner}){}", regex_lite::escape(literal));
    }
    regex_lite::Regex::new(&(regex + "$")).is_ok_and(|it| it.is_match(text))
}
