//! Tests that reading a large `@input` does not hold up other documents.

use std::path::Path;

use passlens_engine::{Engine, EngineEvent, Language, Settings};
use passlens_ide::{Snapshot, Source};

use crate::harness::modules::{FOLDABLE, FUSION, codes};
use crate::harness::{Editor, Project};

const PIPELINE: &str = "@input big.ll\nloop-fusion\n";

fn large(ir: &str) -> String {
    format!("{ir}; {}\n", "-".repeat(1 << 20))
}

fn input(snapshot: &Snapshot) -> Option<&str> {
    Some(snapshot.pipeline_run(0, 0)?.input.as_ref().ok()?.text())
}

/// The runtime has one thread, so no job makes progress until this test awaits something.
#[tokio::test]
async fn the_engine_answers_before_the_input_is_read() {
    let project = Project::new();
    let text = large(FOLDABLE);
    project.write("big.ll", &text);
    let (engine, mut events) = Engine::new(Settings {
        llvm_config: Some(project.path("no-llvm-is-needed")),
        ..Settings::default()
    });
    let (pipeline, other) = (project.path("a.pipeline"), Path::new("other.ll"));
    let source = Source::new(&pipeline, None, PIPELINE.to_owned());
    engine.set_text(source, Language::Pipeline);
    engine.set_text(Source::new(other, None, FOLDABLE.to_owned()), Language::Ir);

    assert_eq!(engine.snapshot(other).unwrap().text(), FOLDABLE);
    let waiting = engine.snapshot(&pipeline).unwrap();
    assert!(!waiting.settled && input(&waiting).is_none());
    assert_eq!(passlens_ide::diagnostics(&waiting), []);
    loop {
        if let EngineEvent::SnapshotChanged(snapshot) = events.recv().await.unwrap()
            && snapshot.pipeline_file().is_some()
            && snapshot.settled
        {
            return assert!(input(&snapshot) == Some(&text));
        }
    }
}

#[test]
fn results_follow_a_large_input_on_disk() {
    let project = Project::new();
    project.write("big.ll", large(FUSION));
    project.write("a.pipeline", PIPELINE);
    let has_fault = |it: &[serde_json::Value]| codes(it).contains(&"dominance");
    assert!(has_fault(&project.check(&["a.pipeline"])));

    let mut editor = Editor::start(&project);
    editor.open("a.pipeline", PIPELINE);
    assert!(has_fault(&editor.diagnostics("a.pipeline")));
    project.write("big.ll", large(FOLDABLE));
    editor.diagnostics_when("a.pipeline", <[_]>::is_empty);
    project.write("big.ll", large(FUSION));
    editor.diagnostics_when("a.pipeline", has_fault);
}
