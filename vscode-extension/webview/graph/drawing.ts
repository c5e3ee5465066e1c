// Measures the blocks of a control-flow graph, and draws the graph as SVG.

import { classes, svg } from "../dom";
import { count, shorten } from "../../src/format";
import type { Graph, GraphBlock, GraphGroup, Line } from "../../src/protocol";
import type { Box, Layout, Link, Route, Size } from "./layout";

export interface GraphOptions {
  instructions: boolean;
  dominators: boolean;
}

/** A row of a block shows an instruction, or the number of instructions that are left out. */
type BlockRow = Line | number;

const TITLE_HEIGHT = 22;
const LINE_HEIGHT = 16;
const PADDING = 8;
const MAX_CHARACTERS = 58;
const MAX_LINES = 14;

export class Drawing {
  readonly sizes: Size[];
  readonly links: Link[];
  private readonly entries: BlockRow[][];

  constructor(
    readonly graph: Graph,
    private readonly options: GraphOptions,
  ) {
    const measure = textMeasurer();
    this.entries = graph.blocks.map((block) => entriesOf(block, options));
    this.sizes = graph.blocks.map((block, index) => {
      const texts = (this.entries[index] ?? []).map((it) => textOf(it) + noteOf(it));
      const width = Math.max(...[titleOf(block), ...texts].map(measure)) + 2 * PADDING + 2;
      return {
        width,
        height: TITLE_HEIGHT + (texts.length > 0 ? texts.length * LINE_HEIGHT + PADDING : 0),
      };
    });
    this.links = graph.blocks.flatMap(({ successors, dominator }, index): Link[] => {
      if (options.dominators) {
        return dominator === null ? [] : [{ from: dominator, to: index, label: null, back: false }];
      }
      return successors.map(({ block, label, back }) => {
        return { from: index, to: block, label: label && shorten(label, 18), back };
      });
    });
  }

  /** Blocks carry `data-block`, and their lines `data-line`. */
  draw({ blocks, groups, routes }: Layout): SVGElement[] {
    const placed = <T, At>(items: T[], places: (At | undefined)[], draw: Draw<T, At>) =>
      items.flatMap((item, index) => (places[index] ? [draw(item, places[index], index)] : []));
    return [
      ...placed(this.graph.groups, groups, drawGroup),
      ...placed(this.links, routes, (link, route) => this.drawLink(link, route)),
      ...placed(this.graph.blocks, blocks, (...args) => this.drawBlock(...args)),
    ];
  }

  private drawBlock(block: GraphBlock, { x, y, width, height }: Box, index: number): SVGElement {
    const lines = (this.entries[index] ?? []).map((entry, row) => {
      const top = TITLE_HEIGHT + PADDING / 2 + row * LINE_HEIGHT;
      const text = svg("text", { x: PADDING, y: top + 12 }, ...coloured(textOf(entry)));
      if (typeof entry === "number") {
        return svg("g", { class: "omitted" }, text);
      }
      text.append(svg("tspan", { class: "mark" }, noteOf(entry)));
      return svg(
        "g",
        {
          class: classes({ line: true, marked: entry.mark !== null }),
          "data-line": block.lines.indexOf(entry),
        },
        svg("title", {}, entry.text),
        svg("rect", { x: 1, y: top, width: width - 2, height: LINE_HEIGHT }),
        text,
      );
    });
    const next = block.successors.map((it) => this.graph.blocks[it.block]?.name).join(", ");
    return svg(
      "g",
      {
        class: classes({ block: true, unreachable: !block.reachable, marked: block.mark !== null }),
        transform: `translate(${x} ${y})`,
        "data-block": index,
        tabindex: index === 0 ? 0 : -1,
        role: "button",
        "aria-label": `${titleOf(block)}, ${next ? `goes to ${next}` : "leaves the function"}`,
      },
      svg("rect", { class: "fill", width, height, rx: 5 }),
      svg("rect", { class: "bar", width, height: TITLE_HEIGHT, rx: 5 }),
      svg("text", { class: "title", x: PADDING, y: 15 }, titleOf(block)),
      ...lines,
      svg("rect", { class: "frame", width, height, rx: 5 }),
    );
  }

  private drawLink({ label, back }: Link, { points, tip, label: at }: Route): SVGElement {
    const [x, y] = points.at(-1) ?? tip;
    const angle = (Math.atan2(tip[1] - y, tip[0] - x) * 180) / Math.PI;
    const transform = `translate(${tip.join(" ")}) rotate(${angle})`;
    return svg(
      "g",
      { class: classes({ edge: true, back, dominates: this.options.dominators }) },
      svg("path", { class: "wire", d: `M${points[0]?.join() ?? ""}C${points.slice(1).join(" ")}` }),
      svg("path", { class: "arrow", d: "M0 0-8.5-3.5v7z", transform }),
      ...(label && at ? [svg("text", { x: at[0], y: at[1] + 4 }, label)] : []),
    );
  }
}

type Draw<T, At> = (item: T, at: At, index: number) => SVGElement;

function drawGroup({ kind, label }: GraphGroup, box: Box): SVGElement {
  const title = svg("text", { x: box.x + 10, y: box.y + 16 }, label);
  return svg("g", { class: `group ${kind}` }, svg("rect", { ...box, rx: 9 }), title);
}

/** A long block shows only its first, last and marked instructions. */
function entriesOf({ lines }: GraphBlock, { instructions }: GraphOptions): BlockRow[] {
  if (!instructions) {
    return lines.filter((line) => line.mark !== null);
  }
  const entries: BlockRow[] = [];
  for (const [index, line] of lines.entries()) {
    const isInner = index >= MAX_LINES - 5 && index < lines.length - 3;
    const last = entries.at(-1);
    if (lines.length <= MAX_LINES || !isInner || line.mark !== null) {
      entries.push(line);
    } else if (typeof last === "number") {
      entries[entries.length - 1] = last + 1;
    } else {
      entries.push(1);
    }
  }
  return entries;
}

function titleOf({ name, mark, reachable }: GraphBlock): string {
  return (
    shorten(name, MAX_CHARACTERS) + (reachable ? "" : " (unreachable)") + (mark ? ` ◂ ${mark}` : "")
  );
}

function textOf(entry: BlockRow): string {
  return typeof entry === "number"
    ? `⋮ ${count(entry, "more line")}`
    : shorten(entry.text, MAX_CHARACTERS);
}

function noteOf(entry: BlockRow): string {
  return typeof entry !== "number" && entry.mark ? ` ◂ ${shorten(entry.mark, 40)}` : "";
}

function coloured(text: string): (SVGElement | string)[] {
  const parts = text.split(/([%@](?:"[^"]*"?|[-\w$.]+))/);
  return parts.map((part, index) => (index % 2 ? svg("tspan", { class: "value" }, part) : part));
}

function textMeasurer(): (text: string) => number {
  const canvas = document.createElement("canvas").getContext("2d");
  if (!canvas) {
    throw new Error("This window cannot measure text.");
  }
  canvas.font = `600 11px ${getComputedStyle(document.body).getPropertyValue("--mono")}`;
  return (text) => Math.ceil(canvas.measureText(text).width);
}
