//! Reports the comparison of each `@src` with its `@tgt`, in a file without a pipeline.

use passlens_protocol::RefinementCheck;
use passlens_syntax::ir::{Function, Module};

use super::witness::pair_message;
use super::{answer, witness_marks};
use crate::ir::IrVersion;
use crate::{
    ActionKind, Code, CodeAction, Command, Comparison, Diagnostic, Lens, Mark, MarkedText,
    SearchState, Severity, Snapshot,
};

/// Whether some function `@srcX` has a counterpart `@tgtX`.
pub fn has_pairs(tree: &Module) -> bool {
    targets(tree).next().is_some()
}

pub(super) fn diagnostics(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let trees = snapshot.standalone_ir().into_iter().map(|it| &*it.tree);
    let each = trees.flat_map(targets).filter_map(|target| {
        let (name, span) = (target.name(), target.name_span());
        let unchecked =
            |message| Diagnostic::new(Severity::Information, Code::Limit, span, message);
        if let SearchState::Failed(error) = &snapshot.pairs {
            return Some(unchecked(format!("{name} is not checked: {error}")));
        }
        let check = check_of(snapshot, name)?;
        let Some(witness) = &check.witness else {
            return (check.obstacle).map(|_| unchecked(format!("{name} is {}", answer(check))));
        };
        let show = show_command(name);
        let show = CodeAction::command(ActionKind::Show, "Show the values on both sides", show);
        let mut error = Diagnostic::error(Code::Miscompile, span, pair_message(name, witness));
        error.witness = Some(witness.clone());
        let parting = witness_marks(target, witness, IrVersion::After).into_iter();
        for Mark { span, label } in parting.filter(|it| !it.span.is_empty()) {
            error = error.with_related(snapshot.source.location(span), label);
        }
        Some(error.with_fix(show))
    });
    each.collect()
}

pub(super) fn lenses(snapshot: &Snapshot) -> Vec<Lens> {
    let trees = snapshot.standalone_ir().into_iter().map(|it| &*it.tree);
    let each = trees.flat_map(targets).filter_map(|target| {
        let (name, span) = (target.name(), target.name_span());
        let check = check_of(snapshot, name)?;
        let answer = answer(check).replace('`', "");
        let title = format!("Against {}: {answer}", source_name(name)?);
        Some(match check.witness {
            Some(_) => Lens::new(span, format!("✗ {title}"), show_command(name)),
            None => Lens::label(span, title),
        })
    });
    each.collect()
}

/// Returns both functions of a pair with the values of its witness, if it has one.
pub fn pair_comparison(snapshot: &Snapshot, target: &str) -> Option<Comparison> {
    let witness = check_of(snapshot, target)?.witness.as_ref()?;
    let side = |name: &str, version| {
        let text = snapshot
            .standalone_ir()?
            .tree
            .function_named(name)?
            .item()
            .text();
        let alone = Module::parse(format!("{text}\n"));
        Some(MarkedText {
            marks: witness_marks(alone.function(0)?, witness, version),
            ..MarkedText::new(name, alone.text())
        })
    };
    Some(Comparison {
        title: format!("{} ↔ {target}", witness.function),
        before: side(&witness.function, IrVersion::Before)?,
        after: side(target, IrVersion::After)?,
    })
}

fn show_command(target: &str) -> Command {
    let function = target.to_owned();
    Command::ShowPair { function }
}

fn check_of<'s>(snapshot: &'s Snapshot, target: &str) -> Option<&'s RefinementCheck> {
    let mut checks = snapshot.pairs.checks().iter();
    checks.find(|it| it.function == target)
}

fn targets(tree: &Module) -> impl Iterator<Item = Function<'_>> {
    let has_source = |name| source_name(name).is_some_and(|it| tree.function_named(&it).is_some());
    tree.functions().filter(move |it| has_source(it.name()))
}

fn source_name(target: &str) -> Option<String> {
    let (sigil, suffix) = target.split_once("tgt")?;
    matches!(sigil, "@" | "@\"").then(|| format!("{sigil}src{suffix}"))
}
