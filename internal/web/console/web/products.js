// A shopper's page of products, with its categories and facets.

import { changed } from "./address.js";
import { $, h, onClick, render } from "./dom.js";
import { count, money, number } from "./format.js";

export const pageSize = 24; // fills whole rows of two, three or four products

// products is false on the shop's front page, which has only categories.
export function showProducts(query, products, categories) {
  const { total = 0, contents = [], facets = [], breadCrumbTrailEntryView: trail = [], metaData = {} } = products || {};
  const term = query.get("searchTerm");
  render($("#listing-title"), products ? [count(total, "product"), term && [" for “", h("bdi", term), "”"]] : "Search, or choose a category");
  $("#listing select").hidden = !products;
  render($("#listing .page"),
    products && h("nav.trail", { "aria-label": "Breadcrumbs" }, category("", "All categories"), trail.map(({ value, label }) => category(value, label))),
    metaData.approximate && h("p.note", "Nothing has these words as they were typed, so these are near matches."),
    metaData.redirect && h("p.note", "A storefront sends this search to the landing page ", h("bdi", metaData.redirect), "."),
    h("div.filters", { "data-key": "filters" },
      categories.length > 0 && h("div.categories", h("h3", "Categories"), categories.map(({ id, name, identifier }) => category(id, name || identifier))),
      facets.map((one) => facet(one, query.getAll("facet")))),
    products && h("div", { "data-key": "products" },
      contents.length > 0 ? h("ul.products", contents.map(product)) : h("p.empty", "A shopper finds nothing here."),
      pages(Number(query.get("offset")), total)));
}

const category = (id, name) => h("a", { "data-key": id, href: changed({ categoryId: id, searchTerm: "", facet: [], offset: "" }) }, h("bdi", name));

function facet({ name, value, entry, extendedData }, chosen) {
  // Choosing a value of a single-choice facet clears the facet's other values.
  const kept = chosen.filter((filter) => extendedData.allowMultipleValueSelection === "true" || !entry.some((e) => e.value === filter));
  const currency = value.match(/^price_(\w{3})$/)?.[1].toUpperCase();
  return h("div.facet", { "data-key": value, role: "group", "aria-label": name }, h("h3", h("bdi", name), currency && ` in ${currency}`), entry.map((e) => {
    const pressed = chosen.includes(e.value);
    const next = pressed ? chosen.filter((filter) => filter !== e.value) : [...kept, e.value];
    return h("button", { "data-key": e.value, "aria-pressed": String(pressed), "data-to": changed({ facet: next, offset: "" }) },
      h("bdi", currency ? priceRange(e.label) : e.label), h("span.note", number(e.count)));
  }));
}

// priceRange turns a label such as ({7 TO 14]) into "7 to 14".
function priceRange(label) {
  const [, from, to] = label.match(/([\d.*]+) TO ([\d.*]+)/) ?? [];
  if (!from) return label;
  return from === "*" ? `Up to ${to}` : to === "*" ? `Over ${from}` : `${from} to ${to}`;
}

function product({ id, name, partNumber, manufacturer, shortDescription, price, groupingProperties: group }) {
  const [offer, list] = ["Offer", "Display"].map((usage) => price.find((p) => p.usage === usage));
  const spread = group.groupMinPriceValue !== group.groupMaxPriceValue;
  return h("li", { "data-key": id },
    h("a", { href: `#${new URLSearchParams({ find: partNumber })}` }, h("bdi.name", name || partNumber)),
    h("p.note", h("bdi", partNumber), manufacturer && [" · ", h("bdi", manufacturer)], group.groupCount > 1 && ` · ${count(Number(group.groupCount), "item")}`),
    shortDescription && h("p", h("bdi", shortDescription)),
    h("p.price", offer ? [spread && "from ", money(offer.value, offer.currency)] : h("span.badge.warn", "no price"),
      list && Number(list.value) !== Number(offer?.value) && h("span.note", ` list ${money(list.value, list.currency)}`)));
}

const pages = (offset, total) => (total > pageSize || offset > 0) && h("p.pages",
  offset > 0 && h("a", { "data-key": "back", href: changed({ offset: Math.max(0, offset - pageSize) }) }, "Previous"),
  h("span.note", `Page ${number(Math.floor(offset / pageSize) + 1)} of ${number(Math.ceil(total / pageSize))}`),
  offset + pageSize < total && h("a", { "data-key": "next", href: changed({ offset: offset + pageSize }) }, "Next"));

onClick("[data-to]", ({ dataset }) => (location.hash = dataset.to));
