//! The parameters and results of the `passlens/…` messages, which `docs/requests.md` describes.

#[cfg(test)]
mod typescript;

use std::path::PathBuf;

use lsp_types::notification::Notification;
use lsp_types::request::Request;
use lsp_types::{Position, Range, Url};
use passlens_ide::views::{Filter, Step, Summary};
use passlens_protocol::RunId;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp::jsonrpc;

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "object"))]
pub struct NoParams {}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct DocumentParams {
    #[cfg_attr(test, ts(type = "string"))]
    pub uri: Url,
}

/// One pipeline of a document, on one of its inputs.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Target {
    #[cfg_attr(test, ts(type = "string"))]
    pub uri: Url,
    pub pipeline: usize,
    #[serde(default)]
    pub input: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct OpenPipeline {
    pub target: Target,
    #[cfg_attr(test, ts(type = "'opt' | 'llc'"))]
    pub tool: &'static str,
    pub text: String,
    #[cfg_attr(test, ts(type = "Range"))]
    pub range: Range,
    #[cfg_attr(test, ts(type = "string"))]
    pub input_uri: Url,
    #[serde(flatten)]
    pub summary: Summary,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ClosedPipeline {
    #[cfg_attr(test, ts(type = "string"))]
    pub uri: Url,
    pub text: String,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FunctionsParams {
    pub target: Target,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FunctionAtParams {
    #[cfg_attr(test, ts(type = "string"))]
    pub uri: Url,
    #[cfg_attr(test, ts(type = "Position"))]
    pub position: Position,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
pub struct TreeParams {
    pub target: Target,
    /// The node whose children are wanted. Without it, the top level is returned.
    pub id: Option<String>,
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub filter: Filter,
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub unfold: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
pub struct LocateParams {
    pub target: Target,
    pub id: Option<String>,
    #[cfg_attr(test, ts(as = "Option<u32>"))]
    pub run: Option<RunId>,
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub filter: Filter,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
pub struct StepParams {
    pub target: Target,
    pub id: Option<String>,
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub filter: Filter,
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub backwards: bool,
}

/// A step, with the range at which its pass is written.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LocatedStep {
    #[serde(flatten)]
    pub step: Step,
    #[cfg_attr(test, ts(type = "Range"))]
    pub range: Range,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(rename_all = "camelCase")]
pub struct TimelineParams {
    pub target: Target,
    pub function: Option<String>,
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub hide_quiet: bool,
}

/// Names a node of the tree. The diff shows only `function`, if the node can change that function.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
pub struct DiffParams {
    pub target: Target,
    pub id: String,
    pub function: Option<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CompareParams {
    pub target: Target,
    pub other: OtherPipeline,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum OtherPipeline {
    Target(Target),
    /// This pipeline runs on the first one's input, with the first one's flags. For `llc`, the
    /// text may also be flags.
    Text(String),
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Diff {
    pub title: String,
    pub before: ShownText,
    pub after: ShownText,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ShownText {
    pub name: String,
    pub text: String,
    pub marks: Vec<LabeledRange>,
    pub language: TextLanguage,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum TextLanguage {
    Llvm,
    LlvmMir,
    Assembly,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LabeledRange {
    #[cfg_attr(test, ts(type = "Range"))]
    pub range: Range,
    pub label: String,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CostsParams {
    pub target: Target,
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub filter: Filter,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct DemangleParams {
    pub names: Vec<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CaptureParams {
    /// This is the file of C, C++ or Rust.
    #[cfg_attr(test, ts(type = "string"))]
    pub uri: Url,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct CapturedIr {
    pub text: String,
    pub is_faithful: bool,
    /// This says how the RUN line compares with the compiler.
    pub verdict: String,
}

/// Asks for the IR in the document `uri` that comes from a line of the file `source`.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct IrLocationParams {
    #[cfg_attr(test, ts(type = "string"))]
    pub uri: Url,
    #[cfg_attr(test, ts(type = "string"))]
    pub source: Url,
    pub line: u32,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct IrLocation {
    #[cfg_attr(test, ts(type = "Range"))]
    pub range: Range,
    pub function: Option<String>,
}

/// A place in a file that debug info names.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SourceLocation {
    #[cfg_attr(test, ts(type = "string"))]
    pub uri: Url,
    #[cfg_attr(test, ts(type = "Position"))]
    pub position: Position,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SourceRemark {
    pub pass: String,
    #[cfg_attr(test, ts(type = "'passed' | 'missed' | 'analysis'"))]
    pub kind: &'static str,
    pub message: String,
    /// The remark says whether a loop was transformed.
    #[serde(rename = "isOnLoop")]
    pub is_on_loop: bool,
    /// The remark's own place comes first, and then each call that it was inlined at.
    pub source: Vec<SourceLocation>,
}

/// The other side differs in its LLVM, or in its pipeline.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(rename_all = "camelCase")]
pub struct CompareRunsParams {
    pub target: Target,
    pub llvm_config: Option<PathBuf>,
    pub passes: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ComparedRuns {
    /// Each side lists its figures and the pass runs that changed something.
    pub listing: Diff,
    pub same: bool,
    pub differences: Vec<RunDifference>,
    /// This indexes the difference from which that of the final results stems.
    pub first: Option<usize>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RunDifference {
    pub title: String,
    /// The run is on this line of this side's listing.
    #[cfg_attr(test, ts(type = "Side"))]
    pub side: &'static str,
    pub line: u32,
}

/// Indexes the differences of the last `passlens/compareRuns`.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct DifferenceParams {
    pub index: usize,
}

/// The graph shows the function at `position`, else one with a mark, else `function`, else the
/// first.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
pub struct GraphParams {
    pub source: GraphSource,
    #[cfg_attr(test, ts(type = "Position | null", optional))]
    pub position: Option<Position>,
    pub function: Option<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum GraphSource {
    Step {
        #[serde(flatten)]
        step: DiffParams,
        side: Side,
    },
    /// An open document, or the input of one.
    Document {
        #[cfg_attr(test, ts(type = "string"))]
        uri: Url,
    },
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Before,
    After,
}

/// Both fields are null for the bundled LLVM, which reports its version only when it runs.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct InstalledLlvm {
    pub version: Option<String>,
    pub llvm_config: Option<PathBuf>,
}

/// Both fields are null until the worker has started.
#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LlvmStatus {
    pub llvm: Option<RunningLlvm>,
    pub problem: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct RunningLlvm {
    pub version: String,
    pub llvm_config: Option<String>,
    pub assertions: bool,
    pub polly: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
pub struct LlvmParams {
    #[cfg_attr(test, ts(type = "string"))]
    pub uri: Url,
    pub pipeline: Option<usize>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct DocumentLlvm {
    #[serde(flatten)]
    pub status: LlvmStatus,
    /// Says why this is not the LLVM that the file asks for.
    pub fallback: Option<String>,
    /// Lists each `llvm-config` that `passlens.allowLlvm` could allow.
    pub offers: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PickParams {
    pub title: String,
    pub items: Vec<PickItem>,
    /// The user may type a text that is not in the list.
    pub free_text: bool,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PickItem {
    pub label: String,
    pub description: String,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct InputParams {
    pub title: String,
    pub prompt: String,
    pub value: String,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CopyParams {
    pub text: String,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct DebugParams {
    pub name: String,
    pub program: String,
    pub args: Vec<String>,
    pub cwd: String,
    /// Starts gdb or lldb on the program. It is null if neither is installed.
    pub command_line: Option<Vec<String>>,
}

/// Declares a notification that the server sends or, with a result, a request.
macro_rules! to_editor {
    ($name:ident, $method:literal, $params:ty) => {
        pub enum $name {}

        impl Notification for $name {
            type Params = $params;
            const METHOD: &str = $method;
        }
    };
    ($name:ident, $method:literal, $params:ty, $result:ty) => {
        pub enum $name {}

        impl Request for $name {
            type Params = $params;
            type Result = $result;
            const METHOD: &str = $method;
        }
    };
}

to_editor!(Changed, "passlens/changed", NoParams);
to_editor!(StatusChanged, "passlens/status", LlvmStatus);
to_editor!(ShowDiff, "passlens/showDiff", Diff, Value);
to_editor!(ShowText, "passlens/showText", ShownText, Value);
to_editor!(NewDocument, "passlens/newDocument", ShownText, Value);
to_editor!(Pick, "passlens/pick", PickParams, Option<String>);
to_editor!(Input, "passlens/input", InputParams, Option<String>);
to_editor!(StartDebugger, "passlens/debug", DebugParams, Value);
to_editor!(CopyText, "passlens/copy", CopyParams, Value);

/// Makes LSP's `RequestFailed` error, whose message editors show.
pub fn request_failed(cause: impl std::fmt::Display) -> jsonrpc::Error {
    jsonrpc::Error {
        code: jsonrpc::ErrorCode::ServerError(-32803),
        message: format!("{cause:#}").into(),
        data: None,
    }
}
