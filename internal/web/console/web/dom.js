// Helpers that create and update elements. A string only becomes a text node or an attribute's value, never markup.

export const $ = (selector) => document.querySelector(selector);

// h creates an element, as in h("p.note", {title}, "text", child). The attributes are optional, and false, null and
// undefined are left out.
export const h = (name, ...rest) => make("http://www.w3.org/1999/xhtml", name, rest);
export const svg = (name, ...rest) => make("http://www.w3.org/2000/svg", name, rest);

const present = (value) => value !== false && value != null;

function make(namespace, name, rest) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElementNS(namespace, tag);
  element.classList.add(...classes);
  for (const [attribute, value] of Object.entries(rest[0]?.constructor === Object ? rest.shift() : {})) {
    if (present(value)) element.setAttribute(attribute, value);
  }
  element.append(...rest.flat(Infinity).filter(present));
  return element;
}

// render gives parent these children by changing only what differs, so that focus, open rows and
// selected text survive. Elements that may move carry a data-key.
export function render(parent, ...children) {
  const hadFocus = parent.contains(document.activeElement);
  patchChildren(parent, h("div", children));
  if (hadFocus && document.activeElement === document.body) {
    parent.closest("section")?.querySelector("h2")?.focus({ preventScroll: true });
  }
}

const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

function patchChildren(parent, wanted) {
  const spare = Map.groupBy(parent.childNodes, identity);
  const nodes = [...wanted.childNodes].map((node) => {
    const existing = spare.get(identity(node))?.shift();
    return existing ? patch(existing, node) : node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  nodes.forEach((node, i) => {
    if (parent.childNodes[i] !== node) parent.insertBefore(node, parent.childNodes[i] ?? null);
  });
}

function patch(node, wanted) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== wanted.data) node.data = wanted.data;
    return node;
  }
  for (const name of new Set([...node.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue; // a refresh must not close a row that the user opened
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  patchChildren(node, wanted);
  return node;
}

// onClick handles clicks on the elements that match a selector, including elements added later.
export function onClick(selector, handle) {
  document.addEventListener("click", (event) => {
    const element = event.target.closest(selector);
    if (element) handle(element, event);
  });
}
