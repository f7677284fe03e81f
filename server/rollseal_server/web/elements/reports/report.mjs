/** A verdict for people: the answer, the roll, a few questions and, folded away, the checks. */

import { rollShown, shortLink, verify, whoCouldSteer } from "../../client/rollseal.mjs";
import { h } from "../base/dom.mjs";
import { copyButton } from "../base/feedback.mjs";
import { sentenceCase, text, words } from "../base/words.mjs";
import { linked, notice, rollCard, sealedCard } from "../cards/roll-card.mjs";
import { checkList } from "./checks.mjs";
import { headlineOf, toldOf } from "./headlines.mjs";
import { proofButton } from "./saving.mjs";

/** @import { Client, Detail, EntryReport, LedgerRecord, Manifest, RollRecord, Verdict } from "../../client/rollseal.mjs" */
/** @import { Child } from "../base/dom.mjs" */
/** @import { Findings } from "./inquiry.mjs" */

const MARKS = { valid: "✓", superseded: "↻", invalid: "✕", unchecked: "?", foreign: "!" };

/**
 * @param {Findings} findings
 * @param {import("./checks.mjs").Signer} signer
 * @param {{url: string, warnings?: string[], client?: Client | null, target?: string}} context
 *   `target` is the window that links open in.
 */
export async function drawReport(findings, signer, context) {
  const { url, warnings = [], client, target } = context;
  const { verdict, ledger, report: told, fate, part } = findings;
  const { checks, receipt, record } = verdict;
  const [systems, story] = [client?.systems ?? [], fate?.related ?? []];
  const reveal = record?.type === "sealed" && story.find(({ seq }) => seq === fate?.revealedBy);
  const isAtTable = ledger === "held" && record?.table === client?.table?.id;
  const said = headlineOf(findings, signer.foreign);
  const { state, code } = said;
  const holds = state === "valid" || state === "superseded";
  const nearby = await verified(told?.nearby ?? [], signer.key);
  const isRoll = !!rollShown(record) || record?.type === "sealed";
  const what = text(!holds ? "Report.claims" : isRoll ? "Report.rolled" : "Report.says");

  /** @type {(seq: number, caption: string) => Child} */
  const link = (seq, caption) => {
    const other = [...story, ...nearby].find((each) => each.seq === seq);
    if (!other?.record || ledger !== "held") return null;
    const href = shortLink(url, other.receipt);
    return h(
      "a",
      client?.isCopy ? { href: href.slice(href.indexOf("#")) } : { href, target },
      caption,
    );
  };

  return h(
    "div",
    { class: "rs-report rs-stack" },
    part?.testimony?.isAlarm && h("p", { class: "rs-problem" }, part.testimony.message),
    banner(said, link, holds && h("small", {}, caveat(checks))),
    [...warnings, unasked(findings)].map((note) => note && h("p", { class: "rs-note" }, note)),
    record && [
      h("h3", {}, what, told && atTable(told.table)),
      reveal && reveal.record
        ? card(reveal.record, toldOf(reveal, findings), systems)
        : card(record, { text: told?.text ?? verdict.text, detail: verdict.detail }, systems),
    ],
    holds && answers(findings).map((section) => drawSection(section, link)),
    nearby.length > 0 && [
      h("h3", {}, text("Report.nearby")),
      h(
        "ul",
        { class: "rs-nearby" },
        nearby.map(({ seq, text: line }) => h("li", {}, link(seq, `#${seq}`), ` ${line}`)),
      ),
    ],
    !!checks.signature &&
      h(
        "details",
        { open: state === "invalid" && code !== "missing" },
        h("summary", {}, text("Report.checks")),
        h(
          "div",
          { class: "rs-stack" },
          checkList(checks, verdict.roll && rollShown(record), signer),
          !signer.foreign &&
            command(text("Report.command"), `replay --key ${signer.key} ${receipt}`),
        ),
      ),
    record &&
      !signer.foreign &&
      h(
        "div",
        { class: "rs-buttons" },
        client && isAtTable && proofButton(client, record.seq),
        told && copyButton(text("Card.link"), shortLink(url, receipt)),
        copyButton(text(receipt.includes("~") ? "Report.copySecret" : "Report.copy"), receipt),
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
    { class: "rs-verdict", "data-state": state, "data-code": code },
    h("span", { class: "rs-mark", "aria-hidden": "true" }, MARKS[state]),
    h("div", { class: "rs-grow" }, h("h2", {}, linked(title, link)), h("p", {}, why), more),
  );
}

/**
 * A command to copy, with where to type it. It goes through `run.py`, which every download has.
 * @param {string} purpose
 * @param {string} args
 */
export function command(purpose, args) {
  const line = `python3 run.py ${args}`;
  return h(
    "div",
    { class: "rs-stack" },
    h("p", {}, `${purpose} ${text("Copy.whereToRun")}`),
    h("div", { class: "rs-command" }, h("code", {}, line), copyButton(text("Copy.go"), line)),
  );
}

/** @param {string} name */
function atTable(name) {
  const at = words("Report.at", { name: h("bdi", {}, name) });
  return h("span", { class: "rs-muted rs-at-table" }, at);
}

/** @param {Verdict["checks"]} checks */
function caveat({ signature, outcome }) {
  const caveats = [
    signature === "vouched" && text("Report.vouched"),
    outcome === "vouched" && text("Report.replayed"),
    outcome === "skipped" && text("Report.unreplayed"),
  ];
  return caveats.filter(Boolean).join(" ");
}

/**
 * Why no ledger says what became of the entry, if none does.
 * @param {Findings} findings
 */
function unasked({ ledger, fate }) {
  if (ledger === "beyond") return text("Report.beyond");
  if (ledger === "deleted") return text("Report.tableGone");
  if (ledger !== "unreachable") return null;
  return text(fate?.source === "proof" ? "Report.proofAlone" : "Report.unreachable");
}

/**
 * What the fate tells, and then what only the server can: the rules and the odds.
 * @param {Findings} findings
 */
function answers(findings) {
  const { fate, report } = findings;
  const told = report?.sections.filter(({ name }) => name === "rules" || name === "odds") ?? [];
  if (!fate) return told;
  const isReplaced = fate.supersededBy && !fate.isAccepted;
  /** @type {["standing" | "steering" | "answers" | "limits", string[]][]} */
  const own = [
    ["standing", fate.message && !isReplaced ? [fate.message] : []],
    ["steering", steering(fate, findings)],
    ["answers", fate.answers ? [text("Report.restsOn", { seq: fate.answers })] : []],
    ["limits", fate.limits.map(({ message }) => message)],
  ];
  const sections = own.map(([name, lines]) => ({ name, question: text(`Report.${name}`), lines }));
  return [...sections.filter(({ lines }) => lines.length), ...told];
}

/**
 * @param {import("../../client/rollseal.mjs").Fate} fate
 * @param {Findings} findings
 */
function steering({ source, step, cut, role }, { verdict, report, part }) {
  const { roll, record } = verdict;
  // The server saw only the seal, which hides that there were earlier steps.
  const sawLess = !!roll && roll.steps.length > 1 && !report?.detail;
  if (source === "link" && sawLess)
    return [whoCouldSteer(/** @type {RollRecord} */ (rollShown(record)), null)];
  // A visitor is not given what the roller did just before.
  if (source === "link")
    return report?.sections.find(({ name }) => name === "steering")?.lines ?? [];
  if (!step) return [];
  const { mine, testimony, doubt } = part ?? {};
  const own = !testimony?.isAlarm && testimony?.message;
  return [whoCouldSteer(step, cut, { mine, role }), own, doubt].flatMap((line) => line || []);
}

/**
 * @param {EntryReport["sections"][number]} section
 * @param {(seq: number, caption: string) => Child} link
 */
function drawSection({ name, question, lines }, link) {
  const paragraphs = lines.map((line) =>
    h("p", { class: line.startsWith(" ") && "rs-within" }, linked(line, link)),
  );
  return h("section", { "data-section": name }, h("h3", {}, question), paragraphs);
}

/**
 * @param {LedgerRecord} record
 * @param {{text?: string | null, detail?: Detail | null}} told
 * @param {Manifest[]} systems
 */
function card(record, { text: line, detail }, systems) {
  const shown = rollShown(record);
  if (shown) return rollCard(shown, detail ?? null, { systems });
  if (record.type === "sealed") return sealedCard(record);
  const bare = record.type === "notice" ? [record.event, record.subject?.name] : [record.type];
  return notice(line ?? sentenceCase(bare.filter(Boolean).join(": ")), record);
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
