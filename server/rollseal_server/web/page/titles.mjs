/** Tell apart two tables of one name. */

import { fill, h } from "../elements/base/dom.mjs";
import { text } from "../elements/base/words.mjs";

/** @import { Table } from "../client/rollseal.mjs" */
/** @typedef {Table & {hasTwin: boolean}} Title */

/**
 * Note which of these tables look like another. One table may be listed twice.
 * @template {Table} Listed
 * @param {Listed[]} tables
 * @returns {(Listed & Title)[]}
 */
export function toldApart(tables) {
  const last = new Map(tables.map(({ id, name }) => [asRead(name), id]));
  const twins = tables.filter(({ id, name }) => last.get(asRead(name)) !== id);
  const shared = new Set(twins.map(({ name }) => asRead(name)));
  return tables.map((table) => ({ ...table, hasTwin: shared.has(asRead(table.name)) }));
}

/**
 * A table's name, and where that isn't enough, the start of its id.
 * @param {Element} element
 * @param {Title} title
 */
export function writeTitle(element, { id, name, hasTwin }) {
  const tag = hasTwin ? ` ${text("Page.id", { id: id.slice(0, 6) })}` : "";
  if (element.textContent === name + tag) return;
  fill(element, h("bdi", {}, name), tag && h("small", {}, tag));
}

/** @param {string} name */
function asRead(name) {
  return name
    .normalize("NFKC")
    .replaceAll(/[\s\p{DI}]/gu, "")
    .toLowerCase();
}
