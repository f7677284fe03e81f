/** An entry's report, over the page. */

import { showDialog } from "../base/dialogs.mjs";
import { custom } from "../base/dom.mjs";
import { text } from "../base/words.mjs";

/**
 * @param {Element} from
 * @param {import("../../client/rollseal.mjs").Client} client
 * @param {import("../../client/rollseal.mjs").Entry} entry
 */
export function showReport(from, client, { seq, receipt }) {
  const report = custom("rollseal-report", { client, receipt });
  showDialog(from, text("Report.title", { seq }), report).classList.add("rs-wide");
}
