/** A page as a user would write it. Strict TypeScript must accept it, but for the marked lines. */

import type { Check, Client, Entry } from "rollseal";
import { ENGLISH, translate } from "rollseal/elements";
import type { Callee, Draft, Question, RollsealEvents } from "rollseal/elements";

translate("de", { "Roller.roll": "Würfeln", "Table.rolls": ENGLISH["Table.rolls"] });

export function properties(client: Client, entry: Entry, check: Check, callees: Callee[]) {
  const card = document.createElement("rollseal-roll");
  card.client = client;
  card.entry = entry;
  card.receipt = entry.receipt;
  // @ts-expect-error A receipt is no entry.
  card.entry = entry.receipt;
  // @ts-expect-error An invite is no client.
  card.client = "http://127.0.0.1:8765/#token=…";
  // @ts-expect-error A misspelt property.
  card.reciept = entry.receipt;
  // @ts-expect-error It is not public.
  card.rebuild();

  const roller = document.querySelector("rollseal-roller")!;
  const draft: Partial<Draft> = { ...roller.draft, label: "Stealth" };
  roller.draft = draft;
  // @ts-expect-error There is no such visibility.
  roller.visibility = "secret";
  // @ts-expect-error A misspelt field.
  roller.draft = { lable: "Stealth" };

  document.createElement("rollseal-odds").check = check;
  document.createElement("rollseal-call-form").callees = callees;
  document.createElement("rollseal-seats").table = client.table;
}

export function events(show: (entry: Entry) => void, ask: (question: Question) => void) {
  const log = document.createElement("rollseal-log");
  const onEntry = ({ detail }: CustomEvent<RollsealEvents["rollseal-entry"]>) => show(detail.entry);
  log.addEventListener("rollseal-entry", onEntry);
  document.addEventListener("rollseal-made", ({ detail }) => show(detail.entry));
  document.body.addEventListener("rollseal-answer", ({ detail }) => {
    ask(detail);
    document.createElement("rollseal-roller").asked = detail.asked;
  });
  log.addEventListener("rollseal-verify", ({ detail }) => {
    // @ts-expect-error A sealed entry has no roll.
    void detail.entry.roll.outcome;
    // @ts-expect-error The receipt is the entry's.
    void detail.receipt;
  });
}
