/** Trying, in a real world, what the module takes on trust from Foundry's documentation. */

import { sleep } from "../../elements/base/values.mjs";
import { text } from "../../elements/base/words.mjs";
import { unlabelled } from "../core/readings.mjs";
import { STATES } from "../core/states.mjs";
import { errorText, oneLine } from "../core/strings.mjs";
import { api } from "./api.mjs";
import { chat } from "./chat.mjs";
import { verdictsOn } from "./messages.mjs";
import { asPosted, formulaOf } from "./readings.mjs";
import { findEverywhere } from "./windows.mjs";
import { connection, world } from "./world.mjs";
import { hooked } from "./wrap.mjs";

/** @import { Finding } from "../views/panels.mjs" */

const FORMULAS = ["1d20", "4d6x", "(1d4)d6", "{1d8,1d6}kh", "max(2d6,2d8)", "4df + 2dc"];
const RECENT_MESSAGES = 200;
const MAX_SKEW_MS = 60_000;
/** How long Foundry gets to draw a message. */
const RENDER_MS = 5000;

/** A thing that can't be tried in this world as it stands. */
class Skipped extends Error {}

/** It rolls in messages that only this GM sees, and deletes them. Its report names nobody. */
export class SelfTest {
  /** @type {Finding[]} */
  #findings = [];
  /** @type {ChatMessage[]} */
  #posted = [];

  async run() {
    await this.#try("Selftest.hooks", () => {
      const needed = ["_roll", "evaluate", "evaluateSync", "reroll"];
      const missing = needed.filter((name) => !hooked.has(name));
      insist(!missing.length, missing.join(", "));
    });
    await this.#try("Selftest.menu", () => insist(chat.isInMenu, text("Selftest.noMenu")));
    const isConnected = await this.#try("Selftest.connection", () => {
      // The trouble itself may name the server's address.
      insist(connection.session, text("Selftest.noConnection"));
    });
    if (isConnected) {
      await this.#try("Selftest.seats", () => this.#seats());
      await this.#try("Selftest.recent", () => this.#recent());
      await this.#rolls();
      await Promise.allSettled(this.#posted.map((message) => message.delete()));
    }
    return { about: this.#about(), findings: this.#findings };
  }

  async #rolls() {
    for (const formula of FORMULAS) {
      const work = async () => this.#expect(await this.#post(await rolled(formula)));
      await this.#try("Selftest.roll", work, { formula });
    }
    await this.#try("Selftest.inline", async () => {
      const editor = foundry.applications.ux.TextEditor.implementation;
      const content = await editor.enrichHTML("[[1d20]]");
      await this.#expect(await this.#create({ content }));
    });
    await this.#try("Selftest.pool", async () => {
      const rolls = [await rolled("1d6"), await rolled("1d8")];
      const pool = foundry.dice.terms.PoolTerm.fromRolls(rolls);
      await this.#expect(await this.#post(Roll.fromTerms([pool])));
    });
    await this.#try("Selftest.reroll", async () => {
      const roll = asPosted(await rolled("2d6"));
      await roll.dice[0].roll();
      await this.#expect(await this.#post(roll), "partial");
    });
    await this.#try("Selftest.tampering", async () => {
      const roll = await rolled("1d20");
      const [die] = roll.dice[0].results;
      die.result = (die.result % 20) + 1;
      await this.#expect(await this.#post(roll), "differs");
    });
    await this.#try("Selftest.sync", () => {
      const total = new Roll("2d6").evaluateSync({ maximize: true }).total;
      insist(total === 12, String(total));
    });
    await this.#try("Selftest.card", async () => {
      const label = text("Selftest.title");
      const { message } = await api.roll("5d10cs>=8", { label, mode: "self" });
      await this.#expect(this.#kept(message));
    });
    await this.#try("Selftest.clocks", () => this.#clocks());
    await this.#try("Selftest.badge", () => this.#badge());
  }

  #seats() {
    const players = game.users.filter((user) => user.active && !user.isGM);
    if (!players.length) throw new Skipped(text("Selftest.noPlayer"));
    const count = players.filter(({ id }) => !world.seats[String(id)]).length;
    insist(!count, text("Selftest.unseated", { count }));
  }

  /** The game system's own rolls can't be made from here, so see how they have fared. */
  async #recent() {
    /** @type {string[]} */
    const states = [];
    const doubts = new Set();
    for (const message of game.messages.contents.slice(-RECENT_MESSAGES)) {
      for (const { state, message: reason, signed } of await verdictsOn(message)) {
        states.push(state);
        // Only these have a reason that is about the dice, and not about who rolled them.
        if (state !== "differs" || !signed.length) continue;
        const shown = message.rolls.map((roll) => `${roll.constructor.name} ${formulaOf(roll)}`);
        doubts.add(oneLine(unlabelled(`${shown.join(", ")}: ${reason}`), 200));
      }
    }
    if (!states.length) throw new Skipped(text("Selftest.noRolls"));
    const found = STATES.flatMap((state) => {
      const count = states.filter((each) => each === state).length;
      return count ? `${text(`State.${state}`)}: ${count}` : [];
    });
    const note = [found.reverse().join(", "), ...[...doubts].slice(0, 5)].join("\n    ");
    insist(!states.includes("differs"), note);
    return note;
  }

  async #clocks() {
    const message = this.#posted.at(-1);
    const signed = message && (await verdictsOn(message))[0]?.signed[0];
    const created = message?._stats?.createdTime;
    if (!signed || !created) throw new Error(text("Selftest.noTimes"));
    const skew = Math.abs(created - Date.parse(signed.record.time));
    const note = text("Selftest.skew", { seconds: Math.round(skew / 1000) });
    insist(skew <= MAX_SKEW_MS, note);
    return note;
  }

  async #badge() {
    const selector = `[data-message-id="${this.#posted[0]?.id}"] > .rollseal-badge`;
    for (const start = Date.now(); !findEverywhere(selector).length;) {
      insist(Date.now() - start < RENDER_MS, text("Selftest.noBadge"));
      await sleep(50);
    }
  }

  #about() {
    const modules = game.modules.filter(({ active }) => active);
    return [
      `Foundry ${game.version}`,
      `${game.system.id} ${game.system.version}`,
      modules.map(({ id, version }) => `${id} ${version}`).join(", "),
      CONFIG.Dice.rolls.map(({ name }) => name).join(", "),
      `${location.protocol} ${navigator.userAgent}`,
    ];
  }

  /**
   * @param {import("../../elements/base/words.mjs").Key} key
   * @param {() => unknown} work Throws if it fails, and may give a note.
   * @param {Record<string, string | number>} [facts]
   */
  async #try(key, work, facts) {
    const name = text(key, facts);
    try {
      this.#findings.push({ outcome: "passed", name, note: String((await work()) ?? "") });
      return true;
    } catch (error) {
      const outcome = error instanceof Skipped ? "skipped" : "failed";
      this.#findings.push({ outcome, name, note: errorText(error) });
      return false;
    }
  }

  /**
   * @param {ChatMessage} message
   * @param {string} [state]
   */
  async #expect(message, state = "verified") {
    const found = await api.verify(message);
    const said = found
      ? `${text(`State.${found.state}`)}. ${found.reason}`
      : text("Selftest.noRoll");
    insist(found?.state === state, said);
  }

  /** @param {Roll.Any} roll */
  #post(roll) {
    return this.#create({ rolls: [JSON.stringify(roll)] });
  }

  /** @param {{content?: string, rolls?: string[]}} data */
  async #create(data) {
    return this.#kept(await ChatMessage.create({ ...data, whisper: [game.user.id] }));
  }

  /** @param {ChatMessage | null | undefined} message */
  #kept(message) {
    if (!message) throw new Error(text("Selftest.stopped"));
    this.#posted.push(message);
    return message;
  }
}

/**
 * In the class that `/r` uses, which may be the game system's.
 * @param {string} formula
 * @returns {Promise<Roll>}
 */
async function rolled(formula) {
  const roll = /** @type {Roll} */ (Roll.create(formula));
  const { Coin, FateDie } = foundry.dice.terms;
  const { c, f } = CONFIG.Dice.terms;
  if (/d[cf]/.test(formula) && (c !== Coin || f !== FateDie)) {
    throw new Skipped(text("Selftest.ownDice"));
  }
  Object.assign(roll.options, { flavor: text("Selftest.title") });
  await roll.evaluate();
  return roll;
}

/**
 * @param {unknown} holds
 * @param {string} otherwise
 */
function insist(holds, otherwise) {
  if (!holds) throw new Error(otherwise);
}
