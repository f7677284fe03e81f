/** What the fold of a ledger remembers. */

/** How many entries a client keeps the facts of, so that it can run for months. */
export const REMEMBERED = 50_000;

/**
 * Facts of one sort. Past a limit, the one that was stated longest ago is forgotten.
 * @template Subject, Fact
 * @extends {Map<Subject, Fact>}
 */
export class Facts extends Map {
  hasForgotten = false;
  #limit;

  constructor(limit = REMEMBERED) {
    super();
    this.#limit = limit;
  }

  /**
   * Note a fact. False if another is known of its subject, which then stays.
   * @param {Subject} subject
   * @param {Fact} fact
   */
  agree(subject, fact) {
    const known = this.has(subject) ? /** @type {Fact} */ (this.get(subject)) : fact;
    this.delete(subject);
    this.set(subject, known);
    if (this.size > this.#limit) {
      this.delete(/** @type {Subject} */ (this.keys().next().value));
      this.hasForgotten = true;
    }
    return known === fact;
  }
}
