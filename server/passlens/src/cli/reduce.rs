//! `passlens reduce` shrinks the IR and the pipeline while their first error stays the same.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, bail};
use clap::Args;
use passlens_engine::{Investigation, Language, ReducedCase, Settings, UserTest};
use passlens_ide::first_fault;
use passlens_ide::trace::RunView;

use super::exit::{Status, interruptible};
use super::target::{FileArguments, OpenFile, write_output};

#[derive(Args)]
pub struct Reduce {
    #[command(flatten)]
    target: FileArguments,
    /// Write to this file, which is left as it was if reducing fails. After Ctrl-C it gets the
    /// smallest case so far. With a `.mir` file, a fault of a machine pass becomes a MIR test
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Reduce a wrong result instead of an error: this shell command must keep passing on the input
    /// and failing on the output
    #[arg(long, value_name = "CMD")]
    test: Option<String>,
}

impl Reduce {
    pub async fn execute(self, settings: Settings) -> anyhow::Result<Status> {
        let mut investigation = None;
        if let Some(result) = interruptible(self.reduce(settings, &mut investigation)).await? {
            return result;
        }
        if let Some(best) = investigation.and_then(|it| it.reduced_so_far()) {
            self.write(best)?;
        }
        Ok(Status::Interrupted)
    }

    /// The caller owns `investigation`, so that it still has the smallest case after an
    /// interruption.
    async fn reduce(
        &self,
        settings: Settings,
        investigation: &mut Option<Investigation>,
    ) -> anyhow::Result<Status> {
        let saved_as = self.output.as_deref().map(Language::of);
        let (opened, reduced) = match &self.test {
            Some(command) => {
                let opened = self.target.open(settings).await?;
                let mut test = opened.user_test(command)?;
                let reduced = by_test(&opened, &mut test, saved_as, investigation).await;
                (opened, reduced)
            }
            None => {
                let opened = self.target.open_all(settings).await?;
                let reduced = by_fault(&opened, saved_as, investigation).await;
                (opened, reduced)
            }
        };
        let reduced = match reduced {
            Ok(reduced) => reduced,
            Err(error) => return opened.explain(error.downcast()?).await,
        };
        drop(opened);
        self.write(reduced).map(|()| Status::Success)
    }

    fn write(&self, reduced: ReducedCase) -> anyhow::Result<()> {
        let written = write_output(self.output.as_deref(), reduced.text.as_bytes());
        // The result may have taken an hour, so it goes to standard output rather than being lost.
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
    opened: &OpenFile,
    test: &mut UserTest,
    saved_as: Option<Language>,
    investigation: &mut Option<Investigation>,
) -> anyhow::Result<ReducedCase> {
    let investigation =
        investigation.insert(Investigation::open(&opened.engine, &opened.snapshot, 0, 0).await?);
    investigation.will_save_as(saved_as);
    let report = opened.progress.spinner();
    let reduced = investigation.reduce_failure(test, &report).await?;
    reduced.context("the command passes on the pipeline's output, so there is nothing to reduce")
}

async fn by_fault(
    opened: &OpenFile,
    saved_as: Option<Language>,
    investigation: &mut Option<Investigation>,
) -> anyhow::Result<ReducedCase> {
    let snapshot = opened.settled().await?;
    let fault = first_fault(&snapshot);
    let view = fault.and_then(|it| RunView::of_whole_module(&snapshot, it.pipeline, it.input));
    let Some((fault, view)) = fault.zip(view) else {
        match opened.report_errors(&snapshot)? {
            Status::Success => {
                bail!("there is no error to reduce. For a wrong result, give --test")
            }
            _ => bail!("no pass is at fault, so there is nothing to reduce. Fix the errors above"),
        }
    };
    let opening = Investigation::open(&opened.engine, &snapshot, fault.pipeline, fault.input);
    let investigation = investigation.insert(opening.await?);
    investigation.will_save_as(saved_as);
    let report = opened.progress.spinner();
    Ok(investigation
        .reduce_fault(view.outcome, fault.finding, &report)
        .await?)
}
