// Shows the control-flow graph in a webview, and handles its toolbar, clicks and keys.

import { button, html } from "../dom";
import "../theme.css";
import type { FromGraph, Stage, ToGraph } from "../../src/views/webviewMessages";
import type { Graph, Position } from "../../src/protocol";
import { Canvas } from "./canvas";
import { Drawing, type GraphOptions } from "./drawing";
import "./panel.css";
import { claimFocus, connect, savedOption, saveOption } from "../extensionApi";
import { LayoutWorker } from "./layout";

/** By default, a function with more blocks than this shows only their names. */
const MAX_DETAILED_BLOCKS = 40;

const send: (message: FromGraph) => void = connect(receive);
const layoutWorker = new LayoutWorker();
const canvas = new Canvas();
const empty = html("p", { class: "empty" });
const stages = {
  written: stageButton("written", "As written", "The function in the editor"),
  before: stageButton("before", "Before", "Before the selected pass run"),
  after: stageButton("after", "After", "After the selected pass run"),
};
const toggles = {
  instructions: toggleButton("instructions", "Instructions", "Show the instructions of each block"),
  dominators: toggleButton(
    "dominators",
    "Dominator tree",
    "Link each block to its immediate dominator",
  ),
};

let graph: Graph | undefined;
let drawn: Drawing | undefined;
let cursor: Position | undefined;

function receive(message: ToGraph): void {
  if (message.kind === "stage") {
    Object.entries(stages).forEach(
      ([stage, it]) => (it.ariaPressed = String(stage === message.stage)),
    );
    stages.before.disabled = stages.after.disabled = message.step === null;
    stages.after.textContent = message.step === null ? "After" : `After ${message.step}`;
  } else if (message.kind === "cursor") {
    cursor = message.position;
    markCursor();
  } else if (message.kind === "empty") {
    graph = undefined;
    showMessage(message.text);
  } else if (JSON.stringify(message.graph) !== JSON.stringify(graph)) {
    graph = message.graph;
    cursor = undefined;
    redraw();
  }
}

function showMessage(text: string | undefined): void {
  canvas.element.hidden = text !== undefined;
  empty.hidden = text === undefined;
  empty.textContent = text ?? "";
}

function redraw(): void {
  if (graph) {
    draw(graph).catch((error: unknown) =>
      showMessage(`The graph could not be laid out. ${String(error)}`),
    );
  }
}

async function draw(shown: Graph): Promise<void> {
  const options = {
    instructions: savedOption("instructions") ?? shown.blocks.length <= MAX_DETAILED_BLOCKS,
    dominators: savedOption("dominators") ?? false,
  };
  toggles.instructions.ariaPressed = String(options.instructions);
  toggles.dominators.ariaPressed = String(options.dominators);
  const isSame = shown.function === drawn?.graph.function;
  if (!isSame) {
    showMessage(`Laying out ${shown.label}…`);
  }
  const drawing = new Drawing(shown, options);
  const layout = await layoutWorker.place(shown, drawing.sizes, drawing.links);
  if (layout && shown === graph) {
    drawn = drawing;
    showMessage(undefined);
    canvas.show(drawing.draw(layout), layout, isSame);
    if (!isSame) {
      const start = canvas.picture.querySelector(".marked") ?? blockElement(0);
      start?.scrollIntoView({ block: "center", inline: "center" });
    }
    markCursor();
    focusBlock();
  }
}

function focusBlock(): void {
  const block = canvas.picture.querySelector<SVGElement>(".block.current") ?? blockElement(0);
  claimFocus(() => block?.focus({ preventScroll: true }));
}

function blockElement(index: number): SVGElement | null {
  return canvas.picture.querySelector(`[data-block="${index}"]`);
}

function markCursor(): void {
  canvas.picture.querySelectorAll(".current").forEach((it) => it.classList.remove("current"));
  const line = cursor?.line ?? -1;
  const isThere = ({ range }: Pick<Graph, "range">) =>
    range.start.line <= line && line <= range.end.line;
  const blocks = drawn?.graph.blocks ?? [];
  const index = blocks.findIndex(isThere);
  const element = blockElement(index);
  const row = element?.querySelector(
    `[data-line="${blocks[index]?.lines.findIndex(isThere) ?? -1}"]`,
  );
  element?.classList.add("current");
  row?.classList.add("current");
  (row ?? element)?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function indexAt(target: EventTarget | null, name: "block" | "line"): number {
  const element = target instanceof Element ? target.closest<SVGElement>(`[data-${name}]`) : null;
  return Number(element?.dataset[name] ?? -1);
}

function reveal(target: EventTarget | null, takeFocus: boolean): void {
  const block = drawn?.graph.blocks[indexAt(target, "block")];
  if (block) {
    const { start } = block.range;
    const range = block.lines[indexAt(target, "line")]?.range ?? { start, end: start };
    cursor = range.start;
    markCursor();
    send({ kind: "reveal", range, takeFocus });
  }
}

/** Down and up follow edges. Left and right go through the blocks in the order of the text. */
function neighbour(block: number, key: string): number | undefined {
  const links = drawn?.links.filter((it) => !it.back) ?? [];
  return {
    ArrowDown: links.find((it) => it.from === block)?.to,
    ArrowUp: links.find((it) => it.to === block)?.from,
    ArrowLeft: block - 1,
    ArrowRight: block + 1,
  }[key];
}

function onKey(event: KeyboardEvent): void {
  if (event.altKey || event.ctrlKey || event.metaKey) {
    return;
  }
  const next = blockElement(neighbour(indexAt(event.target, "block"), event.key) ?? -1);
  const act = {
    Enter: () => reveal(event.target, true),
    " ": () => reveal(event.target, false),
    "+": () => canvas.zoom(1.25),
    "-": () => canvas.zoom(0.8),
    "0": () => canvas.fit(),
  }[event.key];
  if (next ?? act) {
    event.preventDefault();
    next?.focus();
    act?.();
  }
}

function stageButton(stage: Stage, label: string, title: string): HTMLButtonElement {
  return button(label, title, () => send({ kind: "stage", stage }));
}

function toggleButton(name: keyof GraphOptions, label: string, title: string): HTMLButtonElement {
  const element = button(label, title, () => {
    saveOption(name, element.ariaPressed !== "true");
    redraw();
  });
  return element;
}

const cluster = (label: string, ...buttons: HTMLElement[]) =>
  html("div", { class: "cluster", role: "group", "aria-label": label }, ...buttons);
const zoom = [
  button("−", "Zoom out (-)", () => canvas.zoom(0.8)),
  button("Fit", "Fit the window (0)", () => canvas.fit()),
  button("+", "Zoom in (+)", () => canvas.zoom(1.25)),
];
const toolbar = html(
  "div",
  { class: "toolbar" },
  cluster("Stage", ...Object.values(stages)),
  cluster("Show", ...Object.values(toggles)),
  cluster("Zoom", ...zoom),
);
canvas.picture.addEventListener("click", (event) => reveal(event.target, event.detail > 1));
canvas.picture.addEventListener("keydown", onKey);
document.body.append(toolbar, canvas.element, empty);
window.addEventListener("focus", focusBlock);
