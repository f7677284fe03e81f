/**
 * The verdict on one of Foundry's rolls, once its receipts are known to be genuine.
 *
 * It is verified if a replay of the signed formula and seed is the same in every way. Failing that,
 * each face is traced to a seed. If all can be, and there is a cause for the rest to be other than
 * the replay, the dice alone are verified. An author can claim such a cause falsely, so no cause
 * ever leads to "verified".
 */

import { Dice } from "../../client/rollseal.mjs";
import { same } from "../../elements/base/values.mjs";
import { text } from "../../elements/base/words.mjs";
import { account, bare, changedFaces, differences, restored, without } from "./readings.mjs";
import { verdict } from "./states.mjs";

/** @import { Key } from "../../elements/base/words.mjs" */
/** @import { DieReading, Reading, Replay } from "./readings.mjs" */
/** @import { Signed, Verdict } from "./states.mjs" */
/** @import { RollClaim } from "./world.mjs" */

/**
 * @param {RollClaim} claim
 * @param {Signed[]} genuine One for each of the claim's receipts.
 * @param {{fromPackage: boolean, mayOverwrite: boolean}} causes Whether the message is a game
 *   system's or a module's card, and whether this world has a module that writes over faces.
 * @returns {Promise<Verdict>}
 */
export async function judgeRoll(claim, genuine, { fromPackage, mayOverwrite }) {
  const shown = claim.read();
  const trace = new Trace(claim, shown, genuine);
  for (const signed of genuine) {
    const [formula, seed] = [formulaOf(signed), seedOf(signed)];
    const isAdded = shown.dice.some(({ added }) => added.includes(signed.receipt));
    if (isAdded && genuine.length > 1) continue;
    for await (const replay of claim.replay(formula, seed)) {
      trace.add(signed, replay);
      const whole = genuine.length === 1 && judgeWhole(claim, shown, signed, replay, mayOverwrite);
      if (whole) return whole;
    }
    if (!isAdded && !trace.replayOf(signed)) {
      return verdict("unchecked", "Reason.unreadable", { formula });
    }
  }

  const [first] = genuine;
  const [replay, evidence] = [trace.replayOf(first), trace.evidence()];
  const [state, reason] = stateOfAltered(claim, trace, fromPackage);
  if (reason === "Reason.dice" && claim.seal && replay && genuine.length === 1) {
    for (const each of evidence) each.changes = changedFaces(shown, replay);
  }
  const facts = { formula: formulaOf(first), total: replay?.total ?? "?" };
  const found = verdict(state, reason, facts, evidence);
  const rolled = shown.dice.flatMap((die) => (die.isSet ? [] : die.faces));
  const signedFaces = evidence.flatMap(({ faces = [] }) => faces);
  if ((state === "partial" || state === "set") && without(rolled, signedFaces).length) {
    found.message += ` ${text("Reason.copy")}`;
  }
  return found;
}

/**
 * The verdict on a roll that is the same as its replay, or would be with its faces put back.
 * @param {RollClaim} claim
 * @param {Reading} shown
 * @param {Signed} signed
 * @param {Replay} replay
 * @param {boolean} mayOverwrite
 */
function judgeWhole({ seal, isSet }, shown, signed, replay, mayOverwrite) {
  if (isSet || shown.hasSymbols || (seal && !same(seal.dice, replay.drawn))) return null;
  const found = differences(restored(shown, replay), replay, formulaOf(signed));
  const changes = changedFaces(shown, replay);
  const evidence = [{ ...withReplay(signed, replay), changes }];
  if (!found.length && !changes.length) return verdict("verified", "Reason.verified", {}, evidence);
  if (!found.length && changes.every(({ isAsCounted }) => isAsCounted)) {
    return verdict("set", "Reason.turned", {}, evidence);
  }
  const isOverwritten = mayOverwrite && changes.length && found.every((way) => way === "total");
  return isOverwritten ? verdict("set", "Reason.overwritten", {}, evidence) : null;
}

/**
 * What is still true of a roll that is not the same as its replay.
 * @param {RollClaim} claim
 * @param {Trace} trace
 * @param {boolean} fromPackage
 * @returns {[import("./states.mjs").State, Key]}
 */
function stateOfAltered({ seal, isEmbedded, isSet }, trace, fromPackage) {
  const { shown, genuine } = trace;
  const faces = trace.faces();
  const replay = seal && trace.replayOf(genuine[0]);
  if (faces === "changed") {
    // Release 1.0 wrote no `own`, and never judged the rolls that a game system embeds.
    const isUnrepeatable = seal?.own
      ? seal.own.includes("dice")
      : replay && (isEmbedded || isRecounted(shown, replay));
    return isUnrepeatable ? ["unchecked", "Reason.unrepeatable"] : ["differs", "Reason.dice"];
  }
  if (faces === "extra") return ["unsigned", "Reason.extra"];
  if (isSet || shown.dice.some((die) => die.isSet)) return ["set", "Reason.set"];
  if (shown.dice.some(({ moved }) => moved.length)) return ["partial", "Reason.moved"];
  if (shown.dice.some(({ added }) => added.length)) return ["partial", "Reason.again"];
  if (!replay || genuine.length > 1) return ["partial", "Reason.combined"];

  const formula = formulaOf(genuine[0]);
  const found = differences(shown, replay, formula);
  if (found.includes("dice")) return ["unsigned", "Reason.extra"];
  const excused = new Set(seal.own);
  // The class makes more of the same stored total, as for a critical that is only an option.
  const restated = { ...shown, total: replay.total };
  if (shown.storedTotal === replay.storedTotal && !differences(restated, replay, formula).length) {
    excused.add("total");
  }
  if (fromPackage && isExtended(shown, formula)) excused.add("formula").add("total");
  const unexcused = found.find((difference) => !excused.has(difference));
  return unexcused ? ["differs", `Reason.${unexcused}`] : ["partial", "Reason.ownSum"];
}

/**
 * Whether only the replay has more dice than were asked for. Release 1.0 signed advantage after a
 * game system had doubled the dice, and a replay doubles them again.
 * @param {Reading} shown
 * @param {Replay} replay
 */
function isRecounted(shown, { asked, rolled }) {
  const counts = shown.dice.map(({ count }) => count);
  return !same(rolled, asked) && same(counts, asked);
}

/**
 * Whether the formula on show is the signed one with more at its end, such as a late bonus.
 * @param {Reading} shown
 * @param {string} formula
 */
function isExtended({ formulas: [spelt] }, formula) {
  return [..."+-*/"].some((operator) => bare(spelt).startsWith(bare(formula) + operator));
}

/** Finds where each face on show came from. */
class Trace {
  /** @type {Map<string, Replay[]>} For each receipt. */
  #replays = new Map();
  #seal;

  /**
   * @param {RollClaim} claim
   * @param {Reading} shown
   * @param {Signed[]} genuine
   */
  constructor({ seal }, shown, genuine) {
    this.#seal = seal;
    this.shown = shown;
    this.genuine = genuine;
  }

  /**
   * @param {Signed} signed
   * @param {Replay} replay
   */
  add({ receipt }, replay) {
    this.#replays.set(receipt, [replay, ...(this.#replays.get(receipt) ?? [])]);
  }

  /**
   * The replay that fits best. Foundry's class and the game system's may each read a formula, and
   * either may be the roller's.
   * @param {Signed} signed
   * @returns {Replay | undefined}
   */
  replayOf(signed) {
    /** @param {Replay} replay */
    const faults = (replay) => {
      if (this.#facesFrom(signed.receipt, replay) !== "signed") return Number.MAX_VALUE;
      return differences(this.shown, replay, formulaOf(signed)).length;
    };
    return this.#replays.get(signed.receipt)?.toSorted((a, b) => faults(a) - faults(b))[0];
  }

  /** The worst that can be said of any face. */
  faces() {
    const traced = this.genuine.map((signed) => {
      const replay = this.replayOf(signed);
      return replay && this.#facesFrom(signed.receipt, replay);
    });
    const loose = this.#diceFrom(null).map((die) => this.#account(die));
    return worstOf([...traced, ...loose]);
  }

  /**
   * Each receipt whose faces are known, with those faces.
   * @returns {Signed[]}
   */
  evidence() {
    return this.genuine.flatMap((signed) => {
      const die = this.shown.dice.find(({ added }) => added.includes(signed.receipt));
      const replay = this.replayOf(signed);
      if (!die) return replay ? withReplay(signed, replay) : [];
      const faces = drawnFor(die, signed)?.map(([, face]) => die.faceOf(face));
      return faces ? { ...signed, faces } : [];
    });
  }

  /**
   * The dice on show that came from a receipt. A die that names no receipt has the roll's. Release
   * 1.0's name none, and game systems replace the options in which a die keeps it.
   * @param {string | null} receipt
   */
  #diceFrom(receipt) {
    const rolled = this.shown.dice.filter(({ isSet }) => !isSet);
    return rolled.filter((die) => (die.receipt ?? this.#seal?.receipt ?? null) === receipt);
  }

  /**
   * How the faces on show compare with a receipt's. A copy may hold any of a roll's dice. The roll
   * itself must hold all of them, in their order.
   * @param {string} receipt
   * @param {Replay} replay
   */
  #facesFrom(receipt, replay) {
    const isOwn = receipt === this.#seal?.receipt;
    if (isOwn && !same(this.#seal?.dice, replay.drawn)) return "changed";
    const awaited = isOwn ? [...replay.dice] : [];
    const found = this.#diceFrom(receipt).map((die) => {
      const next = awaited.length ? this.#account(die, awaited[0]) : "changed";
      if (next !== "changed") return awaited.shift() && next;
      const others = replay.dice.map((original) => this.#account(die, original));
      if (!die.receipt) others.push(this.#account(die));
      return others.includes("signed") ? "signed" : others.includes("extra") ? "extra" : "changed";
    });
    return awaited.length ? "changed" : worstOf(found);
  }

  /**
   * @param {DieReading} die
   * @param {DieReading} [original] The same die in a replay.
   */
  #account(die, original) {
    const moved = die.moved.map((from) => this.#replays.get(from.receipt)?.[0].dice[from.die]);
    const signed = [];
    // A set, so that naming a die twice doesn't double its faces.
    for (const source of new Set(original ? [original, ...moved] : moved)) {
      if (source?.kind !== die.kind || source.sides !== die.sides) return "changed";
      signed.push(source.faces);
    }
    for (const each of this.genuine.filter(({ receipt }) => die.added.includes(receipt))) {
      const drawn = drawnFor(die, each);
      if (!drawn) return "changed";
      signed.push(drawn.map(([, face]) => die.faceOf(face)));
    }
    return account(die.faces, signed);
  }
}

/**
 * Faces that are rolled by themselves are signed as a bare count and size, such as "2d6".
 * @param {DieReading} die
 * @param {Signed} signed
 */
function drawnFor({ sides }, signed) {
  const [, count, size] = /^(\d{1,4})d(\d+)$/.exec(formulaOf(signed)) ?? [];
  if (Number(size) !== sides) return null;
  const dice = new Dice(seedOf(signed));
  while (dice.drawn.length < Number(count)) dice.draw(sides);
  return dice.drawn;
}

/** @param {unknown[]} found */
function worstOf(found) {
  return found.includes("changed") ? "changed" : found.includes("extra") ? "extra" : "signed";
}

/**
 * @param {Signed} signed
 * @param {Replay} replay
 * @returns {Signed}
 */
function withReplay(signed, { dice, total }) {
  return { ...signed, faces: dice.flatMap(({ faces }) => faces), total };
}

/** @param {Signed} signed */
function formulaOf({ record }) {
  return String(record.roll.check.formula);
}

/** @param {Signed} signed */
function seedOf({ record }) {
  return record.roll.steps[0].seed;
}
