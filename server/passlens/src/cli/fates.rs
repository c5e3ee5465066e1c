//! `passlens fates` prints what a file's first pipeline did to each instruction of a function.

use std::io::{self, Write};

use anyhow::Context;
use clap::Args;
use passlens_engine::Settings;
use passlens_ide::demangle::is_named;
use passlens_ide::inspect::{self, FateStep, place_of_instruction};
use passlens_ide::ir::SourceLine;
use passlens_ide::trace::RunView;
use passlens_syntax::ir::Instruction;
use serde_json::json;

use super::diagnostics::{Format, source_json};
use super::exit::Status;
use super::target::FileArguments;

#[derive(Args)]
pub struct Fates {
    #[command(flatten)]
    target: FileArguments,
    /// The output format. `json` prints one object for each instruction
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Show only the instructions of this function, named as in the IR or as in the source
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Show only the instructions that come from this line of the source
    #[arg(long, value_name = "N")]
    source_line: Option<u32>,
}

impl Fates {
    pub async fn execute(self, settings: Settings) -> anyhow::Result<Status> {
        let opened = self.target.open(settings).await?;
        let snapshot = opened.settled().await?;
        // The callers are followed too, since their calls tell where a copy was inlined.
        let outcome = match opened.follow(&snapshot).await? {
            Ok(outcome) => outcome,
            Err(status) => return Ok(status),
        };
        let view = RunView::with_result(&snapshot, 0, 0, &outcome).context("the input is gone")?;
        let is_meant = |name| {
            self.function
                .as_ref()
                .is_none_or(|typed| is_named(name, typed))
        };
        let functions =
            Vec::from_iter(view.input.tree.functions().filter(|it| is_meant(it.name())));
        if let (Some(typed), []) = (&self.function, &functions[..]) {
            anyhow::bail!("the module defines no function named `{typed}`");
        }
        let (fates, mut out) = (
            inspect::Fates::of(view),
            io::BufWriter::new(io::stdout().lock()),
        );
        let blocks = functions.iter().flat_map(|it| it.blocks());
        for instruction in blocks.flat_map(|it| it.instructions()) {
            let source = SourceLine::of_attachment(view.input, instruction.span());
            let steps = place_of_instruction(instruction).map_or(Vec::new(), |it| fates.steps(it));
            if self
                .source_line
                .is_none_or(|line| source.iter().any(|it| it.line + 1 == line))
            {
                out.write_all(self.describe(view, instruction, &source, &steps).as_bytes())?;
            }
        }
        out.flush()?;
        opened.report_errors(&snapshot)
    }

    fn describe(
        &self,
        view: RunView,
        instruction: Instruction,
        source: &[SourceLine],
        steps: &[FateStep],
    ) -> String {
        let line = view.input.source.line(instruction.span().start) + 1;
        let text = instruction.text().split(", !").next().unwrap_or_default();
        let text = Vec::from_iter(text.split_whitespace()).join(" ");
        if self.format == Format::Json {
            let step = |it: &FateStep| json!({"copy": it.copy, "pass": it.pass, "message": it.sentence.plain()});
            let object = json!({
                "function": instruction.function().name(),
                "line": line,
                "instruction": text,
                "source": source_json(source),
                "steps": Vec::from_iter(steps.iter().map(step)),
            });
            return format!("{object}\n");
        }
        let in_ir = || format!("{}:{line}", view.input.source.path.display());
        let mut lines = vec![format!(
            "{}: {text}",
            source.first().map_or_else(in_ir, |it| it.label.clone())
        )];
        if steps.first().is_none_or(|it| it.copy != 0) {
            lines.push("  no pass moved, replaced or deleted it".to_owned());
        }
        for steps in steps.chunk_by(|a, b| a.copy == b.copy) {
            let indent = |index| {
                if index > 0 && steps[0].copy != 0 {
                    "    "
                } else {
                    "  "
                }
            };
            lines.extend(
                steps
                    .iter()
                    .enumerate()
                    .map(|(index, it)| format!("{}{}", indent(index), it.sentence.plain())),
            );
        }
        lines
            .iter()
            .map(|it| it.replace(char::is_control, " ") + "\n")
            .collect()
    }
}
