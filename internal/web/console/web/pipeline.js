// The backlog and the rate at each stage, in the order in which a change passes them.

import { $, h, render } from "./dom.js";
import { between, count, duration, number, sum } from "./format.js";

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

function database({ backlog: { deltas, outbox, second_look: held }, rates, now }) {
  const backlog = deltas.count + outbox.count;
  const oldest = Math.min(...[deltas.oldest, outbox.oldest].filter(Boolean).map(Date.parse));
  return {
    key: "database", name: "Database", backlog, figure: backlog,
    unit: backlog > 0 && Number.isFinite(oldest) ? `waiting, oldest ${between(oldest, now)}` : "waiting",
    rate: sum(rates.filter(({ step }) => step === "published"), (r) => r.ids_per_second), flow: "ids/s published",
    detail: [
      `${number(deltas.count)} in delta tables, ${number(outbox.count)} in the outbox`,
      held > 0 && `; ${number(held)} held for a second look`,
    ],
  };
}

const purposes = { live: "Small changes and their dependents", bulk: "Feeds and large fan-outs" };

function lane({ lag, rates }, key) {
  const known = lag.length > 0;
  const behind = lag.filter(({ lane, events }) => lane === key && events > 0);
  const backlog = sum(behind, ({ events }) => events);
  const detail = behind.map(({ kind, events }) => count(events, `${kind} event`)).join(", ") || purposes[key];
  return {
    key, name: `Kafka, ${key} lane`, backlog, figure: known ? backlog : null, unit: `${backlog === 1 ? "event" : "events"} waiting`,
    rate: sum(rates.filter(({ step, lane }) => step === "indexed" && lane === key), (r) => r.ids_per_second), flow: "ids/s indexed",
    detail: known ? detail : "Kafka does not answer",
  };
}

function indexes({ indexes: all, rates }) {
  const serving = all.filter(({ state }) => state === "serving");
  const known = serving.every(({ documents }) => documents !== undefined);
  const owed = serving.filter(({ stale }) => stale).length;
  return {
    key: "indexes", name: "Indexes", figure: known ? sum(serving, ({ documents }) => documents) : null, unit: "documents",
    rate: sum(rates.filter(({ step }) => step === "indexed"), (r) => r.documents_per_second), flow: "documents/s written",
    detail: known ? [`${number(serving.length)} serving`, owed > 0 && `, ${count(owed, "rebuild")} owed`] : "The engine does not answer",
  };
}
