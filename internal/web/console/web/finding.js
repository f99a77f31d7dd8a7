// One result of a look-up: the verdict, then what `tidelta explain` and `tidelta trace` know.

import { changeRows } from "./changes.js";
import { retryButton } from "./dead.js";
import { h } from "./dom.js";
import { count, name, noun, sentence } from "./format.js";

const states = {
  live: ["good", "Live"],
  hidden: ["plain", "Hidden"],
  waiting: ["warn", "Not yet"],
  stuck: ["bad", "Stuck"],
  unknown: ["warn", "Unknown"],
  quiet: ["plain", "Quiet"],
};

export function finding(found) {
  const { kind, id, verdict, entry, changes } = found;
  const [tone, word] = states[verdict.state];
  // A difference is what the reader came for, so the first starts open. The others mostly repeat it.
  const opened = entry?.stores.flatMap(({ documents }) => documents).find(({ differences }) => differences.length > 0);
  return h("article", { "data-key": `${kind} ${id}` },
    h(`div.verdict.${tone}`,
      h("strong.word", word),
      h("div",
        h("h3", name(found), h("span.note", ` ${entry?.type ?? noun(kind)} ${id}`)),
        h("p", `${verdict.headline}.`),
        verdict.because.length > 0 && h("ul", verdict.because.map((text) => h("li", sentence(text))))),
      entry?.dead_letter && retryButton(entry.dead_letter)),
    h("div.columns",
      entry && h("div", { "data-key": "stores" }, entry.stores.map((s) => store(s, opened))),
      h("div", h("h4", "Its recent changes"), h("div.rows", changeRows(changes, "None is on record.")))));
}

function store({ id, identifier, reasons, documents, offers }, opened) {
  const idle = offers.filter(({ counts }) => !counts);
  return h("div.store", { "data-key": id },
    h("h4", h("bdi", identifier), h("span.note", ` store ${id}`)),
    why(reasons),
    h("div.rows", documents.map((d) => row(d, d === opened)),
      idle.length > 0 && h("details", { "data-key": "offers" },
        h("summary", h("span.note", `${count(idle.length, "offer")} that ${idle.length === 1 ? "does" : "do"} not count`)),
        h("ul.inside", idle.map((o) => h("li", `Offer ${o.id} of `, h("bdi", o.sku), o.amount && ` (${o.amount} ${o.currency})`, `: ${o.why_not}`))))));
}

const why = (reasons) => reasons.map(({ text }) => h("p.note", sentence(text)));

const problems = { missing: "not in the index", extra: "should be gone", different: "differs" };

function badge({ compared, problem, searchable }) {
  if (!compared) return h("span.badge.warn", "not read");
  if (problem) return h("span.badge.warn", problems[problem] ?? problem);
  return searchable ? h("span.badge.good", "searchable") : h("span.badge.plain", "not searchable");
}

function row(d, open) {
  const differs = d.differences.length > 0;
  return h("details.document", { "data-key": `${d.id} ${open}`, open },
    h("summary",
      h("span.what", d.locale, h("span.note", " in ", h("bdi", d.catalog_identifier))),
      h("span.prices", d.prices.map((p) => `${p.amount} ${p.currency}`).join(" · ")),
      badge(d)),
    h("div.inside",
      differs && h("table.differences",
        h("thead", h("tr", ["Field", "Database", "Index"].map((title) => h("th", { scope: "col" }, title)))),
        h("tbody", d.differences.map(({ field, database, index }) =>
          h("tr", h("th", { scope: "row" }, field), h("td", h("code", database)), h("td", h("code", index)))))),
      why(d.reasons),
      d.prices.map((p) => h("p.note", `${p.amount} ${p.currency}: ${p.rule}`, p.sku && [`, offer ${p.offer} of `, h("bdi", p.sku)])),
      h("p.note", "Document ", h("code", d.id))));
}
