/**
 * A proof: the receipts that bear on one entry, as a text that can be checked with no server.
 *
 * Its first line says which entry to tell of. All else that isn't a receipt is for people, and is
 * never read.
 */

import { readHex } from "./bytes.mjs";
import { phrase } from "./cuts.mjs";
import { RollsealError } from "./errors.mjs";
import { addAll, excerpt, readable } from "./excerpts.mjs";
import { fateOf } from "./fates.mjs";
import { Ledger } from "./ledger.mjs";
import { ESCAPE, ESCAPED, RECEIPT_START, tidy, unwrap } from "./pasted.mjs";

/** @typedef {{seq: number, receipts: string[]}} Contents What a proof holds, none of it verified. */

const VERSION = 1;
/** How many characters a proof may have as it is made. */
export const MAX_PROOF = 2_000_000;
/** How many it may have as it is read, with whatever mail has added. */
const MAX_PASTED = 2 * MAX_PROOF;

const [BEGIN, END] = ["[start of receipts]", "[end of receipts]"];
// These are matched once all spaces and line breaks are gone, so that any wrapping does no harm.
const TITLE = /Rollsealproof,version(\d{1,9})(?:,ofentry(\d{1,16})\.)?/g;
const BEFORE_A_HEADER = new RegExp(`(?=${RECEIPT_START}[\\w-]{82}\\.)`);

/**
 * Check a proof against a server's public key, and say what it shows of its entry. A lone receipt
 * does too, and shows less. The key must come from somewhere you trust, such as your own invite.
 * @param {string} pasted
 * @param {string} key
 * @returns {Promise<import("./fates.mjs").Fate>}
 */
export async function verifyProof(pasted, key) {
  const [text, trusted] = [String(pasted ?? ""), readHex(key, "key")];
  const contents = readProof(text);
  const known = excerpt(contents ? "proof" : "receipt");
  const receipts = contents?.receipts ?? [unwrap(text)];
  const added = await addAll(known, trusted, receipts);
  if (!contents) return fateOf(readable(added[0]), { ...known, ledger: new Ledger() });
  return fateOf(readable(entryOf(contents, known.entries)), known);
}

/**
 * Whether some text has a proof in it, or a part of one.
 * @param {string} pasted
 */
export function isProof(pasted) {
  const text = tidy(String(pasted ?? "").slice(0, MAX_PASTED));
  return text.search(TITLE) >= 0 || text.includes(tidy(BEGIN));
}

/** @param {Contents} contents */
export function writeProof({ seq, receipts }) {
  const isOpened = receipts.some((each) => each.includes("~"));
  const lines = [
    `Rollseal proof, version ${VERSION}, of entry ${seq}.`,
    phrase("proof.about"),
    phrase(isOpened ? "proof.opened" : "proof.unopened"),
    "",
    ...[BEGIN, ...receipts, END],
  ];
  const text = `${lines.join("\n")}\n`;
  if (text.length <= MAX_PROOF) return text;
  const message = phrase("proof.too_long", { seq });
  throw new RollsealError("bad_request", message, { reason: "too_long", seq });
}

/**
 * The proof in some text, such as an e-mail. Null if there is no sign of one.
 * @param {string} pasted
 * @returns {Contents | null}
 */
export function readProof(pasted) {
  if (!isProof(pasted)) return null;
  if (pasted.length > MAX_PASTED) throw malformed("it is longer than any proof can be");
  const text = tidy(pasted);
  const [titles, [, rest = "", another]] = [[...text.matchAll(TITLE)], text.split(tidy(BEGIN))];
  if (new Set(titles.map(([title]) => title)).size > 1 || another !== undefined) {
    throw malformed("it holds more than one. Give one at a time");
  }
  const [, version = VERSION, seq] = titles[0] ?? [];
  if (Number(version) !== VERSION) {
    throw new RollsealError("unsupported", phrase("proof.newer", { version: Number(version) }));
  }
  const [body, afterwards] = rest.split(tidy(END));
  if (ESCAPE.test(body)) throw malformed(ESCAPED, "changed");
  if (!seq || afterwards === undefined) {
    throw malformed("its start or its end was cut off. Send the whole file", "cut_short");
  }
  return { seq: Number(seq), receipts: body.split(BEFORE_A_HEADER).filter(Boolean) };
}

/**
 * The one that a proof is of.
 * @template Entry
 * @param {Contents} contents
 * @param {Map<number, Entry>} entries
 */
export function entryOf({ seq }, entries) {
  const entry = entries.get(seq);
  if (!entry) throw malformed(`it lacks the receipt of entry ${seq}`, "cut_short");
  return entry;
}

/**
 * @param {string} why
 * @param {string} [reason]
 */
function malformed(why, reason) {
  return new RollsealError("malformed", `This is not a proof: ${why}.`, { reason });
}
