//! Finds the pass run that prints a function's assembly, and presents what it printed.

use passlens_protocol::{Outcome, RunId, SnapshotLanguage};
use passlens_syntax::ir::{Function, Ident};
use passlens_syntax::{InputSource, Invocation, Span, Tool};

use crate::trace::RunView;
use crate::wording::counted;
use crate::{ActionKind, CodeAction, Command, Hover, Markdown, MarkedText, Snapshot};

/// A hover has at most this many lines of assembly.
const MAX_LINES: usize = 200;

/// The assembly of one function, as the file's first `llc` line that prints any compiles it.
pub struct FunctionAssembly {
    pub pipeline: usize,
    /// The name is as LLVM prints it.
    function: String,
    name_span: Span,
    /// The line of the `llc` command, counted from one.
    line: u32,
}

impl FunctionAssembly {
    /// Takes the function whose definition has its name at `offset`.
    pub fn at(snapshot: &Snapshot, offset: u32) -> Option<Self> {
        let function = snapshot.standalone_ir()?.tree.function_at(offset)?;
        function.name_span().touches(offset).then_some(())?;
        Self::of(snapshot, function)
    }

    pub fn named(snapshot: &Snapshot, name: &str) -> Option<Self> {
        Self::of(
            snapshot,
            snapshot.standalone_ir()?.tree.function_named(name)?,
        )
    }

    /// Returns the run to replay, once the pipeline has run on the current text. That of the
    /// assembly printer is the last one that changes a function.
    pub fn run(&self, snapshot: &Snapshot) -> Option<RunId> {
        let view =
            RunView::of_whole_module(snapshot, self.pipeline, 0).filter(|it| it.is_final())?;
        view.outcome.run_ids().rfind(|&run| {
            view.outcome[run].changed()
                && view.unit(run).functions == [self.function.as_str()]
                && view.is_machine_pass(run)
        })
    }

    /// Returns `None` if the code generator did not get as far as printing the function.
    pub fn text(&self, replayed: &Outcome) -> Option<MarkedText> {
        let snapshot = replayed.snapshots.last();
        let snapshot = snapshot.filter(|it| it.after_language == SnapshotLanguage::Assembly)?;
        let text = MarkedText::new(&self.function, snapshot.after.clone()?);
        Some(text.in_language(SnapshotLanguage::Assembly))
    }

    pub fn hover(&self, assembly: &str) -> Hover {
        let mut lines = assembly.lines();
        let mut content = Markdown::new();
        content.bold("Assembly");
        content.text(&format!(" from llc on line {}", self.line));
        let shown = Vec::from_iter(lines.by_ref().take(MAX_LINES));
        content.code_block("asm", &shown.join("\n"));
        if let rest @ 1.. = lines.count() {
            content.text(&format!("{} left out. ", counted(rest, "line")));
            content.append(&self.hover_without_text().content);
        }
        let span = self.name_span;
        Hover { span, content }
    }

    /// Points to the code action, for a module that is too large to compile for a hover.
    pub fn hover_without_text(&self) -> Hover {
        let mut content = Markdown::new();
        content.text("The code action ").bold("Show the assembly");
        content.text(" opens all that llc prints for this function.");
        let span = self.name_span;
        Hover { span, content }
    }

    fn of(snapshot: &Snapshot, function: Function) -> Option<Self> {
        function.body()?;
        let mut invocations = snapshot.pipelines.iter().map(|it| &it.invocation);
        let pipeline = invocations.position(|it| prints_assembly(it))?;
        let anchor = snapshot.pipelines[pipeline].invocation.anchor;
        Some(Self {
            pipeline,
            function: format!("@{}", Ident::parse(function.name())),
            name_span: function.name_span(),
            line: snapshot.source.line(anchor.start) + 1,
        })
    }
}

/// Offers the assembly in the header of a function.
pub(super) fn action(snapshot: &Snapshot, span: Span) -> Option<CodeAction> {
    let function = snapshot.standalone_ir()?.tree.function_at(span.start);
    let function = function.filter(|it| it.header().overlaps_or_abuts(span))?;
    FunctionAssembly::of(snapshot, function)?;
    let title = format!("Show the assembly of {}", function.name());
    let function = function.name().to_owned();
    let command = Command::ShowAssembly { function };
    Some(CodeAction::command(ActionKind::Show, title, command))
}

fn prints_assembly(command: &Invocation) -> bool {
    command.tool == Tool::Llc
        && command.is_runnable()
        && command.writes_text()
        && !command.writes_mir()
        && !command.expects_failure
        && matches!(&command.inputs[..], [input] if input.source == InputSource::ThisFile)
}
