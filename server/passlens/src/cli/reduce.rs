//! `passlens reduce`: the smallest IR and pipeline with the same first error.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::Args;
use passlens_engine::{Investigation, Reduced, Settings, UserTest};
use passlens_ide::run::{Tried, first_fault};

use super::run::write_output;
use super::target::{Opened, Target};
use super::{Status, bisect, interruptible};

#[derive(Args)]
pub struct Reduce {
    #[command(flatten)]
    target: Target,
    /// Write to this file, which is left as it was if reducing fails. After Ctrl-C it gets the
    /// smallest case so far
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// In place of an error, keep that this command passes on the input and fails on the output
    #[arg(long, value_name = "CMD")]
    test: Option<String>,
}

impl Reduce {
    pub async fn execute(self, settings: Settings) -> anyhow::Result<Status> {
        let mut case = None;
        if let Some(result) = interruptible(self.reduce(settings, &mut case)).await? {
            return result;
        }
        if let Some(best) = case.and_then(|it| it.reduced_so_far()) {
            self.write(best)?;
        }
        Ok(Status::Interrupted)
    }

    /// `case` outlives an interruption.
    async fn reduce(
        &self,
        settings: Settings,
        case: &mut Option<Investigation>,
    ) -> anyhow::Result<Status> {
        let (opened, reduced) = match &self.test {
            Some(command) => {
                let mut test = UserTest::new(command, Path::new("."), settings.timeout)?;
                let opened = self.target.open(settings).await?;
                bisect::announce(&test, &opened.progress)?;
                let reduced = by_test(&opened, &mut test, case).await;
                (opened, reduced)
            }
            None => {
                let opened = self.target.open_all(settings).await?;
                let reduced = by_fault(&opened, case).await;
                (opened, reduced)
            }
        };
        let reduced = match reduced {
            Ok(reduced) => reduced,
            Err(error) => return opened.explain(error.downcast()?).await,
        };
        drop(opened);
        self.write(reduced).map(|()| Status::Clean)
    }

    fn write(&self, reduced: Reduced) -> anyhow::Result<()> {
        let written = write_output(self.output.as_deref(), reduced.text.as_bytes());
        // It may have taken an hour.
        if written.is_err() && self.output.is_some() {
            write_output(None, reduced.text.as_bytes())?;
        }
        written?;
        for line in [reduced.summary].into_iter().chain(reduced.caveat) {
            writeln!(anstream::stderr(), "{line}")?;
        }
        Ok(())
    }
}

async fn by_test(
    opened: &Opened,
    test: &mut UserTest,
    case: &mut Option<Investigation>,
) -> anyhow::Result<Reduced> {
    let case = case.insert(Investigation::open(&opened.engine, &opened.snapshot, 0, 0).await?);
    let report = opened.progress.spinner();
    let reduced = case.reduce_failure(test, &report).await?;
    reduced.context("the command passes on the pipeline's output, so there is nothing to reduce")
}

async fn by_fault(opened: &Opened, case: &mut Option<Investigation>) -> anyhow::Result<Reduced> {
    let snapshot = opened.settled().await?;
    let fault = first_fault(&snapshot);
    let tried = fault.and_then(|it| Tried::whole(&snapshot, it.pipeline, it.input));
    let Some((fault, tried)) = fault.zip(tried) else {
        match opened.report_errors(&snapshot)? {
            Status::Clean => bail!(
                "there is no error, and so nothing to reduce. For a wrong result, give --test"
            ),
            _ => bail!(
                "no pass is at fault, so there is nothing to reduce: mend the file as written"
            ),
        }
    };
    let opening = Investigation::open(&opened.engine, &snapshot, fault.pipeline, fault.input);
    let case = case.insert(opening.await?);
    let report = opened.progress.spinner();
    Ok(case
        .reduce_fault(tried.outcome, fault.finding, &report)
        .await?)
}
