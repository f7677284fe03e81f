/** What a seat sees: the composer, beside the log, the seats or the dice's history. */

import { rollShown } from "../client/rollseal.mjs";
import { Characters } from "../shared/characters.mjs";
import { followThroughForks } from "../shared/forks.mjs";
import { Alerts } from "./alerts.mjs";
import { makeCall } from "./asking.mjs";
import { Calls } from "./calls.mjs";
import { Composer } from "./composer.mjs";
import { h, switcher, switchTo } from "./dom.mjs";
import { actionButton } from "./feedback.mjs";
import { ledgerView } from "./ledger.mjs";
import { Log } from "./log.mjs";
import { promptsView } from "./prompts.mjs";
import { Roller } from "./roller.mjs";
import { remembered } from "./saved-seats.mjs";
import { seatsView } from "./seats.mjs";

/** @import { Client, Entry } from "../client/rollseal.mjs" */

/**
 * @typedef {object} Room What the parts of the page share.
 * @property {Client} client
 * @property {Roller} roller
 * @property {Characters} characters
 * @property {Calls} calls
 * @property {EventTarget} events It fires "characters" when their names or points have changed.
 * @property {() => import("./composer.mjs").Draft} draft
 * @property {(entry: Entry) => void} showOwn For an entry that this seat has just made.
 * @property {(seq: number) => void} hold Bring up a roll's choices.
 */

/**
 * @param {Client} client
 * @param {(error: unknown) => void} fail Called when the ledger can't be followed any further.
 * @param {(entry: Entry) => void} onEntry
 */
export function room(client, fail, onEntry) {
  const alerts = new Alerts(client);
  /** @type {Room} */
  const shared = {
    client,
    roller: new Roller(client, (error) => alerts.veto(error)),
    characters: new Characters(remembered("localStorage", client, "characters")),
    calls: new Calls(client, (seq) => (log.showCall(seq), prompts.refresh())),
    events: new EventTarget(),
    draft: () => composer.draft,
    showOwn: (entry) => (
      show("rolls"),
      pay(entry),
      shared.calls.handleEntry(entry),
      log.showOwn(entry)
    ),
    hold: (seq) => (show("rolls"), log.hold(seq)),
  };
  const prompts = promptsView(shared, () => log.unseenChoice);
  const log = new Log(shared, prompts.refresh);
  const composer = new Composer(shared);
  const seats = seatsView(client);
  const ledger = ledgerView(client);
  const views = { rolls: log.element, seats: seats.element, ledger: ledger.element };
  const tabs = switcher("View", { rolls: "Rolls", seats: "Seats", ledger: "Ledger" }, show);
  const news = h("b", { class: "news", "aria-hidden": "true" });
  tabs.querySelector("span")?.append(news);

  /** @param {string} chosen */
  function show(chosen) {
    for (const [name, view] of Object.entries(views)) view.hidden = name !== chosen;
    switchTo(tabs, chosen);
    if (chosen === "rolls") news.textContent = "";
    if (chosen === "seats") seats.refresh();
    if (chosen === "ledger") ledger.refresh();
  }

  /** @param {Entry} entry */
  function handleEntry(entry) {
    const type = entry.record?.type;
    onEntry(entry);
    alerts.handleEntry(entry);
    shared.calls.handleEntry(entry);
    pay(entry);
    if (log.element.hidden && type !== "notice" && type !== "declared") {
      news.textContent = `${Number(news.textContent) + 1}`;
    }
    if (!seats.element.hidden && type === "notice") seats.refresh();
    if (!ledger.element.hidden) ledger.refresh();
  }

  /** @param {Entry} entry */
  function pay(entry) {
    if (rollShown(entry.record)?.seat.id !== client.seat?.id || !entry.detail?.spent?.length)
      return;
    shared.characters.spend(entry);
    shared.events.dispatchEvent(new Event("characters"));
  }

  function startInviting() {
    show("seats");
    seats.element.querySelector("input")?.focus();
  }

  const draft = remembered("localStorage", client, "draft");
  composer.fill(draft.get() ?? {});
  composer.addEventListener("edited", () => draft.set(composer.draft));
  composer.element.classList.add("panel");
  composer.resume();
  show("rolls");
  const following = followThroughForks(
    client,
    (options) => log.follow(handleEntry, options),
    (fork, cutAgain) => alerts.fork(fork, cutAgain),
  );
  Promise.all([following, shared.calls.findOpen()]).catch(fail);
  const gmButtons = client.role === "gm" && [
    actionButton("Call for a roll", () => makeCall(shared)),
    actionButton("Invite a player", startInviting),
  ];
  return h(
    "div",
    { class: "room" },
    alerts.element,
    composer.element,
    h(
      "div",
      { class: "stack" },
      h("div", { class: "toolbar" }, tabs, gmButtons),
      Object.values(views),
    ),
    prompts.element,
  );
}
