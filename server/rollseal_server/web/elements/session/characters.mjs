/** The characters that the server keeps for this seat, and for a GM, every seat's points. */

import { nameKey } from "../../client/rollseal.mjs";
import { same } from "../base/values.mjs";
import { partialOf, valueAt } from "../forms/fields.mjs";
import { completed } from "../forms/partial.mjs";
import { bringOver } from "./stored-characters.mjs";

/** @import { Character, CharacterChanges, Check, Manifest, Visibility } from "../../client/rollseal.mjs" */
/** @import { Roster } from "../../client/rollseal.mjs" */
/**
 * @typedef {object} Count A number of points that was typed, and that the server may not have yet.
 * @property {string} name
 * @property {string} sort
 * @property {number | null} left
 * @property {string} [seatId]
 */

export class Characters {
  /** @type {Map<string, Roster>} By seat, as the server last told of them. */
  rosters = new Map();
  isLoaded = false;
  /** @type {Promise<unknown>} The loading, or the last change to have been asked for. */
  #latest;
  #session;
  #client;
  /** By seat, character and sort, the counts that must outlast a reload. */
  #unsent;

  /** @param {import("./session.mjs").Session} session */
  constructor(session) {
    this.#session = session;
    const client = (this.#client = session.client);
    this.#unsent = session.remembered("localStorage", "unsent points");
    client.addEventListener("characters", (event) => {
      const roster = Object(event).detail;
      this.rosters.set(roster.seat.id, roster);
      if (this.isLoaded) session.emit("characters");
    });
    this.#latest = client.seat && !client.isCopy ? this.#load() : Promise.resolve();
  }

  /** This seat's, the latest used first. */
  get own() {
    return this.#of();
  }

  /**
   * @param {string} name
   * @param {string} [seatId]
   */
  named(name, seatId) {
    return this.#of(seatId).find((each) => nameKey(each.name) === nameKey(name));
  }

  /**
   * What a character is called now, since rolls and calls keep the names that they were made with.
   * @param {string} name
   * @param {string} [seatId]
   */
  presentName(name, seatId) {
    /** @param {Character} character */
    const wasSoCalled = ({ former_names }) => former_names.map(nameKey).includes(nameKey(name));
    return (this.named(name, seatId) ?? this.#of(seatId).find(wasSoCalled))?.name ?? name;
  }

  /**
   * Set what a character has left. The browser keeps the number until the server has it.
   * @param {Count} count
   */
  async count({ name, sort, left, seatId = this.#client.seat?.id }) {
    const key = JSON.stringify([seatId, nameKey(name), sort]);
    const was = this.named(name, seatId)?.points[sort]?.left ?? null;
    const unsent = { name, sort, left, seatId, was, head: this.#client.head.seq };
    this.#unsent.set({ ...this.#unsent.get(), [key]: unsent });
    try {
      await this.save(name, { seatId, points: { [sort]: left } });
    } finally {
      const { [key]: latest, ...others } = this.#unsent.get() ?? {};
      if (this.#client.status === "connected" && same(latest, unsent)) this.#unsent.set(others);
    }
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
   * It offers only what it is sure to cost if they aren't counted, or if it would hold them all.
   * @param {Check} check
   * @param {Manifest} manifest
   * @param {{actor: string, visibility: Visibility}} about
   * @returns {Check}
   */
  withPoints(check, manifest, { actor, visibility }) {
    const offers = manifest.fields.flatMap(({ names, points, range }) => {
      if (!points || !range) return [];
      const left = this.named(actor)?.points[points]?.left;
      const costs = manifest.fields.filter((each) => each.costs === points);
      const certain = costs.reduce((sum, each) => sum + (valueAt(check, each) ?? each.default), 0);
      if (left === undefined && !certain) return [];
      const isSparing = left === undefined || (this.isUnseen(visibility) && costs.length > 0);
      const offered = isSparing ? Math.min(certain, left ?? certain) : left;
      return [[names[0], `${Math.min(Math.max(offered, range[0]), range[1])}`]];
    });
    return completed(check, partialOf(manifest, Object.fromEntries(offers)));
  }

  /** @param {Visibility} visibility Of a roll by this seat. */
  isUnseen(visibility) {
    return visibility === "blind" && this.#client.role !== "gm";
  }

  /** @param {string} [seatId] */
  #of(seatId = this.#client.seat?.id) {
    return this.rosters.get(`${seatId}`)?.characters ?? [];
  }

  /**
   * Send the counts that a reload cut off, unless the points have changed since they were typed.
   * @param {Record<string, Count & {was: number | null, head: number}>} unsent
   */
  async #sendUnsent(unsent) {
    for (const { name, sort, left, seatId, was, head } of Object.values(unsent)) {
      try {
        await this.#client.characters({ seatId });
        const present = this.presentName(name, seatId);
        if ((this.named(present, seatId)?.points[sort]?.left ?? null) !== was) continue;
        const changes = { seatId, points: { [sort]: left }, asOf: head + 1 };
        await this.#client.saveCharacter(present, changes);
      } catch (error) {
        if (this.#client.status === "closed") return;
        this.#session.alerts.notBroughtOver(error);
      }
    }
    const kept = Object.entries(this.#unsent.get() ?? {});
    const newer = kept.filter(([key, count]) => !same(count, unsent[key]));
    if (newer.length < kept.length) this.#unsent.set(Object.fromEntries(newer));
  }

  async #load() {
    const [{ alerts, remembered }, unsent] = [this.#session, this.#unsent.get() ?? {}];
    try {
      await Promise.all([this.#client.watchCharacters(), this.#client.characters()]);
      await bringOver(this.#client, remembered("localStorage", "characters"));
    } catch (error) {
      if (this.#client.status !== "closed") alerts.notBroughtOver(error);
    }
    await this.#sendUnsent(unsent);
    this.isLoaded = true;
    this.#session.emit("characters");
  }
}
