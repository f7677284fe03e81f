/** Rollseal's custom elements. Importing this defines them. Only its exports are public. */

import { RollsealCallForm } from "../elements/rollseal-call-form.mjs";
import { RollsealLedger } from "../elements/rollseal-ledger.mjs";
import { RollsealLog } from "../elements/rollseal-log.mjs";
import { RollsealOdds } from "../elements/rollseal-odds.mjs";
import { RollsealReport } from "../elements/rollseal-report.mjs";
import { RollsealRoll } from "../elements/rollseal-roll.mjs";
import { RollsealRoller } from "../elements/rollseal-roller.mjs";
import { RollsealSeats } from "../elements/rollseal-seats.mjs";
import { RollsealTable } from "../elements/rollseal-table.mjs";

export { translate } from "../elements/base/words.mjs";
export { ENGLISH } from "../elements/english.mjs";

// Each comes before any that holds it.
const ELEMENTS = {
  "rollseal-roll": RollsealRoll,
  "rollseal-odds": RollsealOdds,
  "rollseal-report": RollsealReport,
  "rollseal-call-form": RollsealCallForm,
  "rollseal-roller": RollsealRoller,
  "rollseal-log": RollsealLog,
  "rollseal-seats": RollsealSeats,
  "rollseal-ledger": RollsealLedger,
  "rollseal-table": RollsealTable,
};

// Two modules of one tabletop may each bring a copy, and the first is then used by both.
for (const [tag, element] of Object.entries(ELEMENTS)) {
  if (!customElements.get(tag)) customElements.define(tag, element);
}
