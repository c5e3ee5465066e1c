// Implements the analysis timeline: a scrolling chart with a column for each pass run and a row for
// each analysis. VS Code's panel and the HTML trace both show it.

import { describeCell, describeRun, describeTotals, rowHeadings } from "./captions.js";
import { html, svg } from "../dom.js";
import { legend } from "./glyphs.js";
import { Plot, ROW_HEIGHT } from "./plot.js";

/** @import { Timeline } from "../../src/protocol" */
/** @typedef {{ column: number, row: number }} CellIndex Row -1 is the header. */

/** This many columns are drawn beyond each edge, for slanted names and smooth scrolling. */
const MARGIN = 12;

export class TimelineChart {
  /** @type {Plot | undefined} */
  #plot;
  /** @type {number | null} */
  #selected = null;
  /** @type {CellIndex} */
  #cursor = { column: 0, row: 0 };
  /** @type {CellIndex | undefined} The caption describes this cell, or else shows the totals. */
  #described;

  /** The page that shows the chart puts its pickers here. */
  controls = html("div", { class: "controls" });
  #corner = html(
    "div",
    { class: "corner" },
    this.controls,
    html("div", { class: "titles" }, html("span", {}, "Analysis"), html("span", {}, "Recomputed")),
  );

  #head = svg("svg", { class: "head" });
  #headings = html("div", { class: "headings" });
  #body = svg("svg", { class: "body" });
  #ring = svg("rect", { class: "ring", rx: 4 });
  #caption = html("p", { class: "caption", "aria-live": "polite" });
  #scroller = html(
    "div",
    {
      class: "scroller",
      tabindex: 0,
      role: "application",
      "aria-label": "Analysis timeline. Arrows move, Space selects a pass, Enter shows its diff.",
    },
    html("div", { class: "sheet" }, this.#corner, this.#head, this.#headings, this.#body),
  );

  element = html(
    "div",
    { class: "timeline" },
    this.#scroller,
    html("footer", {}, this.#caption, legend()),
  );

  /** @param {(run: number, open: boolean) => void} onChoose `open` asks for the run's diff. */
  constructor(onChoose) {
    const choose = (/** @type {boolean} */ open) => {
      const column = this.#plot?.timeline.columns[this.#cursor.column];
      if (column) {
        onChoose(column.run, open);
      }
    };
    for (const part of [this.#head, this.#body]) {
      part.addEventListener("mousemove", (event) => this.#describe(this.#indexAt(part, event)));
      part.addEventListener("mouseleave", () => this.#describe(undefined));
      // No `click` event fires if the chart is redrawn while the button is down.
      part.addEventListener("mousedown", (event) => {
        const at = this.#indexAt(part, event);
        if (at && event.button === 0) {
          this.#moveTo(at);
          choose(event.detail > 1);
        }
      });
    }
    this.#scroller.addEventListener("keydown", (event) => {
      const at = this.#indexAfterKey(event.key);
      if (event.target !== this.#scroller || event.altKey || event.ctrlKey || event.metaKey) {
        return;
      } else if (at) {
        this.#moveTo(at);
      } else if (event.key === "Enter" || event.key === " ") {
        choose(event.key === "Enter");
      } else {
        return;
      }
      event.preventDefault();
    });
    this.#scroller.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#plot && this.show(this.#plot.timeline)).observe(this.element);
  }

  /** @param {Timeline} timeline */
  show(timeline) {
    const isSame = timeline.function === this.#plot?.timeline.function;
    this.#headings.replaceChildren(...rowHeadings(timeline.rows));
    const plot = new Plot(timeline, this.#scroller.clientWidth - this.#headings.offsetWidth);
    this.#plot = plot;
    this.#head.setAttribute("width", String(plot.width));
    this.#head.setAttribute("height", String(plot.headHeight));
    this.#body.setAttribute("width", String(plot.width));
    this.#body.setAttribute("height", String(plot.bodyHeight));
    this.#cursor = this.#clamp(this.#cursor);
    this.#draw();
    this.#describe(isSame ? this.#described : undefined);
  }

  /** @param {number | null} run */
  select(run) {
    const columns = this.#plot?.timeline.columns ?? [];
    const column = columns.findIndex((it) => it.run === run);
    const isNew = run !== this.#selected && columns[this.#cursor.column]?.run !== run;
    this.#selected = column < 0 ? null : run;
    if (isNew && column >= 0) {
      this.#moveTo({ ...this.#cursor, column });
    }
    this.#draw();
  }

  focus() {
    this.#scroller.focus();
  }

  #draw() {
    const plot = this.#plot;
    if (!plot) {
      return;
    }
    const { scrollLeft, clientWidth } = this.#scroller;
    const visible = {
      first: Math.max(0, Math.floor(scrollLeft / plot.columnWidth) - MARGIN),
      last: Math.ceil((scrollLeft + clientWidth) / plot.columnWidth) + MARGIN,
    };
    const { column, row } = this.#cursor;
    const [width, height] = [plot.columnWidth, ROW_HEIGHT];
    const box = {
      x: column * width + 1,
      y: row * height + 1,
      width: width - 2,
      height: height - 2,
    };
    Object.entries(box).forEach(([name, value]) => this.#ring.setAttribute(name, String(value)));
    this.#head.replaceChildren(...plot.head(visible, this.#selected));
    this.#body.replaceChildren(...plot.body(visible, this.#selected), this.#ring);
  }

  /** @param {CellIndex} at */
  #moveTo(at) {
    const plot = this.#plot;
    const scroller = this.#scroller;
    const { column, row } = (this.#cursor = this.#clamp(at));
    if (plot) {
      const width = scroller.clientWidth - this.#headings.offsetWidth;
      const height = scroller.clientHeight - plot.headHeight;
      const right = (column + 1) * plot.columnWidth + plot.nameHeight - width;
      scroller.scrollLeft = Math.min(
        Math.max(scroller.scrollLeft, right),
        column * plot.columnWidth,
      );
      scroller.scrollTop = Math.min(
        Math.max(scroller.scrollTop, (row + 1) * ROW_HEIGHT - height),
        row * ROW_HEIGHT,
      );
    }
    this.#draw();
    this.#describe(this.#cursor);
  }

  /** @param {CellIndex | undefined} at */
  #describe(at) {
    this.#described = at;
    const timeline = this.#plot?.timeline;
    const column = at && timeline?.columns[at.column];
    const row = at && timeline?.rows[at.row];
    if (column) {
      const cell = row ? [html("b", {}, describeCell(row, at.column)), " · "] : [];
      this.#caption.replaceChildren(...cell, describeRun(column));
    } else {
      this.#caption.replaceChildren(timeline ? describeTotals(timeline) : "");
    }
    [...this.#headings.children].forEach((heading, index) => {
      heading.classList.toggle("pointed", index === at?.row);
    });
  }

  /** @param {SVGElement} part @param {MouseEvent} event @returns {CellIndex | undefined} */
  #indexAt(part, { clientX, clientY }) {
    const { left, top } = part.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top];
    const plot = this.#plot;
    const at =
      part === this.#head
        ? plot && { column: plot.columnInHead(x, y), row: -1 }
        : plot && { column: Math.floor(x / plot.columnWidth), row: Math.floor(y / ROW_HEIGHT) };
    return at && plot?.timeline.columns[at.column] ? at : undefined;
  }

  /** @param {string} key @returns {CellIndex | undefined} */
  #indexAfterKey(key) {
    const { column, row } = this.#cursor;
    const events = this.#plot?.timeline.rows[row]?.cells.map((it) => it.column) ?? [];
    /** @type {Record<string, CellIndex>} */
    const moves = {
      ArrowLeft: { column: column - 1, row },
      ArrowRight: { column: column + 1, row },
      ArrowUp: { column, row: Math.max(0, row - 1) },
      ArrowDown: { column, row: row + 1 },
      PageUp: { column: events.findLast((it) => it < column) ?? column, row },
      PageDown: { column: events.find((it) => it > column) ?? column, row },
      Home: { column: 0, row },
      End: { column: Infinity, row },
    };
    return moves[key];
  }

  /** @param {CellIndex} at */
  #clamp({ column, row }) {
    const { columns = [], rows = [] } = this.#plot?.timeline ?? {};
    return {
      column: Math.max(0, Math.min(column, columns.length - 1)),
      row: Math.max(0, Math.min(row < 0 ? this.#cursor.row : row, rows.length - 1)),
    };
  }
}
