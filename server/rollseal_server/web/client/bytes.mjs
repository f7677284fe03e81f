/** The encodings that receipts use. */

import { RollsealError } from "./errors.mjs";

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

/** @param {string} text */
export function utf8(text) {
  return new TextEncoder().encode(text);
}

/** @param {Uint8Array} bytes */
export function toHex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {string} hex */
export function fromHex(hex) {
  return Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

/**
 * Bytes as base64, in the URL alphabet and unpadded.
 * @param {Uint8Array} bytes
 */
export function toBase64(bytes) {
  return btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
}

/** @param {string} text */
export function fromBase64(text) {
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  return Uint8Array.from(binary, (character) => character.charCodeAt(0));
}

/** @param {number} size */
export function randomBytes(size) {
  return crypto.getRandomValues(new Uint8Array(size));
}

/**
 * Read a key or a seed: 64 hex digits, in either case, and with any spacing or quotes.
 * @param {unknown} value
 * @param {string} [field] What an error calls it.
 */
export function readHex(value, field = "key") {
  const digits = String(value ?? "").replace(/[\s\u200b"'`“”‘’]/g, "");
  if (/^[0-9a-f]{64}$/i.test(digits)) return digits.toLowerCase();
  // The value is not repeated: it may be an invite, pasted in the wrong place.
  let found = digits ? `has ${digits.length} digits` : "is missing";
  if (/[^0-9a-f]/i.test(digits)) found = "has characters other than 0-9 and a-f";
  if (digits.includes("token=")) found = "is an invite";
  throw new RollsealError("bad_request", `${field} ${found}, but must be 64 hex digits.`);
}
