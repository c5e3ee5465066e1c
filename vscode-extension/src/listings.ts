// The parts of the protocol that list an unfolded tree and closed pipelines.

export {};

declare module "./protocol" {
  interface TreeNode {
    /** Only if the request asked to unfold. */
    children?: TreeNode[];
  }

  interface Requests {
    "passlens/closedPipelines": [{ uri: string }, { uri: string; text: string }[]];
  }
}
