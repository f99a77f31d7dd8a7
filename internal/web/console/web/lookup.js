// The look-up form. What is asked for is kept in the address, so that it can be linked to.

import { $, h, onClick, render } from "./dom.js";
import { finding } from "./finding.js";
import { clock, sentence } from "./format.js";
import { poll } from "./poll.js";
import { get } from "./server.js";

const input = $("#query");
const findings = $("#findings");

const asked = () => new URLSearchParams(location.hash.slice(1)).get("find") ?? "";

const refresh = poll(async () => {
  const text = asked();
  if (text === "") return show("");
  const began = performance.now();
  const found = await get("console/lookup", { q: text }).catch((error) => error);
  if (text !== asked()) return; // a newer question is next
  if (found instanceof Error) {
    const message = `the look-up failed: ${found.message}`;
    show(message, h("p.failure", sentence(message)));
    return 5000;
  }
  if (found.length === 0) {
    show("Nothing found", h("p.empty", "No entry or category has the name or id ", h("bdi.name", text), ". Case counts."));
    return;
  }
  show(found.map(({ verdict }) => verdict.headline).join(". "), found.map(finding), h("p.note", `Checked at ${clock(Date.now())}`));
  // A look-up reads through Kafka's backlog, so a slow one is repeated less often.
  const settled = found.every(({ verdict }) => verdict.state !== "waiting" && verdict.state !== "stuck");
  return Math.max(settled ? 10_000 : 2000, 5 * (performance.now() - began));
});

// show keeps what a screen reader announces short, and apart from the time of the check.
function show(spoken, ...children) {
  render($("#spoken"), spoken);
  render(findings, children);
}

function follow() {
  input.value = asked();
  if (input.value !== "") show("", h("p.empty", "Looking…"));
  refresh();
}

$("#lookup form").addEventListener("submit", (event) => {
  event.preventDefault();
  if (input.value === asked()) follow();
  else location.hash = input.value && new URLSearchParams({ find: input.value });
});

onClick("a[href^='#find=']", () => $("#lookup-title").focus());

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === input || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  input.focus();
  input.select();
});

window.addEventListener("hashchange", follow);
follow();
