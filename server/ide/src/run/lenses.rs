//! The lenses and code actions that apply passes and show their diffs.

use passlens_protocol::ParsedPipeline;
use passlens_syntax::Span;
use passlens_syntax::ir::Function;
use rustc_hash::FxHashMap;

use super::passage::Passage;
use crate::{ActionKind, Code, CodeAction, Command, Lens, Provider, Snapshot, pipeline};

/// Up to this many passes on a line each get all their lenses.
const FEW: usize = 3;
/// Of more, this many get the lens that applies them.
const MAX_APPLIED: usize = 5;

pub fn all(snapshot: &Snapshot) -> Vec<Lens> {
    let mut lenses = Vec::new();
    let offers = Offers::new(snapshot);
    let passes = Passage::all(snapshot)
        .filter(|&it| can_apply(it) && !it.is_adaptor() && !offers.is_at_fault(it));
    let line = |pass: &Passage| snapshot.source.line(pass.span().start);
    for on_line in Vec::from_iter(passes).chunk_by(|a, b| line(a) == line(b)) {
        lenses.extend(of_line(on_line, &offers));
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
    let offers = Offers::new(snapshot);
    passes.retain(|&it| !offers.is_at_fault(it));
    let mut actions = Vec::new();
    for pass in passes {
        let inputs = &pass.invocation().inputs;
        for (index, input) in inputs.iter().enumerate() {
            for (mut title, command) in offers.of(pass, index) {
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

fn of_line(passes: &[Passage], offers: &Offers) -> Vec<Lens> {
    let mut lenses = Vec::new();
    for (index, &pass) in passes.iter().enumerate() {
        for (title, command) in offers.of(pass, 0) {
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

/// What decides the commands of each pass and their titles.
struct Offers {
    /// For each pipeline, whether LLVM refuses its text.
    refused: Vec<bool>,
    /// Where the texts of those are wrong.
    errors: Vec<Span>,
    /// By pipeline and element: which of the passes with its name on its line a pass is, from one.
    ordinals: FxHashMap<(usize, u32), usize>,
}

impl Offers {
    fn new(snapshot: &Snapshot) -> Self {
        let refused = Vec::from_iter(snapshot.pipelines.iter().map(|it| {
            let written = &it.invocation.pipeline;
            let verdict = it.verdicts.get(&written.text);
            !written.is_empty() && matches!(verdict, Some(ParsedPipeline::Error(_)))
        }));
        let diagnostics = refused
            .contains(&true)
            .then(|| pipeline::Language.diagnostics(snapshot));
        let errors = diagnostics
            .into_iter()
            .flatten()
            .filter(|it| it.code == Code::Pipeline);
        let mut counts: FxHashMap<_, usize> = FxHashMap::default();
        let ordinals = Passage::all(snapshot).map(|pass| {
            let line = snapshot.source.line(pass.span().start);
            let count = counts.entry((line, pass.name())).or_default();
            *count += 1;
            ((pass.pipeline, pass.element), *count)
        });
        Self {
            errors: errors.map(|it| it.span).collect(),
            ordinals: ordinals.collect(),
            refused,
        }
    }

    fn of(&self, pass: Passage, input: usize) -> Vec<(String, Command)> {
        let name = match self.ordinals[&(pass.pipeline, pass.element)] {
            1 => pass.name().to_owned(),
            ordinal => format!("{} #{ordinal}", pass.name()),
        };
        let at = pass.on_input(input);
        let mut offers = vec![(format!("Apply {name}"), Command::ApplyPass(at))];
        // The pass may still run alone, but the pipeline does not run.
        if self.refused[pass.pipeline] {
            return offers;
        }
        let mut earlier = Passage::all_in(pass.snapshot, pass.pipeline).take(pass.element as usize);
        if earlier.any(|it| !it.is_adaptor()) || !pass.invocation().earlier.is_empty() {
            offers.push((format!("Apply up to {name}"), Command::ApplyUpTo(at)));
        }
        offers.push((format!("Diff of {name}"), Command::ShowDiff(at)));
        offers
    }

    /// Whether LLVM refuses the pipeline because of this pass, or of one in this adaptor.
    fn is_at_fault(&self, pass: Passage) -> bool {
        let span = |element| Passage { element, ..pass }.span();
        let is_wrong = |element| self.errors.iter().any(|error| error.meets(span(element)));
        self.refused[pass.pipeline] && pass.elements().any(is_wrong)
    }
}

fn can_apply(pass: Passage) -> bool {
    let has_no_input = pass.snapshot.settled && pass.snapshot.trial(pass.pipeline, 0).is_none();
    pass.invocation().is_runnable()
        && !has_no_input
        && !pass.span().is_empty()
        && !pipeline::is_observer(pass.text())
}
