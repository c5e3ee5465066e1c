//! Recognises the diagnostics that an earlier run of `check` has reported already.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Context;
use passlens_engine::read_text;
use passlens_ide::{Code, Diagnostic};
use regex_lite::Regex;
use serde::Deserialize;

/// Counts how often each diagnostic is known, so that one more of the same kind is new.
#[derive(Default)]
pub struct Baseline(HashMap<Identity, usize>);

/// What stays the same when lines move or values are renumbered.
#[derive(PartialEq, Eq, Hash, Deserialize)]
struct Identity {
    file: PathBuf,
    code: String,
    severity: String,
    pass: Option<String>,
    message: String,
}

impl Baseline {
    pub fn read(path: &Path) -> anyhow::Result<Baseline> {
        let name = path.display();
        let (text, _) = read_text(path).with_context(|| format!("cannot read {name}"))?;
        let mut baseline = Baseline::default();
        for entry in serde_json::Deserializer::from_str(&text).into_iter::<Identity>() {
            let entry = entry.with_context(|| {
                format!("{name} is not an output of `passlens check --format json`")
            })?;
            *baseline.0.entry(entry.normalized()).or_default() += 1;
        }
        Ok(baseline)
    }

    /// Returns how many it removed. A broken set-up is always reported, since nothing was checked.
    pub fn remove_known<T>(
        &mut self,
        file: &Path,
        diagnostics: &mut Vec<(Diagnostic, T)>,
    ) -> usize {
        let before = diagnostics.len();
        diagnostics.retain(|(it, _)| {
            self.0.is_empty() || it.code == Code::Toolchain || !self.take(file, it)
        });
        before - diagnostics.len()
    }

    fn take(&mut self, file: &Path, diagnostic: &Diagnostic) -> bool {
        let identity = Identity {
            file: file.to_owned(),
            code: diagnostic.code.to_string(),
            severity: diagnostic.severity.as_str().to_owned(),
            pass: diagnostic.pass.clone(),
            message: diagnostic.message.clone(),
        };
        let left = self.0.get_mut(&identity.normalized()).filter(|it| **it > 0);
        left.map(|it| *it -= 1).is_some()
    }
}

impl Identity {
    fn normalized(self) -> Identity {
        static NUMBERS: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\blines? \d+((, | and | to )\d+)*|[%!#]\d+|:\d+|0x[0-9a-f]+")
                .expect("the pattern is valid")
        });
        let file = std::path::absolute(&self.file).unwrap_or(self.file);
        let headline = self.message.lines().next().unwrap_or_default();
        Identity {
            file: file
                .components()
                .filter(|it| *it != Component::CurDir)
                .collect(),
            message: NUMBERS.replace_all(headline, "N").into_owned(),
            ..self
        }
    }
}
