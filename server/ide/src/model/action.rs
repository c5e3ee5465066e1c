//! What the user can have done: edits, code actions, lenses and commands.

use std::path::PathBuf;

use passlens_syntax::Span;
use serde::{Deserialize, Serialize};

/// Edits in one list do not overlap, and all refer to the text before any of them. They may break
/// lines with `\n`: whoever applies them puts the file's own line ends in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CodeAction {
    pub title: String,
    pub kind: ActionKind,
    /// Edits of the snapshot's own text.
    pub edits: Vec<TextEdit>,
    /// Changes to other files.
    pub files: Vec<FileChange>,
    /// Runs after the edits.
    pub command: Option<Command>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    QuickFix,
    Rewrite,
    Extract,
    /// It changes nothing, but shows or copies something.
    Show,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FileChange {
    /// It gets another name if the file exists. An action that has one has no other `FileChange`.
    Create { path: PathBuf, text: String },
    /// The file is one of the snapshot's inputs.
    Edit { path: PathBuf, edits: Vec<TextEdit> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lens {
    pub span: Span,
    pub title: String,
    /// None for a lens that only informs.
    pub command: Option<Command>,
}

/// Work that needs LLVM or the editor, about the snapshot that offered it.
///
/// A variant's name, in camel case after `passlens.`, is the name of an editor command, and its
/// fields are that command's argument. `docs/reference.md` is generated from the comments here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "camelCase")]
pub enum Command {
    /// Runs one pass of a pipeline on the IR as it stands, and edits the buffer.
    ApplyPass(PassRef),
    /// Runs a pipeline from its start to the end of one pass, and edits the buffer.
    ApplyUpTo(PassRef),
    /// Shows the IR before and after one pass of a pipeline.
    ShowDiff(PassRef),
    /// Shows the IR before and after the run at fault, with the instructions concerned marked.
    ShowFinding(FindingRef),
    /// Runs `passes` on the buffer, or on `function` alone, and edits the buffer. Without `passes`,
    /// it asks which pass to run.
    RunPasses {
        passes: Option<String>,
        function: Option<String>,
    },
    /// Shrinks the pipeline and the IR around a fault, and opens the result as a new file.
    Reduce(FindingRef),
    /// The same, for as long as the shell command `test` passes on the input and fails on the output.
    /// Without `test`, it asks for the command.
    ReduceWithTest(TestRef),
    /// Finds the first run after which the shell command `test` fails, and shows its diff. Without
    /// `test`, it asks for the command.
    Bisect(TestRef),
    /// Starts a debugger that stops just before the run with this number.
    DebugRun {
        pipeline: usize,
        #[serde(default)]
        input: usize,
        run: u32,
    },
    /// Has Polly generate code for one SCoP, after optimising it if asked, and edits the buffer.
    ApplyToScop(ScopRef),
    /// Asks whether the plugin at `path` may be loaded, and remembers the answer.
    AllowPlugin { path: PathBuf },
    /// Lets the files that ask for it run on the LLVM whose `llvm-config` is at `path`, or stops
    /// that if `allowed` is false, and remembers the choice.
    AllowLlvm { path: PathBuf, allowed: bool },
    /// Writes `text` to the file `name` beside the document, unless there is one, and then makes the
    /// `edits` of the buffer. Each of those is two byte offsets and the text that goes between them.
    CreateFile {
        name: String,
        text: String,
        edits: Vec<(u32, u32, String)>,
    },
    /// Copies `text`, or shows it in an editor that lets no server use the clipboard.
    Copy { text: String },
    /// Writes the buffer's CHECK lines anew, for what its RUN lines print.
    UpdateChecks {},
}

/// One element of a pipeline, run on one input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassRef {
    /// Indexes `Snapshot::pipelines`.
    pub pipeline: usize,
    /// Indexes `Pipeline::trials`.
    #[serde(default)]
    pub input: usize,
    /// Counted in pre-order.
    pub element: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FindingRef {
    pub pipeline: usize,
    #[serde(default)]
    pub input: usize,
    /// Indexes `Outcome::findings`. None is the pass that crashed or timed out.
    pub finding: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestRef {
    #[serde(default)]
    pub pipeline: usize,
    #[serde(default)]
    pub input: usize,
    /// Only ever what the user typed. No action or lens fills it in.
    pub test: Option<String>,
}

/// A SCoP of the buffer, and what to do with it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScopRef {
    /// The pipeline under whose flags it was detected.
    pub pipeline: usize,
    pub function: String,
    /// The position of its entry block. None for all the function's SCoPs.
    pub entry: Option<u32>,
    /// Whether the function's entry block is split first.
    pub prepare: bool,
    pub optimise: bool,
}

impl Command {
    /// As they are serialised.
    pub const NAMES: &[&str] = &[
        "applyPass",
        "applyUpTo",
        "showDiff",
        "showFinding",
        "runPasses",
        "reduce",
        "reduceWithTest",
        "bisect",
        "debugRun",
        "applyToScop",
        "allowPlugin",
        "allowLlvm",
        "createFile",
        "copy",
        "updateChecks",
    ];

    /// Whether it changes a buffer or a file.
    pub fn edits(&self) -> bool {
        matches!(
            self,
            Self::ApplyPass(_)
                | Self::ApplyUpTo(_)
                | Self::RunPasses { .. }
                | Self::ApplyToScop(_)
                | Self::CreateFile { .. }
                | Self::UpdateChecks { .. }
        )
    }
}

impl TextEdit {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { span, text }
    }

    pub fn insert(at: u32, text: impl Into<String>) -> Self {
        Self::replace(Span::empty(at), text)
    }

    pub fn delete(span: Span) -> Self {
        Self::replace(span, "")
    }

    /// `text` with `edits` made. Insertions at one place keep their order.
    pub fn apply(edits: &[TextEdit], text: &str) -> String {
        let mut sorted: Vec<_> = edits.iter().collect();
        sorted.sort_by_key(|edit| edit.span);
        let mut result = String::with_capacity(text.len());
        let mut copied = 0;
        for edit in sorted {
            result += &text[copied..edit.span.start as usize];
            result += &edit.text;
            copied = edit.span.end as usize;
        }
        result + &text[copied..]
    }
}

impl CodeAction {
    pub fn edit(kind: ActionKind, title: impl Into<String>, edits: Vec<TextEdit>) -> Self {
        Self {
            title: title.into(),
            kind,
            edits,
            files: Vec::new(),
            command: None,
        }
    }

    /// A quick fix that edits the snapshot's own text.
    pub fn fix(title: impl Into<String>, edits: Vec<TextEdit>) -> Self {
        Self::edit(ActionKind::QuickFix, title, edits)
    }

    pub fn command(kind: ActionKind, title: impl Into<String>, command: Command) -> Self {
        Self {
            command: Some(command),
            ..Self::edit(kind, title, Vec::new())
        }
    }
}

impl Lens {
    pub fn new(span: Span, title: impl Into<String>, command: Command) -> Self {
        Self {
            span,
            title: title.into(),
            command: Some(command),
        }
    }
}
