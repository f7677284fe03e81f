/** How an interface goes on once its browser has caught the ledger losing a cut. */

import { RollsealError } from "../../client/rollseal.mjs";

/**
 * Watch and cut. After a fork, watch without cutting until the user chooses to forget it.
 * @param {import("../../client/rollseal.mjs").Client} client
 * @param {(options: {cut?: boolean, signal?: AbortSignal}) => Promise<void>} follow Reads
 *   `client.watch` with these options, from wherever it had got to.
 * @param {(fork: RollsealError, cutAgain: () => void) => void} onFork
 */
export async function followThroughForks(client, follow, onFork) {
  try {
    await follow({ cut: true });
  } catch (error) {
    if (!(error instanceof RollsealError && error.receipts.length)) throw error;
    const meanwhile = new AbortController();
    onFork(error, () => meanwhile.abort());
    await follow({ signal: meanwhile.signal });
    if (!meanwhile.signal.aborted) return;
    client.forgetCuts();
    await followThroughForks(client, follow, onFork);
  }
}
