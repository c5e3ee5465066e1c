// Zooms and pans the picture of a graph.

import { html, svg } from "../dom";
import type { Size } from "./layout";

const MARGIN = 12;
/** A new graph is never scaled below this, so that its text is legible. */
const MIN_INITIAL_SCALE = 0.7;

export class Canvas {
  readonly picture = svg("svg", { role: "group", "aria-label": "Blocks" });
  readonly element = html("div", { class: "canvas" }, this.picture);
  private size: Size = { width: 1, height: 1 };
  private userScale?: number;

  constructor() {
    const { element } = this;
    new ResizeObserver(() => this.resize()).observe(element, { box: "border-box" });
    element.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
      if (buttons === 1) {
        element.scrollBy(-movementX, -movementY);
      }
    });
    element.addEventListener("wheel", (event) => {
      if (event.ctrlKey || event.metaKey) {
        event.preventDefault();
        this.zoom(Math.exp(-event.deltaY / 400));
      }
    });
  }

  /** A new picture of the same function keeps the zoom and the scroll position. */
  show(parts: SVGElement[], { width, height }: Size, isSameFunction: boolean): void {
    this.size = { width: width + 2 * MARGIN, height: height + 2 * MARGIN };
    this.picture.setAttribute(
      "viewBox",
      [-MARGIN, -MARGIN, this.size.width, this.size.height].join(" "),
    );
    this.picture.replaceChildren(...parts);
    this.userScale = isSameFunction ? this.userScale : undefined;
    this.resize();
  }

  zoom(factor: number): void {
    const { element, scale } = this;
    const [x, y] = [element.clientWidth / 2, element.clientHeight / 2];
    const [left, top] = [element.scrollLeft + x, element.scrollTop + y];
    this.userScale = Math.max(0.02, Math.min(4, scale * factor));
    this.resize();
    element.scrollTo((left * this.userScale) / scale - x, (top * this.userScale) / scale - y);
  }

  fit(): void {
    this.zoom(this.scaleToFit / this.scale);
  }

  private get scaleToFit(): number {
    const { offsetWidth, offsetHeight } = this.element;
    return Math.min(
      1.15,
      (offsetWidth - 2) / this.size.width,
      (offsetHeight - 2) / this.size.height,
    );
  }

  private get scale(): number {
    return this.userScale ?? Math.max(MIN_INITIAL_SCALE, this.scaleToFit);
  }

  private resize(): void {
    this.picture.setAttribute("width", String(this.size.width * this.scale));
    this.picture.setAttribute("height", String(this.size.height * this.scale));
  }
}
