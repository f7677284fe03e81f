/** The server's kinds of check, as a command or a macro names them. */

import { text } from "../../elements/base/words.mjs";
import { offered, rollable, typedOf } from "../../elements/forms/fields.mjs";

/** @import { Check, Client, Manifest } from "../../client/rollseal.mjs" */

/**
 * @param {Manifest[]} manifests
 * @param {string} kind
 */
export function systemNamed(manifests, kind) {
  const found = rollable(manifests, kind);
  if (found) return found;
  const [, ...systems] = offered(manifests).map((manifest) => manifest.kind);
  throw new Error(text("Command.badKind", { kind, kinds: systems.join(", ") }));
}

/**
 * What a form starts with. A bare kind leaves its fields to the character's own numbers.
 * @param {Client} client
 * @param {Check} [check]
 * @param {{isAnswer?: boolean}} [options] What is called for can always be answered.
 */
export function draftOf({ systems, table }, check, { isAnswer = false } = {}) {
  if (!check) return {};
  const manifest = systemNamed(systems, check.kind);
  const { kind, title, dialect, fields } = manifest;
  if (!isAnswer && table?.systems && !table.systems.includes(dialect ? "formula" : kind)) {
    throw new Error(text("Window.notOffered", { title }));
  }
  if (dialect) return { kind, typed: { [kind]: { ...typedOf(manifest, check), dialect: kind } } };
  if (Object.keys(check).length === 1) return { kind };
  const blanks = Object.fromEntries(fields.map(({ names }) => [names[0], ""]));
  return { kind, typed: { [kind]: { ...blanks, ...typedOf(manifest, check) } } };
}

/** @param {Check | string} check */
export function refuseExternal(check) {
  if (typeof check === "object" && check?.kind === "external") {
    throw new Error(text("Macro.external"));
  }
}
