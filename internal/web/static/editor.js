// The Workflows section: the list, and the editor of one.

import { showList } from "./editor/list.js";
import { showWorkbench } from "./editor/workbench.js";
import { get, url } from "./lib/api.js";
import { stylesheet } from "./lib/dom.js";

/** @param {import("./app.js").Visit} visit */
export async function show(visit) {
  const [name] = visit.path;
  const [listed] = await Promise.all([get("editor", visit.signal), stylesheet("css/editor.css")]);
  if (!name) return showList(visit, listed);
  const isNew = visit.query.has("new");
  const file = isNew ? { name, origin: "new", text: "steps: []\n" } : await get(url`editor/${name}`, visit.signal);
  return showWorkbench(visit, file, listed);
}
