// Dead letters, and the buttons that retry them.

import { act } from "./actions.js";
import { $, h, onClick, render } from "./dom.js";
import { count, link, noun, number, sentence, time } from "./format.js";
import { post } from "./server.js";

export function showDeadLetters({ dead_letters: letters, dead_letter_count: total }) {
  render($("#dead .controls"), letters.length > 0 && h("button", { "data-retry": "all" }, "Retry all"));
  render($("#dead .rows"),
    letters.length > 0 ? letters.map(row) : h("p.empty", "None. Every record was written."),
    total > letters.length && h("p.empty", sentence(`these are the oldest of ${number(total)}: \`tidelta dead list\` has the rest`)));
}

function row(letter) {
  return h("div.letter", { "data-key": letter.number },
    h("div",
      h("p", link(letter), h("span.note", ` ${noun(letter.kind)} ${letter.id ?? ""}`)),
      h("p.failure", letter.reason),
      h("p.note", `#${letter.number}, since `, time(letter.since), `, ${count(letter.attempts, "attempt")}`,
        letter.retry_at && ["; the next at ", time(letter.retry_at)])),
    // A record that is not an event names nothing that could be built again.
    letter.id && retryButton(letter));
}

export const retryButton = ({ number: n }) => h("button", { "data-retry": n, "aria-label": `Retry dead letter ${n}` }, "Retry");

onClick("[data-retry]", ({ dataset: { retry: letter } }) => act(async () => {
  const { retried } = await post("console/retry", { letter });
  return retried > 0 ? `Retrying ${count(retried, "dead letter")}.` : "There was nothing to retry.";
}));
