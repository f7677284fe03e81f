/** A ledger as rows for a spreadsheet, as `rollseal export --csv` writes them. */

import { rollShown } from "../client/rollseal.mjs";
import { COLUMNS } from "./generated.mjs";

/** Without the mark in front, Excel misreads every accented name. */
export const HEADING = `\ufeff${line(COLUMNS)}`;

/** @param {import("../client/rollseal.mjs").Entry} entry */
export function rowOf({ seq, record, text, detail, cut }) {
  const shown = rollShown(record);
  /** @type {Record<string, unknown>} */
  const cells = {
    ...{ visibility: "public", ...record, seq, seat: record?.seat.name, text },
    ...{ actor: shown?.actor, label: shown?.label, parent: shown?.parent },
    ...{ kind: shown?.roll.check.kind, total: detail?.total },
    // Only this entry's own step, so that each die stands in one row.
    dice: shown?.roll.steps
      .at(-1)
      ?.dice.map(([sides, face]) => `d${sides}:${face}`)
      .join(" "),
    cut: cut?.state,
    cutter: cut?.cutters.map(({ name }) => name).join(", "),
    unrolled: cut?.unrolled,
  };
  return line(COLUMNS.map((column) => cells[column]));
}

/** @param {unknown[]} cells */
function line(cells) {
  return `${cells.map(written).join(",")}\r\n`;
}

/**
 * A spreadsheet would run text that starts like a formula, and may start a new cell at a semicolon.
 * @param {unknown} cell
 */
function written(cell) {
  if (typeof cell !== "string") return cell ?? "";
  const inert = cell.replace(/(^|;)(?=[\s"]*[=+@-])/g, "$1'");
  return /[",\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
