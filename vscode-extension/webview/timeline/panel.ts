// Shows the timeline chart in VS Code's panel, with pickers for the pipeline and the function.

import { button, html } from "../dom";
import "../theme.css";
import { TimelineChart } from "./chart";
import "./chart.css";
import type { FromTimeline, ToTimeline } from "../../src/views/webviewMessages";
import { claimFocus, connect } from "../extensionApi";
import "./panel.css";

const send: (message: FromTimeline) => void = connect(receive);
const chart = new TimelineChart((run, open) => send({ kind: open ? "open" : "select", run }));
const functionPicker = button("", "Choose the function", () => send({ kind: "pickFunction" }));
const pipelinePicker = button("", "Choose the pipeline", () => send({ kind: "pickPipeline" }));
const quiet = button(
  "Hide no-op runs",
  "Hide pass runs that do not change the IR, and compute or invalidate no analysis",
  () => send({ kind: "toggleQuiet" }),
);
const focusChart = () => claimFocus(() => chart.focus());
const note = html("span", { class: "note" });
const empty = html("p", { class: "empty" });

function receive(message: ToTimeline): void {
  if (message.kind === "select") {
    chart.select(message.run);
    return;
  }
  chart.element.hidden = message.kind === "empty";
  empty.hidden = !chart.element.hidden;
  if (message.kind === "empty") {
    empty.textContent = message.text;
    return;
  }
  functionPicker.textContent = message.timeline.label ?? "module";
  pipelinePicker.textContent = message.pipeline;
  quiet.ariaPressed = String(message.hideQuiet);
  note.textContent = message.note;
  chart.show(message.timeline);
  focusChart();
}

functionPicker.className = pipelinePicker.className = "picker";
chart.controls.append(pipelinePicker, functionPicker, quiet, note);
chart.element.hidden = true;
document.body.append(chart.element, empty);
window.addEventListener("focus", focusChart);
