/** The small windows: setting up, unposted rolls, the self-test, and waiting for the server. */

import { manifestOf } from "../../elements/forms/fields.mjs";
import { ENTRIES, HOURS } from "../core/unposted.mjs";
import { messageOf, text } from "../text.mjs";
import { button, copyBox, element, problem } from "./elements.mjs";

/** @import { Manifest, RollRecord } from "../../client/rollseal.mjs" */

/**
 * @param {string} status
 * @param {(invite: string) => Promise<void>} connect
 */
export function setup(status, connect) {
  // A GM may be sharing their screen, and an invite is a password.
  const invite = element("input", { type: "password", required: true, autocomplete: "off" });
  const refusal = problem("");
  const submit = element("button", { type: "submit" }, text("Setup.connect"));
  const form = element(
    "form",
    { className: "rollseal-stack" },
    element("p", {}, status),
    element("label", {}, text("Setup.invite"), invite),
    element("small", {}, text("Setup.advice")),
    refusal,
    submit,
  );
  form.onsubmit = async (event) => {
    event.preventDefault();
    [submit.disabled, refusal.textContent] = [true, ""];
    await connect(invite.value).catch((error) => (refusal.textContent = messageOf(error)));
    submit.disabled = false;
  };
  return form;
}

/**
 * @param {{record: RollRecord, outcome: string}[]} rolls Oldest first.
 * @param {Manifest[]} systems
 */
export function unpostedList(rolls, systems) {
  const headings = ["Verify.entry", "Verify.time", "Verify.check", "Verify.outcome"];
  const seats = new Map(rolls.map(({ record: { seat } }) => [seat.id, seat.name]));
  const groups = [...seats].map(([id, name]) => {
    const own = rolls.filter(({ record }) => record.seat.id === id).reverse();
    return element(
      "details",
      { open: true },
      element("summary", {}, text("Unposted.seat", { name, count: own.length })),
      element(
        "table",
        {},
        element(
          "thead",
          {},
          cells(
            "th",
            headings.map((key) => text(key)),
          ),
        ),
        element("tbody", {}, ...own.map((roll) => unpostedRow(roll, systems))),
      ),
    );
  });
  return element(
    "div",
    { className: "rollseal-stack rollseal-unposted" },
    element("small", {}, text("Unposted.about", { hours: HOURS, entries: ENTRIES })),
    ...(groups.length ? groups : [element("p", {}, text("Unposted.none"))]),
  );
}

/** @param {{about: string[], findings: {outcome: string, name: string, note: string}[]}} test */
export function selfTestReport({ about, findings }) {
  const count = findings.filter(({ outcome }) => outcome === "failed").length;
  const lines = findings.map(({ outcome, name, note }) => {
    return `[${text(`Selftest.${outcome}`)}] ${name}${note && `\n    ${note}`}`;
  });
  const value = [text("Selftest.title"), ...about, "", ...lines].join("\n");
  return element(
    "div",
    { className: "rollseal-stack" },
    count
      ? problem(text("Selftest.someFailed", { count }))
      : element("p", {}, text("Selftest.noneFailed")),
    copyBox(text("Selftest.report"), value, 20),
    element("small", {}, text("Selftest.byHand")),
  );
}

/**
 * @param {{message: string, receipts: string[]}} fork
 * @param {() => void} cutAgain
 */
export function forked({ message, receipts }, cutAgain) {
  return element(
    "div",
    { className: "rollseal-stack" },
    problem(message),
    copyBox(text("Cut.receipts"), receipts.join("\n"), 4),
    button(text("Cut.again"), cutAgain),
  );
}

/** @param {() => void} giveUp */
export function waiting(giveUp) {
  return element(
    "div",
    { className: "rollseal-stack" },
    element("p", {}, text("Waiting.about")),
    button(text("Waiting.giveUp"), giveUp),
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
  return element("tr", {}, ...contents.map((content) => element(tag, {}, content)));
}
