// A banner for each store that the brake holds, with the button that releases the store.

import { act, ask, done, queued } from "./actions.js";
import { $, h, onClick, render } from "./dom.js";
import { count, link, number, storeName, time } from "./format.js";
import { post } from "./server.js";

let overview;

export function showBrake(latest) {
  overview = latest;
  render($("#brake"), overview.brake.stores.map(banner));
}

function banner({ store, since, harm, forced }) {
  const about = (n) => `${harm.estimated ? "about " : ""}${number(n)}`;
  const kinds = [[harm.vanished, "would vanish"], [harm.hidden, "would be hidden"], [harm.unpriced, "would lose their price or cost 0"]];
  return h("div.banner.bad", { "data-key": store },
    h("h2", { tabindex: -1 }, "The brake holds ", h("bdi", storeName(overview, store))),
    h("p", `Of its ${count(harm.displayable, "entry")} on show, `,
      kinds.filter(([n]) => n > 0).map(([n, fate]) => `${about(n)} ${fate}`).join(", "),
      ". Search has kept what it had since ", time(since), "."),
    h("table",
      h("thead", h("tr", ["For example", "In search", "Would become"].map((title) => h("th", { scope: "col" }, title)))),
      h("tbody", harm.examples.map((example) => h("tr", { "data-key": example.id },
        h("td", link({ kind: "product", id: example.id, name: example.sku })), h("td", example.old), h("td", example.new))))),
    h("div.head",
      h("p", forced ? "It has been told to go on, and lets go once the store is rebuilt." : "Mend the database, and the brake lets go by itself."),
      !forced && h("button", { "data-release": store }, "This is intended: go on…")));
}

onClick("[data-release]", async (button) => {
  const { store } = overview.brake.stores.find((held) => String(held.store) === button.dataset.release);
  const name = storeName(overview, store);
  const consequence = `${name} is rebuilt from the database as it is. Shoppers see the new values once that has ended.`;
  if (!(await ask("Let these changes into search?", consequence, "Go on"))) return;
  act("Releasing the brake", async () => {
    const reply = await post("console/release", { store });
    return reply.count > 0 ? queued(`The brake is released for ${name} by a rebuild, which is queued.`, reply) : done(`The brake no longer holds ${name}.`);
  });
});
