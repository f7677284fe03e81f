/** All that the client throws. `code` is for programs, and stays; the message is for people. */
export class RollsealError extends Error {
  name = "RollsealError";
  /** @type {string[]} For a fork that a cutter finds, the signed receipts that prove it. */
  receipts = [];

  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/**
 * Programs for release 1.0 may give one object to every method, so this is no error.
 * @param {object} unknown What is left of a method's options, once it has taken its own.
 */
export function warnOfOptions(unknown) {
  for (const name of namesIn(unknown)) console.warn(`Rollseal ignores the option "${name}" here.`);
}

/**
 * For where ignoring a misspelt option would publish a secret.
 * @param {object} unknown
 * @param {RegExp} [only] By default, any name is refused.
 */
export function refuseOptions(unknown, only = /./) {
  const name = namesIn(unknown).find((each) => only.test(each));
  if (name) throw new RollsealError("bad_request", `There is no option named "${name}" here.`);
}

/** @param {object} options */
function namesIn(options) {
  return Object.entries(options).flatMap(([name, value]) => (value === undefined ? [] : [name]));
}

/**
 * Whether an error leaves the result unknown, so that the same request should be sent again.
 * @param {unknown} error
 */
export function isPassing(error) {
  return error instanceof RollsealError && ["unavailable", "rate_limited"].includes(error.code);
}
