// What every button that changes something goes through: a question first, and the outcome after.

import { $, h, onClick, render } from "./dom.js";
import { sentence } from "./format.js";

const dialog = $("dialog");
const shownFor = 6000;
let timer;
let pending = false;
const afterActions = [];

export function onAction(callback) {
  afterActions.push(callback);
}

// ask resolves to whether the reader agrees.
export function ask(question, consequence, yes) {
  render($("#question"), question);
  render($("dialog p"), consequence);
  render($("dialog .primary"), yes);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

// act says what is being done until the action ends, and then shows the text that it returns. A
// failure stays until it is dismissed. A second press meanwhile does nothing.
export async function act(doing, action) {
  if (pending) return;
  clearTimeout(timer);
  setPending(true);
  render($("#outcome"), h("p.pending", `${doing}…`));
  try {
    render($("#outcome"), h("p", h("span", sentence(await action()))));
    timer = setTimeout(dismiss, shownFor);
  } catch (error) {
    render($("#outcome"), h("p.bad", h("span", "That failed. ", sentence(error.message)), h("button", "Dismiss")));
  }
  setPending(false);
  afterActions.forEach((callback) => callback());
}

function setPending(now) {
  pending = now;
  document.body.classList.toggle("acting", now);
}

// queued words the outcome of an action that only queues work, which the server may be unable to start.
export const queued = (text, { waits_for: waitsFor }) => (waitsFor ? `${text} It waits for ${waitsFor}.` : text);

const dismiss = () => render($("#outcome"));

onClick("dialog button", (button) => dialog.close(button.value));
onClick("#outcome button", dismiss);
