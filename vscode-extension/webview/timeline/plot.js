// Lays out and draws the timeline's visible columns. There can be thousands that are not visible.

import { classes, svg } from "../dom.js";
import { shorten, signed } from "../../src/format.js";
import { glyph, cacheBar } from "./glyphs.js";

/** @import { Band, Column, Row, Timeline } from "../../src/protocol" */
/** @typedef {{ first: number, last: number }} ColumnRange */

export const ROW_HEIGHT = 20;
const BAND_HEIGHT = 17;
const EFFECT_HEIGHT = 15;
/** Each character of a slanted pass name takes this many pixels, both up and to the right. */
const SLANT = 4.5;

export class Plot {
  /**
   * @param {Timeline} timeline
   * @param {number} available This is the width that the columns may take.
   */
  constructor(timeline, available) {
    const { columns, bands, rows } = timeline;
    const longest = columns.reduce((most, it) => Math.max(most, it.pass.length), 0);
    this.timeline = timeline;
    // In a low panel, pass names are shortened to leave more height for the rows.
    this.longestName = window.innerHeight < 400 ? 13 : 22;
    this.nameHeight = Math.max(13, Math.min(longest, this.longestName)) * SLANT + 16;
    this.columnWidth = Math.max(
      24,
      Math.min(56, Math.floor((available - this.nameHeight) / columns.length)),
    );
    this.bandKinds = ["adaptor", "unit"].filter((kind) => bands.some((it) => it.kind === kind));
    this.width = columns.length * this.columnWidth + this.nameHeight;
    this.headHeight = this.nameHeight + EFFECT_HEIGHT + this.bandKinds.length * BAND_HEIGHT + 2;
    this.bodyHeight = rows.length * ROW_HEIGHT;
  }

  /** @param {number} column */
  middle(column) {
    return (column + 0.5) * this.columnWidth;
  }

  /**
   * Finds the column at a point in the header, where the names lean to the right.
   * @param {number} x
   * @param {number} y
   */
  columnInHead(x, y) {
    return Math.floor((x - Math.max(0, this.nameHeight - y)) / this.columnWidth);
  }

  /** @param {ColumnRange} visible @param {number | null} selected */
  head(visible, selected) {
    const labels = this.columnsIn(visible).map(([column, index]) => {
      const x = this.middle(index);
      const transform = `translate(${x + 1} ${this.nameHeight - 4}) rotate(-45)`;
      const name = svg(
        "text",
        { class: "name", transform },
        shorten(column.pass, this.longestName),
      );
      const mark = svg(
        "text",
        { class: "growth", x, y: this.nameHeight + 10 },
        effectLabel(column),
      );
      return svg("g", { class: `pass ${columnClasses(column, selected)}` }, name, mark);
    });
    const bands = this.timeline.bands.filter(
      (it) => it.last >= visible.first && it.first <= visible.last,
    );
    return [...labels, ...bands.map((band) => this.band(band))];
  }

  /** @param {ColumnRange} visible @param {number | null} selected */
  body(visible, selected) {
    const stripes = this.columnsIn(visible).map(([column, index]) => {
      const box = {
        x: index * this.columnWidth + 1,
        width: this.columnWidth - 2,
        height: this.bodyHeight,
      };
      return svg("rect", { class: `stripe ${columnClasses(column, selected)}`, ...box });
    });
    return [...stripes, ...this.timeline.rows.map((row, index) => this.row(row, index, visible))];
  }

  /** @param {ColumnRange} visible @returns {[Column, number][]} */
  columnsIn({ first, last }) {
    return this.timeline.columns.slice(first, last + 1).map((it, index) => [it, first + index]);
  }

  /** @param {Band} band */
  band({ kind, label, first, last }) {
    const y = this.nameHeight + EFFECT_HEIGHT + this.bandKinds.indexOf(kind) * BAND_HEIGHT;
    const x = first * this.columnWidth + 1;
    const width = (last - first + 1) * this.columnWidth - 2;
    const fits = Math.floor((width - 6) / 6);
    return svg(
      "g",
      { class: `band ${kind}` },
      svg("title", {}, label),
      svg("rect", { x, y, width, height: BAND_HEIGHT - 2, rx: 3 }),
      svg("text", { x: x + 4, y: y + 11 }, fits < 4 ? "" : shorten(label, fits)),
    );
  }

  /** @param {Row} row @param {number} index @param {ColumnRange} visible */
  row({ cells }, index, visible) {
    const { columns } = this.timeline;
    const y = (index + 0.5) * ROW_HEIGHT;
    const lines = [
      svg("path", { class: "rail", d: `M0 ${y}H${columns.length * this.columnWidth}` }),
    ];
    const marks = [];
    for (const [at, { column, events, after }] of cells.entries()) {
      const next = cells[at + 1];
      const end = next?.column ?? columns.length;
      if (end < visible.first || column > visible.last) {
        continue;
      }
      // A pass may compute and invalidate an analysis many times. Only two marks fit in a cell.
      const shown = events.filter((_, it) => it === 0 || it === events.length - 1);
      const spread = (shown.length - 1) * this.spread;
      const x = this.middle(column);
      if (shown.length === 2 && shown[0]?.kind !== "invalidated" && shown[0]?.kind !== "freed") {
        lines.push(cacheBar("cached", x - spread, x + spread, y));
      }
      marks.push(...shown.map(({ kind }, it) => glyph(kind, x + (it ? spread : -spread), y)));
      if (after === "absent") {
        continue;
      }
      const lead = next && next.events.length > 1 ? this.spread : 0;
      lines.push(
        cacheBar(after, x + spread, next ? this.middle(end) - lead : end * this.columnWidth, y),
      );
      for (
        let it = Math.max(column + 1, visible.first);
        it < Math.min(end, visible.last + 1);
        it++
      ) {
        if (after === "cached" && columns[it]?.changed) {
          marks.push(glyph("preserved", this.middle(it), y));
        }
      }
    }
    return svg("g", {}, ...lines, ...marks);
  }

  /** The two marks of a cell are this far from its middle. */
  get spread() {
    return Math.max(5.5, this.columnWidth / 5);
  }
}

/** @param {Column} column */
function effectLabel({ fault, skipped, changed, growth }) {
  if (fault || skipped || !changed) {
    return fault ? "error" : skipped ? "skip" : "";
  }
  const rough = Math.abs(growth) >= 1000 ? `${signed(Math.trunc(growth / 1000))}k` : signed(growth);
  return growth === 0 ? "edit" : rough;
}

/** @param {Column} column @param {number | null} run */
function columnClasses({ changed, implicit, adaptor, skipped, fault, run: own }, run) {
  return classes({ changed, implicit: implicit || adaptor, skipped, fault, selected: own === run });
}
