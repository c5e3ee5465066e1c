//! Measures the subcommands on whole modules, and how their cost grows with the module.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use passlens_ide::pipeline::program_beside;
use passlens_syntax::Tool;

use super::editing;
use super::measure::{Measurement, cost, median_times, print_row};
use super::setup::{O2, SEVEN_PASSES, Setup};
use crate::programs::output;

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

/// Measures a RUN line of `llc` on a module that `opt` has optimised.
pub fn back_end(setup: &Setup) -> Result<()> {
    let source = setup.modules.named("meshopt-simplifier")?.path;
    let optimised = output(
        Command::new(&setup.opt)
            .args(["-S", "-passes", O2])
            .arg(source),
    )?;
    let file = setup
        .modules
        .store("optimised", format!("; RUN: llc %s -o -\n{optimised}"))?
        .path;
    let program = program_beside(&setup.opt.to_string_lossy(), Tool::Llc);
    let [llc, mut verifying] = [(); 2].map(|()| {
        let mut llc = Command::new(&program);
        llc.arg(&file).args(["-o", "-"]);
        llc
    });
    verifying.arg("-verify-machineinstrs");
    let [run, check] = ["run", "check"].map(|command| {
        let mut passlens = setup.passlens();
        passlens.arg(command).arg(&file);
        passlens
    });
    let [llc, verifying, run, check] = median_times(11, [llc, verifying, run, check])?;
    // `check` may take half of the time with the verifier, or twice the time without it.
    let allowed = f64::max(2.0, verifying.amount() / llc.amount() / 2.0);
    print_row(
        "`passlens run` against `llc`, optimised meshopt-simplifier",
        run,
        llc,
        Some(1.15),
    );
    print_row("`passlens check`, the same", check, llc, Some(allowed));
    print_row(
        "`llc -verify-machineinstrs`, the same",
        verifying,
        llc,
        None,
    );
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
