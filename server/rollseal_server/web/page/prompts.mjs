/** What is waiting for this seat, kept at the foot of the screen: calls, and open choices. */

import { answerCall } from "./asking.mjs";
import { fill, h } from "./dom.mjs";
import { actionButton } from "./feedback.mjs";

/** @import { Child } from "./dom.mjs" */
/** @typedef {{seq: number, words: Child[], caption: string, act: () => unknown}} Prompt */

const MOST_CALLS = 2;

/**
 * @param {import("./room.mjs").Room} room
 * @param {() => number | undefined} unseenChoice
 */
export function promptsView(room, unseenChoice) {
  const element = h("section", { class: "prompts", "aria-label": "Waiting for you" });
  /** @type {Set<number>} */
  const putOff = new Set();
  let drawn = "";

  function refresh() {
    /** @type {Prompt[]} */
    const calls = room.calls.unanswered().map((standings) => {
      const { seq, seat, label } = standings.call;
      const words = [
        h("bdi", {}, seat.name),
        " calls for a roll",
        label && ": ",
        h("bdi", {}, label),
      ];
      return { seq, words, caption: "Answer", act: () => answerCall(room, standings) };
    });
    const seq = unseenChoice() ?? 0;
    const words = [`You have a choice to make in #${seq}`];
    const choices = seq ? [{ seq, words, caption: "Show", act: () => room.hold(seq) }] : [];
    const shown = [...current(calls).slice(-MOST_CALLS), ...current(choices)];
    // Drawing them again would take the focus, or a press, from a button.
    const seqs = `${shown.map((each) => each.seq)}`;
    if (seqs !== drawn) fill(element, shown.map(draw));
    drawn = seqs;
  }

  /** @param {Prompt[]} prompts */
  function current(prompts) {
    return prompts.filter(({ seq }) => !putOff.has(seq));
  }

  /** @param {Prompt} prompt */
  function draw({ seq, words, caption, act }) {
    return h(
      "p",
      { class: "prompt" },
      h("span", { class: "grow" }, words),
      actionButton("Later", () => (putOff.add(seq), refresh()), { class: "quiet" }),
      actionButton(caption, act, { class: "primary" }),
    );
  }

  return { element, refresh };
}
