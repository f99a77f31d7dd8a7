// Rebuilds and rollbacks: their progress, their stage times, and the buttons to start and cancel one.

import { act, ask, done, queued } from "./actions.js";
import { bars } from "./bars.js";
import { $, h, onClick, render } from "./dom.js";
import { between, capital, count, number, sentence, storeName, time } from "./format.js";
import { get, post } from "./server.js";

const list = $("#runs .rows");
const store = $("#runs select");
const tones = { done: "good", failed: "bad", cancelled: "plain" };

let overview;
// The reports of the rows that have been opened, by run.
const reports = new Map();

export function showRuns(latest) {
  overview = latest;
  render(store, h("option", { value: "all" }, "All stores"), overview.stores.map(({ id, identifier }) => h("option", { value: id, "data-key": id }, identifier)));
  draw();
  readReports();
}

const draw = () => render(list, overview.runs.length > 0 ? overview.runs.map(row) : h("p.empty", "There has been no run."));
const path = (id, leaf) => `connectors/${overview.env}.reindex/runs/${encodeURIComponent(id)}/${leaf}`;
const scope = (stores) => (stores ? stores.split(", ").map((id) => storeName(overview, id)).join(", ") : "all stores");

function readReports() {
  list.querySelectorAll("details[data-run][open]").forEach(async ({ dataset: { run } }) => {
    if (reports.get(run)?.end) return; // a finished run's report does not change
    reports.set(run, await get(path(run, "status")).catch((error) => ({ error })));
    draw();
  });
}

function row({ run, start, end, parameters, progress, failure, advice }) {
  return h("div.run", { "data-key": run },
    h("details", { "data-run": run },
      h("summary",
        time(start),
        h("span.what", `${capital(parameters.operation)} of ${scope(parameters.store)}`),
        badge(progress),
        h("span.took", between(start, end ?? overview.now))),
      h("div.inside",
        h("p", sentence(parameters.reason), `. ${count(progress.documents, "document")} built.`),
        errors(reports.get(run)),
        stages(reports.get(run)),
        h("p.note", "Run ", h("code", run)))),
    !end && h("div.progress",
      h("progress", { max: 100, value: progress.percent, "aria-label": "Progress" }),
      progress.total > 0 && h("span.note", `${number(progress.done)} of ${count(progress.total, "id")}`),
      h("button", { "data-cancel": run }, "Cancel…")),
    progress.phase === "failed" && h("p.failure", sentence(failure ?? "")),
    parameters.operation === "rollback" && h("p.note", "A rollback does not undo edits: the previous indexes are brought up to date with the database before they serve."),
    advice && h("p.note", sentence(advice)));
}

function badge({ phase, failed }) {
  if (failed === 0) return h(`span.badge.${tones[phase] ?? "warn"}`, phase);
  return h("span.badge.bad", phase === "failed" ? phase : `${phase}, ${number(failed)} failed`);
}

// errors shows the count of each kind of warning or error, with the examples that the report has.
function errors({ details = [], codes, messages } = {}) {
  const word = (note) => messages[note.code].replace(/\{([01])\}/g, (_, i) => [note.subject, note.detail][i] ?? "");
  return [...Map.groupBy(details, ({ code }) => code)].map(([code, notes]) => h("details.errors", { "data-key": code },
    h("summary", h("span.what.failure", count(Number(codes[code]), code.endsWith("E") ? "error" : "warning"), h("span.note", ` ${code}`))),
    h("ul.inside", notes.map((note) => h("li", sentence(word(note)))),
      codes[code] > notes.length && h("li.note", `and ${number(codes[code] - notes.length)} more`))));
}

function stages(report) {
  if (!report) return h("p.note", "Reading its report…");
  if (report.error) return h("p.failure", sentence(`its report could not be read: ${report.error.message}`));
  const { sql: { execution, fetch }, pageSize } = report;
  // The report names a stage by number. The stage's description is only in the keys of pageSize.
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
  ];
}

list.addEventListener("toggle", readReports, { capture: true });

onClick("#rebuild", async () => {
  const chosen = store.value;
  const question = `Rebuild ${scope(chosen !== "all" && chosen)}?`;
  if (!(await ask(question, "Searches use the present indexes until the new ones are whole. It puts load on the database and the search engine.", "Rebuild"))) return;
  act("Asking for the rebuild", async () => queued("The rebuild is queued.", await post("console/rebuild", { store: chosen })));
});

onClick("[data-cancel]", async ({ dataset: { cancel: run } }) => {
  const { operation, store: stores } = overview.runs.find((one) => one.run === run).parameters;
  if (!(await ask(`Cancel the ${operation} of ${scope(stores)}?`, "What it has built is thrown away. The serving indexes stay as they are.", "Cancel the run"))) return;
  act("Cancelling the run", async () => {
    await post(path(run, "cancel"));
    return done("The run is cancelled.");
  });
});
