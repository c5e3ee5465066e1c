// Draws the page of `passlens trace --format html`: a timeline, and the selected run's diff.

import { describeRun } from "./captions.js";
import { button, html } from "../dom.js";
import { TimelineChart } from "./chart.js";

/** @import { Timeline } from "../../src/protocol" */
/**
 * @typedef {object} TraceData
 * @property {string} file
 * @property {string} pipeline
 * @property {string[]} notes These list the findings, and what the page leaves out.
 * @property {Timeline[]} timelines
 * @property {Record<number, string | undefined>} diffs These are unified diffs, indexed by run.
 */

/** @type {unknown} */
const data = JSON.parse(document.getElementById("report")?.textContent ?? "");
const trace = /** @type {TraceData} */ (data);

const chart = new TimelineChart(showRun);
const options = trace.timelines.map((it) => html("option", {}, it.function ?? "module"));
const functions = html("select", { "aria-label": "Function" }, ...options);
const heading = html("h2");
const diff = html("pre", { class: "diff", tabindex: 0, "aria-label": "Diff" });
let current = -1;

function columns() {
  return trace.timelines[functions.selectedIndex]?.columns ?? [];
}

function showFunction() {
  const timeline = trace.timelines[functions.selectedIndex];
  if (timeline) {
    chart.show(timeline);
  }
  const first = columns().find((it) => it.fault) ?? columns().find((it) => it.changed);
  showRun(first?.run ?? -1);
}

/** @param {number} run */
function showRun(run) {
  const column = columns().find((it) => it.run === run);
  const absent = column?.changed ? "This diff was left out to keep the page small." : "";
  const lines = (trace.diffs[run] ?? absent).split("\n");
  /** @type {Record<string, string>} */
  const kinds = { "+": "added", "-": "removed", "@": "hunk" };
  current = run;
  chart.select(run);
  heading.textContent = column ? describeRun(column) : "No pass changed the IR.";
  diff.replaceChildren();
  for (const line of lines) {
    diff.append(html("div", { class: kinds[line.charAt(0)] ?? "" }, line));
  }
}

/** @param {boolean} backwards */
function step(backwards) {
  const runs = columns().flatMap((it) => (it.changed || it.fault ? [it.run] : []));
  const run = backwards ? runs.findLast((it) => it < current) : runs.find((it) => it > current);
  showRun(run ?? current);
}

chart.controls.append(functions);
document.title = `passlens: ${trace.file}`;
document.body.append(
  html(
    "header",
    {},
    html("h1", {}, trace.file),
    html("code", {}, trace.pipeline),
    html("ul", {}, ...trace.notes.map((note) => html("li", {}, note))),
  ),
  chart.element,
  html(
    "div",
    { class: "toolbar" },
    button("← Previous change", "Previous change ([)", () => step(true)),
    button("Next change →", "Next change (])", () => step(false)),
    heading,
  ),
  diff,
);
functions.addEventListener("change", showFunction);
document.addEventListener("keydown", ({ key }) => "[]".includes(key) && step(key === "["));
showFunction();
