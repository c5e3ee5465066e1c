//! `passlens fmt` formats `.pipeline` files. It needs no LLVM.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::Args;
use passlens_engine::{Language, read_text, write_atomically};
use passlens_ide::{ColumnUnit, Source, pipeline};
use passlens_syntax::pipeline_file::PipelineFile;
use similar::TextDiff;

use super::diagnostics;
use super::exit::Status;

#[derive(Args)]
pub struct Fmt {
    /// The `.pipeline` files to format in place. With none, or with `-`, format standard input to
    /// standard output
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    files: Vec<PathBuf>,
    /// Write nothing, but show what would change and exit with 1 if anything would
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub fn execute(self) -> Status {
        let statuses = self.files.iter().map(|path| {
            self.format(path).unwrap_or_else(|error| {
                diagnostics::print_error(format_args!("{}: {error:#}", path.display()));
                Status::UsageError
            })
        });
        statuses.max().unwrap_or(Status::Success)
    }

    fn format(&self, path: &Path) -> anyhow::Result<Status> {
        let is_stdin = path == Path::new("-");
        let is_pipeline = is_stdin || Language::of(path) == Language::Pipeline;
        ensure!(is_pipeline, "only .pipeline files can be formatted");
        let (text, encoding) = match is_stdin {
            true => (io::read_to_string(io::stdin())?, Default::default()),
            false => read_text(path)?,
        };
        let source = Source::new(path, None, text);
        let (text, name) = (source.text.as_str(), path.to_string_lossy());
        let file = PipelineFile::parse(text, path);
        let Some(formatted) = pipeline::format(&file, text) else {
            for error in pipeline::syntax_errors(&file.invocation, text) {
                let (line, column) = source.position(error.span.start, ColumnUnit::Utf16);
                let place = format!("{name}:{}:{}", line + 1, column + 1);
                diagnostics::print_error(format_args!("{place}: {}", error.message));
            }
            return Ok(Status::Failed);
        };
        let formatted = formatted.replace('\n', source.line_end());
        match (self.check, formatted == text) {
            (true, false) => {
                let diff = TextDiff::from_lines(text, &formatted);
                diff.unified_diff()
                    .header(&name, &name)
                    .to_writer(io::stdout())
                    .or_else(super::exit::ignore_broken_pipe)?;
                return Ok(Status::Failed);
            }
            (false, _) if is_stdin => io::stdout().write_all(formatted.as_bytes())?,
            (false, false) => {
                write_atomically(path, &encoding.encode(&formatted)).context("cannot write it")?
            }
            (_, true) => {}
        }
        Ok(Status::Success)
    }
}
