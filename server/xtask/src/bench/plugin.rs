//! Measures edits with the sample plugin loaded, and those that end in one of its errors.

use std::process::Command;
use std::thread::sleep;

use anyhow::{Context, Result};

use super::editing::{KEYSTROKE, LONG_PAUSE, edit_small};
use super::editor::Editor;
use super::measure::{median_times, percentile, print_row, time};
use super::setup::{O2, SEVEN_PASSES, Setup};
use crate::programs::{output, root};

pub fn edits(setup: &Setup) -> Result<()> {
    let plugin = setup.modules.path("sample-passes.so");
    let mut make = Command::new("make");
    make.current_dir(root().join("samples/plugin"));
    output(make.arg(format!("OUT={}", plugin.display())))?;
    let plugin = Some(plugin.as_path());
    // `opt` aborts on the error, so it runs the pass that makes the same change soundly.
    let pipelines = |first| ["bad", "good"].map(|it| format!("{first},function({it}-dominance)"));

    let input = setup.modules.small()?;
    let [edit, _, opt] = edit_small(setup, &input, plugin)?;
    print_row(
        "Edit in a 160-line file with a plugin loaded",
        edit,
        opt,
        Some(0.6),
    );

    let [bad, good] = pipelines(O2);
    let function = input.tree.function(0).context("it has a function")?;
    let mut editor = Editor::start(setup, &input, plugin)?;
    editor.open(&bad);
    let (mut edits, mut opts) = (Vec::new(), Vec::new());
    for _ in 0..41 {
        edits.push(editor.edit_to_break_dominance(function)?);
        sleep(KEYSTROKE);
        opts.push(time(&mut setup.opt_with(plugin, &good, &input.path))?);
    }
    let work = "The same, until the error of a pass that breaks dominance is published";
    print_row(work, percentile(edits, 50), percentile(opts, 50), Some(0.6));

    let [bad, good] = pipelines(SEVEN_PASSES);
    let input = setup.modules.named("sqlite3")?;
    let [opt] = median_times(3, [setup.opt_with(plugin, &good, &input.path)])?;
    let mut functions = input.median_functions(400);
    functions.retain(|it| {
        it.item().text().contains("!llvm.loop") && !it.item().text().contains(" mul ")
    });
    editor = Editor::start(setup, &input, plugin)?;
    editor.open(&bad);
    let mut edits = Vec::new();
    for function in functions.into_iter().take(15) {
        sleep(LONG_PAUSE);
        edits.push(editor.edit_to_break_dominance(function)?);
    }
    let work = "The same in a median function of sqlite3, seven passes";
    print_row(work, percentile(edits, 50), opt, Some(0.01));
    Ok(())
}
