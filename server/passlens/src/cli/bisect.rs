//! `passlens bisect` finds the first pass run after which the user's test command fails.

use std::fmt::Write;

use clap::Args;
use passlens_engine::{BisectMode, Bisection, FirstBadRun, Investigation, Settings};

use super::exit::Status;

use super::target::FileArguments;

#[derive(Args)]
pub struct Bisect {
    #[command(flatten)]
    target: FileArguments,
    /// A shell command that exits with 0 on good IR, or on good output of `llc`. `$1`, `{}` or `%s`
    /// stands for the path of that file. A single command with none of these gets the path as its
    /// last argument
    #[arg(long, value_name = "CMD")]
    test: String,
    /// Test after every change in order, to find a fault that a later pass hides
    #[arg(long)]
    linear: bool,
}

impl Bisect {
    pub async fn execute(self, settings: Settings) -> anyhow::Result<Status> {
        let opened = self.target.open(settings).await?;
        let mut test = opened.user_test(&self.test)?;
        let search = if self.linear {
            BisectMode::Linear
        } else {
            BisectMode::Binary
        };
        let bisection = async {
            let investigation = Investigation::open(&opened.engine, &opened.snapshot, 0, 0).await?;
            investigation
                .bisect(&mut test, search, &opened.progress.spinner())
                .await
        };
        let (text, status) = match bisection.await {
            Ok(Bisection::Passes(sentence)) => (sentence + "\n", Status::Success),
            Ok(Bisection::Fails(first_bad)) => (describe(&first_bad)?, Status::Failed),
            Err(error) => return opened.explain(error).await,
        };
        // Control characters in the test's output or in names must not reach the terminal.
        let text = text.replace(|it: char| it.is_control() && !"\n\t".contains(it), " ");
        opened.progress.print(std::io::stdout(), &text)?;
        Ok(status)
    }
}

fn describe(first_bad: &FirstBadRun) -> Result<String, std::fmt::Error> {
    let mut text = format!("{}\n", first_bad.headline);
    for line in first_bad.printed.lines() {
        writeln!(text, "  | {line}")?;
    }
    writeln!(text, "\n{}", first_bad.comparison.unified())?;
    let introduction = match first_bad.command_stops_at_run {
        true => "To reproduce it",
        false => "No -opt-bisect-limit stops at this pass. To run the whole pipeline",
    };
    writeln!(text, "{introduction}:\n  {}", first_bad.command)?;
    let (run, tests) = (first_bad.run.0, first_bad.test_count);
    writeln!(
        text,
        "Found in {tests} tests. `passlens debug --run {run}` stops just before it."
    )?;
    Ok(text)
}
