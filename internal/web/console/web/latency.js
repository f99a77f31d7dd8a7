// The latency plot: for each step of time, a dot at the median and a line up to the 95th percentile.

import { $, h, render, svg } from "./dom.js";
import { clock, count, duration, percent, sentence, sum } from "./format.js";
import { poll } from "./poll.js";
import { get } from "./server.js";

const figure = $("#latency figure");
const period = $("#latency select");
const longestInterval = 60_000; // the plot is read once per step, but the 24-hour plot's step is too long to wait for
const retryInterval = 5000; // recovers soon from an error, without flooding a server in trouble

const refresh = poll(async () => {
  try {
    const { value } = await get("console/latency", { window: period.value });
    render(figure, plot(value));
    return Math.min(value.step_ms, longestInterval);
  } catch (error) {
    render(figure, h("p.empty", sentence(`the plot could not be read: ${error.message}`)));
    return retryInterval;
  }
});
period.addEventListener("change", refresh);

// The scale is logarithmic, since a feed takes a thousand times as long as a price fix.
const gridLines = [1, 10, 100, 1000, 10_000, 60_000, 600_000, 3_600_000, 36_000_000, 360_000_000];

const titles = { live: "live lane", bulk: "bulk lane", sweep: "found by the sweep (upper bounds)" };

function plot({ points, now, window_ms: length, step_ms: step }) {
  if (points.length === 0) return h("p.empty", "Nothing became searchable in this period.");
  const low = gridLines.findLast((ms) => points.every((p) => ms <= p.p50_ms)) ?? gridLines[0];
  const high = gridLines.find((ms) => ms > low && points.every((p) => ms >= p.p95_ms)) ?? gridLines.at(-1);
  const within = (fraction) => percent(Math.min(Math.max(fraction, 0), 1));
  const y = (ms) => within(1 - Math.log(ms / low) / Math.log(high / low));
  const x = (at) => within(1 - (Date.parse(now) - Date.parse(at) - step / 2) / length);

  const lanes = Object.keys(titles).map((lane) => [lane, points.filter((p) => p.lane === lane)]).filter(([, own]) => own.length > 0);
  return [
    svg("svg.plot", { role: "img", "aria-label": "Latency over time. The caption has the latest figures." },
      gridLines.filter((ms) => ms >= low && ms <= high).map((ms) => [
        svg("line.grid", { x1: 0, x2: "100%", y1: y(ms), y2: y(ms) }),
        svg("text", { x: -8, y: y(ms), dy: 4, "text-anchor": "end" }, duration(ms)),
      ]),
      svg("text", { x: 0, y: "100%", dy: 18 }, `${duration(length)} ago`),
      svg("text", { x: "100%", y: "100%", dy: 18, "text-anchor": "end" }, "now"),
      lanes.toReversed().flatMap(([, own]) => own).map((p) => svg(`g.${p.lane}`,
        svg("title", `${clock(p.at)}, ${titles[p.lane]}, ${count(p.events, "event")}: ${figures(p)}, longest ${duration(p.max_ms)}`),
        svg("line", { x1: x(p.at), x2: x(p.at), y1: y(p.p50_ms), y2: y(p.p95_ms) }),
        svg("circle", { cx: x(p.at), cy: y(p.p50_ms), r: 3 })))),
    h("figcaption", lanes.map(([lane, own]) =>
      h(`p.${lane}`, h("strong", titles[lane]), `, ${count(sum(own, (p) => p.events), "event")}. Latest: ${figures(own.at(-1))}`))),
  ];
}

const figures = (p) => `median ${duration(p.p50_ms)}, 95% within ${duration(p.p95_ms)}`;
