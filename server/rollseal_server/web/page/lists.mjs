/** Lists that follow a change without taking the focus, or a press, from a button. */

import { messageOf, toast } from "./feedback.mjs";

/** Nothing in a ledger says who is connected, or what tables there are. */
const POLL_MS = 2000;

/**
 * A function that makes `list` show some items. An item keeps its row for as long as it is listed.
 * @template Item
 * @param {Element} list
 * @param {(item: Item) => string} idOf
 * @param {(item: Item) => {element: HTMLElement, update: (item: Item) => void}} makeRow
 * @returns {(items: Item[]) => void}
 */
export function rowsIn(list, idOf, makeRow) {
  /** @type {Map<string, ReturnType<typeof makeRow>>} */
  let rows = new Map();
  return (items) => {
    const [before, focused] = [rows, document.activeElement];
    rows = new Map(items.map((item) => [idOf(item), before.get(idOf(item)) ?? makeRow(item)]));
    for (const [id, { element }] of before) if (!rows.has(id)) element.remove();
    for (const [index, { element, update }] of [...rows.values()].entries()) {
      if (list.children[index] !== element) list.insertBefore(element, list.children[index]);
      update(items[index]);
    }
    const wasMoved = document.activeElement === document.body;
    if (wasMoved && focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  };
}

/**
 * Call `load` now and then, while `element` is on show. The result calls it at once.
 * @param {import("../client/rollseal.mjs").Client} client
 * @param {Element} element
 * @param {() => Promise<void>} load
 */
export function keepFresh(client, element, load) {
  async function refresh() {
    try {
      await load();
    } catch (error) {
      if (client.status !== "closed") toast(messageOf(error));
    }
  }

  async function poll() {
    const isShown = !document.hidden && !element.closest("[hidden], details:not([open])");
    if (isShown && client.status === "connected") await refresh();
    if (client.status !== "closed") setTimeout(poll, POLL_MS);
  }

  setTimeout(poll, POLL_MS);
  return refresh;
}
