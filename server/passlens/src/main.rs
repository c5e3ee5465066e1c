//! The `passlens` program: a language server, and the same analyses on the command line.

mod cli;
mod lsp;

use std::process::ExitCode;

use clap::Parser;
use tracing::level_filters::LevelFilter;

/// Each edit copies the document's text, and the C library's allocator would map and unmap those
/// megabytes every time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments = cli::Arguments::parse();
    let level = std::env::var("PASSLENS_LOG").ok();
    let level = level.and_then(|it| it.parse::<LevelFilter>().ok());
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_max_level(level.unwrap_or(arguments.log_level()))
        .init();

    let result = tokio::runtime::Runtime::new().map(|runtime| {
        let result = runtime.block_on(arguments.execute());
        // Waiting would hang on the thread that reads standard input. Workers end with this
        // process.
        runtime.shutdown_background();
        result
    });
    cli::exit_code(result.unwrap_or_else(|error| Err(error.into())))
}
