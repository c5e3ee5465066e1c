// The timeline's webview: the chart that the HTML trace has too, with pickers above it.

import { button, html } from "../../server/passlens/src/cli/html/elements";
import "../../server/passlens/src/cli/html/theme.css";
import { TimelineChart } from "../../server/passlens/src/cli/html/timeline";
import "../../server/passlens/src/cli/html/timeline.css";
import type { FromTimeline, ToTimeline } from "../src/messages";
import { connect } from "./host";
import "./timeline.css";

const send: (message: FromTimeline) => void = connect(receive);
const chart = new TimelineChart((run, open) => send({ kind: open ? "open" : "select", run }));
const functionPicker = button("", "Choose the function", () => send({ kind: "pickFunction" }));
const pipelinePicker = button("", "Choose the pipeline", () => send({ kind: "pickPipeline" }));
const quiet = button(
  "Hide quiet passes",
  "Hide passes that neither change the IR nor touch an analysis",
  () => send({ kind: "toggleQuiet" }),
);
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
    empty.textContent = message.reason;
    return;
  }
  functionPicker.textContent = message.timeline.function ?? "module";
  pipelinePicker.textContent = message.pipeline;
  quiet.ariaPressed = String(message.hideQuiet);
  note.textContent = message.note;
  chart.show(message.timeline);
  takeKeys();
}

/** The page may get the keyboard before or after it has a chart to give it to. */
function takeKeys(): void {
  if (document.hasFocus() && document.activeElement === document.body) {
    chart.focus();
  }
}

functionPicker.className = pipelinePicker.className = "picker";
chart.controls.append(pipelinePicker, functionPicker, quiet, note);
chart.element.hidden = true;
document.body.append(chart.element, empty);
window.addEventListener("focus", takeKeys);
