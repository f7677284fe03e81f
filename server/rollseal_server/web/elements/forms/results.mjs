/** What a roller keeps beside its button: the latest result, and what is waiting for this seat. */

import { custom, focusIn, h, keyedList } from "../base/dom.mjs";
import { actionButton } from "../base/feedback.mjs";
import { text, words } from "../base/words.mjs";
import { answer, callQuestion } from "../cards/asking.mjs";
import { MOST_CALLS } from "../session/calls.mjs";

/** @import { Entry } from "../../client/rollseal.mjs" */
/** @import { Child } from "../base/dom.mjs" */
/** @import { Place } from "../cards/entry-card.mjs" */
/** @typedef {{seq: number, line: Child[], caption: string, act: () => unknown}} Prompt */

/**
 * The rolls of the latest press. No other seat's roll can move their choices from under a thumb.
 * @param {Place} place
 * @param {HTMLFormElement} form
 * @param {AbortSignal} signal
 */
export function resultsView({ session, element }, form, signal) {
  const { client } = session;
  const list = h("div", { class: "rs-stack" });
  const show = keyedList(
    list,
    (/** @type {{first: number, entry: Entry}} */ { first }) => first,
    ({ entry }) => {
      const card = custom("rollseal-roll", { client, entry }, { compact: true });
      return { element: card, update: (latest) => (card.entry = latest.entry) };
    },
  );
  const putAway = () => (session.hold(), focusRoll(element));
  const close = actionButton("×", putAway, {
    class: "rs-quiet",
    "aria-label": text("Roller.putAway"),
  });
  const view = h(
    "section",
    { class: "rs-results", "aria-label": text("Roller.result") },
    h("h2", { class: "rs-unseen" }, text("Roller.result")),
    list,
    close,
  );

  function refresh() {
    const rolls = session.held.flatMap((first) => {
      const entry = session.entries.get(session.latestStep(first)) ?? session.entries.get(first);
      return entry ? { first, entry } : [];
    });
    view.hidden = !show(rolls).size;
  }

  function focus() {
    /** @type {HTMLElement | null} */ (list.lastElementChild)?.focus();
  }

  /** @param {Entry} entry */
  function follow({ seq }) {
    // The keyboard stays in the form. From anywhere else it follows, as its button may be gone.
    const staysPut = form.contains(focusIn(form)) && !focusIn(form)?.closest(".rs-prompts");
    if (session.isHeld(seq) && !staysPut) focus();
  }

  session.rollers.add(element);
  signal.addEventListener("abort", () => (session.rollers.delete(element), session.emit("change")));
  session.on("change", refresh, signal);
  session.on("made", follow, signal);
  session.on("hold", focus, signal);
  session.emit("change");
  return view;
}

/**
 * The calls that this seat has not answered, and its latest open choice that is not on show.
 * @param {Place} place
 * @param {AbortSignal} signal
 */
export function promptsView(place, signal) {
  const { session } = place;
  const view = h("section", { class: "rs-prompts", "aria-label": text("Prompt.all") });
  /** @type {Set<number>} */
  const putOff = new Set();
  const show = keyedList(
    view,
    (/** @type {Prompt} */ { seq }) => seq,
    ({ seq, line, caption, act }) => ({
      element: h(
        "p",
        { class: "rs-prompt" },
        h("span", { class: "rs-grow" }, line),
        actionButton(text("Prompt.later"), () => later(seq), { class: "rs-quiet" }),
        actionButton(caption, act, { class: "rs-primary" }),
      ),
    }),
  );

  /** @param {number} seq */
  function later(seq) {
    putOff.add(seq);
    refresh();
    focusRoll(place.element);
  }

  /** @returns {Prompt[]} */
  function calls() {
    return session.calls.unanswered().map((standings) => {
      const { seq, seat, label } = standings.call;
      const calling = words("Call.calls", { name: h("bdi", {}, seat.name) });
      const line = [...calling, label && ": ", h("bdi", {}, label)];
      const act = () =>
        answer(place, callQuestion(session, session.calls.standingsOf(seq) ?? standings));
      return { seq, line, caption: text("Call.answer"), act };
    });
  }

  /** @returns {Prompt[]} */
  function choices() {
    const waiting = [...session.entries.values()]
      .filter((entry) => session.hasReadOnFrom(entry.seq) && session.awaitsChoice(entry))
      .map(({ seq }) => seq);
    const seq = Math.max(0, ...waiting.filter((each) => !session.isHeld(each)));
    const line = words("Prompt.choice", { seq });
    return seq ? [{ seq, line, caption: text("Prompt.show"), act: () => session.hold(seq) }] : [];
  }

  function refresh() {
    const isCurrent = (/** @type {Prompt} */ { seq }) => !putOff.has(seq);
    show([...calls().filter(isCurrent).slice(-MOST_CALLS), ...choices().filter(isCurrent)]);
  }

  session.on("change", refresh, signal);
  refresh();
  return view;
}

/** @param {Element} roller */
function focusRoll(roller) {
  roller.querySelector(".rs-go")?.querySelector("button")?.focus();
}
