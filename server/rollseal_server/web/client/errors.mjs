/**
 * @typedef {object} ErrorFacts Each is left out where it is not known.
 * @property {string} [plain] The message for a player, where that differs.
 * @property {string | null} [reason] Tells the causes of one code apart.
 * @property {string} [field] The path of the value at fault.
 * @property {number} [column] Counts from 1 to a fault in a formula.
 * @property {number} [seq] The entry that the error is about.
 * @property {import("./protocol.mjs").Reading[]} [readings] What a refused formula may mean.
 * @property {string} [suggestion] A free name, in place of one that is taken.
 */

const BRAND = Symbol.for("rollseal.error");

/**
 * All that the client throws. `message` is for the programmer, and `plain` says the same for a
 * player. Those words may change in any release, but the facts stay.
 */
export class RollsealError extends Error {
  name = "RollsealError";
  /** @type {string[]} For a fork that stops a cutter, the signed receipts that prove it. */
  receipts = [];

  /**
   * @param {string} code
   * @param {string} message
   * @param {ErrorFacts} [facts]
   */
  constructor(code, message, { plain, reason, field, column, seq, readings, suggestion } = {}) {
    super(message);
    this.code = code;
    this.plain = plain ?? message;
    this.reason = reason ?? null;
    this.field = field ?? null;
    this.column = column ?? null;
    this.seq = seq ?? null;
    this.readings = readings ?? [];
    this.suggestion = suggestion ?? null;
    Object.defineProperty(this, BRAND, { value: true });
  }

  /**
   * A page may have its client from one copy of this code, and its elements from another.
   * @param {unknown} value
   */
  static [Symbol.hasInstance](value) {
    const isOne = Object.prototype.isPrototypeOf.call(this.prototype, Object(value));
    return isOne || (this === RollsealError && BRAND in Object(value));
  }
}

export function wrongTable() {
  return new RollsealError("wrong_table", "The receipt is from another table.");
}

/** @param {object} unknown What is left of a method's options, once it has taken its own. */
export function refuseOptions(unknown) {
  const [field] = Object.entries(unknown).find(([, value]) => value !== undefined) ?? [];
  if (field) {
    throw new RollsealError("bad_request", `There is no option named "${field}" here.`, { field });
  }
}

/**
 * Whether an error leaves the result unknown, so that the same request should be sent again.
 * @param {unknown} error
 */
export function isPassing(error) {
  return error instanceof RollsealError && ["unavailable", "rate_limited"].includes(error.code);
}
