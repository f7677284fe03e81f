/** What JSDoc can't declare: the tags and the events that the elements add to a page. */

import type { RollsealEvents } from "./base/element.mjs";

type Events = { [Type in keyof RollsealEvents]: CustomEvent<RollsealEvents[Type]> };

declare global {
  interface HTMLElementTagNameMap {
    "rollseal-call-form": import("./rollseal-call-form.mjs").RollsealCallForm;
    "rollseal-ledger": import("./rollseal-ledger.mjs").RollsealLedger;
    "rollseal-log": import("./rollseal-log.mjs").RollsealLog;
    "rollseal-odds": import("./rollseal-odds.mjs").RollsealOdds;
    "rollseal-report": import("./rollseal-report.mjs").RollsealReport;
    "rollseal-roll": import("./rollseal-roll.mjs").RollsealRoll;
    "rollseal-roller": import("./rollseal-roller.mjs").RollsealRoller;
    "rollseal-seats": import("./rollseal-seats.mjs").RollsealSeats;
    "rollseal-table": import("./rollseal-table.mjs").RollsealTable;
  }
  interface GlobalEventHandlersEventMap extends Events {}
}

export * from "../client/elements.mjs";
export type { RollsealEvents };
export type { Asked, Question } from "./cards/asking.mjs";
export type { Draft } from "./forms/roll-form.mjs";
export type { Callee } from "./rollseal-call-form.mjs";
