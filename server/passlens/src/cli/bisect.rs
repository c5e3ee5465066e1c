//! `passlens bisect`: the first run of a pass after which the user's command fails.

use std::fmt::Write;
use std::path::Path;

use clap::Args;
use passlens_engine::{Bisection, Culprit, Investigation, Search, Settings, UserTest};

use super::Status;
use super::progress::Progress;
use super::target::Target;

#[derive(Args)]
pub struct Bisect {
    #[command(flatten)]
    target: Target,
    /// A shell command that exits with 0 on good IR. `$1`, `{}` or `%s` in it is the path of the IR.
    /// A single command without one gets the path as its last argument
    #[arg(long, value_name = "CMD")]
    test: String,
    /// Test after each change in turn, to find a fault that a later pass hides
    #[arg(long)]
    linear: bool,
}

impl Bisect {
    pub async fn execute(self, settings: Settings) -> anyhow::Result<Status> {
        let mut test = UserTest::new(&self.test, Path::new("."), settings.timeout)?;
        let opened = self.target.open(settings).await?;
        announce(&test, &opened.progress)?;
        let search = if self.linear {
            Search::Linear
        } else {
            Search::Binary
        };
        let bisection = async {
            let case = Investigation::open(&opened.engine, &opened.snapshot, 0, 0).await?;
            case.bisect(&mut test, search, &opened.progress.spinner())
                .await
        };
        let (text, status) = match bisection.await {
            Ok(Bisection::Passes(sentence)) => (sentence + "\n", Status::Clean),
            Ok(Bisection::Fails(culprit)) => (describe(&culprit)?, Status::Failed),
            Err(error) => return opened.explain(error).await,
        };
        // The command's words and the IR's names are not to steer the terminal.
        let text = text.replace(|it: char| it.is_control() && !"\n\t".contains(it), " ");
        opened.progress.print(std::io::stdout(), &text)?;
        Ok(status)
    }
}

/// Shows the command as it runs, so that a path in the wrong place is seen.
pub fn announce(test: &UserTest, progress: &Progress) -> std::io::Result<()> {
    let line = format!("Each test runs: {}\n", test.script());
    progress.print(anstream::stderr(), &line)
}

fn describe(culprit: &Culprit) -> Result<String, std::fmt::Error> {
    let mut text = format!("{}\n", culprit.headline);
    for line in culprit.printed.lines() {
        writeln!(text, "  | {line}")?;
    }
    writeln!(text, "\n{}", culprit.comparison.unified())?;
    let introduction = match culprit.stops_there {
        true => "To reproduce it",
        false => "No -opt-bisect-limit stops there. To run the whole pipeline",
    };
    writeln!(text, "{introduction}:\n  {}", culprit.command)?;
    let (run, tests) = (culprit.run.0, culprit.tests);
    writeln!(
        text,
        "Found in {tests} tests. `passlens debug --run {run}` stops just before it."
    )?;
    Ok(text)
}
