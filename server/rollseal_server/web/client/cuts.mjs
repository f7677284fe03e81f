/** Whether a roll was cut: whether another seat supplied half of its nonce, once it was declared. */

import { PHRASES } from "./generated.mjs";
import { setApart } from "./quoting.mjs";
import { hasTwoHalves, isAccepted, stakesOf } from "./records.mjs";

/** @import { RollRecord, SealedRecord, Seat } from "./records.mjs" */

/**
 * @typedef {object} Cut What a ledger shows of how a roll's nonces were made.
 * @property {"cut" | "overtaken" | "lapsed" | "uncut"} state That of its weakest step.
 * @property {Seat[]} cutters Those who were asked, in the steps of that state.
 * @property {boolean} asked Whether the roller asked for a cut.
 * @property {number} unrolled How many declarations the seat had left unrolled since its last
 *   public roll.
 * @property {boolean} partial Whether some entries that could bear on it were not read. `unrolled`
 *   is then the least that it can be, and a roll that is "uncut" may have been asked for, or lapsed.
 * @property {boolean} revealed Whether it was a secret roll, and is told here as a GM revealed it.
 * @property {number | null} sealedNearby If `revealed`, how many of its seat's other rolls within
 *   50 entries are still sealed. It may be the best of them. Null if too little was read to tell.
 */

const STATES = /** @type {const} */ (["cut", "overtaken", "lapsed", "uncut"]);

/** How many entries either side of a revealed roll are searched for others that are still sealed. */
export const NEARBY = 50;

/** @type {Cut} */
export const NOT_CUT = {
  state: "uncut",
  cutters: [],
  asked: false,
  unrolled: 0,
  partial: true,
  revealed: false,
  sealedNearby: 0,
};

/** @param {Pick<Cut, "state">} cut */
export function isCut({ state }) {
  return state === "cut" || state === "overtaken";
}

/**
 * A whole roll's cut, from those of its steps. Null is a step that can't be told.
 * @param {(Cut | null)[]} steps
 * @returns {Cut | null}
 */
export function weakest(steps) {
  const cuts = steps.filter((each) => !!each);
  const state = STATES[Math.max(0, ...cuts.map((each) => STATES.indexOf(each.state)))];
  const unrolled = cuts.reduce((sum, each) => sum + each.unrolled, 0);
  if (!steps.length || steps.includes(null)) {
    return isCut({ state }) ? null : { ...NOT_CUT, unrolled };
  }
  const alike = cuts.filter((each) => each.state === state);
  const cutters = new Map(alike.flatMap((each) => each.cutters).map((seat) => [seat.id, seat]));
  return {
    ...NOT_CUT,
    state,
    cutters: [...cutters.values()],
    asked: alike.every((each) => each.asked),
    unrolled,
    partial: cuts.some((each) => each.partial),
  };
}

/**
 * The cut that a lone receipt shows: "uncut" if a nonce is too short to be cut, or else null.
 * @param {RollRecord | SealedRecord} record
 * @returns {Cut | null}
 */
export function cutByItself(record) {
  const mayBeCut = stepsShown(record).every(({ nonce }) => hasTwoHalves(nonce));
  return mayBeCut ? null : NOT_CUT;
}

/**
 * A few words for a card: cut or not, and then any doubts.
 * @param {Cut} cut
 */
export function markOf(cut) {
  const { state, asked, unrolled, partial, sealedNearby } = cut;
  const mark = [
    phrase(isCut(cut) ? "mark.cut" : "mark.uncut", { cutters: cuttersOf(cut) }),
    state === "overtaken" && phrase("mark.overtaken"),
    unrolled && phrase("mark.unrolled", { number: howManyUnrolled(cut) }),
    sealedNearby && phrase("mark.sealed", { number: sealedNearby }),
    (sealedNearby === null || (partial && asked && !unrolled)) && phrase("mark.partial"),
  ];
  return mark.filter(Boolean).join(", ");
}

/**
 * Whether even a player's card should show the mark, which otherwise says nothing new.
 * @param {Cut} cut
 */
export function needsMark({ asked, unrolled, sealedNearby }) {
  return asked || unrolled > 0 || sealedNearby === null || sealedNearby > 0;
}

/** @param {Cut} cut */
export function cuttersOf({ cutters }) {
  return listing(cutters.map(({ name }) => setApart(name)));
}

/** @param {Cut} cut */
export function howManyUnrolled({ partial, unrolled }) {
  return `${partial ? "at least " : ""}${unrolled}`;
}

/**
 * The ticket and nonce of each step of a roll but `accept`.
 * @param {RollRecord | SealedRecord} record
 */
export function stepsShown(record) {
  const stakes = stakesOf(record);
  return record.type === "roll" && isAccepted(record.roll) ? stakes.slice(0, -1) : stakes;
}

/**
 * @param {keyof PHRASES} name
 * @param {Record<string, unknown>} [values]
 */
export function phrase(name, values = {}) {
  return PHRASES[name].replace(/\{(\w+)\}/g, (_, blank) => `${values[blank]}`);
}

const LIST = new Intl.ListFormat("en-GB");

/** @param {(string | number)[]} items */
export function listing(items) {
  return LIST.format(items.map(String));
}
