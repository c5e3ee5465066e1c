// Runs Graphviz in a web worker, so that a large function never freezes the page.

import { instance, type Graph } from "@viz-js/viz";

const viz = instance();

self.onmessage = async ({ data }: MessageEvent<Graph>) => {
  try {
    self.postMessage((await viz).renderString(data, { format: "json0", yInvert: true }));
  } catch (error) {
    self.postMessage(error instanceof Error ? error : new Error(String(error)));
  }
};
