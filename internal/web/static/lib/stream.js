// Server-sent events. EventSource cannot send the token in a header, so they are read from fetch.

import { Refusal, request } from "./api.js";
import { must } from "./dom.js";

const retryMs = 1000;

/**
 * Gives `receive` each event's data until `signal` aborts, and catches up after a dropped connection.
 * It rejects if the server refuses.
 * @param {string} path
 * @param {AbortSignal} signal
 * @param {(data: any) => void} receive
 */
export async function follow(path, signal, receive) {
  let lastId = "";
  const banner = must("#offline");
  while (!signal.aborted) {
    // A browser allows all its tabs six connections to a server, so a hidden tab only looks now and then.
    const turn = new AbortController();
    const over = AbortSignal.any([signal, turn.signal]);
    document.addEventListener("visibilitychange", () => turn.abort(), { signal: over });
    try {
      for await (const { id, data } of eventsOf(await request(path, { signal: over, headers: { "Last-Event-ID": lastId } }))) {
        if (signal.aborted) break;
        lastId = id;
        banner.hidden = true;
        try {
          receive(JSON.parse(data));
        } catch (error) {
          reportError(error); // The connection is not to blame.
        }
        if (document.hidden) break;
      }
    } catch (error) {
      banner.hidden = over.aborted || error instanceof Refusal;
      if (error instanceof Refusal) throw error;
    }
    await pause(document.hidden ? 5 * retryMs : retryMs, over);
    turn.abort();
  }
}

/** @param {Response} response */
async function* eventsOf(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  try {
    for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
      const events = (unfinished + chunk.value).split("\n\n");
      unfinished = events.pop() ?? "";
      for (const event of events) {
        const [id, data] = event.split("\n");
        yield { id: id.slice("id: ".length), data: data.slice("data: ".length) };
      }
    }
  } finally {
    reader?.cancel().catch(() => {}); // It has failed already, and said so.
  }
}

/**
 * @param {number} ms
 * @param {AbortSignal} signal Ends it early.
 */
function pause(ms, signal) {
  return new Promise((done) => {
    setTimeout(done, signal.aborted ? 0 : ms);
    signal.addEventListener("abort", done);
  });
}
