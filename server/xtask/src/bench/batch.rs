//! Measures the subcommands on whole modules, and how their cost grows with the module.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::editing;
use super::measure::{Measurement, cost, median_times, print_row};
use super::setup::{O2, SEVEN_PASSES, Setup};

pub fn commands(setup: &Setup) -> Result<()> {
    for (name, rounds) in [("meshopt-simplifier", 7), ("lua-g", 3)] {
        let file = setup.modules.named(name)?.path;
        let [all, mut check, run] =
            ["check", "check", "run"].map(|it| passlens(setup, it, O2, &file));
        check.args(["--no-audit", "miscompile"]);
        let mut printing = Command::new(&setup.opt);
        printing.args(["-S", "-passes", O2]).arg(&file);
        let [opt, all, check, run, printing] =
            median_times(rounds, [setup.opt(O2, &file), all, check, run, printing])?;
        let work = format!("`passlens check` without `miscompile`, `default<O2>`, {name}");
        print_row(&work, check, opt, Some(3.0));
        print_row(
            "`passlens check` with every audit, the same",
            all,
            opt,
            Some(4.0),
        );
        print_row("`passlens run`, the same", run, opt, Some(1.15));
        print_row("`opt -S`, the same", printing, opt, None);
    }
    Ok(())
}

pub fn alternatives(setup: &Setup) -> Result<()> {
    let file = setup.modules.named("meshopt-simplifier")?.path;
    let [opt] = median_times(5, [setup.opt(O2, &file)])?;
    for flag in ["-verify-each", "-print-changed"] {
        let time = Measurement::Time(cost(setup.opt(O2, &file).arg(flag))?.time);
        let work = format!("`opt {flag}`, `default<O2>`, meshopt-simplifier");
        print_row(&work, time, opt, None);
    }
    Ok(())
}

/// Each figure is against passlens itself on sqlite3, so linear growth is a ratio of ten.
pub fn scale(setup: &Setup) -> Result<()> {
    let mut figures = Vec::new();
    for input in [setup.modules.huge()?, setup.modules.named("sqlite3")?] {
        let check = cost(&mut passlens(setup, "check", SEVEN_PASSES, &input.path))?;
        let (mut editor, open) = editing::open(setup, &input, SEVEN_PASSES)?;
        figures.push([
            (
                "`passlens check`, seven passes",
                Measurement::Time(check.time),
            ),
            ("its peak memory", Measurement::Kib(check.peak_kib)),
            ("opening", Measurement::Time(open)),
            ("an edit", editing::edit(&mut editor, &input)?),
        ]);
    }
    for ((work, huge), (_, plain)) in figures[0].into_iter().zip(figures[1]) {
        let work = format!("Ten times sqlite3 against sqlite3: {work}");
        print_row(&work, huge, plain, None);
    }
    Ok(())
}

fn passlens(setup: &Setup, command: &str, pipeline: &str, file: &Path) -> Command {
    let mut passlens = setup.passlens();
    passlens.args([command, "--passes", pipeline]).arg(file);
    passlens
}
