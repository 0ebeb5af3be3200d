// Building the DOM. A string given here is always text.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Child */
/**
 * Attributes by name. A function under "onclick" and the like is a listener, and
 * an object under "style" has CSS properties. False and null leave one out.
 * @typedef {Record<string, string | number | boolean | null | undefined | Record<string, string> | ((event: any) => unknown)>} Attributes
 */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export const h = (tag, attributes = {}, ...children) => furnish(document.createElement(tag), attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export const svg = (tag, attributes = {}, ...children) => furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (typeof value === "object") for (const [property, text] of Object.entries(value)) element.style.setProperty(property, text);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/** @param {Child[]} children */
const nodes = (children) => children.flat(2).flatMap((child) => (child === false || child == null ? [] : [child instanceof Node ? child : String(child)]));

/**
 * Replaces an element's children. Focus goes back to the one with the same data-key.
 * @param {Element} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  const key = parent.contains(document.activeElement) ? document.activeElement?.getAttribute("data-key") : null;
  parent.replaceChildren(...nodes(children));
  if (key) /** @type {HTMLElement | null} */ (parent.querySelector(`[data-key="${CSS.escape(key)}"]`))?.focus({ preventScroll: true });
}

/**
 * Notes where the focus is. If that has since been lost, the result gives it back: to the same
 * element, to the one with its data-key that was drawn in its place, or else to the view.
 */
export function rememberFocus() {
  const was = document.activeElement;
  const key = was?.getAttribute("data-key");
  /** @type {Element[]} */
  const outwards = [];
  for (let element = was; element; element = element.parentElement) outwards.push(element);
  return () => {
    const successor = key && outwards.find((element) => element.isConnected)?.querySelector(`[data-key="${CSS.escape(key)}"]`);
    for (const place of [was, successor, must("main")]) {
      if (place && document.activeElement === document.body) /** @type {HTMLElement} */ (place).focus({ preventScroll: true });
    }
  };
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Fills an element unless it already shows this data, so that a live update disturbs no selection, scrolling or click.
 * @param {Element} parent
 * @param {unknown} data
 * @param {() => Child} draw
 */
export function refresh(parent, data, draw) {
  const text = JSON.stringify(data);
  if (drawnFrom.get(parent) === text) return;
  drawnFrom.set(parent, text);
  fill(parent, draw());
}

/** @param {string} selector One that index.html has. */
export const must = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/**
 * Loads a view's own styles, once.
 * @param {string} href
 * @returns {Promise<unknown>}
 */
export async function stylesheet(href) {
  if (document.querySelector(`link[href="${href}"]`)) return;
  return new Promise((done) => document.head.append(h("link", { rel: "stylesheet", href, onload: done, onerror: done })));
}

/**
 * Makes an element's children stand for some items, in order. Those that are already there stay in place.
 * @template T
 * @param {Element} parent
 * @param {T[]} items
 * @param {(item: T) => string | number} keyOf
 * @param {(item: T) => HTMLElement} create
 * @param {(element: HTMLElement, item: T) => void} [update]
 */
export function reconcile(parent, items, keyOf, create, update) {
  const keys = new Set(items.map((item) => String(keyOf(item))));
  const known = new Map(Array.from(parent.children, (child) => [child.getAttribute("data-item") ?? "", /** @type {HTMLElement} */ (child)]));
  const focused = document.activeElement;
  for (const [key, child] of known) if (!keys.has(key)) child.remove();
  let next = parent.firstElementChild;
  for (const item of items) {
    const key = String(keyOf(item));
    const element = known.get(key) ?? create(item);
    element.dataset.item = key;
    if (element === next) next = element.nextElementSibling;
    else parent.insertBefore(element, next);
    update?.(element, item);
  }
  if (focused instanceof HTMLElement && document.activeElement === document.body) focused.focus({ preventScroll: true });
}

/**
 * The one place where a string becomes markup.
 * @param {string} html A render.HTML from the server, and nothing else.
 */
export function prose(html) {
  const element = h("div", { class: "prose" });
  element.innerHTML = html;
  return element;
}
