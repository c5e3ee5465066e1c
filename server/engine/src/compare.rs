//! Runs one command under two builds of LLVM, two builds of a plugin, or with two pipelines.

use std::path::PathBuf;
use std::sync::Arc;

use passlens_ide::compare::{self, Divergence, DivergenceEnd};
use passlens_ide::pipeline::{self, llc_flags};
use passlens_ide::{Code, Comparison, MarkedText, Snapshot};
use passlens_protocol::{Canonicalize, Job, JobEnd, Outcome, OutputKind, RunId, TraceLevel};
use passlens_syntax::ir::Module;
use passlens_syntax::{Invocation, Tool};

use crate::engine::Engine;
use crate::error::Error;
use crate::jobs::miscompiles;
use crate::llvm::toolchain::Toolchain;
use crate::session::{Session, stream};

/// Says how the second side differs from the first. What is not set is the same on both.
#[derive(Clone, Default)]
pub struct Against {
    pub llvm: Option<Arc<Toolchain>>,
    /// Each replaces the plugin with its file name, or else the only plugin.
    pub plugins: Vec<PathBuf>,
    /// For `llc`, this may also be flags.
    pub passes: Option<String>,
}

pub struct RunComparison {
    /// The results are equal, apart from value names and from how each LLVM spells them.
    pub is_same: bool,
    /// A side that gave no result has the reason here.
    pub failures: [Option<Error>; 2],
    pub divergences: Vec<Divergence>,
    sides: [Side; 2],
    /// This side has the newer LLVM, which can read what both print.
    newer: usize,
}

struct Side {
    session: Session,
    pipeline: String,
    outcome: Outcome,
}

impl Engine {
    pub async fn compare(
        &self,
        snapshot: &Snapshot,
        pipeline: usize,
        input: usize,
        against: &Against,
    ) -> Result<RunComparison, Error> {
        let base = self.session(snapshot, pipeline, input).await?;
        let own_llvm = self.toolchain_of(snapshot, pipeline).await?;
        let llvm = against.llvm.as_ref().unwrap_or(&own_llvm);
        let other = base.with_workers(&llvm.modules, |it| {
            llvm.worker_with(against.replace(&it.plugins))
        });
        let command = &*snapshot.pipelines[pipeline].invocation;
        let varied = against.vary(command)?;
        let (first, second) = tokio::try_join!(
            Box::pin(Side::run(&base, command)),
            Box::pin(Side::run(&other, &varied))
        )?;
        let ([first, second], failures) = ([first.0, second.0], [first.1, second.1]);

        let version = async |it: &Session| {
            let version = it.worker_info().await?.version;
            Ok::<_, Error>(Vec::from_iter(
                version.split('.').map(|it| it.parse().unwrap_or(0u32)),
            ))
        };
        let mut comparison = RunComparison {
            is_same: false,
            newer: usize::from(version(&other).await? > version(&base).await?),
            divergences: compare::divergences([&first.outcome, &second.outcome]),
            failures,
            sides: [first, second],
        };
        if comparison.failures == [None, None] {
            comparison.is_same = Box::pin(comparison.has_equal_results(command)).await;
            let searches = command.tool == Tool::Opt
                && !self.settings().disabled_audits.contains(&Code::Miscompile);
            if searches && !comparison.is_same {
                let [first, second] = &mut comparison.sides;
                tokio::join!(
                    Box::pin(first.find_miscompiles()),
                    Box::pin(second.find_miscompiles())
                );
            }
        }
        Ok(comparison)
    }
}

impl Against {
    fn replace(&self, plugins: &[PathBuf]) -> Vec<PathBuf> {
        if plugins.len() <= 1 && self.plugins.len() == 1 {
            return self.plugins.clone();
        }
        let replacement = |own: &PathBuf| {
            let mut others = self.plugins.iter();
            others
                .find(|it| it.file_name() == own.file_name())
                .unwrap_or(own)
                .clone()
        };
        let mut all = Vec::from_iter(plugins.iter().map(replacement));
        all.extend(Vec::from_iter(
            self.plugins.iter().filter(|it| !all.contains(it)).cloned(),
        ));
        all
    }

    fn vary(&self, command: &Invocation) -> Result<Invocation, Error> {
        match &self.passes {
            Some(text) => pipeline::varied(command, text).map_err(Error::Unsupported),
            None => Ok(command.clone()),
        }
    }
}

impl Side {
    /// Fails only if the set-up is at fault. Why the command itself failed is part of the result.
    async fn run(session: &Session, command: &Invocation) -> Result<(Side, Option<Error>), Error> {
        let mut session = session.uncached();
        if command.tool == Tool::Llc {
            // The comments in assembly have the names of values.
            let flags = [
                llc_flags::for_text(command),
                vec!["-asm-verbose=false".to_owned()],
            ];
            session = session.with_flags(flags.concat()).uncached();
        }
        let pipeline = command.pipeline.text.clone();
        let job = Job {
            watch: TraceLevel::Audit,
            output: OutputKind::Module,
            hash_states: true,
            ..session.job(&pipeline)
        };
        let audit = async {
            let (loaded, process) = session.open().await?;
            let process = process.ok_or_else(|| Error::invalid(&loaded))?;
            session.audit(process, &job, &|_| {}).await
        };
        let (outcome, failure) = match audit.await {
            Ok(outcome) if outcome.end == Some(JobEnd::Done) => (outcome, None),
            Ok(outcome) => (outcome.clone(), stream::output(outcome).err()),
            Err(error @ (Error::Setup(_) | Error::WorkerLost(_))) => return Err(error),
            Err(error) => (Outcome::default(), Some(error)),
        };
        Ok((
            Side {
                session,
                pipeline,
                outcome,
            },
            failure,
        ))
    }

    async fn find_miscompiles(&mut self) {
        let search = miscompiles::in_pipeline(&self.session, &self.pipeline).await;
        self.outcome.add_miscompiles(search.checks());
    }

    /// Returns the code after a pass run or, without one, before the first.
    async fn code_after(&self, run: Option<RunId>, is_whole: bool) -> Result<MarkedText, Error> {
        let replay = self
            .session
            .replay(&self.pipeline, vec![run.unwrap_or(RunId(0))], is_whole);
        let Some(snapshot) = Box::pin(replay).await?.snapshots.pop() else {
            return Ok(MarkedText::new(
                "",
                Box::pin(self.session.transform("", None)).await?,
            ));
        };
        let (text, language) = match snapshot.after.filter(|_| run.is_some()) {
            Some(after) => (after, snapshot.after_language),
            None => (snapshot.before, snapshot.before_language),
        };
        Ok(MarkedText::new("", text).in_language(language))
    }
}

impl RunComparison {
    pub fn outcomes(&self) -> [&Outcome; 2] {
        self.sides.each_ref().map(|it| &it.outcome)
    }

    /// Returns the first run whose result differs for good, unless a side failed or only the
    /// printed results differ.
    pub fn first(&self) -> Option<&Divergence> {
        let has_results = self.failures == [None, None];
        let first = compare::first_lasting(self.outcomes(), &self.divergences);
        first.filter(|_| has_results && !self.is_same)
    }

    /// Returns the side and the pass run that the difference is put down to.
    pub fn blamed_run(&self) -> Option<(usize, RunId)> {
        let outcomes = self.outcomes();
        let crashed = (0..2).find_map(|side| Some((side, outcomes[side].running()?)));
        // What no hash covers was last touched by this run, which for `llc` prints the assembly.
        let last_change = |side: usize| {
            let outcome = outcomes[side];
            let is_change =
                |&it: &RunId| outcome[it].changed() && !outcome[outcome[it].pass].adaptor;
            Some((side, outcome.run_ids().rfind(is_change)?))
        };
        match self.first() {
            Some(first) => Some((first.side, first.run)),
            None if self.is_same || self.failures != [None, None] => crashed,
            None => last_change(1).or(last_change(0)),
        }
    }

    /// Returns what each side has of the function at a divergence or, without one, at the end.
    pub async fn diff(
        &self,
        at: Option<&Divergence>,
        names: [&str; 2],
    ) -> Result<Comparison, Error> {
        let is_ir = self.sides[0].session.tool() == Tool::Opt;
        let text = async |index: usize| {
            let side = &self.sides[index];
            let mut code = match at {
                Some(at) => side.code_after(at.results[index], is_ir).await?,
                None => {
                    let output =
                        String::from_utf8_lossy(side.outcome.output.as_deref().unwrap_or_default());
                    MarkedText::of_llc_output(String::new(), output.into_owned())
                }
            };
            if is_ir {
                let function = at.map(|it| &*it.function);
                code = MarkedText::new("", self.in_one_spelling(code.text, function).await);
            }
            code.name = names[index].to_owned();
            Ok::<_, Error>(code)
        };
        let (before, after) = tokio::try_join!(Box::pin(text(0)), Box::pin(text(1)))?;
        let title = format!("{} ↔ {}", names[0], names[1]);
        Ok(Comparison {
            title,
            before,
            after,
        })
    }

    /// Returns the function with what it refers to, as the newer LLVM prints it.
    async fn in_one_spelling(&self, module: String, function: Option<&str>) -> String {
        let tree = Module::parse(module);
        let text = match function.filter(|it| !it.is_empty()) {
            Some(name) => tree
                .function_named(name)
                .map(|it| it.extract())
                .unwrap_or_default(),
            None => tree.text().to_owned(),
        };
        let options = Canonicalize {
            keeps_names: true,
            sorts_phis: false,
        };
        // Invalid IR is shown as it is.
        let canonical = self.sides[self.newer]
            .session
            .canonical(text.as_str(), options)
            .await;
        canonical.map_or(text, |it| it.text().trim_start().to_owned())
    }

    async fn has_equal_results(&self, command: &Invocation) -> bool {
        let outputs = self
            .outcomes()
            .map(|it| it.output.as_deref().unwrap_or_default());
        let has_equal_states = self
            .divergences
            .iter()
            .all(|it| it.end != DivergenceEnd::Lasts);
        if outputs[0] == outputs[1] {
            return true;
        }
        if command.tool == Tool::Llc {
            // No LLVM upgrades MIR, whose properties differ between versions.
            return command.writes_mir() && has_equal_states;
        }
        let canonical = |ir| {
            self.sides[self.newer]
                .session
                .canonical(ir, Canonicalize::default())
        };
        match tokio::join!(canonical(outputs[0]), canonical(outputs[1])) {
            (Ok(first), Ok(second)) => first.token_hash() == second.token_hash(),
            // The result is invalid, as it may be under `-disable-verify`.
            _ => has_equal_states,
        }
    }
}
