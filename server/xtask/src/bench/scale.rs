//! Measures how costs grow with ten times the functions, the size of one function, or the passes.
//! Each figure is against passlens on the usual size, and its target is the growth of LLVM's tool.

use std::process::Command;

use anyhow::Result;

use super::editing;
use super::measure::{Measurement, median_times, peak, percentile, print_row};
use super::modules::Input;
use super::setup::{O2, SEVEN_PASSES, Setup};

pub fn commands(setup: &Setup) -> Result<()> {
    let modules = &setup.modules;
    let module = modules.named("meshopt-simplifier")?;
    let more = modules.tenfold("meshopt-simplifier")?;
    let (loop_nest, more_loops) = (modules.sibling_loops(200)?, modules.sibling_loops(2000)?);
    let check = |pipeline: &str, input: &Input| {
        let path = &input.path;
        [
            setup.passlens_on("check", pipeline, path),
            setup.opt(pipeline, path),
        ]
    };
    let check_llc = |input| {
        let (file, mut passlens) = (setup.for_llc(input)?, setup.passlens());
        passlens.arg("check").arg(&file);
        anyhow::Ok([passlens, setup.llc(&file)])
    };
    let (licm, longer) = ("loop-mssa(licm)", [SEVEN_PASSES; 10].join(","));
    for (work, usual, tenfold) in [
        (
            "functions: `check`, `default<O2>`",
            check(O2, &module),
            check(O2, &more),
        ),
        (
            "functions: `check`, `llc`",
            check_llc(&module)?,
            check_llc(&more)?,
        ),
        (
            "loops in one function: `check`, `licm`",
            check(licm, &loop_nest),
            check(licm, &more_loops),
        ),
        (
            "loops in one function: `check`, seven passes",
            check(SEVEN_PASSES, &loop_nest),
            check(SEVEN_PASSES, &more_loops),
        ),
        (
            "passes: `check`",
            check(SEVEN_PASSES, &module),
            check(&longer, &module),
        ),
    ] {
        growth(work, usual, tenfold)?;
    }
    Ok(())
}

fn growth(work: &str, usual: [Command; 2], tenfold: [Command; 2]) -> Result<()> {
    let ([ours, tool], [our_more, tool_more]) = (usual, tenfold);
    let mut commands = [ours, tool, our_more, tool_more];
    let row = |work: &str, [ours, tool, our_more, tool_more]: [Measurement; 4]| {
        print_row(
            work,
            our_more,
            ours,
            Some(tool_more.amount() / tool.amount()),
        );
    };
    let [first, second, third, fourth] = commands.each_mut().map(peak);
    row(&format!("Ten times the {work}"), median_times(3, commands)?);
    row("Its peak memory", [first?, second?, third?, fourth?]);
    Ok(())
}

pub fn editor(setup: &Setup) -> Result<()> {
    let modules = &setup.modules;
    let sqlite = |input: Input| {
        let [opt] = median_times(1, [setup.opt(SEVEN_PASSES, &input.path)])?;
        let (mut editor, open) = editing::open(setup, &input, SEVEN_PASSES)?;
        anyhow::Ok([
            opt,
            Measurement::Time(open),
            editing::edit(&mut editor, &input)?,
        ])
    };
    let loops = |input: Input| {
        let [opt] = median_times(5, [setup.opt("print<scalar-evolution>", &input.path)])?;
        let (mut editor, _) = editing::open(setup, &input, "verify")?;
        editor.wait_for(&["settled"])?;
        let screens = (1..4).map(|it| editor.hints(input.tree.text().len() as u32 / 4 * it));
        anyhow::Ok([opt, percentile(screens.collect::<Result<_>>()?, 50)])
    };
    let rows = |works: &[&str], usual: &[Measurement], tenfold: &[Measurement]| {
        let target = Some(tenfold[0].amount() / usual[0].amount());
        for (index, work) in (1..).zip(works) {
            print_row(
                &format!("Ten times {work}"),
                tenfold[index],
                usual[index],
                target,
            );
        }
    };
    rows(
        &["sqlite3: opening", "sqlite3: an edit"],
        &sqlite(modules.named("sqlite3")?)?,
        &sqlite(modules.tenfold("sqlite3")?)?,
    );
    rows(
        &[
            "the loops in one function: a screen of hints, with `print<scalar-evolution>` as the target",
        ],
        &loops(modules.sibling_loops(200)?)?,
        &loops(modules.sibling_loops(2000)?)?,
    );
    Ok(())
}
