// Saving a draft. However that fails, the text stays in the editor.

import { get, post, Refusal, url } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { dialog, toast } from "../lib/widgets.js";
import { askName } from "./list.js";

/** @typedef {{name: string, origin: string, path?: string, text: string, version?: string}} File */

export class Filing {
  /** @type {Promise<boolean> | undefined} */
  #saving;

  /**
   * @param {File} file As it was last read or written.
   * @param {import("./draft.js").Draft} draft
   */
  constructor(file, draft) {
    this.file = file;
    this.draft = draft;
  }

  get dirty() {
    return this.draft.text !== this.file.text;
  }

  /** Resolves to whether the text is now on disk. */
  save() {
    this.#saving ??= this.#write(this.file.name, this.file.version)
      .then(
        () => true,
        (error) => this.#explain(error),
      )
      .finally(() => {
        this.#saving = undefined;
      });
    return this.#saving;
  }

  saveAs() {
    askName("Save under another name", "Save", `${this.file.name}-copy`, (name) => this.#write(name));
  }

  /** Takes up what another program has saved, unless there is work here to lose. */
  async catchUp() {
    const { file } = this;
    if (!file.version || this.dirty) return;
    const latest = await get(url`editor/${file.name}`).catch(() => file); // Saving will say what is wrong.
    if (latest.version === file.version || !latest.version || this.file !== file || this.dirty || this.draft.busy) return;
    this.#load(latest);
    toast(`${latest.path} changed on disk, and has been read again.`);
  }

  /** @param {File} file */
  #load(file) {
    this.file = file;
    this.draft.replace(file.text);
  }

  /**
   * @param {string} name
   * @param {string} [version] Without one, the file must be new.
   */
  async #write(name, version) {
    await this.draft.settled;
    this.file = await post("editor/save", { name, version, text: this.draft.text });
    this.draft.name = name;
    history.replaceState(null, "", url`#/workflows/${name}`);
    this.draft.sync();
  }

  /** @param {Error} error */
  #explain(error) {
    const otherName = () => {
      box.close();
      this.saveAs();
    };
    const changed = error instanceof Refusal && error.status === 409;
    const readTheirs = async () => {
      this.#load(await get(url`editor/${this.file.name}`));
      toast("This is the file on disk. Undo brings your text back.");
    };
    const box = dialog({
      title: "Not saved",
      body: [
        h("p", { class: "problem" }, error.message),
        h("p", {}, "Nothing was overwritten, and your text is still in the editor."),
        changed && h("div", {}, h("button", { type: "button", class: "button", onclick: otherName }, "Save under another name")),
      ],
      action: changed ? "Load the file on disk" : "Save under another name",
      submit: changed ? readTheirs : otherName,
    });
    return false;
  }
}
