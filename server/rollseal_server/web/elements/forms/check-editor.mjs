/** An editor for each game system that the table offers, of which one is on show. */

import { field, h, keyedList } from "../base/dom.mjs";
import { text } from "../base/words.mjs";
import { manifestOf, offered } from "./fields.mjs";
import { formulaEditor } from "./formula-editor.mjs";
import { systemEditor } from "./system-editor.mjs";

/** @import { Client, Manifest } from "../../client/rollseal.mjs" */
/** @import { Editor, Purpose } from "./system-editor.mjs" */

export class CheckEditor {
  /** @type {Map<string, Editor>} By kind. That of "formula" is for every dialect. */
  editors = new Map();
  #menu = h("select");
  #showMenu = keyedList(
    this.#menu,
    (/** @type {Manifest} */ { kind }) => kind,
    ({ kind, title }) => ({ element: h("option", { value: kind }, title) }),
  );
  #picker = field(text("Form.system"), this.#menu);
  #client;
  #manifests;

  /**
   * @param {Client} client
   * @param {Purpose} purpose
   * @param {AbortSignal} signal
   */
  constructor(client, purpose, signal) {
    this.#client = client;
    this.isAnswer = !!purpose.settled;
    const only = purpose.settled && this.#editorKind(purpose.settled.kind);
    this.#manifests = offered(client.systems).filter(({ kind }) => !only || kind === only);
    for (const each of this.#manifests) {
      const editor = each.dialect ? formulaEditor(client, purpose) : systemEditor(each, purpose);
      this.editors.set(each.kind, editor);
    }
    const editors = [...this.editors.values()];
    const menus = editors.map(({ menu }) => menu);
    this.element = h(
      "div",
      { class: "rs-stack" },
      h("div", { class: "rs-fields" }, this.#picker, menus),
      editors.map(({ element }) => element),
    );
    this.#menu.addEventListener("input", () => this.show(this.#menu.value));
    const reconfigure = () => {
      this.#offer();
      this.#menu.dispatchEvent(new Event("input", { bubbles: true }));
    };
    client.addEventListener("table", reconfigure, { signal });
    this.#offer();
  }

  get editor() {
    return /** @type {Editor} */ (this.editors.get(this.#menu.value));
  }

  /** @returns {Manifest} */
  get manifest() {
    return manifestOf(this.#client.systems, this.editor.kind()) ?? this.#manifests[0];
  }

  /**
   * A kind's editor, or undefined unless the table offers it.
   * @param {string} kind
   */
  editorOf(kind) {
    const option = [...this.#menu.options].find(({ value }) => value === this.#editorKind(kind));
    return option && this.editors.get(option.value);
  }

  /** @param {string} kind */
  show(kind) {
    if (this.editorOf(kind)) this.#menu.value = this.#editorKind(kind);
    for (const each of this.editors.values()) {
      each.element.hidden = each !== this.editor;
      if (each.menu) each.menu.hidden = each.element.hidden;
    }
  }

  #offer() {
    const picked = this.#manifests.filter(({ kind }) =>
      this.#client.table?.systems?.includes(kind),
    );
    this.#picker.hidden = this.#showMenu(picked.length ? picked : this.#manifests).size < 2;
    this.editors.get("formula")?.write({});
    this.show(this.#menu.value);
  }

  /** @param {string} kind */
  #editorKind(kind) {
    return manifestOf(this.#client.systems, kind)?.dialect ? "formula" : kind;
  }
}
