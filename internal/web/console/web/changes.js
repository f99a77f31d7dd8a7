// The list of recent changes. A row opens to show how long each stage took.

import { bar, bars } from "./bars.js";
import { $, h, render, svg } from "./dom.js";
import { duration, link, name, noun, number, time } from "./format.js";

const list = $("#changes .rows");

export function showChanges({ changes }) {
  // The list is not refreshed while the user reads a row, since new changes would push the row out.
  const reading = list.querySelector("details[open], :focus-visible") !== null;
  $("#held").hidden = !reading;
  if (!reading) render(list, changeRows(changes, "No change has been indexed lately."));
}

export const changeRows = (changes, none) => (changes.length > 0 ? changes.map(row) : h("p.empty", none));

// These causes are tagged, because nobody in the shop reported the change.
const causes = { repair: "healed", sweep: "found by the sweep", recheck: "healed", "last-recheck": "healed", retry: "retry", brake: "let through" };

// A latency that is measured from one of these points is only a bound, so it is shown with ≤ or ≥.
const bounds = { "last-scan": "≤ ", claim: "≥ " };

function row(change) {
  const { kind, id, lane, count, failed, deferred, unwritten, stages, slowest, latency_ms: latency } = change;
  const whole = latency || 1;
  return h("details.change", { "data-key": [kind, id, lane, change.began_at, change.searchable_at].join() },
    h("summary",
      time(change.searchable_at),
      h("span.what", name(change),
        count > 1 && h("span.note", ` and ${number(count - 1)} more`),
        kind !== "product" && change.name !== "" && h("span.tag", kind),
        change.action === "D" && h("span.tag", "delete"),
        change.origin !== undefined && h("span.tag", "dependent"),
        causes[change.cause] && h("span.tag.cause", causes[change.cause]),
        lane !== "live" && h("span.tag", lane),
        unwritten === count && h("span.tag", "unchanged"),
        deferred > 0 && h("span.badge.warn", count > 1 ? `${number(deferred)} braked` : "braked"),
        failed > 0 && h("span.badge.bad", count > 1 ? `${number(failed)} failed` : "failed")),
      svg("svg.strip", { "aria-hidden": "true" }, stages.map((s) => bar(s.start_ms / whole, s.duration_ms / whole, s.stage === slowest))),
      h("span.took", bounds[change.basis], duration(latency))),
    waterfall(change));
}

function waterfall(change) {
  const { stages, slowest, latency_ms: latency, origin } = change;
  const worst = stages.find(({ stage }) => stage === slowest);
  return h("div.inside",
    worst && h("p.blame", h("strong", `${number((100 * worst.duration_ms) / latency)}% of the time`), ` went on ${worst.about}.`),
    bars("Time in each stage", stages.map((s) =>
      ({ name: s.stage, about: s.about, start: s.start_ms, length: s.duration_ms, marked: s === worst })), latency),
    h("dl",
      fact("Changed", link(change), ` (${noun(change.kind)} ${change.id})`),
      origin && fact("Because of", link(origin), change.origin_count > 1 && ` and ${number(change.origin_count - 1)} more`),
      fact("Counted from", change.counted_from),
      fact("Route", `${change.cause}, ${change.lane} lane, on ${change.instance}`),
      change.trace_id && fact("Trace", h("code", change.trace_id))));
}

const fact = (term, ...value) => [h("dt", term), h("dd", value)];
