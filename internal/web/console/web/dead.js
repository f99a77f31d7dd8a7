// Dead letters, and the buttons that retry them.

import { act, done, queued } from "./actions.js";
import { $, h, onClick, render } from "./dom.js";
import { count, link, noun, number, sentence, time } from "./format.js";
import { post } from "./server.js";

export function showDeadLetters({ dead_letters: letters, dead_letter_count: total, dropped_letters: dropped, paused }) {
  render($("#dead .controls"), total + dropped.count > 0 && h("button", { "data-retry": "all" }, "Retry all"));
  render($("#dead .rows"),
    letters.length > 0 ? letters.map((letter) => row(letter, paused)) : h("p.empty", "No dead letters."),
    dropped.count > 0 && h("p.failure", `${number(dropped.count)} that ${dropped.count === 1 ? "was" : "were"} dropped may still be wrong in search.`),
    total > letters.length && h("p.empty", sentence(`these are the oldest of ${number(total)}: \`tidelta dead list\` has the rest`)));
}

function row(letter, paused) {
  return h("div.letter", { "data-key": letter.number },
    h("div",
      h("p", link(letter), h("span.note", ` ${noun(letter.kind)} ${letter.id ?? ""}`)),
      h("p.failure", sentence(letter.reason)),
      h("p.note", `#${letter.number}, since `, time(letter.since), `, ${count(letter.attempts, "attempt")}`,
        letter.retry_at && (paused ? "; the next waits for the resume" : ["; the next at ", time(letter.retry_at)]))),
    // A record that is not an event has no id to build again, so it has no button.
    letter.id && retryButton(letter));
}

export const retryButton = ({ number: n }) => h("button", { "data-retry": n, "aria-label": `Retry dead letter ${n}` }, "Retry");

onClick("[data-retry]", ({ dataset: { retry: letter } }) => act("Asking for the retry", async () => {
  const reply = await post("console/retry", { letter });
  return reply.count > 0 ? queued(`The retry of ${count(reply.count, "dead letter")} is queued.`, reply) : done("There was nothing to retry.");
}));
