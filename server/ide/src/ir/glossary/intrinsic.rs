//! Lists the intrinsics that a module can call, by their base names.
//!
//! A call needs no declaration and no type suffix, since LLVM's parser derives both from the call.
//! Signatures have the notation of [`passlens_protocol::Intrinsics`]. `intrinsics.txt` explains the
//! common intrinsics, and is also the list that is used without an LLVM.

use std::sync::LazyLock;

use passlens_protocol::LlvmInfo;
use passlens_syntax::ir::{ItemKind, Module};

use super::entry::{GlossaryEntry, describe, entries};
use crate::Markdown;

#[derive(Clone, Copy)]
pub(in crate::ir) struct Intrinsic<'a> {
    pub return_type: &'a str,
    /// The base name, such as `@llvm.smax`.
    pub name: &'a str,
    /// The parameter list, including its parentheses.
    pub parameters: &'a str,
}

impl<'a> Intrinsic<'a> {
    pub fn all(module: &Module, llvm: Option<&'a LlvmInfo>) -> Vec<Self> {
        let Some(llvm) = llvm else {
            let portable = COMMON.iter().filter(|(_, entry)| entry.since == 0);
            return portable.map(|(intrinsic, _)| *intrinsic).collect();
        };
        let target = llvm.intrinsics.default_target.lines();
        let has_target = may_target(module, &llvm.default_triple);
        let lines = llvm
            .intrinsics
            .generic
            .lines()
            .chain(target.filter(|_| has_target));
        lines.filter_map(Self::parse).collect()
    }

    /// Finds the intrinsic that `callee` names, with or without a type suffix.
    pub fn find(module: &Module, llvm: Option<&'a LlvmInfo>, callee: &str) -> Option<Self> {
        let all = Self::all(module, llvm).into_iter();
        all.filter(|it| it.is_named(callee))
            .max_by_key(|it| it.name.len())
    }

    /// Explains the intrinsic that `callee` names, if it is a common one.
    pub fn describe(callee: &str) -> Option<Markdown> {
        let (intrinsic, entry) = COMMON.iter().find(|it| it.0.is_named(callee))?;
        let (word, anchor) = (&intrinsic.name[1..], "intrinsic-functions");
        Some(describe(
            word,
            "intrinsic",
            entry.sentence,
            entry.since,
            anchor,
        ))
    }

    /// Whether the return type is an IR type, and not a placeholder.
    pub fn has_fixed_return_type(&self) -> bool {
        let placeholders = ["any", "element", "per lane", "<N", "?"];
        !placeholders.iter().any(|it| self.return_type.contains(it))
    }

    /// Whether the signature allows a call of this type.
    pub fn may_return(&self, call_type: &str) -> bool {
        let scalar = call_type
            .trim_end_matches('>')
            .rsplit(" x ")
            .next()
            .unwrap_or("");
        match self.return_type {
            fixed if self.has_fixed_return_type() => {
                fixed.replace(' ', "") == call_type.replace(' ', "")
            }
            "any" => true,
            members if members.starts_with('{') => call_type.starts_with('{'),
            _ if call_type == "void" || call_type.starts_with('{') => false,
            "anyint" => scalar.starts_with('i'),
            "anyfloat" => ["half", "float", "double", "fp"]
                .iter()
                .any(|it| scalar.contains(it)),
            "anyptr" => call_type.starts_with("ptr"),
            "anyvector" | "<N x ptr>" => call_type.starts_with('<'),
            "element" => scalar == call_type,
            other => other
                .strip_suffix(" per lane")
                .is_none_or(|it| it == scalar || it.starts_with("any")),
        }
    }

    fn parse(signature: &'a str) -> Option<Self> {
        let (return_type, rest) = signature.split_at(signature.find('@')?);
        let (name, parameters) = rest.split_at(rest.find('(')?);
        Some(Self {
            return_type: return_type.trim_end(),
            name,
            parameters,
        })
    }

    /// The digits in a type suffix tell `@llvm.memcpy.p0` from `@llvm.memcpy.inline`.
    fn is_named(&self, callee: &str) -> bool {
        callee.strip_prefix(self.name).is_some_and(|suffix| {
            let mut parts = suffix.split('.');
            parts.next() == Some("") && parts.all(|it| it.contains(char::is_numeric))
        })
    }
}

static COMMON: LazyLock<Vec<(Intrinsic<'static>, GlossaryEntry)>> = LazyLock::new(|| {
    let entries = entries(include_str!("intrinsics.txt"));
    Vec::from_iter(entries.filter_map(|entry| Some((Intrinsic::parse(entry.word)?, entry))))
});

/// Returns false if the module's triple names another architecture than `triple` does.
fn may_target(module: &Module, triple: &str) -> bool {
    let mut headers = module.items().filter(|it| it.kind() == ItemKind::Header);
    let stated = headers.find_map(|it| {
        let (setting, value) = it.text().split_once('"')?;
        setting.contains("triple").then_some(value)
    });
    stated.is_none_or(|it| it.split(['-', '"']).next() == triple.split('-').next())
}
