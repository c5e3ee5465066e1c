//! Asserts what each parser guarantees for any text. The tests and the fuzzer share this file.

use std::path::Path;
use std::sync::Arc;

use passlens_syntax::Span;
use passlens_syntax::ir::{Module, tokens};
use passlens_syntax::lit::{ConfigFile, Evaluator, LlvmFeatures};
use passlens_syntax::mir::MirFile;
use passlens_syntax::pipeline::Pipeline;
use passlens_syntax::pipeline_file::PipelineFile;
use passlens_syntax::run_line::LitScript;

pub fn all(text: &str) {
    ir(text);
    mir(text);
    pipeline(text);
    pipeline_file(text);
    run_lines(text);
    lit_config(text);
}

pub fn ir(text: &str) {
    let all = || tokens(text, Span::new(0, text.len()));
    assert_eq!(String::from_iter(all().map(|token| token.text(text))), text);

    let module = Module::parse(text.to_owned());
    assert!(
        all()
            .code()
            .eq(module.items().flat_map(|item| item.tokens()))
    );
    for item in module.items() {
        let syntax_error = item.syntax_error().map(|(span, _)| span);
        assert!(syntax_error.is_none_or(|span| item.span().contains(span) && fits(span, text)));
        for name in item.names() {
            assert!(item.span().contains(name.span()) && fits(name.span(), text));
            assert_eq!(name.is_unresolved(), name.resolve().is_none());
        }
    }
    for function in module.functions() {
        for block in function.blocks() {
            assert!(function.span().contains(block.span()));
            assert!(
                block
                    .statements()
                    .all(|it| block.span().contains(it.span()))
            );
        }
        let cut = Module::parse(function.extract());
        assert!(
            cut.functions().len() > 0 || module.items().any(|item| item.syntax_error().is_some())
        );
    }
}

/// Parses `text` as the next version of `old`.
pub fn reparse(old: &Module, text: &str) -> Module {
    let unresolved = |module: &Module| Vec::from_iter(module.unresolved().map(|it| it.span()));
    // This fills the name tables of the old version, so that the new one reuses them.
    unresolved(old);
    let (new, fresh) = (
        old.reparse(text.to_owned().into(), (0, 0)),
        Module::parse(text.to_owned()),
    );
    assert!(new == fresh, "{:?} edited to {text:?}", old.text());
    assert_eq!(unresolved(&new), unresolved(&fresh));
    new
}

pub fn mir(text: &str) {
    let file = MirFile::parse(text);
    assert_eq!(file.only_ir(text).len(), text.len());
    let functions = file.functions.iter().map(|it| it.span);
    assert_in_order(
        Span::new(0, text.len()),
        file.ir.into_iter().chain(functions),
        text,
    );
    for function in &file.functions {
        let all = function.span;
        assert_in_order(all, function.properties.iter().map(|it| it.span), text);
        assert_in_order(all, function.declarations.iter().map(|it| it.span), text);
        assert_in_order(all, function.names.iter().map(|it| it.span), text);
        let blocks = function.blocks.iter().map(|it| it.span);
        assert_in_order(function.body.unwrap_or(all), blocks, text);
        for name in &function.names {
            assert_in_order(name.span, [name.id], text);
        }
        for block in &function.blocks {
            let instructions = block.instructions.iter().map(|it| it.span);
            assert_in_order(
                block.span,
                [block.label].into_iter().chain(instructions),
                text,
            );
        }
        for instruction in function.instructions() {
            assert_in_order(instruction.span, [instruction.opcode], text);
        }
    }
}

fn assert_in_order(parent: Span, children: impl IntoIterator<Item = Span>, text: &str) {
    let mut end = parent.start;
    for child in children {
        assert!(end <= child.start && child.end <= parent.end && fits(child, text));
        end = child.end;
    }
}

pub fn pipeline(text: &str) {
    let pipeline = Pipeline::parse_str(text);
    assert!(pipeline.elements.iter().all(|it| fits(it.span, text)));
}

pub fn pipeline_file(text: &str) {
    let file = PipelineFile::parse(text, Path::new("/a.pipeline"));
    assert!(fits(file.invocation.span, text));
}

pub fn run_lines(text: &str) {
    let script = LitScript::parse(text, Path::new("/a.ll"), &LlvmFeatures::default());
    assert!(script.lines.iter().all(|line| fits(*line, text)));
    assert!(script.invocations.iter().all(|it| fits(it.span, text)));
}

/// The text serves as the site's template, as a folder's configuration and as the test itself.
pub fn lit_config(text: &str) {
    let file = |path: &Path| ConfigFile {
        path: path.to_owned(),
        text: text.to_owned(),
    };
    let (llvm, open) = (LlvmFeatures::default(), |path: &Path| Some(file(path)));
    let mut reader = Evaluator::new(&llvm, &open);
    for path in ["/lit.site.cfg.py.in", "/lit.local.cfg"] {
        reader.read(&file(Path::new(path)));
    }
    let suite = Arc::new(reader.finish());
    let names = suite
        .substitutions
        .iter()
        .map(|it| format!("; RUN: opt {0} | {0}\n", it.name));
    let test = String::from_iter(names) + text;
    let script = LitScript::parse_in_suite(&suite, &test, Path::new("/a.ll"), &llvm);
    assert!(script.invocations.iter().all(|it| fits(it.span, &test)));
}

fn fits(span: Span, text: &str) -> bool {
    text.get(span.range()).is_some()
}
