/** Waits that a signal can cut short. */

/**
 * A promise's result, or the signal's reason if that comes first.
 * @template T
 * @param {Promise<T>} promise
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export function abortable(promise, signal) {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Pauses that grow longer while something keeps failing. */
export class BackOff {
  #delay = 100;

  /** @param {AbortSignal} [signal] */
  async pause(signal) {
    // The jitter keeps a table's clients from all returning at one instant.
    const delay = this.#delay * (0.5 + Math.random() / 2);
    this.#delay = Math.min(this.#delay * 2, 3000);
    await abortable(sleep(delay), signal);
  }
}

/** Lets one piece of work run at a time, in the order that they came. */
export class Turns {
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();

  /**
   * @template T
   * @param {() => Promise<T>} work
   * @param {AbortSignal} [signal]
   */
  take(work, signal) {
    const done = abortable(this.#last, signal).then(work);
    this.#last = Promise.allSettled([this.#last, done]).then(() => null);
    return done;
  }
}
