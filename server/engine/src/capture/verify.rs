//! Finds a RUN line that gives the compiler's own result, or says why there is none.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use passlens_ide::pipeline::program_beside;
use passlens_ide::wording::listed;
use passlens_ide::{Source, demangle};
use passlens_protocol::Canonicalize;
use passlens_syntax::Tool;
use passlens_syntax::ir::Module;

use super::command::CaptureError;
use super::compilation::{Compilation, Stage};
use super::opt_program::OptProgram;
use crate::engine::Engine;
use crate::error::Error;
use crate::files::read::read_text;
use crate::session::Session;
use crate::settings::Language;

pub struct Capture {
    pub text: String,
    /// The RUN line gives the compiler's result, or fails where the compiler does.
    pub is_faithful: bool,
    /// The compiler crashes or hangs on this file.
    pub fails: bool,
    /// This says, in whole sentences, how the RUN line compares with the compiler.
    pub verdict: String,
}

/// The optimising compiler may take this many times as long as its front end, beyond the timeout.
const SLOWDOWN: u32 = 200;

/// What became of a run of the compiler's passes.
enum CompilerResult {
    Done,
    /// The text is a clause, such as "crashes".
    Fails(String),
}

/// One RUN line over one form of the IR.
struct Attempt {
    text: String,
    /// This is a clause that says how the result differs from the compiler's, if it does.
    difference: Option<String>,
    own_failure: Option<Error>,
}

struct Capturer<'a> {
    engine: &'a Engine,
    compilation: &'a Compilation,
    program: &'a OptProgram,
    /// The capture is analysed as if it were this file.
    path: &'a Path,
    output: PathBuf,
}

impl Engine {
    /// The engine must allow the compilation's plugins, and the LLVM of `program`.
    pub async fn capture(
        &self,
        compilation: &Compilation,
        program: &OptProgram,
        path: &Path,
    ) -> Result<Capture, CaptureError> {
        let folder = tempfile::Builder::new().prefix("passlens-").tempdir()?;
        let output = folder.path().join("output.ll");
        Box::pin(
            Capturer {
                engine: self,
                compilation,
                program,
                path,
                output,
            }
            .capture(),
        )
        .await
    }
}

impl Capturer<'_> {
    async fn capture(&self) -> Result<Capture, CaptureError> {
        let started = Instant::now();
        let unoptimized = self.ir(Stage::Unoptimized).await?;
        let limit = match self.engine.settings().timeout {
            Duration::ZERO => Duration::MAX,
            timeout => timeout.saturating_add(started.elapsed() * SLOWDOWN),
        };
        let optimizer = self.run_passes(Stage::Optimized, limit).await?;
        let expected = match optimizer {
            CompilerResult::Done => Some(self.read_output()?),
            CompilerResult::Fails(_) => None,
        };
        let pipeline = &self.compilation.pipeline;
        let mut best = self
            .attempt(pipeline, &unoptimized, expected.as_deref())
            .await;
        if best.difference.is_some() {
            best = self
                .closer_attempt(unoptimized, expected.as_deref())
                .await
                .unwrap_or(best);
        }

        let mut failure = match optimizer {
            CompilerResult::Fails(how) => Some(how),
            CompilerResult::Done => None,
        };
        if let (None, Some(flags)) = (&failure, &self.compilation.llc_flags)
            && let CompilerResult::Fails(how) = self.run_passes(Stage::Code, limit).await?
        {
            let llc = Vec::from_iter(flags.iter().map(|it| quoted(it))).join(" ");
            let program = program_beside(&self.program.name, Tool::Llc);
            let pipe = format!("%s | {} {llc} -o /dev/null\n", quoted(&program));
            best.text = best.text.replacen("%s\n", &pipe, 1);
            let own = async { self.session(&best.text, 1).await?.transform("", None).await };
            best.own_failure = own.await.err();
            best.difference = best
                .own_failure
                .is_none()
                .then(|| "it does not fail".to_owned());
            failure = Some(format!("{how} in the code generator"));
        }
        Ok(Capture {
            verdict: self.verdict(&best, failure.as_deref()).await,
            is_faithful: best.difference.is_none(),
            fails: failure.is_some(),
            text: best.text,
        })
    }

    /// Tries the forms that are closer to the compiler, but harder to read and to edit: the IR with
    /// the order of its uses, and the compiler's pipeline spelt out.
    async fn closer_attempt(&self, unoptimized: String, expected: Option<&str>) -> Option<Attempt> {
        let with_use_lists = self.ir(Stage::UnoptimizedWithUseLists).await.ok();
        let (short, long) = (
            self.compilation.pipeline.clone(),
            self.printed_pipeline().await,
        );
        let forms = [
            (Some(&short), with_use_lists.as_ref()),
            (long.as_ref(), Some(&unoptimized)),
            (long.as_ref(), with_use_lists.as_ref()),
        ];
        for (pipeline, ir) in forms
            .into_iter()
            .filter_map(|(pipeline, ir)| pipeline.zip(ir))
        {
            let attempt = self.attempt(pipeline, ir, expected).await;
            if attempt.difference.is_none() {
                return Some(attempt);
            }
        }
        None
    }

    /// Without an expected result, the compiler fails, and so should the RUN line.
    async fn attempt(&self, pipeline: &str, ir: &str, expected: Option<&str>) -> Attempt {
        let text = self.header(pipeline, ir) + ir;
        let compare = async {
            let session = self.session(&text, 0).await?;
            let own = session.transform(pipeline, None).await?;
            let Some(expected) = expected else {
                return Ok(Some("it does not fail".to_owned()));
            };
            // rustc's own IR has its uses in an order that its text does not keep.
            let options = Canonicalize {
                keeps_names: false,
                sorts_phis: self.compilation.compiler == "rustc",
            };
            let (own, expected) = tokio::try_join!(
                session.canonical(own, options),
                session.canonical(expected, options)
            )?;
            Ok(difference(&own, &expected))
        };
        let (difference, own_failure) = match Box::pin(compare).await {
            Ok(difference) => (difference, None),
            Err(error @ Error::Terminated(_)) if expected.is_none() => (None, Some(error)),
            Err(error) => (Some(format!("it does not run: {error}")), None),
        };
        Attempt {
            text,
            difference,
            own_failure,
        }
    }

    fn header(&self, pipeline: &str, ir: &str) -> String {
        let Compilation {
            plugins,
            flags,
            flags_for_variables,
            compiler,
            llvm_version,
            ..
        } = self.compilation;
        let has_variables = ir.contains("#dbg_declare(") || ir.contains("@llvm.dbg.declare(");
        let plugins = plugins
            .iter()
            .map(|it| format!("-load-pass-plugin={}", it.display()));
        let flags = flags
            .iter()
            .chain(flags_for_variables.iter().filter(|_| has_variables));
        let words = Vec::from_iter(plugins.chain(flags.cloned()).map(|it| quoted(&it) + " "));
        let (opt, pipeline) = (quoted(&self.program.name), quoted(pipeline));
        let mut header = format!("; RUN: {opt} -passes={pipeline} {}-S %s\n", words.concat());
        // lit would take a string of the program for a directive.
        if ["RUN:", "XFAIL:", "REQUIRES:", "UNSUPPORTED:", "DEFINE:"]
            .iter()
            .any(|it| ir.contains(it))
        {
            header += "; END.\n";
        }
        header
            + &format!(
                "; This is the IR of {compiler}, with LLVM {llvm_version}, before any pass has run.\n\n"
            )
    }

    async fn session(&self, text: &str, command: usize) -> Result<Session, Error> {
        let source = Source::new(self.path, None, text.to_owned());
        let snapshot = self
            .engine
            .snapshot_without_jobs(source, Language::Ir)
            .await;
        Ok(self.engine.session(&snapshot, command, 0).await?.uncached())
    }

    async fn verdict(&self, attempt: &Attempt, failure: Option<&str>) -> String {
        let Compilation {
            compiler,
            llvm_version,
            caveats,
            ..
        } = self.compilation;
        let mut verdict = match (failure, &attempt.difference, &attempt.own_failure) {
            (None, None, _) => format!("The RUN line gives the same IR as {compiler}."),
            (None, Some(how), _) => format!("The RUN line differs from {compiler}: {how}."),
            (Some(failure), None, Some(own)) => {
                format!("{compiler} {failure}, and so does the RUN line: {own}.")
            }
            (Some(failure), how, _) => format!(
                "{compiler} {failure}, but the RUN line differs: {}.",
                how.as_deref().unwrap_or_default()
            ),
        };
        if !caveats.is_empty() {
            verdict += &format!(" The command has {}.", listed(caveats, usize::MAX));
        }
        let used = async { self.session(&attempt.text, 0).await?.worker_info().await };
        let used = used
            .await
            .map_or_else(|_| llvm_version.clone(), |it| it.version);
        let is_other_major = used.split('.').next() != llvm_version.split('.').next();
        if is_other_major || (attempt.difference.is_some() && used != *llvm_version) {
            verdict += &format!(
                " {compiler} has another version of LLVM: {llvm_version}, and not {used}."
            );
        } else if attempt.difference.is_some() && caveats.is_empty() {
            verdict += " The cause is not known: the compiler may set up LLVM in a way that `opt` has no flag for.";
        }
        verdict
    }

    async fn ir(&self, stage: Stage) -> Result<String, CaptureError> {
        let command = self.compilation.command_for(stage, &self.output);
        command
            .ok_or_else(|| CaptureError::Other("the temporary folder's name is not UTF-8".into()))?
            .printed()
            .await?;
        self.read_output()
    }

    fn read_output(&self) -> Result<String, CaptureError> {
        let text = read_text(&self.output)
            .map_err(|it| CaptureError::Other(format!("cannot read the compiler's IR: {it}")));
        Ok(text?.0)
    }

    /// An ordinary error, which has status 1, is the user's to mend, and is not a failure of a pass.
    async fn run_passes(
        &self,
        stage: Stage,
        limit: Duration,
    ) -> Result<CompilerResult, CaptureError> {
        let Some(command) = self.compilation.command_for(stage, &self.output) else {
            return Ok(CompilerResult::Done);
        };
        let Ok(output) = tokio::time::timeout(limit, command.output()).await else {
            return Ok(CompilerResult::Fails(format!(
                "does not end within {} s",
                limit.as_secs()
            )));
        };
        let output = output?;
        let printed = String::from_utf8_lossy(&output.stderr).into_owned();
        match output.status.code() {
            Some(0) => Ok(CompilerResult::Done),
            Some(1) if !printed.contains("error in backend") && !printed.contains("LLVM ERROR") => {
                Err(CaptureError::Compiler(printed))
            }
            _ => Ok(CompilerResult::Fails("crashes".to_owned())),
        }
    }

    async fn printed_pipeline(&self) -> Option<String> {
        let output = self
            .compilation
            .command_for(Stage::Pipeline, &self.output)?
            .output()
            .await
            .ok()?;
        let text = String::from_utf8(output.stdout).ok()?;
        Some(text.trim_end().strip_suffix(",print")?.to_owned())
    }
}

/// Returns a clause that names the first function that differs.
fn difference(own: &Module, expected: &Module) -> Option<String> {
    let differs = |function: &passlens_syntax::ir::Function| {
        let other = expected.function_named(function.name());
        other.is_none_or(|it| it.item().token_hash() != function.item().token_hash())
    };
    (own.token_hash() != expected.token_hash()).then(|| match own.functions().find(differs) {
        Some(function) => format!(
            "its result for {} is not the same",
            demangle::short(function.name())
        ),
        None => "its functions are the same, but the rest of the module is not".to_owned(),
    })
}

/// Makes one word of a RUN line, in which lit does not substitute anything.
fn quoted(word: &str) -> String {
    let word = word.replace(char::is_control, " ").replace('%', "%%");
    let is_plain = word
        .chars()
        .all(|it| it.is_ascii_alphanumeric() || "-_=+./,:%".contains(it));
    match is_plain {
        true => word,
        false => format!("'{}'", word.replace('\'', r#"'"'"'"#)),
    }
}
