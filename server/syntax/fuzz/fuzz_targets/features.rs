//! Fuzzes the small parsers in the editor's features: CHECK lines, flags, pass parameters,
//! types and intrinsics. The text is tried as both kinds of file, with the cursor at its `~`.

#![no_main]

use std::sync::Arc;

use passlens_ide::{self as ide, Content, PipelineSnapshot, Snapshot, Source, TextEdit};
use passlens_syntax::lit::LlvmFeatures;
use passlens_syntax::pipeline_file::PipelineFile;
use passlens_syntax::run_line::LitScript;
use passlens_syntax::{Invocation, Span};

libfuzzer_sys::fuzz_target!(|marked: &str| {
    let offset = marked.find('~').unwrap_or(marked.len()) as u32;
    let text = marked.replacen('~', "", 1);

    let mut ir = Snapshot::of_syntax(Source::new("/a.ll", None, text.clone()));
    ir.script = Arc::new(LitScript::parse(
        &text,
        &ir.source.path,
        &LlvmFeatures::default(),
    ));
    ir.pipelines = ir.script.invocations.iter().map(not_run).collect();
    ask_everything(&ir, offset);

    let mut pipeline = Snapshot::of_syntax(Source::new("/a.pipeline", None, text.clone()));
    let file = PipelineFile::parse(&text, &pipeline.source.path);
    pipeline.pipelines = vec![not_run(&file.invocation)];
    pipeline.content = Content::Pipeline(Arc::new(file));
    ask_everything(&pipeline, offset);
});

fn not_run(invocation: &Invocation) -> PipelineSnapshot {
    PipelineSnapshot {
        invocation: Arc::new(invocation.clone()),
        own_llvm_info: None,
        parse_results: Arc::default(),
        runs: Vec::new(),
    }
}

fn ask_everything(snapshot: &Snapshot, offset: u32) {
    let (text, all) = (snapshot.text(), Span::new(0, snapshot.text().len()));
    let mut actions = ide::code_actions(snapshot, Span::empty(offset));
    let mut spans = ide::selections(snapshot, offset);
    for diagnostic in ide::diagnostics(snapshot) {
        spans.push(diagnostic.span);
        actions.extend(diagnostic.fixes);
    }
    let edits = actions.into_iter().map(|it| it.edits);
    let edits = edits.chain(ide::rename(snapshot, offset, "new"));
    for edits in edits.chain(ide::format(snapshot)) {
        // It panics on edits that overlap.
        TextEdit::apply(&edits, text);
    }
    spans.extend(ide::completions(snapshot, offset).iter().map(|it| it.span));
    spans.extend(ide::hover(snapshot, offset).map(|it| it.span));
    spans.extend(ide::references(snapshot, offset).iter().map(|it| it.span));
    spans.extend(ide::folds(snapshot).iter().map(|it| it.span));
    spans.extend(ide::links(snapshot).iter().map(|it| it.span));
    spans.extend(ide::semantic_tokens(snapshot, all).iter().map(|it| it.span));
    for span in spans {
        assert!(text.get(span.range()).is_some(), "{span:?} is astray");
    }
    ide::definition(snapshot, offset);
    ide::inlay_hints(snapshot, all);
    ide::lenses(snapshot);
    ide::signature(snapshot, offset);
    ide::symbols(snapshot);
}
