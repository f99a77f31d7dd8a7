// The shopper's view, which shows the Query API's replies. The page's address has the API's own parameters.

import { showAbsence } from "./absence.js";
import { address, changed, onAddress, view } from "./address.js";
import { $, h, render } from "./dom.js";
import { language, sentence } from "./format.js";
import { pageSize, showProducts } from "./products.js";
import { poll } from "./poll.js";
import { get } from "./server.js";

const term = $("#term");
const interval = 10_000; // long, since each refresh runs several searches
const field = (name) => $(`#shop [name=${name}]`);

const refresh = poll(async () => {
  if (view() !== "shop") return;
  const asked = location.hash;
  try {
    const { value: stores } = await get("console/shop/stores");
    if (stores.length === 0) throw new Error("no store is indexed");
    const query = address();
    const store = stores.find(({ id }) => id === query.get("storeId")) ?? stores[0];
    showScope(stores, store, query);
    showContracts((await get("console/shop/contracts", { storeId: store.id })).contents, query);
    for (const [name, id] of [["storeId", store.id], ["langId", store.default_language], ["catalogId", store.default_catalog]]) {
      if (!query.has(name) && id !== "0") query.set(name, id);
    }
    query.set("limit", pageSize);

    const lists = query.has("searchTerm") || query.has("categoryId");
    const below = new URLSearchParams([...query, ["parentCategoryId", query.get("categoryId") ?? ""]]);
    const [products, categories, absences] = await Promise.all([
      lists && get("console/shop/products", query),
      !query.has("searchTerm") && get("console/shop/categories", below),
      lists && query.has("why") && get("console/shop/absence", query).catch((error) => error),
    ]);
    if (asked !== location.hash) return; // the address has changed, and another refresh follows
    showProducts(query, products, categories?.contents ?? []);
    showAbsence(lists, query.get("why"), absences);
  } catch (error) {
    render($("#listing-title"), "A shopper would get an error");
    render($("#listing .page"), h("p.failure", sentence(error.message)));
    showAbsence(false);
  }
  $("#listing").ariaBusy = null;
  return interval;
});

function offer(name, choices, label, chosen) {
  render(field(name), choices.map((choice) => h("option", { value: choice.id, "data-key": choice.id }, label(choice))));
  field(name).value = chosen;
}

const marking = (standard) => ({ id, name }) => (id === standard ? `${name} (default)` : name);

function showScope(stores, store, query) {
  offer("storeId", stores, ({ name }) => name, store.id);
  offer("langId", store.languages, ({ name }) => language(name), query.get("langId") ?? store.default_language);
  offer("catalogId", store.catalogs, marking(store.default_catalog), query.get("catalogId") ?? store.default_catalog);
  field("orderBy").value = query.get("orderBy") ?? "0";
}

function showContracts(contracts, query) {
  const standard = contracts.find((contract) => contract.default)?.id ?? "";
  const chosen = query.get("contractId") ?? standard;
  const choices = [...(standard ? [] : [{ id: "", name: "None" }]), ...contracts.map(({ id, name }) => ({ id, name: name || `Contract ${id}` }))];
  offer("contractId", choices, marking(standard), chosen);
  const { filter, price_rule: rule, no_prices: noPrices } = contracts.find(({ id }) => id === chosen) ?? {};
  render($("#terms"),
    filter && h("p.note", "Its range is that of the catalog filter “", h("bdi", filter), "”."),
    rule && h("p.note", "Its prices follow the price rule “", h("bdi", rule), "”."),
    noPrices && h("p.failure", sentence(`its own prices are not known: ${noPrices}`)));
}

// Changing a parameter clears the parameters that depend on it.
const dropped = {
  storeId: ["langId", "catalogId", "contractId", "categoryId", "facet"],
  langId: ["facet"],
  catalogId: ["categoryId", "facet"],
};

$("#shop").addEventListener("change", ({ target: { name, value } }) => {
  if (name) location.hash = changed({ ...Object.fromEntries((dropped[name] ?? []).map((other) => [other, ""])), offset: "", [name]: value });
});

term.form.addEventListener("submit", (event) => {
  event.preventDefault();
  location.hash = changed({ searchTerm: term.value.trim(), categoryId: "", facet: [], offset: "" });
  refresh();
});

onAddress(() => {
  term.value = address().get("searchTerm") ?? "";
  $("#listing").ariaBusy = "true";
  refresh();
});
