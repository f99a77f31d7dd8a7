// The look-up form: is an entry or a category live?

import { onAction } from "./actions.js";
import { address, onAddress, view } from "./address.js";
import { $, h, onClick, render } from "./dom.js";
import { finding } from "./finding.js";
import { clock, sentence } from "./format.js";
import { poll } from "./poll.js";
import { get } from "./server.js";
import { match, suggest } from "./suggest.js";

const input = $("#query");
const findings = $("#findings");
const waitingInterval = 2000; // the user is waiting for a change to arrive
const settledInterval = 5000; // a settled result seldom changes
const retryInterval = 5000; // recovers soon from an error, without flooding a server in trouble
const restFactor = 5; // a look-up may read Kafka's backlog, so a slow look-up is repeated less often

const asked = () => address().get("find") ?? "";

const refresh = poll(async () => {
  const text = asked();
  if (text === "") return show("");
  const began = performance.now();
  const reply = await get("console/lookup", { q: text }).catch((error) => error);
  if (text !== asked()) return; // the text has changed, and another refresh follows
  if (reply instanceof Error) {
    const message = `the look-up failed: ${reply.message}`;
    show(message, h("p.failure", sentence(message)));
    return retryInterval;
  }
  const { findings: found, others, warnings, hint } = reply;
  const checked = h("p.note", { "data-key": "checked" }, `Checked at ${clock(Date.now())}`);
  if (found.length > 0) {
    show(found.map(({ verdict }) => verdict.headline).join(". "), found.map(finding), links("Also of this name", others), checked);
  } else {
    show("Nothing found", h("p.empty", "No entry or category has the name, part number or id ", h("bdi.name", text), "."),
      hint && h("p.note", sentence(hint), "."), warnings.map((warning) => h("p.failure", sentence(warning))), links("Did you mean", others), checked);
  }
  const settled = found.length > 0 && found.every(({ verdict }) => ["live", "partly_live", "hidden"].includes(verdict.state));
  return Math.max(settled ? settledInterval : waitingInterval, restFactor * (performance.now() - began));
});

const links = (title, matches) => matches.length > 0 && h("div", { "data-key": "others" }, h("h4", title),
  h("ul", matches.map((m) => h("li", h("a", { href: `#${new URLSearchParams({ find: m.identifier || m.id })}` }, match(m))))));

// show renders the result, and a short summary for screen readers that leaves out the ever-changing time.
function show(spoken, ...children) {
  render($("#spoken"), spoken);
  render(findings, children);
}

function follow() {
  input.value = asked();
  if (input.value !== "") show("", h("p.empty", "Looking…"));
  refresh();
}

input.form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (input.value === asked()) follow();
  else location.hash = input.value && new URLSearchParams({ find: input.value });
});

// The focus moves after a timeout, since the look-up's view may be hidden until the address has changed.
onClick("a[href^='#find=']", () => setTimeout(() => $("#lookup-title").focus()));

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const field = view() === "shop" ? $("#term") : input;
  field.focus();
  field.select();
});

suggest(input);
onAddress(follow);
onAction(refresh);
