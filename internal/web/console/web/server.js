// Calls the instance that served the page.

const timeout = 30_000; // ends a request that hangs, so that polling can go on

// The document's own URL may contain a user and password, and fetch refuses such a URL.
const base = location.origin + location.pathname;

// After a refused sign-in the page makes no more calls: each would prompt for the password, and a proxy may lock the
// account.
export let signedOut = false;

async function call(method, path, query = {}) {
  if (signedOut) throw new Error("the sign-in was refused");
  const url = new URL(path, base);
  url.search = new URLSearchParams(query);
  let response;
  try {
    response = await fetch(url, { method, signal: AbortSignal.timeout(timeout) });
  } catch (cause) {
    throw new Error("tidelta does not answer", { cause });
  }
  signedOut ||= response.status === 401;
  const body = await response.json().catch(() => null); // a proxy's error page is not JSON
  if (!response.ok || body === null) throw new Error(body?.error ?? `the server answered ${response.status} ${response.statusText}`);
  return body;
}

export const get = (path, query) => call("GET", path, query);
export const post = (path, query) => call("POST", path, query);
