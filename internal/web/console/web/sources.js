// The panel with the state of healing, and of either the mirror or capture and the sweep.

import { $, h, render } from "./dom.js";
import { count, duration, number, time } from "./format.js";

export function showSources(overview) {
  const facts = [...(overview.mirror ? mirror(overview.mirror) : tracking(overview)), healing(overview.healing)];
  render($("#sources dl"), facts.map(([term, ...value]) => [h("dt", { "data-key": term }, term), h("dd", { "data-key": term }, value)]));
}

const seconds = (n) => duration(1000 * n);

function mirror({ source, stopped, ready, snapshot, silent, delay_seconds: delay, silence_seconds: silence, unread_records: unread }) {
  const facts = [["Mirror", source ? h("bdi", source) : "No row has come from a connector yet", stopped && [" ", h("span.badge.bad", "stopped")]]];
  if (snapshot) {
    const { tables, tables_done: done, rows } = snapshot;
    facts.push([ready ? "Snapshot" : "First snapshot", h("div.progress",
      h("progress", { max: tables || null, value: tables > 0 && done, "aria-label": "Progress of the snapshot" }),
      h("span", tables > 0 && `${number(done)} of ${count(tables, "table")}, `, count(rows, "row")))]);
  }
  if (source) {
    facts.push(["Delay", `${seconds(delay)} behind the source`, unread > 0 && `, ${count(unread, "record")} unread`]);
    facts.push(["Connector", silent ? h("span.badge.bad", `silent for ${seconds(silence)}`) : silence > 0 ? `Last heard ${seconds(silence)} ago` : "It has sent more than has been read"]);
  }
  return facts;
}

function tracking({ capture, sweep: { tables, due, behind_seconds: behind } }) {
  return [
    ["Capture", capture === "on" || capture === "off" ? `The triggers are ${capture}` : h("span.badge.bad", capture)],
    ["Sweep", due.length === 0 ? `Up to date on ${count(tables, "table")}`
      : [`${seconds(behind)} behind on ${number(due.length)} of ${count(tables, "table")}`, h("span.detail", " ", due.join(", ").toUpperCase())]],
  ];
}

const healing = ({ healed, passed_at: passed }) =>
  ["Healing", `${count(healed, "document")} healed; `, passed ? ["the last pass ended at ", time(passed)] : "no pass has ended yet"];
