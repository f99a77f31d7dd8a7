// Numbers, times and names, as the page writes them.

import { h } from "./dom.js";

export const number = (n, digits = 0) => Number(n).toLocaleString("en", { maximumFractionDigits: digits });
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
export const percent = (fraction) => `${(100 * fraction).toFixed(2)}%`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function duration(ms) {
  if (ms < 999.5) return `${number(Math.max(ms, 0), ms < 10 ? 1 : 0)} ms`;
  if (ms < 59_500) return `${number(ms / 1000, ms < 10_000 ? 1 : 0)} s`;
  if (ms < 3_600_000) return `${number(ms / 60_000, 1)} min`;
  return `${number(ms / 3_600_000, 1)} h`;
}

export const between = (from, to) => duration(new Date(to) - new Date(from));

// clock is in the reader's zone, with the date unless it is today.
export function clock(time) {
  const date = new Date(time);
  const day = date.toDateString() === new Date().toDateString() ? {} : { month: "short", day: "numeric" };
  return date.toLocaleString(undefined, { ...day, hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });
}

export const time = (at) => h("time", { datetime: at, title: at }, clock(at));

// sentence sets a server's message, in which commands stand between backticks.
export const sentence = (text) => capital(text).split(/`(tidelta[^`]*)`/).map((part, i) => (i % 2 ? h("code", part) : part));

export const noun = (kind) => (kind === "product" ? "entry" : kind);

// name isolates catalog text, which may run from right to left.
export const name = (thing) => h("bdi.name", thing.name || `${noun(thing.kind)} ${thing.id}`);

// link leads to the look-up of a thing, if there is one for its kind.
export function link(thing) {
  if (thing.kind !== "product" && thing.kind !== "category") return name(thing);
  return h("a", { href: `#${new URLSearchParams({ find: thing.name || thing.id })}` }, name(thing));
}
