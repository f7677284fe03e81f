/** Save what outlives the server: a proof of one entry, or a copy of the whole table. */

import { RollsealError } from "../../client/rollseal.mjs";
import { ask } from "../base/dialogs.mjs";
import { h } from "../base/dom.mjs";
import { actionButton } from "../base/feedback.mjs";
import { sealedPart } from "../base/values.mjs";
import { text } from "../base/words.mjs";

/** @import { Client } from "../../client/rollseal.mjs" */

/** The lines between which a copy has its receipts. */
export const COPY_BEGIN = '<script type="text/plain" id="receipts">';
export const COPY_END = "</script>";

const QUESTIONS = /** @type {const} */ ({
  proof: ["Proof.question", "Proof.effect", "Proof.seal", "Proof.show"],
  copy: ["Saved.question", "Saved.effect", "Saved.seal", "Saved.show"],
});

/**
 * @param {Client} client
 * @param {number} seq
 * @param {import("../base/dom.mjs").Attributes} [attributes]
 */
export function proofButton(client, seq, attributes) {
  const button = actionButton(text("Proof.save"), saveProof, attributes);
  async function saveProof() {
    const signal = whileConnected(client);
    let proof = await client.proof(seq, { open: true, signal });
    if (proof.includes("~")) {
      const open = await askToOpen(button, "proof");
      if (open === null) return;
      if (!open) proof = await client.proof(seq, { signal });
    }
    save(`proof-${seq}.txt`, [proof]);
  }
  return button;
}

/** @param {Client} client */
export function keepButton(client) {
  /** @type {HTMLButtonElement} */
  const button = actionButton(text("Ledger.keep"), () => saveCopy(button, client));
  return button;
}

/**
 * @param {HTMLElement} button It shows the progress.
 * @param {Client} client
 */
export async function saveCopy(button, client) {
  const [signal, caption] = [whileConnected(client), button.textContent];
  const page = await fetch(`${client.url}page/copy`, { signal }).catch(() => null);
  if (!page?.ok) throw new RollsealError("unavailable", text("Ledger.unreachable"));
  const blank = await page.text();
  const entries = [];
  try {
    for await (const entry of client.history({ detail: true, signal })) {
      const count = entries.push(entry);
      if (count % 100 === 0) button.textContent = progress(count, client);
    }
  } finally {
    button.textContent = caption;
  }
  const seats = (await client.seats({ signal })).map((seat) => ({ ...seat, connected: false }));
  const hasSecrets = entries.some(({ receipt }) => receipt.includes("~"));
  const open = hasSecrets && (await askToOpen(button, "copy"));
  if (open === null) return;

  const { key, table, seat, systems } = client;
  const layouts = entries.map(({ receipt, roll, detail, text: line }) =>
    receipt.includes("~") && !open ? null : roll ? detail : line,
  );
  const savedAt = new Date().toISOString();
  const saved = { key, table, savedBy: seat?.name, savedAt, seats, systems, layouts };
  const lines = [
    '<script type="application/json" id="saved">',
    JSON.stringify(saved).replaceAll("<", "\\u003c"),
    COPY_END,
    COPY_BEGIN,
    ...entries.map(({ receipt }) => (open ? receipt : sealedPart(receipt))),
    COPY_END,
  ];
  save(`${table?.name} ${savedAt.slice(0, 10)}.html`, [blank, ...lines.map((line) => `${line}\n`)]);
}

/**
 * @param {number} seq
 * @param {Client} client
 */
export function progress(seq, { head }) {
  return text("Ledger.progress", { seq: seq.toLocaleString(), last: head.seq.toLocaleString() });
}

/**
 * A signal that aborts when the connection is lost. Requests would otherwise wait for a server that
 * is down, with nothing to show for it.
 * @param {Client} client
 */
export function whileConnected(client) {
  const reading = new AbortController();
  const lost = new RollsealError("closed", text("Ledger.unreachable"));
  if (client.status !== "connected") throw lost;
  client.addEventListener("status", () => reading.abort(lost), { once: true });
  return reading.signal;
}

/**
 * @param {string} name
 * @param {string[]} lines
 */
export function save(name, lines) {
  const href = URL.createObjectURL(new Blob(lines, { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  // Some browsers read the address only after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Whether a file is to show what is secret. Null if it is not to be saved after all.
 * @param {Element} from
 * @param {keyof typeof QUESTIONS} what
 */
async function askToOpen(from, what) {
  const [question, consequence, seal, show] = QUESTIONS[what].map((key) => text(key));
  const answer = await ask(from, question, consequence, seal, show);
  return answer ? answer === show : null;
}
