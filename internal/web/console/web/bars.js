// A table of horizontal bars, for a change's waterfall and a run's stages.

import { h, svg } from "./dom.js";
import { duration, percent } from "./format.js";

// bars draws rows of {name, about, start, length, marked}. Times are in milliseconds, and whole is the full width.
export function bars(caption, rows, whole) {
  return h("table.bars", h("caption.unseen", caption), h("tbody", rows.map(({ name, about, start = 0, length, marked }) =>
    h(marked ? "tr.marked" : "tr", { title: about },
      h("th", { scope: "row" }, name),
      h("td", duration(length)),
      h("td", { "aria-hidden": "true" }, svg("svg", bar(start / (whole || 1), length / (whole || 1))))))));
}

const thinnest = 0.006; // keeps a very short stage visible

export function bar(start, length, marked) {
  return svg(marked ? "rect.marked" : "rect",
    { x: percent(Math.min(start, 1 - thinnest)), width: percent(Math.max(length, thinnest)), height: "100%", rx: 2 });
}
