// Draws the timeline's marks and legend. The marks differ in shape, so none depends on colour.

import { html, svg } from "../dom.js";

/** @import { RowEvent } from "../../src/protocol" */

/** @type {Record<RowEvent["kind"] | "preserved", { path: string, meaning: string }>} */
const GLYPHS = {
  computed: {
    path: "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
    meaning: "Computed for the first time",
  },
  recomputed: {
    path: "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    meaning: "Recomputed after it was invalidated or freed",
  },
  wasted: {
    path: "M0-5.5 5.5 0 0 5.5-5.5 0z",
    meaning: "Recomputed, although the IR that it depends on had not changed",
  },
  preserved: { path: "M0-4.5v9", meaning: "Stayed cached across a pass that changed the IR" },
  invalidated: {
    path: "M-3.5-3.5 3.5 3.5M3.5-3.5-3.5 3.5",
    meaning: "Invalidated, and removed from the cache",
  },
  freed: {
    path: "M-3-3h6v6h-6z",
    meaning: "Freed by the legacy pass manager after its last user",
  },
  stale: {
    path: "M0-6.5 6.5 5h-13z",
    meaning: "Still cached, although it no longer matches the IR",
  },
};

/** @param {keyof typeof GLYPHS} kind @param {number} x @param {number} y */
export function glyph(kind, x, y) {
  const transform = `translate(${x} ${y})`;
  return svg("path", { class: `glyph ${kind}`, d: GLYPHS[kind].path, transform });
}

/**
 * Draws the bar that spans the time for which an analysis is cached.
 * @param {"cached" | "stale"} state
 * @param {number} x1
 * @param {number} x2
 * @param {number} y
 */
export function cacheBar(state, x1, x2, y) {
  return svg("path", { class: `life ${state}`, d: `M${x1} ${y}H${x2}` });
}

export function legend() {
  const kinds = /** @type {(keyof typeof GLYPHS)[]} */ (Object.keys(GLYPHS));
  const entries = kinds.map((kind) => {
    const line = kind === "preserved" ? [cacheBar("cached", 1, 15, 8)] : [];
    const sample = svg("svg", { width: 16, height: 16 }, ...line, glyph(kind, 8, 8));
    return html("li", { title: GLYPHS[kind].meaning }, sample, kind);
  });
  return html("ul", { class: "legend", "aria-label": "Legend" }, ...entries);
}
