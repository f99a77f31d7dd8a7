// The top and the foot of the page: problems, a pause, and whether what is shown is fresh.

import { $, h, onClick, render } from "./dom.js";
import { clock, count, sentence } from "./format.js";
import { signedOut } from "./server.js";

// A server that hangs gives no error, so the page also counts as stale once its data is this old.
const staleAfter = 20_000;
const checkInterval = 1000; // checking the age makes no request, so it can be frequent

let overview;
let readAt = Date.now();
let shownAt = 0; // when the tab last became visible
let failure;

export function showHealth(latest, age) {
  overview = latest;
  readAt = Date.now() - age;
  failure = null;
  const { env, problems, paused, brake } = overview;
  // The brake has a banner of its own.
  const listed = problems.filter((problem) => !brake.stores.some((store) => store.problem === problem));
  render($("#env"), env);
  render($("#problems"), listed.length > 0 && h("div.banner.bad",
    h("h2", paused ? "Indexing is paused" : "Needs attention"),
    h("ul", listed.map((problem) => h("li", sentence(problem))))));
  render($("footer"), facts(overview).map((fact) => h("p", fact)));
  showFreshness();
}

export function showFailure(error) {
  failure = error;
  showFreshness();
}

function showFreshness() {
  // A hidden tab does not poll, so its old data is no sign of trouble.
  const old = !document.hidden && Date.now() - Math.max(readAt, shownAt) > staleAfter;
  const stale = signedOut || Boolean(failure) || old;
  document.body.classList.toggle("stale", stale);
  render($("#stale"), stale && h("div.banner.warn", signedOut ? refused() : outdated()));
  if (!overview) return;
  const [tone, word] = summary(stale);
  render($("#health"), h("span.note", `as of ${clock(readAt)}`), h(`span.badge.${tone}`, word));
  document.title = `${tone === "good" ? "" : `${word} · `}${overview.env} · tidelta`;
}

const refused = () => [
  h("h2", "The sign-in was refused"),
  h("div.head", h("p", "This page has stopped asking. The password may have changed."), h("button", { id: "sign-in" }, "Sign in again")),
];

const outdated = () => [
  h("h2", overview ? `This page is stale: it shows ${clock(readAt)}` : "There is nothing to show yet"),
  h("p", failure ? [sentence(`the last attempt failed: ${failure.message}`), ". Trying again."] : "Waiting for tidelta to answer."),
];

function summary(stale) {
  if (signedOut) return ["warn", "Signed out"];
  if (stale) return ["warn", "Stale"];
  if (overview.paused) return ["bad", "Paused"];
  return overview.ok ? ["good", "All is well"] : ["bad", count(overview.problems.length, "problem")];
}

function facts({ instances, notices, problems, attachment_failure_count: unread, contract_faults: faults }) {
  return [
    ...notices.filter(({ message }) => !problems.includes(message)).map(({ message }) => sentence(`note: ${message}`)),
    ...(faults.length > 0 ? [sentence(`calls are refused or prices are missing for ${count(faults.length, "contract")}: see \`tidelta status\``)] : []),
    ...(unread > 0 ? [sentence(`${count(unread, "attachment")} could not be read: see \`tidelta status\``)] : []),
    ...instances.map(({ id, version, roles }) => `Instance ${id}, version ${version}: ${roles.join(", ")}`),
  ];
}

onClick("#sign-in", () => location.reload());
document.addEventListener("visibilitychange", () => (shownAt = Date.now()));
setInterval(showFreshness, checkInterval);
