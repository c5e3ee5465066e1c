// Maps each request that the extension sends to the types of its parameters and its result.

import type * as protocol from "../protocol";

export interface Requests {
  "passlens/pipelines": [protocol.DocumentParams, protocol.OpenPipeline[]];
  "passlens/closedPipelines": [protocol.DocumentParams, protocol.ClosedPipeline[]];
  "passlens/functions": [protocol.FunctionsParams, string[]];
  "passlens/functionAt": [protocol.FunctionAtParams, string | null];
  "passlens/tree": [protocol.TreeParams, protocol.TreeNode[]];
  "passlens/locate": [protocol.LocateParams, protocol.LocatedStep | null];
  "passlens/step": [protocol.StepParams, protocol.LocatedStep | null];
  "passlens/diff": [protocol.DiffParams, protocol.Diff];
  "passlens/compare": [protocol.CompareParams, protocol.Diff];
  "passlens/compareRuns": [protocol.CompareRunsParams, protocol.ComparedRuns];
  "passlens/difference": [protocol.DifferenceParams, protocol.Diff];
  "passlens/costs": [protocol.CostsParams, protocol.Costs | null];
  "passlens/demangle": [protocol.DemangleParams, (string | null)[]];
  "passlens/disassemble": [protocol.DocumentParams, string];
  "passlens/capture": [protocol.CaptureParams, protocol.CapturedIr];
  "passlens/irLocation": [protocol.IrLocationParams, protocol.IrLocation | null];
  "passlens/sourceLocations": [protocol.FunctionAtParams, protocol.SourceLocation[]];
  "passlens/remarks": [protocol.FunctionsParams, protocol.SourceRemark[]];
  "passlens/timeline": [protocol.TimelineParams, protocol.Timeline | null];
  "passlens/graph": [protocol.GraphParams, protocol.Graph | null];
  "passlens/llvm": [protocol.LlvmParams, protocol.DocumentLlvm | null];
  "passlens/toolchains": [protocol.NoParams, protocol.InstalledLlvm[]];
}
