//! Runs a test's RUN lines, writes CHECK lines for their output, and verifies those with FileCheck.

use std::path::{Path, PathBuf};

use passlens_ide::Snapshot;
use passlens_ide::check_lines::update::CheckForm;
use passlens_ide::check_lines::{self, update};

use super::script;
use crate::engine::Engine;
use crate::error::Error;
use crate::session::{Session, stream};

/// An update that is planned, and has not run anything yet.
pub struct CheckUpdate<'a> {
    engine: &'a Engine,
    snapshot: &'a Snapshot,
    /// LLVM's script for the plan's form. Without it, passlens writes the checks.
    script: Option<&'a Path>,
    text: String,
    plan: update::UpdatePlan,
}

pub struct UpdatedChecks {
    pub text: String,
    /// Whole sentences about what was left alone, and the script's own warnings.
    pub warnings: Vec<String>,
}

/// Why the checks stay as they are, in whole sentences.
#[derive(Debug, thiserror::Error)]
#[error("The CHECK lines were not changed. {0}")]
pub struct CheckUpdateError(String);

impl<'a> CheckUpdate<'a> {
    /// Returns the form of the test's checks, and so the script that can write them.
    pub fn form(snapshot: &Snapshot) -> Result<CheckForm, CheckUpdateError> {
        CheckForm::of_test(snapshot).map_err(CheckUpdateError)
    }

    pub fn new(
        engine: &'a Engine,
        snapshot: &'a Snapshot,
        script: Option<&'a Path>,
    ) -> Result<Self, CheckUpdateError> {
        let (form, text) = (
            Self::form(snapshot)?,
            update::normalized_text(&snapshot.source),
        );
        if let Some(option) = update::script::option_for_program(&text) {
            return Err(CheckUpdateError(format!(
                "`{option}` after `UTC_ARGS:` names a program to run in place of the `{}` of the \
                 LLVM in use. Remove it.",
                form.tool()
            )));
        }
        let plan = update::UpdatePlan::new(snapshot, form, script.is_some());
        for run in &plan.run_lines {
            let name = &snapshot.pipelines[run.pipeline].invocation.program;
            let program = snapshot.programs.get(name);
            if program.is_some_and(|it| it.selection.is_fallback()) {
                return Err(CheckUpdateError(format!(
                    "The RUN line on line {} asks for another LLVM than the one that runs it. The \
                     diagnostic on that line says why.",
                    run.line
                )));
            }
        }
        Ok(Self {
            engine,
            snapshot,
            script,
            text,
            plan,
        })
    }

    /// Returns the shell commands that the update will run, to which the user must agree first.
    pub fn shell_commands(&self) -> Vec<String> {
        let pipes = self
            .plan
            .run_lines
            .iter()
            .filter_map(|it| it.shell.as_ref());
        pipes.map(|it| it.join("|").trim().to_owned()).collect()
    }

    pub async fn run(mut self) -> Result<UpdatedChecks, CheckUpdateError> {
        for index in 0..self.plan.run_lines.len() {
            let run = &self.plan.run_lines[index];
            if run.shell.is_none() {
                let output = Box::pin(self.output(run)).await;
                self.plan.run_lines[index].output = Some(output.map_err(|it| failed(run, it))?);
            }
        }
        self.plan.drop_runs_without_functions();
        let runs = &self.plan.run_lines;
        let mut warnings = self.plan.skipped.clone();
        if runs.is_empty() {
            let output = match self.plan.form {
                CheckForm::Ir => "the output of `opt -S`",
                CheckForm::Assembly => "assembly from `llc`",
                CheckForm::Mir => "MIR from `llc`",
            };
            let none = format!("No RUN line pipes {output} into FileCheck.");
            warnings.extend(warnings.is_empty().then_some(none));
            return Err(CheckUpdateError(warnings.join(" ")));
        }
        let written = match self.script {
            Some(path) => {
                let folders = self.tool_folders().await?;
                script::run(
                    path,
                    &self.snapshot.source,
                    &self.text,
                    &self.plan,
                    &folders,
                )
                .await
            }
            None => update::write(&self.text, &self.plan).map(|it| (it, Vec::new())),
        };
        let (text, script_warnings) = written.map_err(CheckUpdateError)?;
        warnings.extend(
            update::verify_update(&self.text, &text, &self.plan).map_err(CheckUpdateError)?,
        );
        warnings.extend(script_warnings);
        for run in runs {
            let failure = Box::pin(self.failure(run, &text)).await;
            if let Some(failure) = failure.map_err(|it| failed(run, it))? {
                let line = run.line;
                return Err(CheckUpdateError(format!(
                    "The new checks would not pass for the RUN line on line {line}: {failure}"
                )));
            }
        }
        Ok(UpdatedChecks { text, warnings })
    }

    /// For each RUN line that needs a shell, returns the folder of its LLVM's programs.
    async fn tool_folders(&self) -> Result<Vec<Option<PathBuf>>, CheckUpdateError> {
        let mut folders = Vec::new();
        for run in &self.plan.run_lines {
            let mut folder = None;
            let commands = run.shell.iter().flatten();
            for (tool, _) in commands.filter_map(|it| update::tool_and_arguments(it)) {
                let toolchain = self.engine.toolchain_of(self.snapshot, run.pipeline).await;
                let toolchain = toolchain.map_err(|it| failed(run, it))?;
                let llvm = toolchain.origin.llvm();
                let Some(llvm) = llvm.filter(|it| it.tool(tool.name()).is_some()) else {
                    return Err(CheckUpdateError(format!(
                        "The RUN line on line {} needs the program `{tool}`, which the LLVM in use \
                         lacks. Choose an LLVM that has it.",
                        run.line
                    )));
                };
                folder = Some(llvm.bindir.clone());
            }
            folders.push(folder);
        }
        Ok(folders)
    }

    async fn session(&self, run: &update::CheckedRunLine) -> Result<Session, Error> {
        self.engine.session(self.snapshot, run.pipeline, 0).await
    }

    /// Returns what the RUN line pipes into FileCheck.
    async fn output(&self, run: &update::CheckedRunLine) -> Result<String, Error> {
        let session = self.session(run).await?;
        let invocation = &self.snapshot.pipelines[run.pipeline].invocation;
        let check = invocation.check.clone().unwrap_or_default();
        let job = session.job_for_check(invocation, &check);
        let output = stream::output(session.run(&job).await?)?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    /// Returns why the new checks in `text` fail on the RUN line's output, if they do.
    async fn failure(
        &self,
        run: &update::CheckedRunLine,
        text: &str,
    ) -> Result<Option<String>, Error> {
        let invocation = &self.snapshot.pipelines[run.pipeline].invocation;
        let request = |text: &str| {
            let mut request = check_lines::file_check_request(invocation.check.as_ref()?)?;
            request.checks = text.to_owned();
            Some(request)
        };
        let (Some(old), Some(new), Some(output)) =
            (request(&self.text), request(text), &run.output)
        else {
            return Ok(None);
        };
        let session = self.session(run).await?;
        let new = session.file_check(new, output.as_bytes()).await?;
        if new.passed {
            return Ok(None);
        }
        let old = session.file_check(old, output.as_bytes()).await?;
        Ok(update::new_failure((&self.text, &old), (text, &new)))
    }
}

fn failed(run: &update::CheckedRunLine, error: Error) -> CheckUpdateError {
    CheckUpdateError(format!("The RUN line on line {} fails: {error}", run.line))
}
