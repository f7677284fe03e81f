/** What this browser remembers for a seat's dialog. */

import { rollShown } from "../../client/rollseal.mjs";
import { Characters } from "../../elements/session/characters.mjs";

/** @import { Client, Entry } from "../../client/rollseal.mjs" */

export class SeatsCharacters extends Characters {
  #seat;
  #last;

  /**
   * @param {Client} client
   * @param {Storage} storage
   */
  constructor({ seat }, storage) {
    super(stored(storage, `rollseal:characters:${seat?.id}`));
    this.#last = stored(storage, `rollseal:last-roll:${seat?.id}`);
    this.#seat = seat?.id;
  }

  /** @returns {{kind?: string, actor?: string}} Those of the latest roll from the dialog. */
  get last() {
    return this.#last.get() ?? {};
  }

  set last(rolled) {
    this.#last.set(rolled);
  }

  /** @param {Entry} entry Any entry. Only this seat's rolls cost its characters anything. */
  hear(entry) {
    if (rollShown(entry.record)?.seat.id === this.#seat) this.spend(entry);
  }
}

/**
 * A convenience must never stop a roll, so storage that is full or garbled is done without.
 * @param {Storage} storage
 * @param {string} key
 */
function stored(storage, key) {
  return {
    get() {
      try {
        return JSON.parse(storage.getItem(key) ?? "null");
      } catch {
        return null;
      }
    },
    /** @param {unknown} value */
    set(value) {
      try {
        storage.setItem(key, JSON.stringify(value));
      } catch (error) {
        console.warn("Rollseal can't remember characters.", error);
      }
    },
  };
}
