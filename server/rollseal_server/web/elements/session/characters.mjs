/** The characters that the server keeps for this seat, and for a GM, every seat's points. */

import { nameKey } from "../../client/rollseal.mjs";
import { partialOf, valueAt } from "../forms/fields.mjs";
import { completed } from "../forms/partial.mjs";
import { bringOver } from "./stored-characters.mjs";

/** @import { Character, CharacterChanges, Check, Manifest, Visibility } from "../../client/rollseal.mjs" */
/** @import { Roster } from "../../client/rollseal.mjs" */

export class Characters {
  /** @type {Map<string, Roster>} By seat, as the server last told of them. */
  rosters = new Map();
  isLoaded = false;
  /** @type {Promise<unknown>} The loading, or the last change to have been asked for. */
  #latest;
  #session;
  #client;

  /** @param {import("./session.mjs").Session} session */
  constructor(session) {
    this.#session = session;
    const client = (this.#client = session.client);
    client.addEventListener("characters", (event) => {
      const roster = Object(event).detail;
      this.rosters.set(roster.seat.id, roster);
      if (this.isLoaded) session.emit("characters");
    });
    this.#latest = client.seat && !client.isCopy ? this.#load() : Promise.resolve();
  }

  /** This seat's, the latest used first. */
  get own() {
    return this.rosters.get(`${this.#client.seat?.id}`)?.characters ?? [];
  }

  /** @param {string} name */
  named(name) {
    return this.own.find((each) => nameKey(each.name) === nameKey(name));
  }

  /**
   * What a character is called now, since a roll keeps the name that it was made under.
   * @param {string} name
   */
  presentName(name) {
    /** @param {Character} character */
    const wasSoCalled = ({ former_name }) => former_name && nameKey(former_name) === nameKey(name);
    return (this.named(name) ?? this.own.find(wasSoCalled))?.name ?? name;
  }

  /**
   * Each change waits for the one before it, so that none is overtaken by way of being resent.
   * @param {string} name
   * @param {CharacterChanges} changes
   */
  save(name, changes) {
    const saving = this.#latest.then(() => this.#client.saveCharacter(name, changes));
    this.#latest = saving.catch(() => {});
    return saving;
  }

  /**
   * Wait until all is saved, and the points are the server's: a push may still be on its way.
   * @param {AbortSignal} signal
   */
  async refresh(signal) {
    const givenUp = new Promise((resolve) => signal.addEventListener("abort", resolve));
    await Promise.race([this.#latest, givenUp]);
    await this.#client.characters({ signal });
  }

  /**
   * A check that offers all the points that its character has left, unless it names a number.
   * A blind roll holds what it offers, so it offers only what it is sure to cost, if that is known.
   * @param {Check} check
   * @param {Manifest} manifest
   * @param {{actor: string, visibility: Visibility}} about
   * @returns {Check}
   */
  withPoints(check, manifest, { actor, visibility }) {
    const isUnseen = visibility === "blind" && this.#client.role !== "gm";
    const offers = manifest.fields.flatMap(({ names, points, range }) => {
      const left = points ? this.named(actor)?.points[points]?.left : undefined;
      if (left === undefined || !range) return [];
      const costs = manifest.fields.filter((each) => each.costs === points);
      const certain = costs.reduce((sum, each) => sum + (valueAt(check, each) ?? each.default), 0);
      const offered = isUnseen && costs.length ? Math.min(certain, left) : left;
      return [[names[0], `${Math.min(Math.max(offered, range[0]), range[1])}`]];
    });
    return completed(check, partialOf(manifest, Object.fromEntries(offers)));
  }

  async #load() {
    const { alerts, remembered } = this.#session;
    try {
      await Promise.all([this.#client.watchCharacters(), this.#client.characters()]);
      await bringOver(this.#client, remembered("localStorage", "characters"));
    } catch (error) {
      if (this.#client.status !== "closed") alerts.notBroughtOver(error);
    }
    this.isLoaded = true;
    this.#session.emit("characters");
  }
}
