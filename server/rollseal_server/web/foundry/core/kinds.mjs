/** Which of the server's kinds of check the module offers. */

import { manifestOf, offered } from "../../elements/forms/fields.mjs";
import { text } from "../text.mjs";

/** @import { Check, Manifest } from "../../client/rollseal.mjs" */

/**
 * The kinds that a dialog offers: formulas, in each dialect, and then the game systems.
 * @param {Manifest[]} manifests
 */
export function kindsOf(manifests) {
  const [formula, ...systems] = offered(manifests);
  const dialects = manifests.filter(({ kind, dialect }) => dialect && kind !== formula.kind);
  return [formula, ...dialects, ...systems];
}

/**
 * The kind that a dialog opens with.
 * @param {Manifest[]} kinds
 * @param {string} [last] The one that was used last, which the server may since have lost.
 */
export function firstKind(kinds, last) {
  const [formula, system = formula] = offered(kinds);
  return (kinds.find(({ kind }) => kind === last) ?? system).kind;
}

/**
 * @param {Manifest[]} manifests
 * @param {string} kind
 */
export function systemNamed(manifests, kind) {
  const found = manifestOf(manifests, kind);
  if (found) return found;
  const [, ...systems] = offered(manifests).map((manifest) => manifest.kind);
  throw new Error(text("Form.badKind", { kind, kinds: systems.join(", ") }));
}

/** @param {Check | string} check */
export function refuseExternal(check) {
  if (typeof check === "object" && check?.kind === "external") {
    throw new Error(text("Card.external"));
  }
}
