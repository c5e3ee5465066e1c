//! Writes a MIR test that runs one machine pass on the code that it got in a pipeline.

use passlens_protocol::{ProblemKind, RunId};
use passlens_syntax::Invocation;

use crate::pipeline::{self, llc_flags, passes_flag, shell_quote};
use crate::trace::RunView;

/// The command of a test for one pass run.
pub struct MirTest {
    pub pass: String,
    /// The document's name, without its extension.
    pub name: String,
    program: String,
    plugins: Vec<String>,
    flags: Vec<String>,
    /// `llc` cannot create every pass by its name, so the first of these that runs it is taken.
    pub selections: Vec<PassSelection>,
}

/// One way to make `llc` run only the pass.
pub struct PassSelection {
    /// The text of `-passes`, which may be empty.
    pub pipeline: String,
    flags: Vec<String>,
}

impl MirTest {
    /// Returns `None` unless `run` is one of a machine pass.
    pub fn of_run(view: RunView, run: RunId) -> Option<Self> {
        let exists = run.index() < view.outcome.runs.len();
        (exists && view.is_machine_pass(run)).then_some(())?;
        let (llc, instance) = (view.invocation(), view.instance(run));
        let pass = instance.pass.clone();
        let by_flags = |flags: &[&str]| PassSelection {
            pipeline: String::new(),
            flags: flags.iter().map(|it| format!("-{it}={pass}")).collect(),
        };
        let selections = match instance.element.filter(|_| !llc.pipeline.is_empty()) {
            Some(element) => vec![PassSelection {
                pipeline: pipeline::standalone_pipeline(view.snapshot, view.pipeline, element),
                flags: Vec::new(),
            }],
            None => vec![
                by_flags(&["run-pass"]),
                by_flags(&["start-before", "stop-after"]),
            ],
        };
        let mut flags = llc_flags::for_test(llc);
        let mut findings = view.outcome.findings.iter();
        if findings.any(|it| it.run == run && it.problem.kind == ProblemKind::MachineVerifier)
            && llc.flag("verify-machineinstrs").is_none()
        {
            flags.push("-verify-machineinstrs".to_owned());
        }
        let stem = view.input.source.path.file_stem().unwrap_or_default();
        Some(Self {
            name: format!("{}-{pass}", stem.display()),
            program: llc.program.clone().unwrap_or_else(|| llc.tool.to_string()),
            plugins: plugin_flags(llc),
            pass,
            flags,
            selections,
        })
    }

    /// Returns the flags of the RUN line, without its plugins.
    pub fn flags(&self, selection: &PassSelection) -> Vec<String> {
        [&self.flags[..], &selection.flags].concat()
    }

    /// Puts the RUN line above `mir`. It has `-x mir`, since an unsaved document has no extension.
    pub fn text(&self, selection: &PassSelection, mir: &str) -> String {
        let flags = self.flags(selection);
        let words = [&self.program]
            .into_iter()
            .chain(&self.plugins)
            .chain(&flags);
        let mut words = Vec::from_iter(words.map(|it| shell_quote(it).into_owned()));
        words.extend((!selection.pipeline.is_empty()).then(|| passes_flag(&selection.pipeline)));
        let command = words
            .join(" ")
            .replace('%', "%%")
            .replace(['\n', '\r'], " ");
        format!("# RUN: {command} -x mir %s -o -\n\n{mir}")
    }
}

fn plugin_flags(llc: &Invocation) -> Vec<String> {
    let plugins = llc.plugins.iter().map(|it| match it.legacy_load_flag {
        Some(_) => format!("-load={}", it.path.display()),
        None => format!("-load-pass-plugin={}", it.path.display()),
    });
    plugins.collect()
}
