// The page's state is kept in the address, after the #, so that any view can be linked to.

import { $ } from "./dom.js";

export const address = () => new URLSearchParams(location.hash.slice(1));

export const view = () => (address().has("shop") ? "shop" : "status");

// changed returns the address with some parameters replaced. A list repeats its parameter, and an empty value removes it.
export function changed(values) {
  const next = address();
  for (const [name, value] of Object.entries(values)) {
    next.delete(name);
    for (const one of [value].flat()) if (one) next.append(name, one);
  }
  return `#${next}`;
}

// onAddress runs the callback at once, and again whenever the address changes.
export function onAddress(callback) {
  window.addEventListener("hashchange", callback);
  callback();
}

// The header's link to each view remembers that view's last address.
onAddress(() => {
  for (const link of document.querySelectorAll("header nav a")) {
    const current = link.dataset.view === view();
    $(`#${link.dataset.view}`).hidden = !current;
    link.ariaCurrent = current ? "page" : null;
    if (current) link.href = location.hash || "#";
  }
});
