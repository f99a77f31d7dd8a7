// The fields in which search differs from the database. A difference that several documents share is shown once.

import { h } from "./dom.js";
import { capital, count, withTimes } from "./format.js";

// A long text is cut to `longest` characters of the part that differs, with `context` characters on each side.
const context = 60;
const longest = 400;

export function differences(stores) {
  const all = stores.flatMap(({ identifier, documents }) => documents.flatMap((d) => d.differences.map((one) => ({ ...one, store: identifier }))));
  const distinct = [...Map.groupBy(all, ({ field, words }) => JSON.stringify([words.about || field, words.database, words.index])).values()];
  const [worded, others] = [true, false].map((has) => distinct.filter(([{ words }]) => Boolean(words.about) === has));
  return distinct.length > 0 && h("div.differences", { "data-key": "differences" },
    h("h4", "What differs"),
    h("div.rows", worded.map(row),
      others.length > 0 && h("details", { "data-key": "others", open: worded.length === 0 },
        h("summary", h("span.note", count(others.length, worded.length > 0 ? "other field" : "field"))), others.map(row))));
}

function row(same) {
  const [{ field, words }] = same;
  const [database, index] = marked(words.database, words.index);
  return h("div.difference", { "data-key": `${field} ${same[0].store}` },
    h("p", h("strong", capital(words.about) || field), h("bdi.note", [...new Set(same.map(({ store }) => store))].join(", "))),
    h("p", h("span.note", "In the database"), database),
    h("p", h("span.note", "In search"), index));
}

// marked cuts two long texts down to the part that differs, and highlights that part.
function marked(a, b) {
  const texts = [[...a], [...b]];
  if (texts.every((text) => text.length <= context)) return [a, b].map((text) => h("bdi", withTimes(text)));
  const shortest = Math.min(...texts.map((text) => text.length));
  let [head, tail] = [0, 0];
  while (head < shortest && texts[0][head] === texts[1][head]) head++;
  while (head + tail < shortest && texts[0].at(-1 - tail) === texts[1].at(-1 - tail)) tail++;
  return texts.map((text) => {
    const end = Math.min(text.length - tail, head + longest);
    const [from, to] = [Math.max(0, head - context), end < text.length - tail ? end : end + context];
    const part = (start, stop) => text.slice(start, stop).join("");
    return h("bdi", from > 0 && "…", part(from, head), end > head && h("mark", part(head, end)), part(end, to), to < text.length && "…");
  });
}
