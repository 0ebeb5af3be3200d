const slack = 5;
const scrollZone = 48;

/**
 * Follows a pointer that has gone down. Until it has moved a little this is a click, and
 * nothing is called. `end` is told whether it was dropped, or cancelled as by Escape.
 * @param {PointerEvent} down
 * @param {HTMLElement} scroller Scrolls while the pointer is near its top or bottom.
 * @param {{move: (at: PointerEvent) => void, end: (dropped: boolean) => void}} listener
 */
export function drag(down, scroller, { move, end }) {
  if (down.button !== 0) return;
  const stopped = new AbortController();
  const options = { signal: stopped.signal, capture: true };
  /** @type {PointerEvent | undefined} */
  let latest;

  function scroll() {
    if (stopped.signal.aborted || !latest) return;
    const { top, bottom } = scroller.getBoundingClientRect();
    const past = Math.max(latest.clientY - bottom + scrollZone, 0) + Math.min(latest.clientY - top - scrollZone, 0);
    if (past !== 0) {
      scroller.scrollTop += Math.max(-scrollZone, Math.min(past, scrollZone)) / 4;
      move(latest);
    }
    requestAnimationFrame(scroll);
  }

  /** @param {PointerEvent} event */
  function onmove(event) {
    if (!latest && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < slack) return;
    if (!latest) requestAnimationFrame(scroll);
    latest = event;
    move(event);
  }

  /** @param {boolean} dropped */
  function stop(dropped) {
    stopped.abort();
    if (!latest) return;
    // The click that follows a drop is not meant.
    const swallow = (/** @type {Event} */ click) => click.stopPropagation();
    addEventListener("click", swallow, true);
    setTimeout(() => removeEventListener("click", swallow, true));
    end(dropped);
  }

  addEventListener("pointermove", onmove, options);
  addEventListener("pointerup", () => stop(true), options);
  addEventListener("pointercancel", () => stop(false), options);
  addEventListener("keydown", (event) => event.key === "Escape" && stop(false), options);
}

/**
 * Returns a function that says whether a click is under way.
 * @param {AbortSignal} signal
 * @param {() => void} released Is called once the click has been handled.
 */
export function watchPress(signal, released) {
  let pressing = false;
  let timer = 0;
  const options = { signal, capture: true };
  function press() {
    clearTimeout(timer);
    pressing = true;
  }
  function release() {
    if (!pressing) return;
    clearTimeout(timer);
    timer = setTimeout(() => {
      pressing = false;
      released();
    });
  }
  addEventListener("pointerdown", press, options);
  // A native menu keeps the pointerup to itself.
  for (const event of ["pointerup", "pointercancel", "input", "keyup", "contextmenu"]) addEventListener(event, release, options);
  return () => pressing;
}
