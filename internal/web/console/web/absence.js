// The form "Why is this product not here?", below any page of products.

import { address, changed, onAddress } from "./address.js";
import { $, h, render } from "./dom.js";
import { title } from "./finding.js";
import { capital, reason, sentence } from "./format.js";
import { suggest } from "./suggest.js";

const input = $("#missing");
const answers = $("#absence .answers");

// found is an Error, or an answer for each entry with the name that was asked about.
export function showAbsence(offered, asked, found) {
  $("#absence").hidden = !offered;
  if (!found) render(answers);
  else if (found instanceof Error) render(answers, h("p.failure", sentence(found.message)));
  else if (found.length === 0) render(answers, h("p.empty", "No entry was found as ", h("bdi.name", asked), ". Try its part number."));
  else render(answers, found.map(answer));
}

function answer(entry) {
  const { id, place, headline, because } = entry;
  return h(`div.verdict.${place ? "good" : "warn"}`, { "data-key": id },
    h("strong.word", place ? "It is here" : "Not here"),
    h("div", title(entry), h("p", `${capital(headline)}.`), because.length > 0 && h("ul", because.map((r) => h("li", reason(r))))));
}

input.form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (input.value && input.value !== address().get("why")) render(answers, h("p.empty", "Looking…"));
  location.hash = changed({ why: input.value });
});

suggest(input, "product");
onAddress(() => (input.value = address().get("why") ?? ""));
