/** A verdict for people: the answer, the roll, a few questions and, folded away, the checks. */

import { rollShown, shortLink, verify, whoCouldSteer } from "../client/rollseal.mjs";
import { sentenceCase } from "../shared/words.mjs";
import { rollCard, sealedCard, stamp } from "./cards.mjs";
import { checkList } from "./checks.mjs";
import { h } from "./dom.mjs";
import { copyButton } from "./feedback.mjs";
import { headline } from "./headlines.mjs";
import { linked } from "./links.mjs";
import { HOME } from "./saved-seats.mjs";

/** @import { Detail, EntryReport, LedgerRecord, Manifest, Testimony, Verdict } from "../client/rollseal.mjs" */
/** @import { Child } from "./dom.mjs" */
/** @import { Findings } from "./inquiry.mjs" */

const MARKS = { valid: "✓", superseded: "↻", invalid: "✕", unchecked: "?", foreign: "!" };
const UNREACHABLE =
  "The server can't be reached, so this is only what this browser could check. " +
  "Whether the ledger still has it, or a later choice replaced it, is not known.";

/**
 * @param {Findings} findings
 * @param {import("./checks.mjs").Signer} signer
 * @param {{warnings?: string[], systems?: Manifest[], testimony?: Testimony | null}} [context]
 */
export async function report(findings, signer, { warnings = [], systems = [], testimony } = {}) {
  const { verdict, ledger, report: told, story = [], reveal } = findings;
  const { checks, receipt, record } = verdict;
  const said = headline(findings, signer.foreign);
  const { state, code } = said;
  const holds = state === "valid" || state === "superseded";
  const nearby = await verified(told?.nearby ?? [], signer.key);
  const isRoll = !!rollShown(record) || record?.type === "sealed";
  const what = !holds ? "What it claims" : isRoll ? "What was rolled" : "What it says";

  // A table's page must stay where it is.
  const target = location.pathname.endsWith("/verify") ? null : "_blank";
  /** @type {(seq: number, caption: string) => Child} */
  const link = (seq, caption) => {
    const other = [...story, ...nearby].find((each) => each.seq === seq);
    if (!other?.record) return null;
    return h("a", { href: shortLink(HOME, other.receipt), target }, caption);
  };

  return h(
    "div",
    { class: "report stack" },
    banner(said, link, holds && h("small", {}, caveat(checks))),
    [...warnings, ledger === "unreachable" && UNREACHABLE].map(
      (warning) => warning && h("p", { class: "note" }, warning),
    ),
    record && [
      h("h3", {}, what, told && atTable(told.table)),
      reveal?.record
        ? card(reveal.record, reveal, systems)
        : card(record, { text: told?.text, detail: verdict.detail }, systems),
    ],
    holds && answers(findings, testimony).map((section) => drawSection(section, link)),
    nearby.length > 0 && [
      h("h3", {}, "This seat's rolls just before and after"),
      h(
        "ul",
        { id: "nearby" },
        nearby.map(({ seq, text }) => h("li", {}, link(seq, `#${seq}`), ` ${text}`)),
      ),
    ],
    !!checks.signature &&
      h(
        "details",
        { open: state === "invalid" && code !== "missing" },
        h("summary", {}, "The checks, and their values"),
        h(
          "div",
          { class: "stack" },
          checkList(checks, verdict.roll && rollShown(record), signer),
          !signer.foreign && [
            h("p", {}, "To take nothing on the host's word, run this on your own computer:"),
            command(`rollseal replay --key ${signer.key} ${receipt}`),
          ],
        ),
      ),
    record &&
      !signer.foreign &&
      h(
        "div",
        { class: "actions" },
        told && copyButton("Copy link", shortLink(HOME, receipt)),
        copyButton(
          receipt.includes("~") ? "Copy receipt (shows the roll)" : "Copy receipt",
          receipt,
        ),
      ),
  );
}

/**
 * @param {import("./headlines.mjs").Headline} said
 * @param {(seq: number, caption: string) => Child} [link]
 * @param {Child} [more]
 */
export function banner({ state, code, title, why }, link = () => null, more = null) {
  return h(
    "div",
    { id: "verdict", "data-state": state, "data-code": code },
    h("span", { class: "mark", "aria-hidden": "true" }, MARKS[state]),
    h("div", { class: "grow" }, h("h2", {}, linked(title, link)), h("p", {}, why), more),
  );
}

/** @param {string} text */
export function command(text) {
  return h("div", { class: "command" }, h("code", {}, text), copyButton("Copy", text));
}

/** @param {string} name */
function atTable(name) {
  return h("span", { id: "table", class: "muted" }, ", at “", h("bdi", {}, name), "”");
}

/** @param {Verdict["checks"]} checks */
function caveat({ signature, outcome }) {
  const rules = {
    vouched: "The rules were replayed by the server.",
    skipped: "The game's rules were not replayed.",
  };
  return [
    signature === "vouched" && "That the server signed it is its own word: this page can't check. ",
    (outcome === "vouched" || outcome === "skipped") && rules[outcome],
  ];
}

/**
 * The server's answers, but for who could have steered it, where this browser can tell by itself.
 * @param {Findings} findings
 * @param {Testimony | null} [testimony]
 */
function answers({ verdict: { record, roll }, report: told, reveal, cut }, testimony) {
  const rolled = rollShown(reveal?.record ?? record) ?? (record?.type === "sealed" && record);
  const sections = new Map(told?.sections.map((section) => [section.name, section]));
  sections.delete("what");
  if (told?.replaced_by) sections.delete("standing");
  if (!told && roll?.outcome.choices.length) {
    const lines = ["A choice was still open, so a later entry may replace it."];
    sections.set("standing", { name: "standing", question: "Does it still stand?", lines });
  }
  // The server saw only the seal, which hides that there were earlier steps.
  const sawLess = !!roll && roll.steps.length > 1 && !told?.detail;
  if (rolled && (cut || !told || sawLess)) {
    const lines = [whoCouldSteer(rolled, cut), testimony?.message].flatMap((line) => line || []);
    sections.set("steering", { name: "steering", question: "Who could have steered it?", lines });
  }
  return [...sections.values()];
}

/**
 * @param {EntryReport["sections"][number]} section
 * @param {(seq: number, caption: string) => Child} link
 */
function drawSection({ name, question, lines }, link) {
  const paragraphs = lines.map((line) =>
    h("p", { class: line.startsWith(" ") && "within" }, linked(line, link)),
  );
  return h("section", { id: name }, h("h3", {}, question), paragraphs);
}

/**
 * @param {LedgerRecord} record
 * @param {{text?: string | null, detail?: Detail | null}} told
 * @param {Manifest[]} systems
 */
function card(record, { text, detail }, systems) {
  const shown = rollShown(record);
  if (shown) return rollCard(shown, detail ?? null, systems);
  if (record.type === "sealed") return sealedCard(record);
  const bare = record.type === "notice" ? [record.event, record.subject?.name] : [record.type];
  const line = text ?? sentenceCase(bare.filter(Boolean).join(": "));
  return h("p", { class: "notice" }, h("span", { class: "grow" }, line), stamp(record));
}

/**
 * Those of the server's other receipts in which nothing is wrong.
 * @param {EntryReport["nearby"]} others
 * @param {string} key
 */
async function verified(others, key) {
  const verdicts = await Promise.all(others.map(({ receipt }) => verify(receipt, key)));
  return verdicts.flatMap(({ code, record }, index) =>
    record && !code ? [{ ...others[index], seq: record.seq, record }] : [],
  );
}
