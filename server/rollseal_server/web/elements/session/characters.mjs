/** What a form remembers of a seat's characters: their numbers, their points and favourite rolls. */

import { rollShown } from "../../client/rollseal.mjs";
import { isQuery } from "../forms/variables.mjs";

/** @import { Entry, Manifest } from "../../client/rollseal.mjs" */
/** @import { Typed } from "../forms/fields.mjs" */
/**
 * @typedef {object} Character
 * @property {string} name Empty for the seat itself.
 * @property {Record<string, Typed>} numbers By kind.
 * @property {Record<string, number>} points What is left of each sort, such as Wyrd.
 * @property {number} seq Where the ledger ended when the points were last typed.
 *
 * @typedef {object} Favourite One character has one of each label.
 * @property {string} label
 * @property {string} actor
 * @property {string} kind
 * @property {Typed} typed
 * @property {import("../../client/rollseal.mjs").Visibility} visibility
 *
 * @typedef {object} Kept
 * @property {Character[]} characters The latest first.
 * @property {Favourite[]} favourites
 * @property {Record<string, number>} paid By a roll's first secret and a sort of point.
 */

const MOST_CHARACTERS = 50;
const MOST_PAID = 200;

export class Characters {
  #store;

  /** @param {import("./storage.mjs").Stored} store Other tabs may share it. */
  constructor(store) {
    this.#store = store;
  }

  /** The latest first. */
  get names() {
    return this.#kept.characters.map(({ name }) => name).filter(Boolean);
  }

  /** Where the ledger ended when points were last typed, if any character has some. */
  get countedAt() {
    return this.#kept.characters.find(({ points }) => Object.keys(points).length)?.seq;
  }

  get favourites() {
    return this.#kept.favourites;
  }

  /**
   * The numbers with which a character last rolled a kind, with the points that they have now.
   * @param {string} name
   * @param {Manifest} manifest
   * @returns {Typed | null}
   */
  numbersOf(name, manifest) {
    const numbers = find(this.#kept, name)?.numbers[manifest.kind];
    return numbers ? { ...numbers, ...this.pointsOf(name, manifest) } : null;
  }

  /**
   * The fields that say what a character has left to spend. They are blank if that is not known.
   * @param {string} name
   * @param {Manifest} manifest
   * @returns {Typed}
   */
  pointsOf(name, { fields }) {
    const left = find(this.#kept, name)?.points ?? {};
    return Object.fromEntries(
      fields.flatMap(({ names, points }) => (points ? [[names[0], `${left[points] ?? ""}`]] : [])),
    );
  }

  /**
   * Note what a character is about to roll with. Modifiers, text and queries belong to the moment.
   * @param {string} name
   * @param {Manifest} manifest
   * @param {Typed} typed Only what the roller typed, and not what a call settled.
   * @param {number} seq The ledger's latest entry.
   */
  keep(name, { kind, fields }, typed, seq) {
    const kept = this.#kept;
    const character = find(kept, name) ?? { name, numbers: {}, points: {}, seq };
    const numbers = (character.numbers[kind] = { ...character.numbers[kind], ...typed });
    for (const { type, names, points } of fields) {
      const amount = parseInt(typed[names[0]]);
      if (points && amount >= 0) [character.points[points], character.seq] = [amount, seq];
      if (points || type === "modifiers" || type === "text") delete numbers[names[0]];
    }
    for (const key of Object.keys(numbers).filter(isQuery)) delete numbers[key];
    const others = kept.characters.filter((each) => each !== character);
    this.#store.set({ ...kept, characters: [character, ...others].slice(0, MOST_CHARACTERS) });
  }

  /**
   * Take off what one of this seat's steps has cost, once, however often it is given.
   * @param {Entry} entry The step, or its reveal, with its detail.
   */
  spend({ seq, record, detail }) {
    const [roll, kept] = [rollShown(record), this.#kept];
    const character = roll && find(kept, roll.actor);
    if (!character || !detail?.spent?.length) return;
    for (const [sort, total] of detail.spent) {
      const key = `${roll.proofs[0].secret} ${sort}`;
      const due = Math.max(total - (kept.paid[key] ?? 0), 0);
      kept.paid[key] = (kept.paid[key] ?? 0) + due;
      if (seq > character.seq && Object.hasOwn(character.points, sort)) {
        character.points[sort] = Math.max(character.points[sort] - due, 0);
      }
    }
    const paid = Object.fromEntries(Object.entries(kept.paid).slice(-MOST_PAID));
    this.#store.set({ ...kept, paid });
  }

  /** @param {Favourite} favourite */
  addFavourite(favourite) {
    this.#store.set({ ...this.#kept, favourites: [...this.#besides(favourite), favourite] });
  }

  /** @param {Favourite} favourite */
  removeFavourite(favourite) {
    this.#store.set({ ...this.#kept, favourites: this.#besides(favourite) });
  }

  /** @param {Favourite} favourite */
  #besides({ actor, label }) {
    return this.favourites.filter((each) => each.label !== label || !isSameName(each.actor, actor));
  }

  /** @returns {Kept} */
  get #kept() {
    return { characters: [], favourites: [], paid: {}, ...structuredClone(this.#store.get()) };
  }
}

/**
 * @param {Kept} kept
 * @param {string} name
 */
function find({ characters }, name) {
  return characters.find((each) => isSameName(each.name, name));
}

/**
 * @param {string} one
 * @param {string} other
 */
export function isSameName(one, other) {
  return one.trim().toLowerCase() === other.trim().toLowerCase();
}
