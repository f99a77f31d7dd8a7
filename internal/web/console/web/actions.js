// Helpers for the buttons that change something: a confirmation dialog before, and a message after.

import { $, h, onClick, render } from "./dom.js";
import { capital, sentence } from "./format.js";

const dialog = $("dialog");
const shownFor = 6000; // long enough to read a short sentence
const waitShownFor = 30_000; // longer, since the message says why the work cannot start yet
let timer;
let pending = false;
const afterActions = [];

export function onAction(callback) {
  afterActions.push(callback);
}

// ask opens the dialog, and resolves to whether the user agrees.
export function ask(question, consequence, yes) {
  render($("#question"), question);
  render($("dialog p"), consequence);
  render($("dialog .primary"), yes);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

// act shows a progress message while the action runs, and then the result. A failure stays until it is dismissed. A click
// during another action does nothing.
export async function act(doing, action) {
  if (pending) return;
  clearTimeout(timer);
  setPending(true);
  render($("#outcome"), h("p.pending", `${doing}…`));
  try {
    const { text, waitsFor } = await action();
    if (waitsFor) {
      showWithDismiss("warn", `${text} It waits for ${waitsFor}.`);
    } else {
      render($("#outcome"), h("p", h("span", sentence(text))));
    }
    timer = setTimeout(dismiss, waitsFor ? waitShownFor : shownFor);
  } catch (error) {
    showWithDismiss("bad", `That failed. ${capital(error.message)}`);
  }
  setPending(false);
  afterActions.forEach((callback) => callback());
}

function setPending(now) {
  pending = now;
  document.body.classList.toggle("acting", now);
}

// An action returns done(...) or queued(...). The server's reply says what queued work must wait for, if anything.
export const done = (text) => ({ text });
export const queued = (text, { waits_for: waitsFor }) => ({ text, waitsFor });

const showWithDismiss = (tone, text) => render($("#outcome"), h(`p.${tone}`, h("span", sentence(text)), h("button", "Dismiss")));
const dismiss = () => render($("#outcome"));

onClick("dialog button", (button) => dialog.close(button.value));
onClick("#outcome button", dismiss);
