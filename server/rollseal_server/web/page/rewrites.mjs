/** Hold a later copy or export to a saved copy, to see whether the ledger was rewritten. */

import { isProof, LedgerCopy } from "../client/rollseal.mjs";
import { text } from "../elements/base/words.mjs";
import { COPY_BEGIN, COPY_END } from "../elements/reports/saving.mjs";

/** @import { Headline } from "../elements/reports/headlines.mjs" */

const BATCH = 200;

/**
 * The receipts of a copy or an export. Null if the text is neither.
 * @param {string} content
 */
export function ledgerIn(content) {
  const lines = content.split("\n").flatMap((line) => line.trim() || []);
  const start = lines.indexOf(COPY_BEGIN) + 1;
  if (start) return lines.slice(start, lines.indexOf(COPY_END, start));
  const areReceipts = lines.every((line) => /^[\w-]+\.[\w-]+\.[\w-]+(~[\w-]+)?$/.test(line));
  return areReceipts && lines.length > 1 && !isProof(content) ? lines : null;
}

/**
 * @param {string[]} kept The saved copy's receipts.
 * @param {string[]} later
 * @param {string} key
 * @returns {Promise<Headline>}
 */
export async function compare(kept, later, key) {
  const ledger = new LedgerCopy(key);
  const [{ record }] = await new LedgerCopy(key).add(kept.slice(0, 1));
  // All of it is verified first, since only what the server signed can accuse it.
  for (let after = 0; after < later.length; after += BATCH) {
    const entries = await ledger.add(later.slice(after, after + BATCH));
    if (entries.some((entry) => entry.record && entry.record.table !== record?.table)) {
      return says("unchecked", "otherTable", 0);
    }
    const gap = entries.findIndex(({ receipt, seq }) => receipt !== later[seq - 1]);
    if (gap >= 0) return says("unchecked", "gap", after + gap + 1);
  }
  /** @param {string} receipt */
  const signed = (receipt) => receipt.split(".", 2).join(".");
  const differs = kept.findIndex((each, at) => later[at] && signed(later[at]) !== signed(each));
  if (differs >= 0) return says("invalid", "fork", differs + 1);
  if (later.length < kept.length) return says("unchecked", "shorter", later.length);
  return says("valid", "same", kept.length);
}

/**
 * @param {Headline["state"]} state
 * @param {"otherTable" | "gap" | "fork" | "shorter" | "same" | "beyond" | "otherLink"} code
 * @param {number} seq
 * @returns {Headline}
 */
export function says(state, code, seq) {
  const [title, why] = [text(`Compared.${code}`, { seq }), text(`Compared.${code}Why`, { seq })];
  return { state, code, title, why };
}
