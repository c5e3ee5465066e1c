// Asks Graphviz where blocks and edges go. It gets only sizes and numbers, never names from the IR.

import type { Graph as Dot } from "@viz-js/viz";
import type { Graph } from "../../src/protocol";

export interface Size {
  width: number;
  height: number;
}

export type Point = [x: number, y: number];
export type Box = Size & { x: number; y: number };

export interface Link {
  from: number;
  to: number;
  label: string | null;
  back: boolean;
}

export interface Route {
  /** The first point is the start, and each Bézier curve adds three more. */
  points: Point[];
  tip: Point;
  label?: Point;
}

/** These lists are parallel to the graph's blocks, groups and links. */
export interface Layout extends Size {
  blocks: (Box | undefined)[];
  groups: (Box | undefined)[];
  routes: (Route | undefined)[];
}

interface GraphvizOutput {
  bb: string;
  objects?: { name: string; bb?: string; pos?: string }[];
  edges?: { id: string; pos?: string; lp?: string }[];
}

/** Above this many blocks, speed matters more than straight edges. */
const MAX_PRECISE_BLOCKS = 150;
const POINTS_PER_INCH = 72;

export class LayoutWorker {
  private readonly script = fetch(`${document.body.dataset.base ?? ""}/graphviz.js`)
    .then((response) => response.blob())
    .then((blob) => URL.createObjectURL(blob));
  private worker?: Worker;
  private abandon?: () => void;

  /** Returns undefined if a later call supersedes this one. */
  async place(graph: Graph, sizes: Size[], links: Link[]): Promise<Layout | undefined> {
    const script = await this.script;
    this.abandon?.();
    const worker = (this.worker ??= new Worker(script));
    const answer = await new Promise<string | Error | undefined>((resolve) => {
      this.abandon = () => {
        worker.terminate();
        this.worker = this.abandon = undefined;
        resolve(undefined);
      };
      worker.onerror = ({ message }) => resolve(new Error(message));
      worker.onmessage = ({ data }: MessageEvent<string | Error>) => resolve(data);
      worker.postMessage(toDot(graph, sizes, links));
    });
    if (answer instanceof Error) {
      this.abandon?.();
      throw answer;
    }
    if (answer === undefined) {
      return undefined;
    }
    this.abandon = undefined;
    return fromDot(JSON.parse(answer) as GraphvizOutput, graph, sizes, links);
  }
}

function toDot({ blocks, groups }: Graph, sizes: Size[], links: Link[]): Dot {
  const placeholder = (label: string) => "n".repeat(label.length);
  const inside = (group: number | null): Pick<Dot, "nodes" | "subgraphs"> => ({
    nodes: sizes.flatMap(({ width, height }, index) => {
      const attributes = { width: width / POINTS_PER_INCH, height: height / POINTS_PER_INCH };
      return blocks[index]?.group === group ? [{ name: `b${index}`, attributes }] : [];
    }),
    subgraphs: groups.flatMap(({ parent, label }, index) => {
      const graphAttributes = { label: placeholder(label), labeljust: "l", margin: 12 };
      return parent === group
        ? [{ name: `cluster${index}`, graphAttributes, ...inside(index) }]
        : [];
    }),
  });
  const font = { fontname: "Courier", fontsize: 11 };
  const fastLayout: Dot["graphAttributes"] =
    blocks.length > MAX_PRECISE_BLOCKS
      ? { nslimit: 1, nslimit1: 1, mclimit: 0.1, splines: "line" }
      : {};
  return {
    graphAttributes: { ranksep: 0.3, nodesep: 0.35, ...font, ...fastLayout },
    nodeAttributes: { shape: "box", fixedsize: true, label: "" },
    edgeAttributes: { arrowsize: 0.7, ...font },
    ...inside(null),
    edges: links.map(({ from, to, label, back }, id) => ({
      // Reversing a back edge keeps the loop's header at the top.
      tail: `b${back ? to : from}`,
      head: `b${back ? from : to}`,
      attributes: {
        id,
        label: label === null ? "" : placeholder(` ${label}`),
        dir: back ? "back" : "forward",
        weight: back ? 1 : 4,
      },
    })),
  };
}

function fromDot(output: GraphvizOutput, graph: Graph, sizes: Size[], links: Link[]): Layout {
  const objects = new Map(output.objects?.map((it) => [it.name, it]));
  const edges = new Map(output.edges?.map((it) => [Number(it.id), it]));
  return {
    ...toBox(output.bb),
    blocks: sizes.map((size, index) => {
      const [x, y] = toPoint(objects.get(`b${index}`)?.pos ?? "");
      return { x: x - size.width / 2, y: y - size.height / 2, ...size };
    }),
    groups: graph.groups.map((_, index) => {
      const corners = objects.get(`cluster${index}`)?.bb;
      return corners === undefined ? undefined : toBox(corners);
    }),
    routes: links.map(({ back }, index) => {
      const edge = edges.get(index);
      // The first word is the arrow's tip, after `s,` or `e,`.
      const [tip, ...points] = edge?.pos?.slice(2).split(" ").map(toPoint) ?? [];
      const label = edge?.lp === undefined ? undefined : toPoint(edge.lp);
      return tip && { tip, points: back ? points.reverse() : points, label };
    }),
  };
}

function toPoint(text: string): Point {
  const [x = 0, y = 0] = text.split(",").map(Number);
  return [x, y];
}

function toBox(corners: string): Box {
  const [x1 = 0, y1 = 0, x2 = 0, y2 = 0] = corners.split(",").map(Number);
  return { x: x1, y: Math.min(y1, y2), width: x2 - x1, height: Math.abs(y2 - y1) };
}
