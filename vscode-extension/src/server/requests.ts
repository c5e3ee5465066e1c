// Maps each request that the extension sends to the types of its parameters and its result.

import type {
  Diff,
  DocumentLlvm,
  Filter,
  Graph,
  GraphParams,
  Pipeline,
  Position,
  Step,
  StepSource,
  Target,
  Timeline,
  Toolchain,
  TreeNode,
} from "../protocol";

export interface Requests {
  "passlens/pipelines": [{ uri: string }, Pipeline[]];
  "passlens/closedPipelines": [{ uri: string }, { uri: string; text: string }[]];
  "passlens/functions": [{ target: Target }, string[]];
  "passlens/functionAt": [{ uri: string; position: Position }, string | null];
  "passlens/tree": [
    { target: Target; id: string | null; filter: Filter; unfold?: boolean },
    TreeNode[],
  ];
  "passlens/locate": [{ target: Target } & ({ id: string } | { run: number }), Step | null];
  "passlens/step": [
    { target: Target; id: string | null; backwards: boolean; filter: Filter },
    Step | null,
  ];
  "passlens/diff": [StepSource, Diff];
  "passlens/compare": [{ target: Target; other: Target | string }, Diff];
  "passlens/timeline": [{ target: Target; function?: string; hideQuiet: boolean }, Timeline | null];
  "passlens/graph": [GraphParams, Graph | null];
  "passlens/llvm": [{ uri: string; pipeline?: number }, DocumentLlvm | null];
  "passlens/toolchains": [object, Toolchain[]];
}
