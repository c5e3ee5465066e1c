// Defines the messages between the extension and its webviews.

import type { Graph, Position, Range, Side, Timeline } from "../protocol";

/** The webview shows this text when there is nothing to draw. */
export interface EmptyMessage {
  kind: "empty";
  text: string;
}

export type ToTimeline =
  | { kind: "show"; timeline: Timeline; pipeline: string; hideQuiet: boolean; note: string | null }
  | EmptyMessage
  | { kind: "select"; run: number | null };

export type FromTimeline =
  | { kind: "select" | "open"; run: number }
  | { kind: "pickFunction" | "pickPipeline" | "toggleQuiet" };

/** The graph shows the function as written, or before or after the selected step. */
export type Stage = "written" | Side;

export type ToGraph =
  | { kind: "show"; graph: Graph }
  | EmptyMessage
  | { kind: "stage"; stage: Stage; step: string | null }
  | { kind: "cursor"; position: Position };

export type FromGraph =
  { kind: "reveal"; range: Range; takeFocus: boolean } | { kind: "stage"; stage: Stage };
