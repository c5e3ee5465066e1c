// The data of the `passlens/…` messages, which docs/requests.md describes.
//
// This file is generated from the server's Rust types. To update it, run
// `UPDATE_EXPECT=1 cargo test typescript`.

export type Position = { line: number; character: number };

export type Range = { start: Position; end: Position };

/**
 * A heading that spans neighbouring columns under one adaptor, or on one loop, region or
 * machine function.
 */
export type Band = {
  kind: 'adaptor' | 'unit',
  label: string,
  first: number,
  last: number,
};

export type CacheState = "cached" | "stale" | "absent";

export type CaptureParams = {
  /**
   * This is the file of C, C++ or Rust.
   */
  uri: string,
};

export type CapturedIr = {
  text: string,
  isFaithful: boolean,
  /**
   * This says how the RUN line compares with the compiler.
   */
  verdict: string,
};

export type Cell = {
  column: number,
  events: Array<RowEvent>,
  after: CacheState,
};

export type ClosedPipeline = {
  uri: string,
  text: string,
};

export type Column = {
  run: number,
  pass: string,
  unit: string,
  /**
   * The run contains others, and has this column for what it computed or invalidated between
   * them.
   */
  adaptor: boolean,
  implicit: boolean,
  changed: boolean,
  skipped: boolean,
  fault: boolean,
  growth: number,
  nanos: number,
};

export type CompareParams = {
  target: Target,
  other: OtherPipeline,
};

/**
 * The other side differs in its LLVM, or in its pipeline.
 */
export type CompareRunsParams = {
  target: Target,
  llvmConfig?: string | null,
  passes?: string | null,
};

export type ComparedRuns = {
  /**
   * Each side lists its figures and the pass runs that changed something.
   */
  listing: Diff,
  same: boolean,
  differences: Array<RunDifference>,
  /**
   * This indexes the difference from which that of the final results stems.
   */
  first: number | null,
};

export type CopyParams = {
  text: string,
};

export type Cost = {
  /**
   * A function is named as in the IR.
   */
  name: string,
  label: string,
  /**
   * This pass invalidated the analysis needlessly. Only `recomputed` has it.
   */
  cause: string | null,
  nanos: number,
  /**
   * This counts the pass runs, or the times that the analysis was computed.
   */
  count: number,
  /**
   * The number of instructions changed by this much.
   */
  growth: number,
};

export type Costs = {
  /**
   * This is the time of all the passes and analyses that the filter lets through.
   */
  nanos: number,
  passes: Array<Cost>,
  analyses: Array<Cost>,
  functions: Array<Cost>,
  /**
   * These analyses were computed again, although what they read had not changed.
   */
  recomputed: Array<Cost>,
  /**
   * This is the number of instructions in the whole module, in the order of the pipeline.
   */
  sizes: Array<SizePoint>,
};

export type CostsParams = {
  target: Target,
  filter?: Filter,
};

export type DebugParams = {
  name: string,
  program: string,
  args: Array<string>,
  cwd: string,
  /**
   * Starts gdb or lldb on the program. It is null if neither is installed.
   */
  commandLine: Array<string> | null,
};

export type DemangleParams = {
  names: Array<string>,
};

export type Diff = {
  title: string,
  before: ShownText,
  after: ShownText,
};

/**
 * Names a node of the tree. The diff shows only `function`, if the node can change that function.
 */
export type DiffParams = {
  target: Target,
  id: string,
  function?: string | null,
};

/**
 * Indexes the differences of the last `passlens/compareRuns`.
 */
export type DifferenceParams = {
  index: number,
};

export type DocumentLlvm = {
  /**
   * Says why this is not the LLVM that the file asks for.
   */
  fallback: string | null,
  /**
   * Lists each `llvm-config` that `passlens.allowLlvm` could allow.
   */
  offers: Array<string>,
  llvm: RunningLlvm | null,
  problem: string | null,
};

export type DocumentParams = {
  uri: string,
};

export type Edge = {
  block: number,
  label: string | null,
  back: boolean,
};

export type Filter = {
  /**
   * The function may be named as in the IR or as in the source.
   */
  function?: string,
  /**
   * Only passes whose name contains this are shown.
   */
  name?: string,
  changedOnly?: boolean,
};

export type FunctionAtParams = {
  uri: string,
  position: Position,
};

export type FunctionsParams = {
  target: Target,
};

export type Graph = {
  function: string,
  /**
   * This is the function's name in the source.
   */
  label: string,
  range: Range,
  blocks: Array<GraphBlock>,
  /**
   * Each group comes after its parent.
   */
  groups: Array<GraphGroup>,
};

export type GraphBlock = {
  name: string,
  range: Range,
  lines: Array<Line>,
  successors: Array<Edge>,
  /**
   * The block's immediate dominator.
   */
  dominator: number | null,
  reachable: boolean,
  /**
   * The innermost group that contains the block.
   */
  group: number | null,
  mark: string | null,
};

export type GraphGroup = {
  kind: 'loop' | 'scop',
  label: string,
  parent: number | null,
};

/**
 * The graph shows the function at `position`, else one with a mark, else `function`, else the
 * first.
 */
export type GraphParams = {
  source: GraphSource,
  position?: Position | null,
  function?: string | null,
};

export type GraphSource = {
  side: Side,
  target: Target,
  id: string,
  function?: string | null,
} | {
  uri: string,
};

export type InputParams = {
  title: string,
  prompt: string,
  value: string,
};

/**
 * Both fields are null for the bundled LLVM, which reports its version only when it runs.
 */
export type InstalledLlvm = {
  version: string | null,
  llvmConfig: string | null,
};

export type IrLocation = {
  range: Range,
  function: string | null,
};

/**
 * Asks for the IR in the document `uri` that comes from a line of the file `source`.
 */
export type IrLocationParams = {
  uri: string,
  source: string,
  line: number,
};

export type LabeledRange = {
  range: Range,
  label: string,
};

export type Line = {
  text: string,
  range: Range,
  mark: string | null,
};

export type LlvmParams = {
  uri: string,
  pipeline?: number | null,
};

/**
 * Both fields are null until the worker has started.
 */
export type LlvmStatus = {
  llvm: RunningLlvm | null,
  problem: string | null,
};

export type LocateParams = {
  target: Target,
  id?: string | null,
  run?: number | null,
  filter?: Filter,
};

/**
 * A step, with the range at which its pass is written.
 */
export type LocatedStep = {
  range: Range,
  ancestors: Array<TreeNode>,
  node: TreeNode,
  function: string | null,
};

export type NoParams = object;

export type OpenPipeline = {
  target: Target,
  tool: 'opt' | 'llc',
  text: string,
  range: Range,
  inputUri: string,
  state: SummaryState,
  /**
   * The note says why the run failed or is blocked.
   */
  note: string | null,
  /**
   * The progress goes from 0 to 1.
   */
  progress: number,
  runs: number,
  faults: number,
  nanos: number,
};

export type OtherPipeline = Target | string;

export type PickItem = {
  label: string,
  description: string,
};

export type PickParams = {
  title: string,
  items: Array<PickItem>,
  /**
   * The user may type a text that is not in the list.
   */
  freeText: boolean,
};

export type Row = {
  analysis: string,
  level: 'module' | 'cgscc' | 'function' | 'loop' | 'machine_function' | 'other',
  /**
   * Only columns with an event have a cell. In the others, the last cell's `after` still holds.
   */
  cells: Array<Cell>,
  computed: number,
  nanos: number,
  recomputed: number,
  recomputedNanos: number,
};

export type RowEvent = {
  kind: RowEventKind,
  detail: string,
};

export type RowEventKind = "computed" | "recomputed" | "wasted" | "invalidated" | "freed" | "stale";

export type RunDifference = {
  title: string,
  /**
   * The run is on this line of this side's listing.
   */
  side: Side,
  line: number,
};

export type RunningLlvm = {
  version: string,
  llvmConfig: string | null,
  assertions: boolean,
  polly: boolean,
};

export type ShownText = {
  name: string,
  text: string,
  marks: Array<LabeledRange>,
  language: TextLanguage,
};

export type Side = "before" | "after";

export type SizePoint = {
  label: string,
  instructions: number,
};

/**
 * A place in a file that debug info names.
 */
export type SourceLocation = {
  uri: string,
  position: Position,
};

export type SourceRemark = {
  pass: string,
  kind: 'passed' | 'missed' | 'analysis',
  message: string,
  /**
   * The remark says whether a loop was transformed.
   */
  isOnLoop: boolean,
  /**
   * The remark's own place comes first, and then each call that it was inlined at.
   */
  source: Array<SourceLocation>,
};

export type StepParams = {
  target: Target,
  id?: string | null,
  filter?: Filter,
  backwards?: boolean,
};

export type SummaryState = "running" | "done" | "failed" | "blocked";

/**
 * One pipeline of a document, on one of its inputs.
 */
export type Target = {
  uri: string,
  pipeline: number,
  input: number,
};

export type TextLanguage = "llvm" | "llvm-mir" | "assembly";

export type Timeline = {
  /**
   * This is null if no pass ran on a function.
   */
  function: string | null,
  /**
   * This is the function's name in the source.
   */
  label: string | null,
  columns: Array<Column>,
  bands: Array<Band>,
  rows: Array<Row>,
};

export type TimelineParams = {
  target: Target,
  function?: string | null,
  hideQuiet?: boolean,
};

export type TreeNode = {
  /**
   * The id survives edits. It begins with the parent's id and a slash.
   */
  id: string,
  kind: 'adaptor' | 'pass' | 'scc' | 'function' | 'loop' | 'region',
  label: string,
  unit: string,
  /**
   * This is null for a unit's node.
   */
  run: number | null,
  implicit: boolean,
  /**
   * The node is a run of a machine pass, from which a MIR test can be made.
   */
  machine: boolean,
  changed: boolean,
  skipped: string | null,
  faults: Array<string>,
  faultInside: boolean,
  nanos: number,
  growth: number,
  hasChildren: boolean,
  /**
   * Only an unfolded tree has these.
   */
  children?: Array<TreeNode>,
};

export type TreeParams = {
  target: Target,
  /**
   * The node whose children are wanted. Without it, the top level is returned.
   */
  id?: string | null,
  filter?: Filter,
  unfold?: boolean,
};
