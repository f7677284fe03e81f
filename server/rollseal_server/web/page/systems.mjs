/** An editor for each of the server's game systems, of which one is on show. */

import { manifestOf, offered } from "../shared/forms.mjs";
import { h, switcher, switchTo } from "./dom.mjs";
import { systemEditor } from "./editors.mjs";
import { formulaEditor } from "./formula.mjs";

/** @import { Client, Manifest } from "../client/rollseal.mjs" */
/** @import { Editor, Purpose } from "./editors.mjs" */

export class Systems {
  /** @type {Map<string, Editor>} */
  editors = new Map();
  #manifests;
  #switcher;
  #shown = "";

  /**
   * @param {Client} client
   * @param {Purpose} purpose
   */
  constructor(client, purpose) {
    this.#manifests = client.systems;
    this.isAnswer = !!purpose.settled;
    const only = purpose.settled && this.#tabOf(purpose.settled.kind);
    const manifests = offered(client.systems).filter(({ kind }) => !only || kind === only);
    for (const each of manifests) {
      const isFormula = each.kind === "formula";
      this.editors.set(
        each.kind,
        isFormula ? formulaEditor(client, purpose) : systemEditor(each, purpose),
      );
    }
    const titles = Object.fromEntries(manifests.map(({ kind, title }) => [kind, title]));
    this.#switcher = switcher("Game system", titles, (kind) => this.show(kind));
    const elements = [...this.editors.values()].map(({ element }) => element);
    this.element = h("div", { class: "stack" }, !only && this.#switcher, elements);
    this.show(manifests[0].kind);
  }

  get editor() {
    return /** @type {Editor} */ (this.editors.get(this.#shown));
  }

  /** @returns {Manifest} */
  get manifest() {
    return manifestOf(this.#manifests, this.editor.kind()) ?? offered(this.#manifests)[0];
  }

  /** @param {string} kind */
  editorOf(kind) {
    return this.editors.get(this.#tabOf(kind));
  }

  /** @param {string} kind */
  show(kind) {
    if (!this.editorOf(kind)) return;
    switchTo(this.#switcher, (this.#shown = this.#tabOf(kind)));
    for (const each of this.editors.values()) each.element.hidden = each !== this.editor;
  }

  /** @param {string} kind */
  #tabOf(kind) {
    return manifestOf(this.#manifests, kind)?.dialect ? "formula" : kind;
  }
}
