// The top and the foot of the page: problems, a pause, and whether what is shown is fresh.

import { $, h, render } from "./dom.js";
import { clock, count, number, sentence } from "./format.js";

// A server that hangs gives no error, so age alone must be enough.
const staleAfter = 20_000;

let overview;
let readAt = Date.now();
let failure;

export function showHealth(latest, age) {
  overview = latest;
  readAt = Date.now() - age;
  failure = null;
  const { env, problems, paused } = overview;
  render($("#env"), env);
  render($("#problems"), problems.length > 0 && h("div.banner.bad",
    h("h2", paused ? "Indexing is paused" : "Needs attention"),
    h("ul", problems.map((problem) => h("li", sentence(problem))))));
  render($("footer"), facts(overview).map((fact) => h("p", fact)));
  showFreshness();
}

export function showFailure(error) {
  failure = error;
  showFreshness();
}

function showFreshness() {
  const stale = Boolean(failure) || Date.now() - readAt > staleAfter;
  document.body.classList.toggle("stale", stale);
  render($("#stale"), stale && h("div.banner.warn",
    h("h2", overview ? `This page is stale: it shows ${clock(readAt)}` : "There is nothing to show yet"),
    h("p", failure ? [sentence(`the last attempt failed: ${failure.message}`), ". Trying again."] : "Waiting for tidelta to answer.")));
  if (!overview) return;
  const [tone, word] = summary(stale);
  render($("#health"), h("span.note", `as of ${clock(readAt)}`), h(`span.badge.${tone}`, word));
  document.title = `${tone === "good" ? "" : `${word} · `}${overview.env} · tidelta`;
}

function summary(stale) {
  if (stale) return ["warn", "Stale"];
  if (overview.paused) return ["bad", "Paused"];
  return overview.ok ? ["good", "All is well"] : ["bad", count(overview.problems.length, "problem")];
}

function facts({ instances, capture, mirror, healing, notices, problems, attachment_failure_count: unread }) {
  return [
    ...notices.filter(({ message }) => !problems.includes(message)).map(({ message }) => sentence(`note: ${message}`)),
    ...(unread > 0 ? [sentence(`${count(unread, "attachment")} could not be read: see \`tidelta status\``)] : []),
    ...instances.map(({ id, version, roles }) => `Instance ${id}, version ${version}: ${roles.join(", ")}`),
    `${mirror ? `Mirror: ${mirror.summary}` : `Capture is ${capture}`}. Documents healed: ${number(healing.healed)}.`,
  ];
}

setInterval(showFreshness, 1000);
