/** Invites and join links: a server's address, a password and the key to pin, in one string. */

import { fromBase64, randomBytes, readHex, toBase64, toHex } from "./bytes.mjs";
import { refuseOptions, RollsealError } from "./errors.mjs";
import { ESCAPE, ESCAPED, tidy } from "./pasted.mjs";

/**
 * @typedef {object} Invite
 * @property {string} url The server's http or https address.
 * @property {string} token A seat's password.
 * @property {string} key The server's public key, as 64 hex digits.
 * @property {string} [own] In My link, the player's own secret. It is never sent to the server.
 * @property {number} [since] With `own`, the ledger's latest entry when that was made.
 *
 * @typedef {{url: string, code: string, key: string}} JoinLink
 */

/**
 * Read an invite as people paste it. Messages never repeat it, since it is a password.
 * @param {string} pasted
 * @returns {Invite}
 */
export function parseInvite(pasted) {
  const text = tidy(String(pasted));
  if (ESCAPE.test(text)) {
    const message = `The invite was changed: ${ESCAPED}.`;
    throw new RollsealError("bad_request", message, { reason: "changed" });
  }
  if (isJoinLink(text)) {
    const message = "This is a join link, which seats nobody by itself. Open it to ask for a seat.";
    throw new RollsealError("bad_request", message, { reason: "join_link" });
  }
  const fields = fieldsOf(text);
  const [token, key] = [fields.get("token") ?? "", fields.get("key") ?? ""];
  const since = /^\d{1,15}$/.test(fields.get("since") ?? "") ? Number(fields.get("since")) : NaN;
  return checkInvite({ url: text, token, key, own: fields.get("own") ?? undefined, since });
}

/**
 * The same invite, with its address ending in "/" and its key in lower case.
 * @param {Invite} invite
 * @returns {Invite}
 */
function checkInvite({ url, token, key, own, since = NaN }) {
  const address = serverAddress(url);
  if (!address) throw incomplete("doesn't start with an http or https address");
  if (!token) throw incomplete("has no token");
  if (!key) throw incomplete("has no key");
  if (`${token}`.includes("own=")) throw incomplete("has lost the & before its own");
  const isWhole = /^[0-9a-f]{64}$/i.test(`${own}`) && Number.isSafeInteger(since) && since >= 0;
  if (own !== undefined && !isWhole) {
    const message =
      "My link ends in &own=, 64 hex digits, &since= and a number. Copy the whole of it.";
    throw new RollsealError("bad_request", message, { reason: "cut_short" });
  }
  return {
    url: address,
    token,
    key: readHex(key, "The invite's key"),
    ...(own && { own: own.toLowerCase(), since }),
  };
}

/** @param {string | Invite} given */
export function asInvite(given) {
  return given instanceof Object ? checkInvite(given) : parseInvite(given);
}

/**
 * Whether a text is meant as a join link, whole or not.
 * @param {string} pasted
 */
export function isJoinLink(pasted) {
  const fields = fieldsOf(tidy(String(pasted)));
  return fields.has("join") && !fields.has("token");
}

/**
 * @param {string} pasted
 * @returns {JoinLink}
 */
export function parseJoinLink(pasted) {
  const text = tidy(String(pasted));
  if (ESCAPE.test(text)) {
    const message = `The join link was changed: ${ESCAPED}.`;
    throw new RollsealError("bad_request", message, { reason: "changed" });
  }
  const fields = fieldsOf(text);
  const [url, code, key] = [serverAddress(text), fields.get("join"), fields.get("key")];
  if (!url || !code || !key) {
    const message = "A join link looks like http://host:8765/#join=…&key=…; copy the whole of it.";
    throw new RollsealError("bad_request", message, { reason: "cut_short" });
  }
  return { url, code, key: readHex(key, "The join link's key") };
}

/** @param {JoinLink} link */
export function writeJoinLink({ url, code, key }) {
  return `${url}#join=${encodeURIComponent(code)}&key=${key}`;
}

/** A password for a seat. */
export function newToken() {
  return toBase64(randomBytes(24));
}

/**
 * The key that a server says is its own. An invite's key is the one to trust.
 * @param {string} url The server's address, ending in "/".
 * @param {{signal?: AbortSignal}} [options]
 * @returns {Promise<string | null>} Null if it can't be had.
 */
export async function fetchKey(url, { signal, ...unknown } = {}) {
  refuseOptions(unknown);
  try {
    const { keys } = await (await fetch(`${url}.well-known/jwks.json`, { signal })).json();
    return toHex(fromBase64(keys[0].x));
  } catch {
    return null;
  }
}

/** @param {Invite} invite */
export function writeInvite({ url, token, key, own, since }) {
  const secret = own ? `&own=${own}&since=${since}` : "";
  return `${url}#token=${encodeURIComponent(token)}&key=${key}${secret}`;
}

/**
 * Whether an address means "this computer" to whichever browser opens it.
 * @param {string} url
 */
export function isLoopback(url) {
  return /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(new URL(url).hostname);
}

/**
 * The http or https address that a link starts with, ending in "/"; or null.
 * @param {string} text
 */
export function serverAddress(text) {
  try {
    const { protocol, origin, pathname } = new URL(text);
    return ["http:", "https:"].includes(protocol) ? origin + pathname.replace(/\/?$/, "/") : null;
  } catch {
    return null;
  }
}

/** @param {string} link */
function fieldsOf(link) {
  return new URLSearchParams(link.split("#")[1]);
}

/** @param {string} fault */
function incomplete(fault) {
  const form = "An invite looks like http://host:8765/#token=…&key=…; copy the whole of it.";
  return new RollsealError("bad_request", `The invite ${fault}. ${form}`);
}
