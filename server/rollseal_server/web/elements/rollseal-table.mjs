/** `<rollseal-table>`: all that a seat needs. The roller, beside the log, the seats or the ledger. */

import { connect, parseJoinLink } from "../client/rollseal.mjs";
import { custom, fill, h, switcher, switchTo } from "./base/dom.mjs";
import { emit, RollsealElement } from "./base/element.mjs";
import { actionButton } from "./base/feedback.mjs";
import { day, text } from "./base/words.mjs";
import { showForm } from "./cards/asking.mjs";
import { showJoinLink } from "./seats/join-link.mjs";
import { joinView } from "./seats/joining.mjs";
import { sessionOf } from "./session/session.mjs";
import { lastingStorage, stored } from "./session/storage.mjs";

export class RollsealTable extends RollsealElement {
  /** @protected @param {AbortSignal} signal */
  buildWithoutClient(signal) {
    const link = this.getAttribute("join-link");
    if (!link) return;
    const { url, key } = parseJoinLink(link);
    // For when the GM has replaced the link, and the new one knows nobody.
    const seatAt = (/** @type {string} */ table) =>
      stored("localStorage", `rollseal ${url} ${key} seat at ${table}`);
    const seatsAt = (/** @type {string} */ table) => [seatAt(table).get() ?? []].flat();

    /** @param {string} invite */
    const onSeated = async (invite) => {
      const client = await connect(invite, { storage: lastingStorage(), signal });
      signal.addEventListener("abort", () => client.close());
      seatAt(`${client.table?.name}`).set({ name: client.seat?.name, invite });
      fill(this);
      this.build(sessionOf(client), signal);
      emit(this, "rollseal-seated", { client });
    };

    const name = this.getAttribute("player-name") ?? "";
    fill(this, joinView(link, { onSeated, seatsAt, name, signal }));
  }

  /** @protected @type {import("./base/element.mjs").Build} */
  build(session, signal) {
    const { client } = session;
    const roller = custom("rollseal-roller", { client });
    const log = custom("rollseal-log", { client });
    const seats = custom("rollseal-seats", { client }, { "my-link": this.hasAttribute("my-link") });
    const ledger = custom("rollseal-ledger", { client });
    const captions = {
      log: text("Table.rolls"),
      seats: text("Table.seats"),
      ledger: text("Table.ledger"),
    };
    const tabs = switcher(text("Table.view"), captions, show);
    const news = h("b", { class: "rs-news", "aria-hidden": "true" });
    tabs.querySelector("span")?.append(news);

    /** @param {string} chosen */
    function show(chosen) {
      for (const [name, view] of Object.entries({ log, seats, ledger }))
        view.hidden = name !== chosen;
      switchTo(tabs, chosen);
      if (chosen === "log") news.textContent = "";
    }

    function call() {
      const form = custom("rollseal-call-form", { client, draft: { kind: roller.draft.kind } });
      showForm(log, text("Table.call"), form);
    }

    /** @param {import("../client/rollseal.mjs").Entry} entry */
    function count({ record }) {
      const isWorthIt = record?.type !== "notice" && record?.type !== "declared";
      if (log.hidden && isWorthIt) news.textContent = `${Number(news.textContent) + 1}`;
    }

    // Before the log's own listeners, which can't bring up a card that is hidden.
    session.on("made", () => show("log"), signal);
    session.on("open", () => show("log"), signal);
    session.on("news", count, signal);
    show("log");
    const gmButtons = client.role === "gm" && [
      actionButton(text("Table.call"), call),
      actionButton(text("Table.invite"), () => showJoinLink(this, client)),
    ];
    const toolbar = h("div", { class: "rs-toolbar" }, tabs, gmButtons);
    const views = h("div", { class: "rs-views rs-stack" }, toolbar, log, seats, ledger);
    session.alerts.placeIn(this, signal);
    if (this.hasAttribute("my-link")) {
      session.alerts.offerMyLink(() => emit(this, "rollseal-my-link", null));
    }
    this.append(expiry(client, signal), h("div", { class: "rs-room" }, roller, views));
  }
}

/**
 * @param {import("../client/rollseal.mjs").Client} client
 * @param {AbortSignal} signal
 */
function expiry(client, signal) {
  const line = h("small");
  function update() {
    const date = client.table?.expires;
    line.hidden = !date;
    if (date) line.textContent = text("Table.expires", { date: day(date) });
  }
  client.addEventListener("table", update, { signal });
  update();
  return line;
}
