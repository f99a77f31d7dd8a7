import { signedOut } from "./server.js";

// poll repeats task while the tab is visible, never twice at once. task returns the milliseconds until its next run, or
// nothing to stop. poll returns a function that runs task as soon as possible.
export function poll(task) {
  let timer;
  let running = false;
  let again = false;

  async function run() {
    clearTimeout(timer);
    again = running;
    if (running || document.hidden || signedOut) return;
    running = true;
    let rest;
    try {
      rest = await task();
    } finally {
      running = false;
    }
    if (again) run();
    else if (rest) timer = setTimeout(run, rest);
  }

  document.addEventListener("visibilitychange", run);
  queueMicrotask(run);
  return run;
}
