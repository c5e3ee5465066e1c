//! `passlens compare` finds where two builds of LLVM, two builds of a plugin or two pipelines part
//! ways.

mod file;
mod report;

use std::path::PathBuf;

use anyhow::Context;
use clap::{ArgGroup, Args};
use futures::StreamExt;
use passlens_engine::{Against, Engine, Settings};
use passlens_ide::Code;

use self::file::{FileComparison, Verdict};
use self::report::FolderSummary;
use super::diagnostics::{self, Format};
use super::exit::Status;
use super::progress::Progress;
use super::search::{Files, Search};
use super::target::Overrides;

#[derive(Args)]
#[command(group(ArgGroup::new("other").required(true).multiple(true).args(["against", "against_plugins", "against_passes"])))]
pub struct Compare {
    #[command(flatten)]
    files: Files,
    /// Compare with the LLVM of this llvm-config
    #[arg(long, value_name = "LLVM_CONFIG")]
    against: Option<PathBuf>,
    /// Compare with this build of a plugin. It replaces the `--plugin` with its file name, or the
    /// only one. May be repeated
    #[arg(long = "against-plugin", value_name = "PATH")]
    against_plugins: Vec<PathBuf>,
    /// Compare with this pipeline or, for `llc`, with these flags
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    against_passes: Option<String>,
    /// The output format. `json` prints one object for each file
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Do not search the results that differ for wrong code
    #[arg(long)]
    no_search: bool,
    #[command(flatten)]
    overrides: Overrides,
}

impl Compare {
    pub async fn execute(self, settings: Settings) -> anyhow::Result<Status> {
        let mut settings = self.overrides.apply(self.files.apply(settings));
        settings.switch_audit(Code::Miscompile, !self.no_search);
        let Search { files, failures } = self.files.search(&settings);
        let mut status = if failures.is_empty() {
            Status::Success
        } else {
            Status::UsageError
        };
        failures.iter().for_each(diagnostics::print_error);
        let (engine, events) = Engine::new(settings);
        let mut progress = Progress::show(events);
        let (against, _) =
            tokio::try_join!(self.against(), async { Ok(engine.verify_setup().await?) })?;

        let (is_alone, shows_diff) = (files.len() == 1, self.format == Format::Human);
        let compare = |path| FileComparison::of(engine.clone(), path, against.clone(), shows_diff);
        let mut summary = FolderSummary::default();
        let mut comparisons = self.files.each(&files, &progress, compare);
        while let Some(compared) = comparisons.next().await {
            let compared = match compared {
                Ok(compared) => compared,
                Err(error) => {
                    diagnostics::print_error(format_args!("{error:#}"));
                    status = Status::UsageError;
                    continue;
                }
            };
            let text = match self.format {
                Format::Human => report::human(&compared, is_alone),
                Format::Json => format!("{}\n", report::json(&compared, is_alone)),
            };
            progress.print(anstream::stdout(), &text)?;
            if let Verdict::Differs(_) = compared.verdict {
                status = status.max(Status::Failed);
            }
            summary.add(compared);
        }
        drop(comparisons);
        progress.end().await;
        if self.format == Format::Human && files.len() > 1 {
            progress.print(anstream::stdout(), &summary.text())?;
        }
        anyhow::ensure!(
            files.is_empty() || summary.has_compared(),
            "nothing could be compared"
        );
        Ok(status)
    }

    async fn against(&self) -> anyhow::Result<Against> {
        let mut llvm = None;
        if let Some(config) = &self.against {
            let (engine, events) = Engine::new(Settings {
                llvm_config: Some(config.clone()),
                ..Settings::default()
            });
            let _progress = Progress::show(events);
            llvm = Some(engine.toolchain().await?);
        }
        let find = |it: &PathBuf| {
            it.canonicalize()
                .with_context(|| format!("cannot find the plugin {}", it.display()))
        };
        Ok(Against {
            llvm,
            plugins: self
                .against_plugins
                .iter()
                .map(find)
                .collect::<Result<_, _>>()?,
            passes: self.against_passes.clone(),
        })
    }
}
