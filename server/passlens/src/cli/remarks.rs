//! `passlens remarks` prints the optimisation remarks of a file's first pipeline.

use std::io::{self, Write};

use clap::{Args, ValueEnum};
use passlens_engine::Settings;
use passlens_ide::demangle;
use passlens_ide::inspect::{self, ExplainedRemark};
use passlens_ide::trace::RunView;
use passlens_protocol::RemarkKind;
use serde_json::json;

use super::diagnostics::{Format, source_json};
use super::exit::Status;
use super::target::FileArguments;

#[derive(Args)]
pub struct Remarks {
    #[command(flatten)]
    target: FileArguments,
    /// The output format. `json` prints one object per line
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Show only the remarks on code that is in this function when the pass runs
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Show only the remarks of passes whose name contains this
    #[arg(long, value_name = "TEXT")]
    pass: Option<String>,
    /// Show only the remarks of this kind
    #[arg(long, value_enum)]
    kind: Option<Kind>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Passed,
    Missed,
    Analysis,
}

impl Remarks {
    pub async fn execute(self, settings: Settings) -> anyhow::Result<Status> {
        let opened = self.target.open(settings).await?;
        let snapshot = opened.settled().await?;
        let outcome = match opened.follow(&snapshot).await? {
            Ok(outcome) => outcome,
            Err(status) => return Ok(status),
        };
        if let Some(view) = RunView::with_result(&snapshot, 0, 0, &outcome) {
            let remarks = inspect::explained(view)
                .into_iter()
                .filter(|it| self.shows(it));
            let lines = remarks.map(|it| match self.format {
                Format::Human => human(view, &it),
                Format::Json => json(&it),
            });
            let text = String::from_iter(lines.map(|it| it + "\n"));
            io::stdout().write_all(text.as_bytes())?;
        }
        opened.report_errors(&snapshot)
    }

    fn shows(&self, it: &ExplainedRemark) -> bool {
        let kind = self.kind.map(|it| match it {
            Kind::Passed => RemarkKind::Passed,
            Kind::Missed => RemarkKind::Missed,
            Kind::Analysis => RemarkKind::Analysis,
        });
        kind.is_none_or(|kind| kind == it.remark.kind)
            && self.pass.as_ref().is_none_or(|part| it.pass.contains(part))
            && (self.function.as_ref())
                .is_none_or(|name| demangle::is_named(&it.remark.function, name))
    }
}

/// The position is the one in the function that the code ended up in.
fn human(view: RunView, it: &ExplainedRemark) -> String {
    let in_ir = || {
        format!(
            "{}:{}",
            view.input.source.path.display(),
            it.ir_line.unwrap_or(0) + 1
        )
    };
    let position = it.source.last().map_or_else(in_ir, |it| it.label.clone());
    let inlined = match &it.source[..] {
        [own, _, ..] => format!(" (inlined from {})", own.label),
        _ => String::new(),
    };
    let (kind, function) = (it.remark.kind.name(), demangle::short(&it.remark.function));
    format!(
        "{position}: {kind}[{}] in {function}: {}{inlined}",
        it.pass, it.message
    )
    .replace(char::is_control, " ")
}

fn json(it: &ExplainedRemark) -> String {
    let object = json!({
        "pass": it.pass,
        "kind": it.remark.kind.name(),
        "function": it.remark.function,
        "message": it.message,
        "line": it.ir_line.map(|it| it + 1),
        "source": source_json(&it.source),
    });
    object.to_string()
}
