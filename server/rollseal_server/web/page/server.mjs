/** What the table page asks its server over plain HTTP. It gets by without any of the answers. */

import { fetchKey, isLoopback } from "../client/rollseal.mjs";
import { HOME } from "./saved-seats.mjs";

const PATIENCE_MS = 5000;

/** The address for invites. It is asked for each time, since a restart can change it. */
export async function publicAddress() {
  const found = await ask("page/address", JSON.parse);
  // To the server, a proxy that sends no `Host` looks like a visitor from its own computer.
  const isBetter = found?.url && (!found.is_guess || isLoopback(HOME));
  return isBetter ? new URL(found.url).href : HOME;
}

export function serverKey() {
  return fetchKey(HOME, { signal: AbortSignal.timeout(PATIENCE_MS) });
}

export async function isHealthy() {
  return (await ask("healthz", String)) === "ok\n";
}

/**
 * An image's `data:` address.
 * @param {string} link
 */
export function qrCode(link) {
  return ask("page/qr-code", String, { Authorization: `Bearer ${link}` });
}

/**
 * @template Answer
 * @param {string} path
 * @param {(text: string) => Answer} read
 * @param {HeadersInit} [headers]
 */
async function ask(path, read, headers) {
  try {
    const reply = await fetch(HOME + path, { headers, signal: AbortSignal.timeout(PATIENCE_MS) });
    return reply.ok ? read(await reply.text()) : null;
  } catch {
    return null;
  }
}
