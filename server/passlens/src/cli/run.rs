//! `passlens run` prints the IR after a file's first pipeline, or what its `llc` prints.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use passlens_engine::{Error, Session, Settings};
use passlens_protocol::{Job, JobEnd, OutputKind};
use passlens_syntax::{Tool, flag_name};

use super::exit::Status;
use super::target::{FileArguments, write_output};

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    target: FileArguments,
    /// Write to this file, which is left as it was if the pipeline fails
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
}

impl Run {
    pub async fn execute(self, settings: Settings) -> anyhow::Result<Status> {
        let opened = self.target.open_without_llvm_info(settings).await?;
        let result = async {
            let session = opened.session().await?;
            // Passes may print to standard output too, which is not where `-o` writes.
            let (session, output) = match self.output {
                Some(_) => (session, OutputKind::Module),
                None if session.tool() == Tool::Llc => (session, OutputKind::Stdout),
                None => (
                    session.with_flags(flags_to_print_ir(&session)),
                    OutputKind::Stdout,
                ),
            };
            let session = session.uncached();
            let job = Job {
                output,
                ..session.job(&opened.invocation().pipeline.text)
            };
            let outcome = session.run(&job).await?;
            for printed in &outcome.printed {
                let _ = io::stderr().write_all(printed.text.as_bytes());
            }
            let _ = opened.report_refusals(&Vec::from_iter(&outcome.refused));
            match outcome.end {
                Some(JobEnd::Terminated(termination)) => {
                    Err(Error::Terminated(Box::new(termination)))
                }
                Some(JobEnd::Rejected(rejection)) => Err(Error::Rejected(rejection)),
                _ => Ok(outcome.output.unwrap_or_default()),
            }
        };
        match result.await {
            Ok(module) => write_output(self.output.as_deref(), &module).map(|()| Status::Success),
            Err(error) => opened.explain(error).await,
        }
    }
}

/// Returns the session's flags, changed so that `opt` prints the module as text.
fn flags_to_print_ir(session: &Session) -> Vec<String> {
    let is_about_output = |flag: &&String| matches!(flag_name(flag), Some("S" | "disable-output"));
    let flags = &session.load_request().flags;
    let others = flags.iter().filter(|it| !is_about_output(it));
    others.cloned().chain(["-S".to_owned()]).collect()
}
