/** Short links, at which anyone can check an entry with no seat. */

import { RollsealError } from "./errors.mjs";
import { tidy } from "./pasted.mjs";
import { placeClaimed, withoutOpening } from "./receipts.mjs";
import { sha256 } from "./sha256.mjs";

/**
 * The address at which anyone can check an entry. It opens no seal.
 * @param {string} url The server's address.
 * @param {string} receipt
 */
export function shortLink(url, receipt) {
  const { table, seq } = placeClaimed(String(receipt));
  // It proves that the receipt was seen. The entry's hash would not: the next entry shows that.
  const tag = sha256(withoutOpening(receipt)).slice(0, 32);
  return `${url.replace(/\/?$/, "/")}verify#entry=${encodeURIComponent(table)}/${seq}/${tag}`;
}

/**
 * Read a link to the verifier as people paste it. What it lacks is null.
 * @param {string} pasted
 * @returns {{url: string | null, entry: string | null, key: string | null}} A short link has the
 *   server's address, and the entry's path under `entries/`. Any may name a key, whole or not.
 */
export function parseLink(pasted) {
  const text = tidy(String(pasted));
  // Words that followed the link have been run on to it.
  const [, key = null] = /[#&?]key=([0-9a-f]{64}|\w*)/i.exec(text) ?? [];
  const [, url = null] = /(https?:\/\/[^#]*?)verify#entry=/i.exec(text) ?? [];
  const [, path] = text.replaceAll(/%2f/gi, "/").split("#entry=");
  if (path === undefined) return { url, entry: null, key };
  const [entry] = /^[\w-]+\/\d+\/[0-9a-f]{32}/.exec(path.toLowerCase()) ?? [];
  if (entry) return { url, entry, key };
  throw new RollsealError("malformed", "This link was cut short. Copy the whole of it.", {
    reason: "cut_short",
  });
}
