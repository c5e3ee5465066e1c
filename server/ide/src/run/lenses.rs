//! Offers the lenses and code actions that apply passes and show their diffs.

use passlens_protocol::ParsedPipeline;
use passlens_syntax::Span;
use passlens_syntax::ir::Function;
use rustc_hash::FxHashMap;

use super::apply::is_applicable;
use crate::trace::PassElement;
use crate::{ActionKind, Code, CodeAction, Command, Lens, Provider, Snapshot, pipeline};

/// If a line has at most this many passes, each of them gets all its lenses.
const MAX_WITH_ALL_LENSES: usize = 3;
/// On a line with more passes, only the first this many get an "Apply" lens.
const MAX_APPLY_LENSES: usize = 5;

const DIFF_OF_LLC: &str = "Diff of llc";

pub fn all(snapshot: &Snapshot) -> Vec<Lens> {
    let commands = PassCommands::new(snapshot);
    let of_llc = llc_commands(snapshot).map(|it| (it.span(), diff_of_llc(it)));
    let mut lenses = Vec::from_iter(of_llc.map(|(span, it)| Lens::new(span, DIFF_OF_LLC, it)));
    let passes = PassElement::all(snapshot)
        .filter(|&it| has_commands(it) && !it.is_adaptor() && !commands.has_error(it));
    let line = |pass: &PassElement| snapshot.source.line(pass.span().start);
    for on_line in Vec::from_iter(passes).chunk_by(|a, b| line(a) == line(b)) {
        lenses.extend(of_line(on_line, &commands));
    }
    for function in snapshot
        .standalone_ir()
        .into_iter()
        .flat_map(|it| it.tree.functions())
    {
        let title = "Run a pass on this function…";
        lenses.push(Lens::new(function.name_span(), title, run_on(function)));
    }
    lenses
}

/// Offers actions for the passes that `span` meets or, if it meets none, for all on its line.
pub fn actions(snapshot: &Snapshot, span: Span) -> Vec<CodeAction> {
    let meeting = |span: Span| {
        let passes = PassElement::all(snapshot).filter(|&it| has_commands(it));
        Vec::from_iter(passes.filter(|it| it.span().overlaps_or_abuts(span)))
    };
    let mut passes = meeting(span);
    if passes.is_empty() {
        passes = meeting(snapshot.source.line_span(snapshot.source.line(span.start)));
    }
    let commands = PassCommands::new(snapshot);
    passes.retain(|&it| !commands.has_error(it));
    let at_cursor =
        llc_commands(snapshot).filter(|it| it.invocation().span.overlaps_or_abuts(span));
    let of_llc = |it| CodeAction::command(ActionKind::Show, DIFF_OF_LLC, diff_of_llc(it));
    let mut actions = Vec::from_iter(at_cursor.map(of_llc));
    for pass in passes {
        let inputs = &pass.invocation().inputs;
        for (index, input) in inputs.iter().enumerate() {
            for (mut title, command) in commands.of(pass, index) {
                if inputs.len() > 1 {
                    title += &format!(" ({})", input.span.text(snapshot.text()));
                }
                let kind = match command {
                    Command::ShowDiff(_) => ActionKind::Show,
                    _ => ActionKind::Rewrite,
                };
                actions.push(CodeAction::command(kind, title, command));
            }
        }
    }
    let function = snapshot
        .standalone_ir()
        .and_then(|it| it.tree.function_at(span.start));
    if let Some(function) =
        function.filter(|it| it.body().is_some() && it.header().overlaps_or_abuts(span))
    {
        let title = format!("Run a pass on {}…", function.name());
        let command = run_on(function);
        actions.push(CodeAction::command(ActionKind::Rewrite, title, command));
    }
    actions
}

/// Yields the word `llc` of each command that runs some pass.
fn llc_commands(snapshot: &Snapshot) -> impl Iterator<Item = PassElement<'_>> {
    let pipelines = 0..snapshot.pipelines.len();
    let commands = pipelines.filter_map(|it| PassElement::new(snapshot, it, PassElement::COMMAND));
    commands.filter(|&it| {
        let named = &it.invocation().named_passes;
        has_commands(it) && !matches!(&named[..], [only] if only.name.text == "none")
    })
}

fn diff_of_llc(command: PassElement) -> Command {
    Command::ShowDiff(command.on_input(0))
}

fn run_on(function: Function<'_>) -> Command {
    Command::RunPasses {
        passes: None,
        function: Some(function.name().to_owned()),
    }
}

fn of_line(passes: &[PassElement], commands: &PassCommands) -> Vec<Lens> {
    let mut lenses = Vec::new();
    for (index, &pass) in passes.iter().enumerate() {
        for (title, command) in commands.of(pass, 0) {
            let is_shown = match command {
                _ if passes.len() <= MAX_WITH_ALL_LENSES => true,
                Command::ApplyPass(_) => index < MAX_APPLY_LENSES,
                _ => index + 1 == passes.len(),
            };
            lenses.extend(is_shown.then(|| Lens::new(pass.span(), title, command)));
        }
    }
    if let Some(last) = passes.last().filter(|_| passes.len() > MAX_WITH_ALL_LENSES) {
        let title = "More in each pass's code actions";
        lenses.push(Lens::label(Span::empty(last.span().end), title));
    }
    lenses
}

/// Decides which commands each pass offers, and their titles.
struct PassCommands {
    /// For each pipeline, whether LLVM rejects its text.
    rejected: Vec<bool>,
    /// The spans of the errors in the rejected pipelines.
    errors: Vec<Span>,
    /// Numbers the passes that share a name and a line, from one. The key is (pipeline, element).
    ordinals: FxHashMap<(usize, u32), usize>,
}

impl PassCommands {
    fn new(snapshot: &Snapshot) -> Self {
        let rejected = Vec::from_iter(snapshot.pipelines.iter().map(|it| {
            let written = &it.invocation.pipeline;
            let parsed = it.parse_results.get(&written.text);
            !written.is_empty() && matches!(parsed, Some(ParsedPipeline::Error(_)))
        }));
        let mut errors = Vec::new();
        if rejected.contains(&true) {
            errors = pipeline::PipelineProvider.diagnostics(snapshot);
            errors.retain(|it| it.code == Code::Pipeline);
        }
        let mut counts: FxHashMap<_, usize> = FxHashMap::default();
        let ordinals = PassElement::all(snapshot).map(|pass| {
            let line = snapshot.source.line(pass.span().start);
            let count = counts.entry((line, pass.name())).or_default();
            *count += 1;
            ((pass.pipeline, pass.element), *count)
        });
        Self {
            errors: errors.iter().map(|it| it.span).collect(),
            ordinals: ordinals.collect(),
            rejected,
        }
    }

    fn of(&self, pass: PassElement, input: usize) -> Vec<(String, Command)> {
        let name = match self.ordinals[&(pass.pipeline, pass.element)] {
            1 => pass.name().to_owned(),
            ordinal => format!("{} #{ordinal}", pass.name()),
        };
        let at = pass.on_input(input);
        let can_apply = is_applicable(pass);
        let apply = (format!("Apply {name}"), Command::ApplyPass(at));
        let mut commands = Vec::from_iter(can_apply.then_some(apply));
        // A pass of a rejected pipeline can still be applied alone.
        if self.rejected[pass.pipeline] {
            return commands;
        }
        let mut earlier =
            PassElement::all_in(pass.snapshot, pass.pipeline).take(pass.element as usize);
        let is_later = earlier.any(|it| !it.is_adaptor()) || !pass.invocation().upstream.is_empty();
        if can_apply && is_later {
            commands.push((format!("Apply up to {name}"), Command::ApplyUpTo(at)));
        }
        commands.push((format!("Diff of {name}"), Command::ShowDiff(at)));
        commands
    }

    /// Whether LLVM rejects the pipeline because of this pass, or of a pass in this adaptor.
    fn has_error(&self, pass: PassElement) -> bool {
        let span = |element| PassElement { element, ..pass }.span();
        let is_wrong = |element| {
            self.errors
                .iter()
                .any(|error| error.overlaps_or_abuts(span(element)))
        };
        self.rejected[pass.pipeline] && pass.elements().any(is_wrong)
    }
}

fn has_commands(pass: PassElement) -> bool {
    let has_no_input =
        pass.snapshot.settled && pass.snapshot.pipeline_run(pass.pipeline, 0).is_none();
    pass.invocation().is_runnable()
        && !has_no_input
        && pass.is_meant_to_run()
        && !pass.span().is_empty()
        && !pipeline::is_utility_pass(pass.text())
}
