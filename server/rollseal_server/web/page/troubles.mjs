/** Why an invite doesn't get in, and what its holder can do about that. */

import { RollsealError } from "../client/rollseal.mjs";
import { messageOf } from "./feedback.mjs";
import { isHealthy, serverKey } from "./server.mjs";

/** @import { HeldInvite } from "./saved-seats.mjs" */

const DIFFERENT_SERVER =
  "This is a different server from the one that made your invite. It was probably started with " +
  "another --data folder. Your seat is kept: once the host starts it as before, reload this page.";
const NO_WEBSOCKET =
  "The server is running, but the live connection doesn't get through. A proxy in front of it is " +
  "probably not passing websockets. The host can find out with “rollseal doctor”.";
const HOSTS_LINK = "the host's link, which “rollseal links” shows";
const REFUSED = {
  player: "This invite has been revoked. Ask your GM for a new one.",
  gm:
    "This GM's invite has been revoked. Another GM can make you a new one. Or open " +
    `${HOSTS_LINK}, pick your table there, and press New invite.`,
  host: "The host's link has changed. “rollseal links” shows the new one.",
  unknown:
    "This invite has been revoked, or was copied wrongly. A player gets a new one from the GM. " +
    `A GM makes one with ${HOSTS_LINK}.`,
};

/**
 * A server refuses a token before it shows its key, so only the key tells who is refusing.
 * @param {unknown} error
 * @param {HeldInvite} invite
 * @returns {Promise<{problem: string, isVoid: boolean}>}
 */
export async function whyRefused(error, { key, role }) {
  const code = error instanceof RollsealError && error.code;
  if (code === "wrong_key") return { problem: DIFFERENT_SERVER, isVoid: false };
  if (code !== "unauthorized") return { problem: messageOf(error), isVoid: false };
  const shown = await serverKey();
  if (shown && shown !== key) return { problem: DIFFERENT_SERVER, isVoid: false };
  return { problem: REFUSED[role ?? "unknown"], isVoid: shown === key };
}

/** @param {unknown} error One that may pass. */
export async function whyUnreached(error) {
  if (!(error instanceof RollsealError && error.code === "unavailable")) return messageOf(error);
  return (await isHealthy()) ? NO_WEBSOCKET : "The server doesn't answer, or can't use its ledger.";
}
