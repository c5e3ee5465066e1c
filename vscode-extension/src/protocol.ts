// The data of the `passlens/…` messages, as docs/requests.md describes them.

export interface Position {
  line: number;
  character: number;
}

export interface Range {
  start: Position;
  end: Position;
}

/** One pipeline of a document, on one of its inputs. */
export interface Target {
  uri: string;
  pipeline: number;
  input: number;
}

export interface Pipeline {
  target: Target;
  text: string;
  range: Range;
  inputUri: string;
  state: "running" | "done" | "failed" | "blocked";
  /** Why it failed or is blocked. */
  note: string | null;
  /** From 0 to 1. */
  progress: number;
  runs: number;
  faults: number;
  nanos: number;
}

export interface Filter {
  function?: string;
  name?: string;
  changedOnly?: boolean;
}

export interface TreeNode {
  /** Survives edits. It begins with the parent's id and a slash. */
  id: string;
  kind: "adaptor" | "pass" | "scc" | "function" | "loop" | "region";
  label: string;
  unit: string;
  /** Null for a unit, which gathers several runs. */
  run: number | null;
  implicit: boolean;
  changed: boolean;
  skipped: string | null;
  faults: string[];
  faultInside: boolean;
  nanos: number;
  growth: number;
  hasChildren: boolean;
  /** Only if the request asked to unfold. */
  children?: TreeNode[];
}

/** A node, and where it is in the tree and in the pipeline's text. */
export interface Step {
  ancestors: TreeNode[];
  node: TreeNode;
  function: string | null;
  range: Range;
}

/** The IR around a node, cut down to one function if one is named. */
export interface StepSource {
  target: Target;
  id: string;
  function?: string;
}

export interface Mark {
  range: Range;
  label: string;
}

export interface Text {
  name: string;
  text: string;
  language?: string | null;
  marks?: Mark[];
}

export interface Diff {
  title: string;
  before: Text;
  after: Text;
}

export type Side = "before" | "after";

export interface Timeline {
  function: string | null;
  columns: Column[];
  bands: Band[];
  rows: Row[];
}

export interface Column {
  run: number;
  pass: string;
  unit: string;
  adaptor: boolean;
  implicit: boolean;
  changed: boolean;
  skipped: boolean;
  fault: boolean;
  growth: number;
  nanos: number;
}

/** Neighbouring columns under one adaptor, or on one loop. */
export interface Band {
  kind: "adaptor" | "unit";
  label: string;
  first: number;
  last: number;
}

export interface Row {
  analysis: string;
  level: "module" | "cgscc" | "function" | "loop" | "other";
  /** Only the columns in which something happened. In the others, the last `after` holds. */
  cells: Cell[];
  computed: number;
  nanos: number;
  recomputed: number;
  recomputedNanos: number;
}

export interface Cell {
  column: number;
  events: CellEvent[];
  after: "cached" | "stale" | "absent";
}

export interface CellEvent {
  kind: "computed" | "recomputed" | "wasted" | "invalidated" | "stale";
  detail: string;
}

export interface GraphParams {
  source: { uri: string } | (StepSource & { side: Side });
  position?: Position;
  function?: string;
}

export interface Graph {
  function: string;
  range: Range;
  blocks: Block[];
  groups: Group[];
}

export interface Block {
  name: string;
  range: Range;
  lines: Line[];
  successors: Edge[];
  /** The immediate dominator. */
  dominator: number | null;
  reachable: boolean;
  /** The innermost group that holds it. */
  group: number | null;
  mark: string | null;
}

export interface Line {
  text: string;
  range: Range;
  mark: string | null;
}

export interface Edge {
  block: number;
  label: string | null;
  back: boolean;
}

export interface Group {
  kind: "loop" | "scop";
  label: string;
  parent: number | null;
}

export interface Toolchain {
  /** Both are null for the bundled LLVM. */
  version: string | null;
  llvmConfig: string | null;
}

export interface Status {
  llvm: { version: string; llvmConfig: string | null; assertions: boolean; polly: boolean } | null;
  problem: string | null;
}

/** The LLVM of one document, or of one of its pipelines. */
export interface DocumentLlvm extends Status {
  /** Why it is not the LLVM that the document asks for. */
  fallback: string | null;
  /** The `llvm-config` of each build that the user could allow for the document. */
  offers: string[];
}

export interface Pick {
  title: string;
  items: { label: string; description?: string | null }[];
  freeText?: boolean;
}

export interface Question {
  title: string;
  prompt: string;
  value: string;
}

export interface Launch {
  name: string;
  program: string;
  args: string[];
  cwd: string;
  /** gdb or lldb with its arguments, if either is installed. */
  commandLine: string[] | null;
}
