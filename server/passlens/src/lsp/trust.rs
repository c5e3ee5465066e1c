//! Asks whether a plugin or an LLVM that a file names may be used, and remembers the answer.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use lsp_types::MessageType;
use passlens_engine::real_llvm_config;
use passlens_ide::{Blocked, Selection, toolchain};

use super::convert::View;
use super::server::Server;

const ALLOW: &str = "Allow";
const REFUSE: &str = "Don't Allow";
const USE: &str = "Use This LLVM";
const DO_NOT_USE: &str = "Don't Use";

pub struct Trust {
    plugins: Answers,
    /// By their `llvm-config`.
    llvms: Answers,
}

struct Answers {
    /// The name of the file that keeps them.
    file: &'static str,
    /// Whether each is allowed, by its real path.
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

    /// True only once for each path, and never for one that has an answer.
    fn is_new(&mut self, path: &Path) -> bool {
        !self.given.contains_key(path) && self.asked.insert(path.to_owned())
    }

    /// Reads the file anew, since another server may have added to it.
    fn record(&mut self, path: PathBuf, allowed: bool) -> anyhow::Result<()> {
        self.given.insert(path.clone(), allowed);
        let file = configuration_file(self.file)?;
        let mut answers = stored(&file)?;
        answers.insert(path, allowed);
        file.parent().map(fs::create_dir_all).transpose()?;
        let bytes = serde_json::to_vec_pretty(&answers)?;
        Ok(passlens_engine::write_atomically(&file, &bytes)?)
    }
}

pub fn ask_about_new_plugins(view: &View) {
    let server = &view.server;
    for trial in view.snapshot.pipelines.iter().flat_map(|it| &it.trials) {
        let Some(Blocked::Untrusted(path)) = &trial.blocked else {
            continue;
        };
        let Ok(path) = path.canonicalize() else {
            continue;
        };
        let is_trusted = server.settings.lock().is_trusted();
        if is_trusted && server.trust.lock().plugins.is_new(&path) {
            in_background(server, |server| async move { ask(&server, &path).await });
        }
    }
}

/// Of several builds of a checkout, this offers the most recently built. The quick fixes have all.
pub fn offer_new_llvms(view: &View) {
    let server = &view.server;
    for (name, program) in view.snapshot.programs.iter() {
        let Selection::NotAllowed {
            configs,
            was_declined: false,
        } = &program.selection
        else {
            continue;
        };
        let is_trusted = server.settings.lock().is_trusted();
        let mut trust = server.trust.lock();
        // A rebuild changes the order, which is no reason to ask again.
        let new = configs
            .iter()
            .filter(|it| is_trusted && trust.llvms.is_new(it));
        let Some(config) = Vec::from_iter(new).first().copied().cloned() else {
            continue;
        };
        let question = format!(
            "{} {} the LLVM in {}. Use it? passlens then runs that LLVM's programs, which can do \
             anything that you can.",
            view.snapshot.source.name(),
            match name {
                Some(_) => "names",
                None => "lies in a checkout that has",
            },
            toolchain::folder_of(&config).display()
        );
        in_background(server, |server| async move {
            let answer = (server.editor).ask(MessageType::INFO, &question, &[DO_NOT_USE, USE]);
            match answer.await {
                Some(answer) => allow_llvm(&server, &config, answer == USE),
                None => Ok(()),
            }
        });
    }
}

pub async fn ask(server: &Server, path: &Path) -> anyhow::Result<()> {
    let is_trusted = server.settings.lock().is_trusted();
    ensure!(
        is_trusted,
        "No plugin can be allowed until this workspace is trusted."
    );
    let path = path
        .canonicalize()
        .with_context(|| format!("Cannot find {}", path.display()))?;
    let question = format!(
        "Load the pass plugin {}? It can do anything that you can.",
        path.display()
    );
    let answer = (server.editor).ask(MessageType::WARNING, &question, &[REFUSE, ALLOW]);
    match answer.await {
        Some(answer) => remember(server, |it| it.plugins.record(path, answer == ALLOW)),
        None => Ok(()),
    }
}

pub fn allow_llvm(server: &Server, config: &Path, allowed: bool) -> anyhow::Result<()> {
    let is_trusted = server.settings.lock().is_trusted();
    ensure!(
        is_trusted || !allowed,
        "No LLVM can be allowed until this workspace is trusted."
    );
    let real = real_llvm_config(config);
    let real = real.with_context(|| format!("Cannot find {}", config.display()))?;
    remember(server, |it| it.llvms.record(real, allowed))
}

fn remember(
    server: &Server,
    record: impl FnOnce(&mut Trust) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let stored = record(&mut server.trust.lock());
    server.configure_engine();
    stored.context("The answer holds only until the server ends")
}

/// A question may stay unanswered for good, so nothing waits for it.
fn in_background<F>(server: &Server, question: impl FnOnce(Server) -> F)
where
    F: Future<Output = anyhow::Result<()>> + Send + 'static,
{
    let (server, question) = (server.clone(), question(server.clone()));
    tokio::spawn(async move {
        if let Err(error) = question.await {
            let message = format!("{error:#}");
            server.editor.say(MessageType::WARNING, message).await;
        }
    });
}

fn configuration_file(name: &str) -> anyhow::Result<PathBuf> {
    let folder = dirs::config_dir().context("there is no configuration folder")?;
    Ok(folder.join("passlens").join(name))
}

/// Fails for a file that a slip of the hand has damaged, so that its answers are not overwritten.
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
