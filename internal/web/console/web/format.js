// Numbers, times and names, as the page writes them.

import { h } from "./dom.js";

export const number = (n, digits = 0) => Number(n).toLocaleString("en", { maximumFractionDigits: digits });
export const count = (n, noun) => `${number(n)} ${n === 1 ? noun : `${noun.replace(/([^aeiou])y$/, "$1ie")}s`}`;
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

// clock formats a time in the user's zone. It adds the date if that is not today, and the year if that is not this year.
export function clock(time) {
  const [date, today] = [new Date(time), new Date()];
  const day = date.toDateString() === today.toDateString() ? {} : { month: "short", day: "numeric" };
  const year = date.getFullYear() === today.getFullYear() ? undefined : "numeric";
  return date.toLocaleString(undefined, { ...day, year, hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });
}

export const time = (at) => h("time", { datetime: at, title: new Date(at).toLocaleString(undefined, { dateStyle: "full", timeStyle: "long" }) }, clock(at));

// withTimes converts the UTC times in a server's text to the user's zone.
export const withTimes = (text) => text.split(/(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z)/).map((part, i) => (i % 2 && Date.parse(part) ? time(part) : part));

// phrase turns a server's text into nodes. Commands, which stand between backticks, become code.
export const phrase = (text) => text.split(/`(tidelta[^`]*)`/).map((part, i) => (i % 2 ? h("code", part) : withTimes(part)));
export const sentence = (text) => phrase(capital(text));

// reason shows a reason from `tidelta explain`, followed by its tables and ids in grey.
export const reason = ({ text, detail }) => [sentence(text), detail && h("span.detail", " ", phrase(detail))];

// money pads an amount to its currency's usual decimals. The amount stays a string, so no digit is lost.
export function money(amount, currency) {
  const usual = /^[A-Z]{3}$/i.test(currency) ? new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions().minimumFractionDigits : 2;
  const [whole, fraction = ""] = amount.split(".");
  return `${[whole, fraction.padEnd(usual, "0")].filter(Boolean).join(".")} ${currency}`;
}

const languages = new Intl.DisplayNames("en", { type: "language", languageDisplay: "standard", style: "short" });

export const language = (locale) => (/^[a-z]{2,3}(_[A-Z]{2})?$/.test(locale) ? languages.of(locale.replace("_", "-")) : locale);

export const storeName = ({ stores }, id) => stores.find((store) => store.id === String(id))?.identifier ?? `store ${id}`;

export const noun = (kind) => (kind === "product" ? "entry" : kind);

// name wraps catalog text in <bdi>, since the text may run from right to left.
export const name = (subject) => h("bdi.name", subject.name || `${noun(subject.kind)} ${subject.id}`);

// link shows a name, and links an entry's or a category's name to its look-up.
export function link(subject) {
  if (subject.kind !== "product" && subject.kind !== "category") return name(subject);
  return h("a", { href: `#${new URLSearchParams({ find: subject.name || subject.id })}` }, name(subject));
}
