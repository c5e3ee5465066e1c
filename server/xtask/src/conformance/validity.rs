//! Compares `passlens check --passes verify` with `llvm-as`, and checks that the parser loses no
//! text.

use std::fs;
use std::path::Path;

use anyhow::Result;
use passlens_engine::Settings;
use passlens_ide::{Diagnostic, IrFile, Llvm, Severity, Source, ir};
use passlens_syntax::Span;
use passlens_syntax::ir::{Module, tokens};

use super::agreement::Agreement;
use super::tools::Tools;

pub fn compare(tools: &Tools, file: &Path) -> Result<Agreement> {
    let text = String::from_utf8_lossy(&fs::read(file)?).into_owned();
    let module = Module::parse(text.clone());
    if reassemble(&module) != text {
        return Ok(Agreement::Differs("the tree lacks some of the text".into()));
    }
    let expected = tools.shell("llvm-as -disable-output", file)?;
    let syntax_only = IrFile::new(Source::new(file, None, text), module.into());
    let is_error = |it: &Diagnostic| it.severity == Severity::Error;
    if expected.succeeded
        && ir::diagnostics(&syntax_only, &Llvm::Pending)
            .iter()
            .any(is_error)
    {
        return Ok(Agreement::Differs(
            "a false error before LLVM answers".into(),
        ));
    }

    let passes = Some("verify".to_owned());
    tools.runtime.block_on(async {
        tools.engine.configure(Settings {
            passes,
            ..tools.engine.settings()
        });
    });
    let snapshot = tools.settled(file)?;
    let mut errors = passlens_ide::diagnostics(&snapshot);
    errors.retain(is_error);
    let line_of = |it: &Diagnostic| snapshot.source.line(it.span.start) + 1;
    let is_on = |line| errors.iter().any(|it| line_of(it) == line);
    let difference = match (expected.succeeded, error_line(&expected.stderr)) {
        (true, _) if !errors.is_empty() => "an error in a valid file",
        (false, _) if errors.is_empty() => "no error in an invalid file",
        (false, _) if errors.iter().any(|it| it.pass.is_some()) => "a pass is blamed for the input",
        (false, Some(line)) if !is_on(line) => "no error on LLVM's line",
        _ => return Ok(Agreement::Same),
    };
    Ok(Agreement::Differs(difference.into()))
}

/// Joins the tokens of the items with the comments and white space between them.
fn reassemble(module: &Module) -> String {
    let text = module.text();
    let trivia = |start, end| tokens(text, Span { start, end }).filter(|token| token.is_trivia());
    let mut all = Vec::new();
    let mut end = 0;
    for span in module.items().map(|item| item.span()) {
        all.extend(trivia(end, span.start).chain(tokens(text, span)));
        end = span.end;
    }
    all.extend(trivia(end, text.len() as u32));
    all.into_iter().map(|token| token.text(text)).collect()
}

/// Returns the 3 of `llvm-as: <stdin>:3:7: error: …`.
fn error_line(stderr: &str) -> Option<u32> {
    let error = stderr.lines().find(|line| line.contains(": error: "))?;
    let (_, place) = error.split_once("<stdin>:")?;
    place.split(':').next()?.parse().ok()
}
