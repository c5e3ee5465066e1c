// Writes the timeline's captions and row headings.

import { html } from "../dom.js";
import { count, duration, shorten } from "../../src/format.js";

/** @import { Column, Row, Timeline } from "../../src/protocol" */

/** @param {Column} column */
export function describeRun({ pass, unit, adaptor, skipped, changed, fault, growth, nanos }) {
  const size =
    growth === 0 ? "" : ` (${growth < 0 ? "−" : "+"}${count(Math.abs(growth), "instruction")})`;
  const effect = changed ? `changed the IR${size}` : "changed nothing";
  const facts = skipped ? "skipped" : adaptor ? "adaptor" : `${effect}, ${duration(nanos)}`;
  return `${pass} on ${unit}: ${fault ? "has a finding, " : ""}${facts}`;
}

/** @param {Row} row @param {number} column */
export function describeCell({ analysis, cells }, column) {
  const cell = cells.findLast((it) => it.column <= column);
  if (cell?.column !== column) {
    const state = { cached: "preserved", stale: "still stale", absent: "not cached" };
    return `${analysis}: ${state[cell?.after ?? "absent"]}`;
  }
  const details = cell.events.map(({ kind, detail }) => (detail ? `${kind} (${detail})` : kind));
  const rest = details.length > 4 ? [`and ${count(details.length - 4, "more event")}`] : [];
  return `${analysis}: ${[...details.slice(0, 4), ...rest].join(", ")}`;
}

/** @param {Timeline} timeline */
export function describeTotals({ rows }) {
  const sum = (/** @type {(row: Row) => number} */ of) => rows.reduce((all, it) => all + of(it), 0);
  const computed = sum((it) => it.computed);
  const total = `${count(computed, "analysis result")} computed in ${duration(sum((it) => it.nanos))}`;
  const again = sum((it) => it.recomputed);
  const time = duration(sum((it) => it.recomputedNanos));
  return again === 0 ? `${total}, none recomputed` : `${total}, ${again} recomputed in ${time}`;
}

/**
 * Builds each row's heading. The bar under a time compares it with those of the other rows.
 * @param {Row[]} rows
 */
export function rowHeadings(rows) {
  const most = Math.max(1, ...rows.map((it) => it.recomputedNanos));
  return rows.map((row, index) => {
    const { analysis, level, computed, nanos, recomputed, recomputedNanos } = row;
    const cost = html("span", { class: "cost" }, recomputed ? duration(recomputedNanos) : "");
    cost.style.setProperty("--share", `${(100 * recomputedNanos) / most}%`);
    const startsLevel = level !== (rows[index - 1]?.level ?? "function");
    const levelName = level === "machine_function" ? "machine" : level;
    return html(
      "div",
      {
        class: startsLevel ? "analysis starts-level" : "analysis",
        title: `${analysis} (${levelName}): computed ${count(computed, "time")} in ${duration(nanos)}`,
      },
      html("span", { class: "label" }, shorten(analysis, 26)),
      html("span", { class: "level" }, level === "function" ? "" : levelName),
      html("span", { class: "times" }, recomputed ? `${recomputed}×` : ""),
      cost,
    );
  });
}
