//! Proposes `llc` commands with fewer passes and features, for the same target.

use passlens_protocol::{IrLevel, Outcome, RunId, TraceLevel};
use passlens_syntax::pipeline::Pipeline;
use passlens_syntax::{Invocation, PASS_FLAGS_OF_LLC};

use super::reducer::Reducer;
use crate::error::Error;
use crate::investigate::case::TestCase;
use crate::investigate::llc_flags;

/// Adds `-mtriple` if there is none. `llvm-reduce` deletes the module's triple, and the case would
/// then be for whichever machine runs it.
pub(super) async fn name_target(
    reducer: &mut Reducer<'_>,
    default_triple: Option<&str>,
) -> Result<(), Error> {
    let flags = &reducer.best.flags;
    if llc_flags::value(flags, "mtriple").is_some() {
        return Ok(());
    }
    let (loaded, _) = reducer.session_for(&reducer.best).open().await?;
    // The default triple would contradict `-march`.
    let default_triple = default_triple.filter(|_| llc_flags::value(flags, "march").is_none());
    let own = Some(loaded.triple.as_str()).filter(|it| !it.is_empty());
    if let Some(triple) = own.or(default_triple) {
        let mut case = reducer.best.clone();
        case.flags.insert(0, format!("-mtriple={triple}"));
        reducer.try_case(case).await?;
    }
    Ok(())
}

/// Tries `llc | llc` as one command on `ir`, which is the input of `first`.
pub(super) async fn join_pipe(
    reducer: &mut Reducer<'_>,
    first: &Invocation,
    ir: Vec<u8>,
) -> Result<(), Error> {
    let first = llc_flags::joined(&first.flag_texts());
    let mut flags = llc_flags::without(&first, &["x", "stop-before", "stop-after"]);
    let own = llc_flags::without(
        &reducer.best.flags,
        &["run-pass", "start-before", "start-after"],
    );
    flags.retain(|it| llc_flags::value(&own, llc_flags::name(it)).is_none());
    flags.extend(own);
    let case = TestCase {
        flags,
        is_mir: false,
        pipeline: String::new(),
        ..reducer.best.with_ir(ir)
    };
    reducer.try_case(case).await.map(drop)
}

/// Tries the machine pass at fault alone, on the MIR that it was given. Tells whether that works.
pub(super) async fn isolate(reducer: &mut Reducer<'_>) -> Result<bool, Error> {
    let Some((outcome, run)) = reducer.run_at_fault().await? else {
        return Ok(false);
    };
    let instance = &outcome[outcome[run].pass];
    if instance.level != IrLevel::MachineFunction {
        return Ok(false);
    }
    let Some(mir) = mir_before(reducer, run).await? else {
        return Ok(false);
    };
    let mut case = TestCase {
        is_mir: true,
        ..reducer.best.with_ir(mir)
    };
    if case.pipeline.is_empty() {
        let flags = llc_flags::without(&case.flags, &PASS_FLAGS_OF_LLC);
        case.flags = llc_flags::with(&flags, "run-pass", &instance.pass);
    } else {
        case.pipeline = written_pass(&case.pipeline, &outcome, run);
    }
    reducer.try_case(case).await
}

async fn mir_before(reducer: &Reducer<'_>, run: RunId) -> Result<Option<Vec<u8>>, Error> {
    let replay = reducer.run(&reducer.best, |job| {
        (job.watch, job.snapshots, job.extract_mir) = (TraceLevel::Trace, vec![run], true);
    });
    let snapshot = replay.await?.and_then(|mut it| it.snapshots.pop());
    Ok(snapshot.map(|it| it.before.into_bytes()))
}

/// Returns the element of `-passes` that a run comes from, with its parameters.
fn written_pass(text: &str, outcome: &Outcome, run: RunId) -> String {
    let instance = &outcome[outcome[run].pass];
    let pipeline = Pipeline::parse_str(text);
    let element = (instance.element).and_then(|it| pipeline.elements.get(it as usize));
    element.map_or(&instance.pass, |it| &it.text).clone()
}

/// Drops passes from `-run-pass`, and features from `-mattr`.
pub(super) async fn shrink_lists(reducer: &mut Reducer<'_>) -> Result<(), Error> {
    drop_items(reducer, "run-pass").await?;
    apply_leading_passes(reducer).await?;
    if !reducer.needs_flag("mattr") {
        drop_items(reducer, "mattr").await?;
    }
    Ok(())
}

async fn drop_items(reducer: &mut Reducer<'_>, flag: &str) -> Result<(), Error> {
    let mut kept = llc_flags::list(&reducer.best.flags, flag);
    for index in (0..kept.len()).rev() {
        let rest = [&kept[..index], &kept[index + 1..]].concat();
        let case = with_list(&reducer.best, flag, &rest);
        if !rest.is_empty() && reducer.try_case(case).await? {
            kept = rest;
        }
    }
    Ok(())
}

/// A pass that only prepares the MIR for the others need not run again and again.
async fn apply_leading_passes(reducer: &mut Reducer<'_>) -> Result<(), Error> {
    let all = llc_flags::list(&reducer.best.flags, "run-pass");
    for count in (1..all.len()).rev() {
        let (leading, rest) = all.split_at(count);
        let applied = with_list(&reducer.best, "run-pass", leading);
        if let Some(mir) = reducer.output(&applied).await? {
            let case = with_list(&applied.with_ir(mir), "run-pass", rest);
            if reducer.try_case(case).await? {
                break;
            }
        }
    }
    Ok(())
}

fn with_list(case: &TestCase, flag: &str, items: &[String]) -> TestCase {
    TestCase {
        flags: llc_flags::with(&case.flags, flag, &items.join(",")),
        ..case.clone()
    }
}
