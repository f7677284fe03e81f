/** Are these dice cursed? The same tests as `rollseal audit` makes, by die and by seat. */

import { isAccepted, rollShown } from "../../client/rollseal.mjs";
import { CUT_STATES, FALSE_ALARM_RATE, MIN_PER_FACE, MIN_PER_SEAT } from "../generated.mjs";

/** @import { Entry } from "../../client/rollseal.mjs" */

/**
 * @typedef {{dice: number, p: number | null, suspicious: boolean}} Tested `p` is null if there are
 *   too few dice to tell.
 * @typedef {Tested & {sides: number, faces: Map<number, number>}} DieFairness
 * @typedef {Tested & {state: string | null, luck: number}} Luck
 *
 * @typedef {object} SeatCounts
 * @property {string} name
 * @property {Map<string, number>} rolls By state.
 * @property {Map<string, number>} cutters By a seat's name, how many of those rolls it cut.
 *
 * @typedef {SeatCounts & {lucks: Luck[]}} SeatFairness Its first luck is that of all its dice. Any
 *   others are of its rolls in one state, such as cut.
 */

export class Tally {
  /** The last entry counted. */
  seq = 0;
  /** The latest notice of a restored backup. */
  restoredAt = 0;
  /** @type {Map<string, string>} By its ticket, the state of each step whose dice are unseen. */
  sealed = new Map();
  /** @type {Map<number, Map<number, number>>} By sides, how often each face came up. */
  #faces = new Map();
  /** @type {Map<string, SeatCounts & {excess: Map<string, number[]>}>} */
  #seats = new Map();
  /** @type {Map<string, string>} By its ticket, the seat of each declaration not yet rolled. */
  #unrolled = new Map();
  /** @type {{time: number, dice: [sides: number, face: number][]}[]} Each of the viewer's steps. */
  own = [];
  #viewer;

  /** @param {string} [viewer] A seat's id. */
  constructor(viewer) {
    this.#viewer = viewer;
  }

  /** @param {Entry} entry */
  add({ seq, record, step, stepCutter }) {
    const state = step ?? "uncut";
    this.seq = seq;
    if (record?.type === "notice" && record.event === "restored") this.restoredAt = seq;
    if (!record || record.type === "notice") return;
    const shown = rollShown(record);
    const { id, name } = (shown ?? record).seat;
    const seat = this.#seats.get(id) ?? {
      name,
      rolls: new Map(),
      cutters: new Map(),
      excess: new Map(),
    };
    this.#seats.set(id, seat);
    if (record.type === "declared") this.#unrolled.set(record.ticket, id);
    if (record.type === "sealed" || record.type === "roll") {
      const [{ ticket }] = record.type === "roll" ? record.proofs.slice(-1) : [record];
      this.#unrolled.delete(ticket);
      this.sealed.set(ticket, state);
      if (record.type === "sealed" || !isAccepted(record.roll)) {
        increase(seat.rolls, state);
        if (stepCutter) increase(seat.cutters, stepCutter.name);
      }
    }
    // A step shows all those before it, which may have been counted already.
    shown?.proofs.forEach(({ ticket }, index) => {
      const itsState = this.sealed.get(ticket);
      this.sealed.delete(ticket);
      if (!itsState) return;
      const { dice } = shown.roll.steps[index];
      this.#count(dice, itsState, seat.excess);
      if (id === this.#viewer) this.own.push({ time: Date.parse(shown.time), dice });
    });
  }

  /**
   * @param {[sides: number, face: number][]} drawn
   * @param {string} state
   * @param {Map<string, number[]>} excesses The seat's, by state.
   */
  #count(drawn, state, excesses) {
    for (const [sides, face] of drawn) {
      if (sides < 2) continue;
      this.#faces.set(sides, increase(this.#faces.get(sides) ?? new Map(), face));
      // Each die is scaled by its own spread, so that a d100 weighs no more than a d6.
      const excess = (face - (sides + 1) / 2) / Math.sqrt((sides ** 2 - 1) / 12);
      const [dice, sum] = excesses.get(state) ?? [0, 0];
      excesses.set(state, [dice + 1, sum + excess]);
    }
  }

  /** @returns {{dice: DieFairness[], seats: SeatFairness[]}} */
  fairness() {
    const dice = [...this.#faces]
      .sort(([a], [b]) => a - b)
      .map(([sides, faces]) => evenness(sides, faces));
    const seats = [...this.#seats].map(([id, { name, rolls, cutters, excess }]) => {
      const all = [...excess.values()].reduce(
        (sum, each) => [sum[0] + each[0], sum[1] + each[1]],
        [0, 0],
      );
      const states = [...excess].sort(([a], [b]) => CUT_STATES.indexOf(a) - CUT_STATES.indexOf(b));
      const apart = states.length > 1 ? states.map(([state, each]) => luck(state, each)) : [];
      const unrolled = [...this.#unrolled.values()].filter((by) => by === id);
      return {
        name,
        rolls: new Map(rolls).set("unrolled", unrolled.length),
        cutters,
        lucks: [luck(null, all), ...apart],
      };
    });
    const tests = [...dice, ...seats.flatMap(({ lucks }) => lucks)].filter(({ p }) => p !== null);
    for (const test of tests) test.suspicious = Number(test.p) < FALSE_ALARM_RATE / tests.length;
    return { dice, seats };
  }
}

/**
 * @template Key
 * @param {Map<Key, number>} counts
 * @param {Key} key
 */
function increase(counts, key) {
  return counts.set(key, (counts.get(key) ?? 0) + 1);
}

/**
 * @param {number} sides
 * @param {Map<number, number>} faces
 * @returns {DieFairness}
 */
function evenness(sides, faces) {
  const counts = [...faces.values()];
  const dice = counts.reduce((sum, times) => sum + times);
  const statistic = (sides * counts.reduce((sum, times) => sum + times ** 2, 0) - dice ** 2) / dice;
  const p = dice < MIN_PER_FACE * sides ? null : chiSquareTail(statistic, sides - 1);
  return { sides, faces, dice, p, suspicious: false };
}

/**
 * @param {string | null} state
 * @param {number[]} excess How many dice, and how far they lie above expectation in all.
 * @returns {Luck}
 */
function luck(state, [dice, sum]) {
  const luck = dice ? sum / Math.sqrt(dice) : 0;
  const p = dice < MIN_PER_SEAT ? null : chiSquareTail(luck ** 2, 1);
  return { state, dice, luck, p, suspicious: false };
}

/**
 * The chance of a chi-square this large: one less the series for the chance of a smaller.
 * @param {number} statistic
 * @param {number} freedom
 */
function chiSquareTail(statistic, freedom) {
  const [half, shape] = [statistic / 2, freedom / 2];
  if (half <= 0) return 1;
  let logTerm = shape * Math.log(half) - half - (freedom % 2 ? Math.log(Math.PI) / 2 : 0);
  for (let factor = shape; factor > 0; factor--) logTerm -= Math.log(factor);
  let smaller = 0;
  for (let n = shape + 1; n < half + 1 || logTerm > -45; n++) {
    smaller += Math.exp(logTerm);
    logTerm += Math.log(half / n);
  }
  return Math.max(1 - smaller, 0);
}
