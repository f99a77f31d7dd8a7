// What the page shows is kept in its address, after the #, so that it can be linked to.

import { $ } from "./dom.js";

export const address = () => new URLSearchParams(location.hash.slice(1));

export const view = () => (address().has("shop") ? "shop" : "status");

// changed returns the address with other values. A list gives several, and an empty one removes the name.
export function changed(values) {
  const next = address();
  for (const [name, value] of Object.entries(values)) {
    next.delete(name);
    for (const one of [value].flat()) if (one) next.append(name, one);
  }
  return `#${next}`;
}

// onAddress calls back now, and whenever the address changes.
export function onAddress(callback) {
  window.addEventListener("hashchange", callback);
  callback();
}

// Each view's link leads back to what that view showed last.
onAddress(() => {
  for (const link of document.querySelectorAll("header nav a")) {
    const current = link.dataset.view === view();
    $(`#${link.dataset.view}`).hidden = !current;
    link.ariaCurrent = current ? "page" : null;
    if (current) link.href = location.hash || "#";
  }
});
