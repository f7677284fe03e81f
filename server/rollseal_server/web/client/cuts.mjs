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
 * @property {number} unrolled How many declarations the seat had left unrolled just before.
 * @property {boolean} partial Whether some entries that could bear on it were not read. `unrolled`
 *   is then the least that it can be, and a roll that is "uncut" may have been asked for, or lapsed.
 */

const STATES = /** @type {const} */ (["cut", "overtaken", "lapsed", "uncut"]);
const WITHOUT_A_CUT = ["lapsed", "uncut"];

/** @type {Cut} */
const NOT_CUT = { state: "uncut", cutters: [], asked: false, unrolled: 0, partial: true };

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
    return WITHOUT_A_CUT.includes(state) ? { ...NOT_CUT, unrolled } : null;
  }
  const alike = cuts.filter((each) => each.state === state);
  const cutters = new Map(alike.flatMap((each) => each.cutters).map((seat) => [seat.id, seat]));
  return {
    state,
    cutters: [...cutters.values()],
    asked: alike.every((each) => each.asked),
    unrolled,
    partial: cuts.some((each) => each.partial),
  };
}

/**
 * All that one receipt shows: that a nonce is too short to have been cut.
 * @param {RollRecord | SealedRecord} record
 * @returns {Cut | null}
 */
function cutByItself(record) {
  const mayBeCut = stepsShown(record).every(({ nonce }) => hasTwoHalves(nonce));
  return mayBeCut ? null : NOT_CUT;
}

/**
 * A few words for a card.
 * @param {Cut} cut
 */
export function markOf(cut) {
  const mark = phraseFor("mark", cut);
  if (cut.unrolled) return phrase("mark.unrolled", { mark, number: howManyUnrolled(cut) });
  return cut.partial && cut.asked ? phrase("mark.partial", { mark }) : mark;
}

/** @param {Cut} cut */
function howManyUnrolled({ partial, unrolled }) {
  return `${partial ? "at least " : ""}${unrolled}`;
}

/**
 * A few sentences for a verdict.
 * @param {RollRecord | SealedRecord} record
 * @param {Cut | null} [found] As the ledger shows it. Without it, this goes by the record alone.
 */
export function whoCouldSteer(record, found) {
  const [roller, cut] = [setApart(record.seat.name), found ?? cutByItself(record)];
  const rolls = cut && `${howManyUnrolled(cut)} ${cut.unrolled === 1 ? "roll" : "rolls"}`;
  const told = [
    cut ? phraseFor("steer", cut, { roller }) : phrase("steer.unknown"),
    (!cut || WITHOUT_A_CUT.includes(cut.state)) && phrase("steer.together", { roller }),
    cut?.unrolled && phrase("steer.unrolled", { roller, rolls }),
    cut?.partial && cut.asked && !cut.unrolled && phrase("steer.partial", { roller }),
    record.type === "sealed" && phrase("steer.sealed"),
    cut && cut.state !== "cut" && stepsShown(record).length > 1 && phrase("steer.weakest"),
  ];
  return told.filter(Boolean).join(" ");
}

/**
 * All but `accept`.
 * @param {RollRecord | SealedRecord} record
 */
function stepsShown(record) {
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

/**
 * @param {"mark" | "steer"} sort
 * @param {Cut} cut
 * @param {Record<string, string>} [values]
 */
function phraseFor(sort, { state, asked, cutters }, values) {
  const names = new Intl.ListFormat("en-GB").format(cutters.map(({ name }) => setApart(name)));
  const which = state === "uncut" && asked ? "alone" : state;
  return phrase(`${sort}.${which}`, { cutters: names, ...values });
}
