import { signedOut } from "./server.js";

// poll runs task again and again while the tab is visible, never twice at once. task returns how
// many milliseconds to rest, or nothing to stop. The function returned runs it as soon as it can.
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
