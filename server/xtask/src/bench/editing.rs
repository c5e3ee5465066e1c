//! Measures the delays that the user of an editor sees.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use passlens_syntax::ir::{Function, NameKind};
use serde_json::{Value, json};

use super::editor::Editor;
use super::measure::{Measurement, median_times, peak, percentile, print_row, time, with_peak};
use super::modules::Input;
use super::setup::{O2, SEVEN_PASSES, Setup};

/// The pause between edits of a small file, which is that of quick typing.
pub const KEYSTROKE: Duration = Duration::from_millis(50);
/// This pause lets the run on a large module start, so that each edit has to cancel one.
pub const LONG_PAUSE: Duration = Duration::from_millis(900);

pub fn small(setup: &Setup) -> Result<()> {
    let input = setup.modules.small()?;
    let [edit, search, opt] = edit_small(setup, &input, None)?;
    let work = "Edit in a 160-line file, `default<O2>`";
    print_row(work, edit, opt, Some(0.6));
    let work = "The same, until the search for wrong code has answered";
    print_row(work, search, opt, Some(3.0));
    Ok(())
}

/// Returns the median times until an edit's result, until its search has ended, and of `opt`.
pub fn edit_small(setup: &Setup, input: &Input, plugin: Option<&Path>) -> Result<[Measurement; 3]> {
    let function = input.tree.function(0).context("it has a function")?;
    let mut editor = Editor::start(setup, input, plugin)?;
    editor.open(O2);
    editor.wait_for(&["settled"])?;
    let [mut edits, mut searches, mut opts] = [const { Vec::new() }; 3];
    for _ in 0..41 {
        opts.push(time(&mut setup.opt_with(plugin, O2, &input.path))?);
        let start = Instant::now();
        edits.push(editor.edit(function)?);
        editor.wait_for(&["settled"])?;
        searches.push(start.elapsed());
        sleep(KEYSTROKE);
    }
    Ok([edits, searches, opts].map(|it| percentile(it, 50)))
}

pub fn large(setup: &Setup) -> Result<()> {
    let input = setup.modules.named("sqlite3")?;
    let [verify] = median_times(3, [setup.opt("verify", &input.path)])?;
    let opens: Result<_> = (0..5)
        .map(|_| open(setup, &input, O2).map(|it| it.1))
        .collect();
    let work = "Opening sqlite3 until outline and definition answer, against `-passes=verify`";
    print_row(work, percentile(opens?, 50), verify, Some(0.2));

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

/// Measures the whole run of `default<O2>` on sqlite3, with the search for wrong code and without.
pub fn settling(setup: &Setup) -> Result<()> {
    let input = setup.modules.named("sqlite3")?;
    let [opt] = median_times(1, [setup.opt(O2, &input.path)])?;
    let opt_memory = peak(&mut setup.opt(O2, &input.path))?;
    for searches in [true, false] {
        let settings = json!({"audits": {"miscompile": searches}});
        let mut editor = Editor::with_settings(setup, &input, settings)?;
        let (settled, memory) = with_peak(editor.server(), || {
            editor.open(O2);
            editor.wait_for(&["settled"])
        });
        settled?;
        let audits = if searches {
            "with every audit"
        } else {
            "`miscompile` aside"
        };
        let work = format!("Peak memory of server and workers, sqlite3, `default<O2>`, {audits}");
        print_row(&work, memory, opt_memory, Some(2.5));

        let start = Instant::now();
        editor.edit(input.median_functions(1)[0])?;
        editor.wait_for(&["settled"])?;
        let work = format!("From an edit in sqlite3 until `default<O2>` has settled, {audits}");
        let target = (!searches).then_some(1.05);
        print_row(&work, Measurement::Time(start.elapsed()), opt, target);
        if !searches {
            stepping(&mut editor, opt)?;
        }
    }
    Ok(())
}

fn stepping(editor: &mut Editor<'_>, opt: Measurement) -> Result<()> {
    const STEPS: u32 = 100;
    let mut id = Value::Null;
    for _ in 0..5 * STEPS {
        id = editor.view("step", json!({"id": id, "backwards": true}))?["node"]["id"].take();
    }
    editor.view("diff", json!({"id": id}))?;
    let mut steps = Vec::new();
    for _ in 0..STEPS {
        let start = Instant::now();
        id = editor.view("step", json!({"id": id}))?["node"]["id"].take();
        editor.view("diff", json!({"id": id}))?;
        steps.push(start.elapsed());
    }
    let mean = Measurement::Time(steps.iter().sum::<Duration>() / STEPS);
    let work = "Step to the next change late in sqlite3's `default<O2>`, after the first, mean";
    print_row(work, mean, opt, Some(0.01));
    print_row(
        "The same, slowest of 100",
        percentile(steps, 100),
        opt,
        Some(0.01),
    );
    Ok(())
}

/// Starts a server on the input. Also returns how long it took to give an outline and a definition.
pub fn open<'a>(setup: &Setup, input: &'a Input, pipeline: &str) -> Result<(Editor<'a>, Duration)> {
    let name = last_use(input.median_functions(1)[0])?;
    let mut editor = Editor::start(setup, input, None)?;
    let sending = editor.open(pipeline).elapsed();
    let time = sending + editor.ask("documentSymbol", 0)? + editor.ask("definition", name)?;
    Ok((editor, time))
}

/// Returns the median time of an edit, over 15 functions of median size.
pub fn edit(editor: &mut Editor<'_>, input: &Input) -> Result<Measurement> {
    let mut times = Vec::new();
    for function in input.median_functions(15) {
        sleep(LONG_PAUSE);
        times.push(editor.edit(function)?);
    }
    Ok(percentile(times, 50))
}

fn last_use(function: Function<'_>) -> Result<u32> {
    let mut uses = function.item().names().filter(|it| !it.is_definition());
    let name = uses.rfind(|it| matches!(it.kind(), NameKind::Global | NameKind::Value));
    Ok(name.context("the function uses no value")?.span().start + 1)
}
