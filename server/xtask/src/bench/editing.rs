//! Measures the delays that the user of an editor sees.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use passlens_syntax::ir::{Function, NameKind};

use super::editor::Editor;
use super::measure::{Measurement, cost, median_times, percentile, print_row, with_peak};
use super::modules::Input;
use super::setup::{O2, SEVEN_PASSES, Setup};

pub fn small(setup: &Setup) -> Result<()> {
    let input = setup.modules.small()?;
    let function = input.tree.function(0).context("it has a function")?;
    let mut editor = Editor::start(setup, &input)?;
    editor.open(O2);
    editor.wait_for(&["settled"])?;
    let (mut edits, mut searches, mut opts) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..41 {
        opts.push(cost(&mut setup.opt(O2, &input.path))?.time);
        let start = Instant::now();
        edits.push(editor.edit(function)?);
        editor.wait_for(&["settled"])?;
        searches.push(start.elapsed());
        sleep(Duration::from_millis(50));
    }
    let (edit, opt) = (percentile(edits, 50), percentile(opts, 50));
    let work = "Edit in a 160-line file, `default<O2>`";
    print_row(work, edit, opt, Some(0.6));
    let work = "The same, until the search for wrong code has answered";
    print_row(work, percentile(searches, 50), opt, Some(3.0));
    Ok(())
}

pub fn large(setup: &Setup) -> Result<()> {
    let input = setup.modules.named("sqlite3")?;
    let [verify] = median_times(3, [setup.opt("verify", &input.path)])?;
    let opens: Result<_> = (0..5)
        .map(|_| open(setup, &input, O2).map(|it| it.1))
        .collect();
    let work = "Opening sqlite3 until outline and definition answer, against `-passes=verify`";
    print_row(work, percentile(opens?, 50), verify, Some(0.25));

    let (mut editor, _) = open(setup, &input, O2)?;
    let mut answers = Vec::new();
    for function in input.median_functions(200) {
        let feature = ["hover", "definition"][answers.len() % 2];
        answers.push(editor.ask(feature, last_use(function)?)?);
        sleep(Duration::from_millis(20));
    }
    anyhow::ensure!(
        !editor.is_settled(),
        "the pipeline ended before the questions"
    );
    drop(editor);
    let work = "Hover or definition while `default<O2>` runs, 95th percentile, against the same";
    print_row(work, percentile(answers, 95), verify, Some(0.01));

    for (name, pipeline) in [
        ("seven function passes", SEVEN_PASSES),
        ("`default<O2>`", O2),
    ] {
        let [opt] = median_times(1, [setup.opt(pipeline, &input.path)])?;
        let edit = edit(&mut open(setup, &input, pipeline)?.0, &input)?;
        let work = format!("Edit in a median function of sqlite3, {name}, first result");
        print_row(&work, edit, opt, Some(0.01));
    }
    Ok(())
}

pub fn memory(setup: &Setup) -> Result<()> {
    let input = setup.modules.named("sqlite3")?;
    let opt = cost(&mut setup.opt(O2, &input.path))?;
    let mut editor = Editor::start(setup, &input)?;
    let (settled, peak) = with_peak(editor.server(), || {
        let start = editor.open(O2);
        editor.wait_for(&["settled"]).map(|()| start.elapsed())
    });
    let work = "Peak memory of server and workers, sqlite3, `default<O2>`";
    let [ours, theirs] = [peak, opt.peak_kib].map(Measurement::Kib);
    print_row(work, ours, theirs, Some(4.0));
    let work = "Opening sqlite3 until `default<O2>` has run with every audit";
    let [ours, theirs] = [settled?, opt.time].map(Measurement::Time);
    print_row(work, ours, theirs, None);
    Ok(())
}

/// Starts a server on the input. Also returns how long it took to give an outline and a definition.
pub fn open<'a>(setup: &Setup, input: &'a Input, pipeline: &str) -> Result<(Editor<'a>, Duration)> {
    let name = last_use(input.median_functions(1)[0])?;
    let mut editor = Editor::start(setup, input)?;
    let sending = editor.open(pipeline).elapsed();
    let time = sending + editor.ask("documentSymbol", 0)? + editor.ask("definition", name)?;
    Ok((editor, time))
}

/// Returns the median time of an edit, over 15 functions of median size. The pause lets the run on
/// the whole module start, so that each edit has to cancel one.
pub fn edit(editor: &mut Editor<'_>, input: &Input) -> Result<Measurement> {
    let mut times = Vec::new();
    for function in input.median_functions(15) {
        sleep(Duration::from_millis(900));
        times.push(editor.edit(function)?);
    }
    Ok(percentile(times, 50))
}

fn last_use(function: Function<'_>) -> Result<u32> {
    let mut uses = function.item().names().filter(|it| !it.is_definition());
    let name = uses.rfind(|it| matches!(it.kind(), NameKind::Global | NameKind::Value));
    Ok(name.context("the function uses no value")?.span().start + 1)
}
