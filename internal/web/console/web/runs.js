// Rebuilds and rollbacks: their progress, their stage times, and the buttons to start and cancel one.

import { act, ask } from "./actions.js";
import { bars } from "./bars.js";
import { $, h, onClick, render } from "./dom.js";
import { between, capital, count, number, sentence, time } from "./format.js";
import { get, post } from "./server.js";

const list = $("#runs .rows");
const store = $("#runs select");
const tones = { done: "good", failed: "bad", cancelled: "plain" };

let overview;
// The reports of the rows that have been opened, by run.
const reports = new Map();

export function showRuns(latest) {
  overview = latest;
  render(store, h("option", { value: "all" }, "All stores"), overview.stores.map((id) => h("option", { value: id, "data-key": id }, `Store ${id}`)));
  draw();
  readReports();
}

const draw = () => render(list, overview.runs.length > 0 ? overview.runs.map(row) : h("p.empty", "There has been no run."));
const path = (id, leaf) => `connectors/${overview.env}.reindex/runs/${encodeURIComponent(id)}/${leaf}`;
const scope = (stores) => (stores ? `${stores.includes(",") ? "stores" : "store"} ${stores}` : "all stores");

function readReports() {
  list.querySelectorAll("details[open]").forEach(async ({ dataset: { run } }) => {
    if (reports.get(run)?.end) return; // it is final
    reports.set(run, await get(path(run, "status")).catch((error) => ({ error })));
    draw();
  });
}

function row({ run, start, end, parameters, progress, failure }) {
  return h("div.run", { "data-key": run },
    h("details", { "data-run": run },
      h("summary",
        time(start),
        h("span.what", `${capital(parameters.operation)} of ${scope(parameters.store)}`),
        h(`span.badge.${tones[progress.phase] ?? "warn"}`, progress.phase),
        h("span.took", between(start, end ?? overview.now))),
      h("div.inside",
        h("p", sentence(parameters.reason), `. ${count(progress.documents, "document")} written.`),
        stages(reports.get(run)),
        h("p.note", "Run ", h("code", run)))),
    !end && h("div.progress",
      h("progress", { max: 100, value: progress.percent, "aria-label": "Progress" }),
      progress.total > 0 && h("span.note", `${number(progress.done)} of ${count(progress.total, "id")}`),
      h("button", { "data-cancel": run }, "Cancel…")),
    progress.phase === "failed" && h("p.failure", sentence(failure ?? "")));
}

function stages(report) {
  if (!report) return h("p.note", "Reading its report…");
  if (report.error) return h("p.failure", sentence(`its report could not be read: ${report.error.message}`));
  const { sql: { execution, fetch }, details = [], messages, pageSize } = report;
  // The report names a stage by its number, and says what it does only among the settings.
  const work = (stage) => Object.keys(pageSize).find((key) => key.startsWith(`${stage} (`))?.match(/\((.*?)( - .*)?\)/)[1];
  const rows = Object.keys(execution)
    .map((key) => {
      const stage = key.replace(" (Database)", "");
      return { name: work(stage) ?? stage, about: stage, length: Number(execution[key]) + Number(fetch[key]) };
    })
    .sort((a, b) => b.length - a.length);
  return [
    h("p.note", rows.length > 0 ? "Time in the database by stage, summed over all workers:" : "No stage has been timed."),
    rows.length > 0 && bars("Time in each stage", rows.map((r, i) => ({ ...r, marked: i === 0 })), rows[0].length),
    details.map((note) => h("p.failure", `${note.code}: `, messages[note.code].replace(/\{([01])\}/g, (_, i) => [note.subject, note.detail][i] ?? ""))),
  ];
}

list.addEventListener("toggle", readReports, { capture: true });

onClick("#rebuild", async () => {
  const chosen = store.value;
  const question = `Rebuild ${scope(chosen !== "all" && chosen)}?`;
  if (!(await ask(question, "Searches use the present indexes until the new ones are whole. It loads the database and the engine.", "Rebuild"))) return;
  act(async () => {
    await post("console/rebuild", { store: chosen });
    return "The rebuild is queued.";
  });
});

onClick("[data-cancel]", async ({ dataset: { cancel: run } }) => {
  if (!(await ask("Cancel this run?", "What it has built is thrown away. The serving indexes stay as they are.", "Cancel the run"))) return;
  act(async () => {
    await post(path(run, "cancel"));
    return "The run is cancelled.";
  });
});
