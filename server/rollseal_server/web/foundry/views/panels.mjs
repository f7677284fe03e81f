/** Small windows: setting up, My link, unposted rolls, and the self-test. */

import { field, h } from "../../elements/base/dom.mjs";
import { complain, copyButton, sendingForm } from "../../elements/base/feedback.mjs";
import { text } from "../../elements/base/words.mjs";
import { manifestOf } from "../../elements/forms/fields.mjs";
import { errorText } from "../core/strings.mjs";
import { ENTRIES, HOURS } from "../core/unposted.mjs";

/** @import { Manifest, RollRecord } from "../../client/rollseal.mjs" */
/** @import { Key } from "../../elements/base/words.mjs" */
/** @typedef {{outcome: "passed" | "failed" | "skipped", name: string, note: string}} Finding */

const COLUMNS = /** @type {const} */ (["entry", "time", "check", "outcome"]);

/**
 * @param {string} status
 * @param {(invite: string) => Promise<void>} connect
 */
export function setup(status, connect) {
  const form = linkForm(["Setup.invite", "Setup.advice", "Setup.connect"], connect);
  return h("div", { class: "rs-stack" }, h("p", {}, status), form);
}

/**
 * @param {string | null | undefined} link This browser's, if it is connected.
 * @param {string} pasted
 * @param {(link: string) => Promise<void>} take
 */
export function myLink(link, pasted, take) {
  return h(
    "div",
    { class: "rs-stack" },
    link && [h("p", {}, text("MyLink.about")), copyButton(text("Card.link"), link)],
    linkForm(["MyLink.paste", "MyLink.replaces", "MyLink.copied"], take, pasted),
  );
}

/**
 * @param {[label: Key, advice: Key, button: Key]} captions
 * @param {(link: string) => Promise<void>} use
 */
function linkForm([label, advice, caption], use, value = "") {
  // The user may be sharing their screen, and a link is a password.
  const link = h("input", { type: "password", required: true, autocomplete: "off" });
  link.value = value;
  const button = h("button", { class: "rs-primary" }, text(caption));
  const send = () => use(link.value).catch((error) => complain(link, errorText(error)));
  return sendingForm(button, send, field(text(label), link), h("small", {}, text(advice)), button);
}

/**
 * @param {{record: RollRecord, outcome: string}[]} rolls Oldest first.
 * @param {Manifest[]} systems
 */
export function unpostedList(rolls, systems) {
  const headings = COLUMNS.map((name) => text(`Unposted.${name}`));
  const seats = new Map(rolls.map(({ record: { seat } }) => [seat.id, seat.name]));
  const groups = [...seats].map(([id, name]) => {
    const own = rolls.filter(({ record }) => record.seat.id === id).reverse();
    const rows = own.map((roll) => unpostedRow(roll, systems));
    return h(
      "details",
      { open: true },
      h("summary", {}, text("Unposted.seat", { name, count: own.length })),
      h("table", {}, h("thead", {}, cells("th", headings)), h("tbody", {}, rows)),
    );
  });
  return h(
    "div",
    { class: "rs-stack rollseal-unposted" },
    h("small", {}, text("Unposted.about", { hours: HOURS, entries: ENTRIES })),
    groups.length ? groups : h("p", {}, text("Unposted.none")),
  );
}

/** @param {{about: string[], findings: Finding[]}} test */
export function selfTestReport({ about, findings }) {
  const count = findings.filter(({ outcome }) => outcome === "failed").length;
  const lines = findings.map(({ outcome, name, note }) => {
    return `[${text(`Selftest.${outcome}`)}] ${name}${note && `\n    ${note}`}`;
  });
  const report = [text("Selftest.title"), ...about, "", ...lines].join("\n");
  const summary = text(count ? "Selftest.someFailed" : "Selftest.noneFailed", { count });
  return h(
    "div",
    { class: "rs-stack" },
    h("p", { class: count > 0 && "rs-problem" }, summary),
    field(text("Selftest.report"), h("textarea", { readonly: true, rows: 14 }, report)),
    copyButton(text("Copy.go"), report),
    h("small", {}, text("Selftest.byHand")),
  );
}

/**
 * @param {{record: RollRecord, outcome: string}} roll
 * @param {Manifest[]} systems
 */
function unpostedRow({ record: { seq, time, label, roll }, outcome }, systems) {
  const check = String(
    roll.check.formula ?? manifestOf(systems, roll.check.kind)?.title ?? roll.check.kind,
  );
  const when = new Date(time).toLocaleTimeString();
  return cells("td", [`#${seq}`, when, label ? `${check} (${label})` : check, outcome]);
}

/**
 * @param {"th" | "td"} tag
 * @param {string[]} contents
 */
function cells(tag, contents) {
  return h("tr", {}, ...contents.map((content) => h(tag, {}, content)));
}
