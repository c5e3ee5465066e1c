//! The actions that the server offers to the user: edits, code actions, lenses and commands.

use std::path::PathBuf;

use passlens_syntax::Span;
use serde::{Deserialize, Serialize};

/// The edits in a list do not overlap, and all refer to the text before any of them is made. They
/// may break lines with `\n`, which whoever applies them converts to the file's line ending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CodeAction {
    pub title: String,
    pub kind: ActionKind,
    /// These edit the snapshot's own text.
    pub edits: Vec<TextEdit>,
    /// These change other files.
    pub files: Vec<FileChange>,
    /// The command runs after the edits.
    pub command: Option<Command>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    QuickFix,
    Rewrite,
    Extract,
    /// The action changes nothing, but shows or copies something.
    Show,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FileChange {
    /// Creates a file, under another name if `path` exists. An action has no other `FileChange`
    /// then.
    Create { path: PathBuf, text: String },
    /// Edits one of the snapshot's inputs.
    Edit { path: PathBuf, edits: Vec<TextEdit> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lens {
    pub span: Span,
    pub title: String,
    pub command: Option<Command>,
}

/// A command that needs LLVM or the editor. It refers to the snapshot that offered it.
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
    /// Shows the IR before and after one pass of a pipeline, or the input and output of `llc`.
    ShowDiff(PassRef),
    /// Shows the IR before and after the run at fault, with the instructions concerned marked.
    ShowFinding(FindingRef),
    /// Runs `passes` on the buffer, or on `function` alone, and edits the buffer. Without `passes`,
    /// it asks which pass to run.
    RunPasses {
        passes: Option<String>,
        function: Option<String>,
    },
    /// Shows the function `@tgt…` with this name beside its `@src…`, with the values on an input on
    /// which they differ.
    ShowPair { function: String },
    /// Shows the assembly of `function`, as the file's first `llc` line that prints any compiles
    /// it.
    ShowAssembly { function: String },
    /// Opens the MIR just before the run with this number as a new document, under a RUN line that
    /// runs only that machine pass.
    MakeMirTest {
        pipeline: usize,
        #[serde(default)]
        input: usize,
        run: u32,
    },
    /// Runs `function` in the interpreter, and shows its values as inlay hints until the next edit.
    /// `arguments` are constants with commas between them. Without `arguments`, it asks for them.
    RunFunction {
        function: String,
        arguments: Option<String>,
    },
    /// Shrinks the pipeline and the IR around a fault, and opens the result as a new file.
    Reduce(FindingRef),
    /// Shrinks the pipeline and the IR for as long as the shell command `test` passes on the input
    /// and fails on the output. Without `test`, it asks for the command.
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
    /// Creates the file `name` with `text` beside the document, unless it exists, and then edits
    /// the buffer. Each of `edits` is a start and an end in bytes, and the text that replaces that
    /// range.
    CreateFile {
        name: String,
        text: String,
        edits: Vec<(u32, u32, String)>,
    },
    /// Copies `text`, or shows it in an editor that lets no server use the clipboard.
    Copy { text: String },
    /// Regenerates the buffer's CHECK lines from what its RUN lines print.
    UpdateChecks {},
}

/// One element of a pipeline, run on one input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassRef {
    /// An index into `Snapshot::pipelines`.
    pub pipeline: usize,
    /// An index into the pipeline's inputs.
    #[serde(default)]
    pub input: usize,
    /// The element's index in pre-order.
    pub element: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FindingRef {
    pub pipeline: usize,
    #[serde(default)]
    pub input: usize,
    /// An index into the pipeline run's findings. `None` means the pass that crashed or timed out.
    pub finding: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestRef {
    #[serde(default)]
    pub pipeline: usize,
    #[serde(default)]
    pub input: usize,
    /// This is only ever what the user typed. No action or lens fills it in.
    pub test: Option<String>,
}

/// A SCoP of the buffer, and what to do with it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScopRef {
    /// The pipeline under whose flags the SCoP was detected.
    pub pipeline: usize,
    pub function: String,
    /// The position of the SCoP's entry block. `None` means all the function's SCoPs.
    pub entry: Option<u32>,
    /// Whether the function's entry block is split first.
    pub prepare: bool,
    pub optimise: bool,
}

impl Command {
    /// The names of the commands, as they are serialised.
    pub const NAMES: &[&str] = &[
        "applyPass",
        "applyUpTo",
        "showDiff",
        "showFinding",
        "runPasses",
        "showPair",
        "showAssembly",
        "makeMirTest",
        "runFunction",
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

    /// Whether the command changes a buffer or a file.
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

    /// Returns `text` with `edits` made. Insertions at the same offset keep their order.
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

    /// Makes a quick fix that edits the snapshot's own text.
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
    /// Makes a lens that only shows text.
    pub fn label(span: Span, title: impl Into<String>) -> Self {
        let (title, command) = (title.into(), None);
        Self {
            span,
            title,
            command,
        }
    }

    /// Makes a lens that runs a command when it is clicked.
    pub fn new(span: Span, title: impl Into<String>, command: Command) -> Self {
        let (title, command) = (title.into(), Some(command));
        Self {
            span,
            title,
            command,
        }
    }
}
