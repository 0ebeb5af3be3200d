// The documents that a run's agents have written.

import { get, url } from "../../lib/api.js";
import { fill, h, prose, reconcile, refresh } from "../../lib/dom.js";
import { size } from "../../lib/format.js";
import { icon } from "../../lib/icons.js";
import { empty, problem } from "../../lib/widgets.js";
import { coloured } from "./changes.js";

/** @typedef {{markdown?: string, lines?: import("./changes.js").Span[][], image?: string, type?: string, cut?: boolean}} Content */

/**
 * @param {string} id
 * @returns {import("../../lib/tabs.js").Pane<string>} It takes a checkpoint, or "" for the files as they are.
 */
export function artifactsPane(id) {
  const [files, rest] = [h("div", { class: "files" }), h("div")];

  /** @param {string} tree */
  async function update(tree) {
    /** @type {{files: {path: string, query: string, size: number, version: string}[], more: number}} */
    const found = await get(url`runs/${id}/artifacts?tree=${tree}`);
    const keyOf = (/** @type {{query: string, version: string}} */ file) => `${file.version} ${file.query}`;
    reconcile(files, found.files, keyOf, (file) => drawFile(url`runs/${id}/artifact?tree=${tree}&path=` + file.query, file, found.files.indexOf(file) < 3));
    files.hidden = found.files.length === 0;
    rest.hidden = !files.hidden && found.more === 0;
    const where = ["Plans, reviews and other documents that agents put in ", h("code", {}, `.ralph-flow/artifacts/${id}`), " show here."];
    refresh(rest, [files.hidden, found.more], () => (files.hidden ? empty("book", "No artifacts", where) : h("p", { class: "muted" }, `And ${found.more} more.`)));
  }

  return { element: h("div", { class: "stack" }, files, rest), update };
}

/**
 * @param {string} source
 * @param {{path: string, size: number}} file
 * @param {boolean} open
 */
function drawFile(source, file, open) {
  const body = h("div", { class: "document" });
  const load = () => get(source).then((content) => fill(body, drawContent(content, file.path)), (error) => fill(body, problem(error)));
  const details = h("details", { class: "file", open }, h("summary", {}, icon("chevron"), h("code", { class: "path" }, file.path), h("small", { class: "muted" }, size(file.size))), body);
  details.addEventListener("toggle", load, { once: true });
  return details;
}

/** @type {(content: Content, path: string) => import("../../lib/dom.js").Child} */
function drawContent({ markdown, lines, image, type, cut }, path) {
  if (image) {
    const src = URL.createObjectURL(new Blob([Uint8Array.from(atob(image), (char) => char.charCodeAt(0))], { type }));
    return h("img", { src, alt: path, onload: () => URL.revokeObjectURL(src) });
  }
  if (!markdown && !lines) return h("p", { class: "muted" }, "A binary file, or an image over 8 MB.");
  const text = markdown ? prose(markdown) : h("pre", { class: "code scroll", tabindex: 0 }, lines?.map((spans) => h("span", {}, coloured(spans), "\n")));
  return [text, cut && h("p", { class: "muted" }, "This is only the start of the file.")];
}
