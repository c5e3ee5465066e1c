//! Evaluates the conditions of `REQUIRES:`, `UNSUPPORTED:`, `XFAIL:` and `%if`.

use crate::lit::LlvmFeatures;

/// The features of the LLVM in use, and those that a test suite adds.
#[derive(Clone, Copy)]
pub(super) struct AvailableFeatures<'a> {
    pub llvm: &'a LlvmFeatures,
    pub declared: &'a [String],
}

impl AvailableFeatures<'_> {
    /// Returns `None` if the condition is malformed.
    pub fn evaluate(&self, condition: &str) -> Option<bool> {
        let mut rest = condition;
        let value = self.parse_or(&mut rest, 0)?;
        rest.trim().is_empty().then_some(value)
    }

    fn parse_or(&self, rest: &mut &str, depth: usize) -> Option<bool> {
        let mut value = self.parse_and(rest, depth)?;
        while eat(rest, "||") {
            value |= self.parse_and(rest, depth)?;
        }
        Some(value)
    }

    fn parse_and(&self, rest: &mut &str, depth: usize) -> Option<bool> {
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
            let value = self.parse_or(rest, depth + 1)?;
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
