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
 * A misspelt `visibility` would otherwise publish a secret roll.
 * @param {object} unknown What is left of a method's options, once it has taken its own.
 */
export function refuseOptions(unknown) {
  const [name] = Object.entries(unknown).find(([, value]) => value !== undefined) ?? [];
  if (name) throw new RollsealError("bad_request", `There is no option named "${name}" here.`);
}

/**
 * Whether an error leaves the result unknown, so that the same request should be sent again.
 * @param {unknown} error
 */
export function isPassing(error) {
  return error instanceof RollsealError && ["unavailable", "rate_limited"].includes(error.code);
}
