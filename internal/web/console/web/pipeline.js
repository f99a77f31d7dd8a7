// The backlog and the rate at each stage, in the order in which a change passes them.

import { $, h, render } from "./dom.js";
import { between, count, duration, noun, number, sum } from "./format.js";

export function showPipeline(overview) {
  const stages = [database(overview), lane(overview, "live"), lane(overview, "bulk"), indexes(overview)];
  const title = `Average over the last ${duration(overview.rate_window_ms)}`;
  render($("#pipeline ol"), stages.map(({ key, name, figure, unit, backlog, rate, flow, detail }) =>
    h("li.panel", { "data-key": key, "data-busy": backlog > 0 },
      h("h3", name),
      h("p.figure", h("strong", figure === null ? "?" : number(figure)), ` ${unit}`),
      h("p.rate", { title, "data-busy": rate > 0 }, h("strong", number(rate, rate < 10 ? 1 : 0)), ` ${flow}`),
      h("p.note", detail))));
}

function database({ backlog: { deltas, outbox, second_look: pending }, rates, now }) {
  const backlog = deltas.count + outbox.count;
  return {
    key: "database", name: "Database", backlog, figure: backlog,
    unit: waiting(backlog, [deltas, outbox], now),
    rate: sum(rates.filter(({ step }) => step === "published"), (r) => r.ids_per_second), flow: "changes/s published",
    detail: [
      `${number(deltas.count)} in delta tables, ${number(outbox.count)} in the outbox`,
      pending > 0 && `; ${number(pending)} waiting for a second look`,
    ],
  };
}

const purposes = { live: "Small changes and their dependents", bulk: "Feeds and large fan-outs" };

function lane({ lag, rates, now }, key) {
  const known = lag.length > 0;
  const behind = lag.filter(({ lane, changes }) => lane === key && changes > 0);
  const backlog = sum(behind, ({ changes }) => changes);
  const about = behind.some(({ estimated }) => estimated) ? "About " : "";
  const detail = about + behind.map(({ kind, changes }) => count(changes, noun(kind))).join(", ") || purposes[key];
  return {
    key, name: `Kafka, ${key} lane`, backlog, figure: known ? backlog : null, unit: waiting(backlog, behind, now),
    rate: sum(rates.filter(({ step, lane }) => step === "indexed" && lane === key), (r) => r.ids_per_second), flow: "changes/s indexed",
    detail: known ? detail : "Kafka does not answer",
  };
}

function waiting(backlog, places, now) {
  const oldest = Math.min(...places.map((place) => place.oldest).filter(Boolean).map(Date.parse));
  const subject = backlog === 1 ? "change waits" : "changes wait";
  return backlog > 0 && Number.isFinite(oldest) ? `${subject}, for ${between(oldest, now)}` : subject;
}

function indexes({ indexes: all, rates }) {
  const serving = all.filter(({ state }) => state === "serving");
  const known = serving.every(({ documents }) => documents !== undefined);
  const owed = serving.filter(({ stale }) => stale).length;
  const missing = all.filter(({ state }) => state === "missing").length;
  return {
    key: "indexes", name: "Indexes", backlog: missing, figure: known ? sum(serving, ({ documents }) => documents) : null, unit: "documents",
    rate: sum(rates.filter(({ step }) => step === "indexed"), (r) => r.documents_per_second), flow: "documents/s written",
    detail: known
      ? [`${number(serving.length)} serving`, missing > 0 && `, ${number(missing)} missing`, owed > 0 && `, ${count(owed, "rebuild")} owed`]
      : "The engine does not answer",
  };
}
