/** What the server makes of the formula box: its rolls or, if it refuses them, their readings. */

import { asPicked, readingsOf, runsOf } from "./messages.mjs";
import { sentenceCase, text } from "../base/words.mjs";
import { fill, h } from "../base/dom.mjs";
import { afterTyping, messageOf } from "../base/feedback.mjs";

/** @import { Client, MacroRoll, Reading, Visibility } from "../../client/rollseal.mjs" */

/**
 * Who sees a roll, as this seat's form puts it.
 * @param {Client} client
 * @returns {Partial<Record<Visibility, string>>}
 */
export function audiencesOf({ role }) {
  const everyone = text("Audience.public");
  if (role === "gm") return { public: everyone, gm: text("Audience.gms") };
  return { public: everyone, gm: text("Audience.gm"), blind: text("Audience.blind") };
}

/**
 * @param {Client} client
 * @param {import("./check-editor.mjs").CheckEditor} editors
 * @param {() => Visibility} [picked] Who the form says is to see its rolls.
 */
export function meaningView(client, editors, picked = () => "public") {
  const element = h("section", {
    class: "rs-reading rs-stack",
    "aria-label": text("Meaning.title"),
  });

  /** @param {AbortSignal} signal */
  async function content(signal) {
    const { editor, manifest } = editors;
    if (!manifest.dialect || editor.typed().formula?.trim() === "") return null;
    try {
      const rolls = await editor.read(signal);
      const [{ check, label, visibility }] = rolls;
      if (rolls.length > 1) return list(rolls);
      const { meaning } = await client.interpret(check, { signal });
      return [(label || visibility) && list(rolls), h("p", { class: "rs-muted" }, meaning)];
    } catch (error) {
      if (signal.aborted) return null;
      const [why, { take }] = [messageOf(error), editor];
      // An answer's dialect is locked.
      const readings = readingsOf(error).filter(
        ({ dialect }) => !editors.isAnswer || dialect === manifest.dialect,
      );
      // The odds show any other refusal.
      if (!take || !readings.length) return null;
      const buttons = readings.map((each) => readingButton(each, manifest.dialect, take));
      return [
        h("p", { class: "rs-note", role: "status" }, why),
        h("p", {}, text("Meaning.which")),
        ...buttons,
      ];
    }
  }

  /** @param {MacroRoll[]} rolls */
  function list(rolls) {
    const audiences = audiencesOf(client);
    const items = runsOf(rolls).map(({ roll, times }) => {
      const { visibility } = asPicked(roll, { label: "", visibility: picked() });
      const audience = audiences[visibility] ?? audiences.gm;
      return h(
        "li",
        {},
        roll.label && [h("bdi", {}, roll.label), ": "],
        h("code", {}, `${roll.check.formula}`),
        times > 1 && `, ${text("Roller.repeats", { count: times })}`,
        visibility !== "public" && h("span", { class: "rs-tag", "data-tone": "mixed" }, audience),
      );
    });
    return h("ol", {}, items);
  }

  const refresh = afterTyping(element, async (signal) => {
    const drawn = await content(signal);
    if (!signal.aborted) fill(element, drawn);
  });
  return { element, refresh };
}

/**
 * @param {Reading} reading
 * @param {string | null | undefined} spoken The dialect that the form is in.
 * @param {(reading: Reading) => unknown} take
 */
function readingButton(reading, spoken, take) {
  const { formula, dialect, meaning } = reading;
  const other =
    dialect !== spoken && ` ${text("Meaning.dialect", { dialect: sentenceCase(dialect) })}`;
  const attributes = { type: "button", onclick: () => take(reading) };
  return h("button", attributes, h("code", {}, formula), " ", h("span", {}, meaning, other));
}
