// What every button that changes something goes through: a question first, and the outcome after.

import { $, h, onClick, render } from "./dom.js";
import { sentence } from "./format.js";

const dialog = $("dialog");
const shownFor = 6000;
let timer;
let afterAction;

export function onAction(callback) {
  afterAction = callback;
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

// act runs an action and shows the text that it returns. A failure stays until it is dismissed.
export async function act(action) {
  clearTimeout(timer);
  try {
    render($("#outcome"), h("p", await action()));
    timer = setTimeout(dismiss, shownFor);
  } catch (error) {
    render($("#outcome"), h("p.bad", h("span", "That failed. ", sentence(error.message)), h("button", "Dismiss")));
  }
  afterAction();
}

const dismiss = () => render($("#outcome"));

onClick("dialog button", (button) => dialog.close(button.value));
onClick("#outcome button", dismiss);
