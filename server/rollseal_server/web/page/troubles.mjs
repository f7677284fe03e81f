/** Why an invite doesn't get in, and what its holder can do about that. */

import { fetchKey } from "../client/rollseal.mjs";
import { messageOf } from "../elements/base/feedback.mjs";
import { codeOf, isDeleted } from "../elements/base/values.mjs";
import { text } from "../elements/base/words.mjs";
import { askServer } from "../elements/seats/invites.mjs";
import { HOME } from "./saved-seats.mjs";

const PATIENCE_MS = 5000;

/**
 * What to tell an invite's holder, and whether to forget it. A server refuses a token before it
 * shows its key, so only the key tells who is refusing.
 * @param {unknown} error
 * @param {import("./saved-seats.mjs").HeldInvite} invite
 * @returns {Promise<{problem: string, isVoid: boolean}>}
 */
export async function whyRefused(error, { key, role }) {
  const code = codeOf(error);
  const otherServer = { problem: text("Refused.otherServer"), isVoid: false };
  if (code === "wrong_key") return otherServer;
  if (isDeleted(error)) return { problem: text("Refused.deleted"), isVoid: true };
  if (code !== "unauthorized") return { problem: messageOf(error), isVoid: false };
  const shown = await fetchKey(HOME, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (shown && shown !== key) return otherServer;
  return { problem: text(`Refused.${role ?? "unknown"}`), isVoid: shown === key };
}

/** @param {unknown} error One that may pass. */
export async function whyUnreached(error) {
  if (codeOf(error) !== "unavailable") return messageOf(error);
  const isHealthy = (await askServer(`${HOME}healthz`, String)) === "ok\n";
  return text(isHealthy ? "Refused.noWebsocket" : "Refused.down");
}
