/** The part of the client that keeps a seat's characters on the server. None of it is signed. */

import { randomBytes, toHex } from "./bytes.mjs";
import { refuseOptions } from "./errors.mjs";
import { Reader } from "./reader.mjs";

/** @import { Abortable } from "./client.mjs" */
/** @import { Seat, Visibility } from "./records.mjs" */
/**
 * @typedef {object} Shortcut A named skill, or a favourite roll: what one press puts into a form.
 * @property {string} kind
 * @property {Record<string, string>} typed By each field's full name.
 * @property {Visibility} [visibility]
 *
 * @typedef {object} Points How a character stands with one sort of point.
 * @property {number} left What can be spent now.
 * @property {number} held What blind rolls may have spent in secret. It is not in `left`.
 * @property {number | null} unspent How much of that a reveal would give back. Only a GM is told.
 *
 * @typedef {object} Character Of another seat's, a GM is told only the names and the points.
 * @property {string} name Empty for the seat itself.
 * @property {Record<string, Points>} points
 * @property {Record<string, Record<string, string>>} numbers By kind, those of its usual check.
 * @property {Record<string, Shortcut>} skills
 * @property {Record<string, Shortcut>} favourites
 * @property {string[]} former_names A roll under one of these is this character's, unless another
 *   has since been so named.
 *
 * @typedef {object} CharacterChanges What is left out stays as it is, and null takes one away.
 * @property {Record<string, number | null>} [points]
 * @property {Record<string, Record<string, string> | null>} [numbers]
 * @property {Record<string, Shortcut | null>} [skills]
 * @property {Record<string, Shortcut | null>} [favourites]
 * @property {string} [rename]
 * @property {boolean} [removed] False undoes a removal.
 * @property {number} [asOf] The entry at which `points` were counted. Any that the server changed
 *   at that entry or later stay.
 * @property {string} [seatId] For a GM who sets the points of another seat's character.
 *
 * @typedef {{seat: Seat, characters: Character[]}} Roster
 */

export class CharacterRequests extends Reader {
  #link;

  /** @param {import("./rolls.mjs").ClientState} state */
  constructor(state) {
    super(state);
    this.#link = state.link;
    state.link.onCharacters = ({ seat, characters }) =>
      this.dispatchEvent(new CustomEvent("characters", { detail: { seat, characters } }));
  }

  /**
   * This seat's characters, the latest used first. A GM may ask for another seat's.
   * @param {{seatId?: string} & Abortable} [options]
   * @returns {Promise<Character[]>}
   */
  async characters({ seatId, signal, ...unknown } = {}) {
    refuseOptions(unknown);
    return (await this.#link.request({ type: "characters", seat: seatId }, signal)).characters;
  }

  /**
   * Make or change a character, and list its seat's.
   * @param {string} name
   * @param {CharacterChanges & Abortable} [changes]
   * @returns {Promise<Character[]>}
   */
  async saveCharacter(name, changes = {}) {
    const { points, numbers, skills, favourites, rename, removed, ...rest } = changes;
    const { asOf, seatId, signal, ...unknown } = rest;
    refuseOptions(unknown);
    const edits = structuredClone({ points, numbers, skills, favourites, rename, removed });
    const about = { name, seat: seatId, as_of: asOf, nonce: toHex(randomBytes(16)) };
    const request = { type: "save_character", ...about, ...edits };
    return (await this.#link.request(request, signal)).characters;
  }

  /**
   * Have the event "characters" tell of this seat's, and for a GM of each seat's, now and at every
   * change. Its `detail` has a `seat` and its `characters`.
   * @param {Abortable} [options]
   */
  async watchCharacters({ signal, ...unknown } = {}) {
    refuseOptions(unknown);
    this.#link.watchesCharacters = true;
    await this.#link.request({ type: "watch_characters" }, signal);
  }
}
