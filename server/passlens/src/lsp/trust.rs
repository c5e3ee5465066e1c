//! Stores the user's answers on which plugins and LLVMs may be used.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Context;

pub struct Trust {
    pub plugins: Answers,
    /// An LLVM is identified by its `llvm-config`.
    pub llvms: Answers,
}

pub struct Answers {
    /// Names the file in the configuration folder that stores the answers.
    file: &'static str,
    /// Maps each canonical path to whether it is allowed.
    given: BTreeMap<PathBuf, bool>,
    /// A question that the user dismissed is not repeated until the next start.
    asked: HashSet<PathBuf>,
}

impl Trust {
    pub fn load() -> Self {
        Self {
            plugins: Answers::load("plugins.json"),
            llvms: Answers::load("llvms.json"),
        }
    }

    pub fn add_to(&self, settings: &mut passlens_engine::Settings) {
        let allowed = self.plugins.given.iter().filter(|(_, allowed)| **allowed);
        (settings.allowed_plugins).extend(allowed.map(|(path, _)| path.clone()));
        settings.allowed_llvms = self.llvms.given.clone();
    }
}

impl Answers {
    fn load(file: &'static str) -> Self {
        let given = configuration_file(file).and_then(|it| stored(&it));
        Self {
            file,
            given: given.unwrap_or_default(),
            asked: HashSet::new(),
        }
    }

    /// Returns true only once for each path, and never for one that has an answer.
    pub fn is_new(&mut self, path: &Path) -> bool {
        !self.given.contains_key(path) && self.asked.insert(path.to_owned())
    }

    /// Saves an answer. The file is read again first, since another server may have added to it.
    pub fn record(&mut self, path: PathBuf, allowed: bool) -> anyhow::Result<()> {
        self.given.insert(path.clone(), allowed);
        let file = configuration_file(self.file)?;
        let mut answers = stored(&file)?;
        answers.insert(path, allowed);
        file.parent().map(fs::create_dir_all).transpose()?;
        let bytes = serde_json::to_vec_pretty(&answers)?;
        Ok(passlens_engine::write_atomically(&file, &bytes)?)
    }
}

fn configuration_file(name: &str) -> anyhow::Result<PathBuf> {
    let folder = dirs::config_dir().context("there is no configuration folder")?;
    Ok(folder.join("passlens").join(name))
}

/// Reads the stored answers. A malformed file is an error, so that it is not overwritten.
fn stored(file: &Path) -> anyhow::Result<BTreeMap<PathBuf, bool>> {
    let text = match fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        read => read.with_context(|| format!("cannot read {}", file.display()))?,
    };
    match text.trim_start_matches('\u{feff}').trim() {
        "" => Ok(BTreeMap::new()),
        json => serde_json::from_str(json)
            .with_context(|| format!("{} is not valid, so it is left as it is", file.display())),
    }
}
