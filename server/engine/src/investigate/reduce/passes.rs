//! Proposes smaller pipelines and fewer flags.

use passlens_protocol::{IrLevel, Outcome, PassRole, RunId, TraceLevel};
use passlens_syntax::Tool;
use passlens_syntax::pipeline::Pipeline;

use super::llc;
use super::reducer::Reducer;
use crate::error::Error;
use crate::investigate::case::{TestCase, keep_passes, leaf_passes};
use crate::investigate::llc_flags;

/// Tries the pass at fault alone, on the IR that it was given. That mostly works, and then saves
/// reducing the whole pipeline. A stale `analysis` has to be computed first.
pub(super) async fn isolate(
    reducer: &mut Reducer<'_>,
    outcome: &Outcome,
    run: RunId,
    analysis: Option<&str>,
) -> Result<(), Error> {
    let original = reducer.best.clone();
    let replay = reducer.run(&original, |job| {
        (job.watch, job.snapshots, job.whole_snapshots) = (TraceLevel::Trace, vec![run], true);
    });
    let snapshot = replay.await?.and_then(|mut it| it.snapshots.pop());
    let Some(snapshot) = snapshot.filter(|_| !original.pipeline.is_empty()) else {
        return Ok(());
    };
    let instance = &outcome[outcome[run].pass];
    let in_adaptors = |passes: &str| match (instance.level, instance.parent) {
        (IrLevel::Loop | IrLevel::LoopNest, Some(ir_around)) => {
            format!("function({}({passes}))", outcome[ir_around].pass)
        }
        (IrLevel::Function, _) => format!("function({passes})"),
        (IrLevel::Cgscc, _) => format!("cgscc({passes})"),
        _ => passes.to_owned(),
    };
    let known = [&original.pipeline, &outcome.expanded].map(|it| Pipeline::parse_str(it));
    let elements = known.iter().flat_map(|it| &it.elements);
    let named = elements.filter(|it| it.pass() == instance.pass && it.brackets.is_none());
    let mut spellings = Vec::from_iter(named.map(|it| &it.text).chain([&instance.pass]));
    spellings.dedup();

    let given = original.with_ir(snapshot.before.into_bytes());
    for pass in spellings {
        let proposals = match analysis {
            None => vec![in_adaptors(pass)],
            Some(analysis) => vec![
                in_adaptors(pass),
                in_adaptors(&format!("require<{analysis}>,{pass}")),
                format!("function(require<{analysis}>),{}", in_adaptors(pass)),
            ],
        };
        for pipeline in proposals {
            if reducer.try_case(given.with_pipeline(pipeline)).await? {
                return Ok(());
            }
        }
    }
    Ok(())
}

pub(super) async fn shrink(reducer: &mut Reducer<'_>) -> Result<(), Error> {
    drop_passes(reducer).await?;
    if expand_aliases(reducer).await? {
        drop_passes(reducer).await?;
    }
    apply_leading_passes(reducer).await?;
    drop_parameters_and_adaptors(reducer).await?;
    if reducer.best.tool == Tool::Llc {
        llc::shrink_lists(reducer).await?;
    }
    drop_flags(reducer).await
}

/// Drops halves, then quarters, and so on down to single passes. The last go first, since what
/// comes after the fault is never needed.
async fn drop_passes(reducer: &mut Reducer<'_>) -> Result<(), Error> {
    let pipeline = Pipeline::parse_str(&reducer.best.pipeline);
    let mut kept = leaf_passes(&pipeline);
    let mut size = kept.len();
    while size > 1 {
        size = size.div_ceil(2);
        let mut end = kept.len();
        while end > 0 {
            let start = end.saturating_sub(size);
            let rest = [&kept[..start], &kept[end..]].concat();
            let case = reducer.best.with_pipeline(keep_passes(&pipeline, &rest));
            if !rest.is_empty() && reducer.try_case(case).await? {
                kept = rest;
            }
            end = start;
        }
    }
    Ok(())
}

/// Replaces `default<O2>` and its kin by the passes that they stand for.
async fn expand_aliases(reducer: &mut Reducer<'_>) -> Result<bool, Error> {
    if reducer.best.pipeline.is_empty() {
        return Ok(false);
    }
    let traced = reducer.run(&reducer.best, |job| job.watch = TraceLevel::Trace);
    let Some(outcome) = traced.await? else {
        return Ok(false);
    };
    let written = Pipeline::parse_str(&reducer.best.pipeline);
    let stands_for_others = |id: u32| {
        let mut own = outcome
            .pass_instances
            .iter()
            .filter(|it| it.element == Some(id));
        !own.clone().any(|it| it.role == PassRole::Written)
            && own.any(|it| it.role == PassRole::Member)
    };
    if !leaf_passes(&written).into_iter().any(stands_for_others) {
        return Ok(false);
    }
    // LLVM prints the class of a pass that has not told it its name, as a plugin's often has not.
    let without_brackets = |it: &str| it.replace("(anonymous namespace)", "{anonymous}");
    let mut text = without_brackets(&outcome.expanded);
    for instance in outcome
        .pass_instances
        .iter()
        .filter(|it| it.role == PassRole::Written)
    {
        let class = without_brackets(&instance.class);
        let element = (instance.element).and_then(|it| written.elements.get(it as usize));
        if let Some(element) = element.filter(|it| it.brackets.is_none()) {
            let words = text.split_inclusive([',', '(', ')']);
            let renamed = words.map(|word| match word.trim_end_matches([',', ')']) == class {
                true => word.replacen(&class, &element.text, 1),
                false => word.to_owned(),
            });
            text = renamed.collect();
        }
    }
    let expanded = Pipeline::parse_str(&text);
    let mut named = leaf_passes(&expanded);
    named.retain(|&it| !is_class(expanded[it].name()));
    let case = reducer.best.with_pipeline(keep_passes(&expanded, &named));
    reducer.try_case(case).await
}

fn is_class(name: &str) -> bool {
    name.contains("::") || name.starts_with(|it: char| it.is_ascii_uppercase())
}

/// A pass that only prepares the IR for the others need not run again and again.
async fn apply_leading_passes(reducer: &mut Reducer<'_>) -> Result<(), Error> {
    let pipeline = Pipeline::parse_str(&reducer.best.pipeline);
    let all = leaf_passes(&pipeline);
    for count in (1..all.len()).rev() {
        let (leading, rest) = all.split_at(count);
        let applied = reducer.best.with_pipeline(keep_passes(&pipeline, leading));
        if let Some(ir) = reducer.output(&applied).await? {
            let case = applied
                .with_ir(ir)
                .with_pipeline(keep_passes(&pipeline, rest));
            if reducer.try_case(case).await? {
                break;
            }
        }
    }
    Ok(())
}

/// Drops pass parameters, and adaptors that LLVM infers or that make no difference.
async fn drop_parameters_and_adaptors(reducer: &mut Reducer<'_>) -> Result<(), Error> {
    let count = Pipeline::parse_str(&reducer.best.pipeline).ids().end;
    for id in (0..count).rev() {
        let mut pipeline = Pipeline::parse_str(&reducer.best.pipeline);
        let unwrapped = pipeline.text_with(|it| it != id);
        if pipeline[id].brackets.is_some()
            && reducer
                .try_case(reducer.best.with_pipeline(unwrapped))
                .await?
        {
            continue;
        }
        let element = &mut pipeline.elements[id as usize];
        if !element.options().is_empty() {
            element.text = element.pass().to_owned();
            let plain = pipeline.text_with(|_| true);
            reducer.try_case(reducer.best.with_pipeline(plain)).await?;
        }
    }
    Ok(())
}

/// Under the legacy manager, this also drops passes.
async fn drop_flags(reducer: &mut Reducer<'_>) -> Result<(), Error> {
    let mut end = reducer.best.flags.len();
    // A flag's value may be the next word.
    while let Some(start) = (reducer.best.flags[..end].iter()).rposition(|it| it.starts_with('-')) {
        let mut case: TestCase = reducer.best.clone();
        if !reducer.needs_flag(llc_flags::name(&case.flags[start])) {
            case.flags.drain(start..end);
            reducer.try_case(case).await?;
        }
        end = start;
    }
    Ok(())
}
