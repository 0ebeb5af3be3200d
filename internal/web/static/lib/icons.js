import { svg } from "./dom.js";

const ring = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z";

/** Strokes on a grid of 16. */
const paths = {
  alert: "M8 2 1.5 13.5h13L8 2ZM8 6.5v3M8 11.6v.01",
  arrow: "M3 8h10M9 4l4 4-4 4",
  book: "M8 4C6.5 2.7 4 2.5 2 3v9.5c2-.5 4.5-.3 6 1 1.5-1.3 4-1.5 6-1V3c-2-.5-4.5-.3-6 1Zm0 0v9.5",
  branch: "M4 2v12M4 10c0-3 8-1 8-5V3",
  chart: "M3 13V9M8 13V3M13 13V6",
  chat: "M2.5 3h11v8h-6L4.5 13.5V11h-2V3Z",
  check: "m3 8.5 3.2 3.2L13 4.5",
  chevron: "m6 3.5 4.5 4.5L6 12.5",
  circle: ring,
  close: "m4 4 8 8M12 4l-8 8",
  dash: `${ring}M5.5 8h5`,
  failed: `${ring}M5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4`,
  file: "M4 1.75h5l3.25 3.25v9.25H4V1.75ZM9 2v3h3",
  lock: "M3.5 7h9v6.5h-9V7ZM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  passed: `${ring}M5.3 8.2l1.9 1.9 3.5-3.9`,
  paused: `${ring}M6.5 6v4M9.5 6v4`,
  person: "M8 2.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5ZM3 13.5c.5-4.5 9.5-4.5 10 0",
  play: "M4.5 2.8v10.4L13 8 4.5 2.8Z",
  plus: "M8 3v10M3 8h10",
  reset: "M13.5 3v3.5H10M13.2 6.3a5.5 5.5 0 1 0 .1 3.2",
  rewind: "M5.5 2.5l-3 3 3 3M2.5 5.5h7a4 4 0 0 1 0 8H6",
  running: "M8 1.75A6.25 6.25 0 1 1 1.75 8",
  stop: "M4 4h8v8H4z",
  terminal: "m3 4.5 3.5 3.5L3 11.5M8.5 12H13",
  theme: "M13.5 9.7A5.8 5.8 0 0 1 6.3 2.5a5.8 5.8 0 1 0 7.2 7.2Z",
  trash: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
};

/** @typedef {keyof typeof paths} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  svg("svg", { class: `icon icon-${name}`, viewBox: "0 0 16 16", width: 16, height: 16, "aria-hidden": "true" }, svg("path", { d: paths[name] }));
