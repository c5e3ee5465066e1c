//! Measures the subcommands on whole modules.

use std::process::Command;

use anyhow::Result;

use super::measure::{Measurement, median_times, print_row, time};
use super::setup::{O2, Setup};

pub fn commands(setup: &Setup) -> Result<()> {
    for (name, rounds) in [("meshopt-simplifier", 7), ("lua-g", 3)] {
        let file = setup.modules.named(name)?.path;
        let [all, mut check, run] =
            ["check", "check", "run"].map(|it| setup.passlens_on(it, O2, &file));
        check.args(["--no-audit", "miscompile"]);
        let mut printing = Command::new(&setup.opt);
        printing.args(["-S", "-passes", O2]).arg(&file);
        let [opt, all, check, run, printing] =
            median_times(rounds, [setup.opt(O2, &file), all, check, run, printing])?;
        let work = format!("`passlens check` without `miscompile`, `default<O2>`, {name}");
        print_row(&work, check, opt, Some(1.25));
        print_row(
            "`passlens check` with every audit, the same",
            all,
            opt,
            Some(2.0),
        );
        print_row("`passlens run`, the same", run, opt, Some(1.15));
        print_row("`opt -S`, the same", printing, opt, None);
    }
    Ok(())
}

/// Measures a RUN line of `llc` on a module that `opt` has optimised.
pub fn back_end(setup: &Setup) -> Result<()> {
    let file = setup.for_llc(&setup.modules.named("meshopt-simplifier")?)?;
    let [llc, mut verifying] = [(); 2].map(|()| setup.llc(&file));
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
        let time = Measurement::Time(time(setup.opt(O2, &file).arg(flag))?);
        let work = format!("`opt {flag}`, `default<O2>`, meshopt-simplifier");
        print_row(&work, time, opt, None);
    }
    Ok(())
}
