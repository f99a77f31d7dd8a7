// Suggests entries and categories below a field while the user types.

import { h, render } from "./dom.js";
import { noun } from "./format.js";
import { poll } from "./poll.js";
import { get } from "./server.js";

const typingPause = 150; // avoids a request for every keystroke
const shortestText = 2; // a single character matches too many names

// match shows an entry or a category by its name, and then its part number or identifier.
export const match = ({ kind, id, identifier, name }) =>
  [h("bdi.name", name || identifier || `${noun(kind)} ${id}`), name && h("span.note", " ", h("bdi", identifier)), kind !== "product" && [" ", h("span.tag", kind)]];

// suggest makes a field a combobox. Choosing a suggestion submits the field's form. kind limits the suggestions to one kind.
export function suggest(input, kind = "") {
  const list = h("ul", { id: `${input.id}-suggestions`, role: "listbox", "aria-label": "Suggestions", hidden: "" });
  input.after(list);
  input.role = "combobox";
  input.ariaAutoComplete = "list";
  input.setAttribute("aria-controls", list.id);

  let typed = ""; // empty while no suggestions are wanted
  let matches = [];
  let chosen = -1;
  let timer;

  function draw() {
    render(list, matches.map((m, i) => h("li", { id: `${list.id}-${i}`, role: "option", "aria-selected": String(i === chosen) }, match(m))));
    list.hidden = matches.length === 0;
    input.ariaExpanded = String(!list.hidden);
    input.setAttribute("aria-activedescendant", chosen < 0 ? "" : `${list.id}-${chosen}`);
  }

  function show(found) {
    [matches, chosen] = [found, -1];
    draw();
  }

  function close() {
    typed = "";
    show([]);
  }

  function choose({ identifier, id }) {
    input.value = identifier || id;
    input.form.requestSubmit();
  }

  const ask = poll(async () => {
    const text = typed;
    if (text === "") return;
    const found = await get("console/suggest", { q: text, kind }).catch(() => []); // the look-up reports errors, so suggestions stay silent
    if (text === typed) show(found);
  });

  input.addEventListener("input", () => {
    clearTimeout(timer);
    chosen = -1;
    typed = input.value.trim();
    if (typed.length < shortestText) close();
    else timer = setTimeout(ask, typingPause);
  });
  input.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      chosen = (Math.max(chosen, step > 0 ? -1 : 0) + step + matches.length) % matches.length;
      draw();
    } else if (event.key === "Escape") close();
    else if (event.key === "Enter" && chosen >= 0) choose(matches[chosen]);
    else return;
    event.preventDefault();
  });
  list.addEventListener("mousedown", (event) => {
    event.preventDefault(); // the field keeps the focus
    const at = [...list.children].indexOf(event.target.closest("li"));
    if (at >= 0) choose(matches[at]);
  });
  input.addEventListener("blur", close);
  input.form.addEventListener("submit", close);
  draw();
}
