//! The conditions of `REQUIRES:`, `UNSUPPORTED:`, `XFAIL:` and `%if`.

use super::target;

/// What is known of the LLVM in use. The default suits one that has not answered yet: a release
/// build with every target.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features {
    pub assertions: bool,
    /// As `llc -version` lists them. Empty stands for all.
    pub targets: Vec<String>,
    pub default_triple: String,
    /// The first number of its version.
    pub major: Option<u32>,
}

/// The features of the LLVM in use, and those that a test suite adds.
#[derive(Clone, Copy)]
pub(super) struct Available<'a> {
    pub llvm: &'a Features,
    pub declared: &'a [String],
}

impl Features {
    /// Whether it was built with this target, which is spelt as in [`target`].
    pub fn has_target(&self, name: &str) -> bool {
        self.targets.is_empty() || target::is_among(name, &self.targets)
    }

    pub(crate) fn built_targets(&self) -> impl Iterator<Item = &'static str> {
        target::all().filter(|it| self.has_target(it))
    }

    /// None for a feature that only a test suite can know of.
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

    /// The first target that a condition names and that was not built.
    pub(super) fn missing_target(&self, condition: &str) -> Option<&'static str> {
        let names = condition.split(|it: char| it.is_whitespace() || "!&|()".contains(it));
        (names.filter_map(target::of_feature)).find(|it| !self.has_target(it))
    }
}

impl Available<'_> {
    /// None if the condition is malformed.
    pub fn satisfy(&self, condition: &str) -> Option<bool> {
        let mut rest = condition;
        let value = self.any(&mut rest, 0)?;
        rest.trim().is_empty().then_some(value)
    }

    fn any(&self, rest: &mut &str, depth: usize) -> Option<bool> {
        let mut value = self.all(rest, depth)?;
        while eat(rest, "||") {
            value |= self.all(rest, depth)?;
        }
        Some(value)
    }

    fn all(&self, rest: &mut &str, depth: usize) -> Option<bool> {
        let mut value = self.operand(rest, depth)?;
        while eat(rest, "&&") {
            value &= self.operand(rest, depth)?;
        }
        Some(value)
    }

    fn operand(&self, rest: &mut &str, depth: usize) -> Option<bool> {
        if depth > MAX_DEPTH {
            return None;
        }
        if eat(rest, "!") {
            return Some(!self.operand(rest, depth + 1)?);
        }
        if eat(rest, "(") {
            let value = self.any(rest, depth + 1)?;
            return eat(rest, ")").then_some(value);
        }
        let name = take_name(rest);
        (!name.is_empty()).then(|| self.has(name))
    }

    fn has(&self, name: &str) -> bool {
        let is_declared = || self.declared.iter().any(|it| it == name);
        self.llvm.has(name).unwrap_or_else(is_declared)
    }
}

const MAX_DEPTH: usize = 32;

fn eat(rest: &mut &str, token: &str) -> bool {
    *rest = rest.trim_start();
    let after = rest.strip_prefix(token);
    *rest = after.unwrap_or(rest);
    after.is_some()
}

/// Consumes a feature's name, in which `{{…}}` encloses a regular expression.
fn take_name<'a>(rest: &mut &'a str) -> &'a str {
    let text = *rest;
    loop {
        *rest = rest.trim_start_matches(|it: char| it.is_alphanumeric() || "-+=._*".contains(it));
        match rest.strip_prefix("{{").and_then(|it| it.split_once("}}")) {
            Some((_, after)) => *rest = after,
            None => return &text[..text.len() - rest.len()],
        }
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
