// Requests to the server. Paths are those under /api/.

/** What the server refused, in its own words. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Requests wait for it, since a view can be chosen while a link is being checked. */
let signingIn = Promise.resolve();

/**
 * Takes the token out of the address bar, and reports whether one was there.
 * Local storage belongs to one port, unlike a cookie.
 */
export function signIn() {
  const [, kind, secret] = location.hash.match(/^#(token|ticket)=(\w+)$/) ?? [];
  if (!kind) return false;
  history.replaceState(null, "", "#/runs");
  signingIn = keepToken(kind, secret).catch(() => {}); // The next request says that the server does not answer.
  return true;
}

/** @type {(kind: string, secret: string) => Promise<void>} */
async function keepToken(kind, secret) {
  const headers = { Authorization: `Bearer ${secret}` };
  const response = await (kind === "token" ? fetch("/api/project", { headers }) : fetch("/ticket", { method: "POST", headers }));
  // An old link must not sign out the tabs that are open.
  if (response.ok) localStorage.setItem("token", (await response.json()).token ?? secret);
}

/**
 * Resolves to a response that is OK.
 * @param {string} path
 * @param {RequestInit} [init]
 */
export async function request(path, init = {}) {
  await signingIn;
  const headers = { ...init.headers, Authorization: `Bearer ${localStorage.getItem("token")}` };
  const response = await fetch(`/api/${path}`, { ...init, headers }).catch((error) => {
    throw init.signal?.aborted ? error : new Error("ralphflow ui does not answer. Start it again, and open the URL that it prints.");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({ error: response.statusText }));
  throw new Refusal(response.status, body.error);
}

/**
 * @param {string} path
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export const get = async (path, signal) => (await request(path, { signal })).json();

/**
 * @param {string} path
 * @param {unknown} body
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export const post = async (path, body, signal) => (await request(path, { method: "POST", body: JSON.stringify(body), signal })).json();

/**
 * A template tag that keeps each value one part of a path or a query.
 * @param {TemplateStringsArray} strings
 * @param {...(string | number)} values
 */
export const url = (strings, ...values) => String.raw(strings, ...values.map((value) => encodeURIComponent(value)));
