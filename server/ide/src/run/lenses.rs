//! The lenses and code actions that apply passes and show their diffs.

use passlens_protocol::ParsedPipeline;
use passlens_syntax::Span;
use passlens_syntax::ir::Function;

use super::passage::Passage;
use crate::{ActionKind, Code, CodeAction, Command, Lens, Provider, Snapshot, pipeline};

/// Up to this many passes on a line each get all their lenses.
const FEW: usize = 3;
/// Of more, this many get the lens that applies them.
const MAX_APPLIED: usize = 5;

pub fn all(snapshot: &Snapshot) -> Vec<Lens> {
    let mut lenses = Vec::new();
    let errors = errors(snapshot);
    let passes = Passage::all(snapshot)
        .filter(|&it| can_apply(it) && !it.is_adaptor() && !is_at_fault(it, &errors));
    let line = |pass: &Passage| snapshot.source.line(pass.span().start);
    for on_line in Vec::from_iter(passes).chunk_by(|a, b| line(a) == line(b)) {
        lenses.extend(of_line(on_line));
    }
    for function in snapshot.ir().into_iter().flat_map(|it| it.tree.functions()) {
        lenses.push(Lens::new(
            function.name_span(),
            "Run a pass on this function…",
            run_on(function),
        ));
    }
    lenses
}

/// For the passes that `span` meets, or else for all on its line: a cursor need not be exact.
pub fn actions(snapshot: &Snapshot, span: Span) -> Vec<CodeAction> {
    let meeting = |span: Span| {
        let passes = Passage::all(snapshot).filter(|&it| can_apply(it));
        Vec::from_iter(passes.filter(|it| it.span().meets(span)))
    };
    let mut passes = meeting(span);
    if passes.is_empty() {
        passes = meeting(snapshot.source.line_span(snapshot.source.line(span.start)));
    }
    let errors = errors(snapshot);
    passes.retain(|&it| !is_at_fault(it, &errors));
    let mut actions = Vec::new();
    for pass in passes {
        let inputs = &pass.invocation().inputs;
        for (index, input) in inputs.iter().enumerate() {
            for (mut title, command) in offers(pass, index) {
                if inputs.len() > 1 {
                    title += &format!(" ({})", input.span.text(snapshot.text()));
                }
                let shows = matches!(command, Command::ShowDiff(_));
                let kind = if shows {
                    ActionKind::Show
                } else {
                    ActionKind::Rewrite
                };
                actions.push(CodeAction::command(kind, title, command));
            }
        }
    }
    let function = snapshot.ir().and_then(|it| it.tree.function_at(span.start));
    if let Some(function) = function.filter(|it| it.body().is_some() && it.header().meets(span)) {
        let title = format!("Run a pass on {}…", function.name());
        actions.push(CodeAction::command(
            ActionKind::Rewrite,
            title,
            run_on(function),
        ));
    }
    actions
}

fn run_on(function: Function<'_>) -> Command {
    Command::RunPasses {
        passes: None,
        function: Some(function.name().to_owned()),
    }
}

fn of_line(passes: &[Passage]) -> Vec<Lens> {
    let mut lenses = Vec::new();
    for (index, &pass) in passes.iter().enumerate() {
        for (title, command) in offers(pass, 0) {
            let is_shown = match command {
                _ if passes.len() <= FEW => true,
                Command::ApplyPass(_) => index < MAX_APPLIED,
                _ => index + 1 == passes.len(),
            };
            lenses.extend(is_shown.then(|| Lens::new(pass.span(), title, command)));
        }
    }
    if let Some(last) = passes.last().filter(|_| passes.len() > FEW) {
        let title = "More in each pass's code actions".into();
        lenses.push(Lens {
            span: Span::empty(last.span().end),
            title,
            command: None,
        });
    }
    lenses
}

fn offers(pass: Passage, input: usize) -> Vec<(String, Command)> {
    let (name, at) = (title_name(pass), pass.on_input(input));
    let mut offers = vec![(format!("Apply {name}"), Command::ApplyPass(at))];
    // The pass may still run alone, but the pipeline does not run.
    if is_refused(pass) {
        return offers;
    }
    let mut earlier = Passage::all_in(pass.snapshot, pass.pipeline).take(pass.element as usize);
    if earlier.any(|it| !it.is_adaptor()) || !pass.invocation().earlier.is_empty() {
        offers.push((format!("Apply up to {name}"), Command::ApplyUpTo(at)));
    }
    offers.push((format!("Diff of {name}"), Command::ShowDiff(at)));
    offers
}

/// A pass whose name comes earlier on its line too is `instcombine #2`.
fn title_name(pass: Passage) -> String {
    let source = &pass.snapshot.source;
    let line = source.line_span(source.line(pass.span().start));
    let namesakes = Passage::all(pass.snapshot).filter(|it| it.name() == pass.name());
    let is_earlier = |it: &Passage| (line.start..pass.span().start).contains(&it.span().start);
    match namesakes.filter(is_earlier).count() {
        0 => pass.name().to_owned(),
        earlier => format!("{} #{}", pass.name(), earlier + 1),
    }
}

/// Where the text of a pipeline is wrong.
fn errors(snapshot: &Snapshot) -> Vec<Span> {
    let all = pipeline::Language.diagnostics(snapshot).into_iter();
    Vec::from_iter(all.filter(|it| it.code == Code::Pipeline).map(|it| it.span))
}

/// Whether LLVM refuses the pipeline because of this pass, or of one in this adaptor.
fn is_at_fault(pass: Passage, errors: &[Span]) -> bool {
    let span = |element| Passage { element, ..pass }.span();
    let is_wrong = |element| errors.iter().any(|error| error.meets(span(element)));
    is_refused(pass) && pass.elements().any(is_wrong)
}

fn is_refused(pass: Passage) -> bool {
    let verdicts = &pass.snapshot.pipelines[pass.pipeline].verdicts;
    let verdict = verdicts.get(&pass.invocation().pipeline.text);
    !pass.is_legacy() && matches!(verdict, Some(ParsedPipeline::Error(_)))
}

fn can_apply(pass: Passage) -> bool {
    let has_no_input = pass.snapshot.settled && pass.snapshot.trial(pass.pipeline, 0).is_none();
    pass.invocation().is_runnable()
        && !has_no_input
        && !pass.span().is_empty()
        && !pipeline::is_observer(pass.text())
}
