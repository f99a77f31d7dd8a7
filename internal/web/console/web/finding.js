// One result of a look-up: the verdict, and the details from `tidelta explain` and `tidelta trace`. Each part has a data-key,
// so that it keeps the focus when the page is refreshed.

import { changeRows } from "./changes.js";
import { retryButton } from "./dead.js";
import { differences } from "./differences.js";
import { h } from "./dom.js";
import { capital, count, language, money, phrase, reason } from "./format.js";

const states = {
  live: ["good", "Live"],
  partly_live: ["warn", "Partly live"],
  hidden: ["plain", "Hidden"],
  waiting: ["warn", "Not yet"],
  stuck: ["bad", "Stuck"],
  unreported: ["bad", "Not reported"],
  unknown: ["warn", "Unknown"],
};

const outcomes = { live: ["good", "live"], unpriced: ["warn", "no price"], hidden: ["plain", "not shown"] };

export const title = ({ name, identifier, type, id }) =>
  h("h3", h("bdi.name", name || identifier), h("span.note", " ", name && [h("bdi", identifier), " · "], `${type} ${id}`));

export function finding(found) {
  const { kind, id, verdict, stores, dead_letter: letter, changes } = found;
  const [tone, word] = states[verdict.state];
  return h("article", { "data-key": `${kind} ${id}` },
    h(`div.verdict.${tone}`, { "data-key": "verdict" },
      h("strong.word", word),
      h("div",
        title(found),
        h("p", `${capital(verdict.headline)}.`),
        verdict.because.length > 0 && h("ul", verdict.because.map((r) => h("li", reason(r)))),
        verdict.places.length > 0 && h("div.places", verdict.places.map(place))),
      letter && retryButton(letter)),
    differences(stores),
    h("div.columns", { "data-key": "columns" },
      h("div", stores.map(store)),
      h("div", h("h4", "Its recent changes"), h("div.rows", changeRows(changes, "None is on record.")))));
}

function place({ where, outcome, why }) {
  const [tone, word] = outcomes[outcome];
  return [h(`span.badge.${tone}`, word), h("div", h("strong", h("bdi", where)), why.map((r) => h("p", reason(r))))];
}

function store({ id, identifier, documents, offers, urls }) {
  const idle = offers.filter(({ counts }) => !counts);
  const distinct = new Set(idle.map((offer) => offer.id)).size; // an offer is listed for each of its currencies
  return h("div.store", { "data-key": id },
    h("h4", h("bdi", identifier), h("span.note", ` store ${id}`)),
    h("div.rows", documents.map(row),
      list("offers", `${count(distinct, "offer")} that ${distinct === 1 ? "does" : "do"} not count`, idle.map((o) =>
        [o.amount && `${money(o.amount, o.currency)} for `, h("bdi", o.sku), ": ", phrase(o.why_not), h("span.detail", ` offer ${o.id}, price list ${o.price_list}`)])),
      list("urls", count(urls.length, "URL"), urls.map((u) => [h("bdi", `/${u.keyword}`), ` in ${language(u.locale)}: ${u.verdict}`]))));
}

const list = (key, summary, items) => items.length > 0 && h("details", { "data-key": key },
  h("summary", h("span.note", summary)), h("ul.inside", items.map((item) => h("li", item))));

const problems = { missing: "not in search", extra: "still in search", different: "differs" };

function badge({ compared, problem, searchable }) {
  if (!compared) return h("span.badge.warn", "not read");
  if (problem) return h("span.badge.warn", problems[problem] ?? problem);
  return searchable ? h("span.badge.good", "searchable") : h("span.badge.plain", "not shown");
}

function row(d) {
  return h("details.document", { "data-key": d.id },
    h("summary",
      h("span.what", h("bdi", d.catalog_name), h("span.note", ` ${language(d.locale)}`), d.default_catalog && h("span.tag", "default")),
      h("span.prices", d.prices.map((p) => money(p.amount, p.currency)).join(" · ")),
      badge(d)),
    h("div.inside",
      d.reasons.map((r) => h("p", reason(r))),
      d.prices.map((p) => h("p.note", `${money(p.amount, p.currency)}: ${p.rule}`, p.sku && [`, offer ${p.offer} of `, h("bdi", p.sku)])),
      h("p.note", "Document ", h("code", d.id))));
}
