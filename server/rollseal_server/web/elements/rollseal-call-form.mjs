/** `<rollseal-call-form>`: the form in which a GM calls for a roll. */

import { nameKey } from "../client/rollseal.mjs";
import { field, fill, h, keyedList, tick, tickGroup } from "./base/dom.mjs";
import { made, RollsealElement } from "./base/element.mjs";
import { FieldError, sendingForm } from "./base/feedback.mjs";
import { once } from "./base/taps.mjs";
import { MAX_LABEL } from "./base/values.mjs";
import { text } from "./base/words.mjs";
import { CheckEditor } from "./forms/check-editor.mjs";
import { meaningView } from "./forms/meaning.mjs";

/** @import { Draft } from "./forms/roll-form.mjs" */
/** @import { Session } from "./session/session.mjs" */
/**
 * @typedef {object} Callee Someone whom a GM can call on.
 * @property {string} name
 * @property {boolean} isTicked To begin with.
 * @property {() => string | Promise<string>} seatId Asked for only if they are called.
 */

export class RollsealCallForm extends RollsealElement {
  /** @type {Partial<Draft>} What the form starts with. */
  draft = {};
  /** @type {Callee[] | null} By default, every seat, with the players' ticked. */
  callees = null;
  /** @protected */
  inputs = ["draft", "callees"];

  /** @protected @type {import("./base/element.mjs").Build} */
  async build(session, signal) {
    const { client } = session;
    const callees = this.callees ?? (await seatsOf(session));
    if (signal.aborted) return;
    const boxes = callees.map(({ isTicked }) =>
      h("input", { type: "checkbox", checked: isTicked }),
    );
    const casts = callees.map(({ name }) => characterPicker(session, name, signal));
    const check = new CheckEditor(client, { isCall: true }, signal);
    check.show(this.draft.kind ?? "");
    for (const [kind, typed] of Object.entries(this.draft.typed ?? {})) {
      check.editorOf(kind)?.write(typed);
    }
    const meaning = meaningView(client, check);
    const placeholder = text("Form.optional");
    const label = h("input", { maxlength: MAX_LABEL, placeholder, value: this.draft.label });
    const target = h("input", { type: "number", placeholder });
    const hidden = h("input", { type: "checkbox" });
    const button = h("button", { class: "rs-primary rs-large" }, text("Call.go"));

    const call = async () => {
      const all = callees.map((each, index) => ({ ...each, names: casts[index].names() }));
      const called = all.filter((_, index) => boxes[index].checked);
      const stray = all.findIndex((each) => each.names.length && !called.includes(each));
      if (stray >= 0) throw new FieldError(casts[stray].others, text("Call.unticked"));
      const number = target.value ? target.valueAsNumber : null;
      if (!called.length) throw new FieldError(boxes[0], text("Call.nobody"));
      if (!target.validity.valid || !Number.isSafeInteger(number ?? 0)) {
        throw new FieldError(target, text("Call.badTarget"));
      }
      if (hidden.checked && number === null) throw new FieldError(target, text("Call.noTarget"));
      const terms = { label: label.value.trim(), target: number, hidden: hidden.checked };
      const { editor } = check;
      const send = async () => {
        const [{ check: settled }] = await editor.read();
        const seats = await Promise.all(called.map(({ seatId }) => seatId()));
        const named = called.flatMap((each, index) =>
          each.names.length ? [[seats[index], each.names]] : [],
        );
        return client.call(settled, { seats, characters: Object.fromEntries(named), ...terms });
      };
      const entry = await once(send).catch((error) => Promise.reject(editor.place(error)));
      made({ session, element: this }, entry);
    };

    const ticks = callees.map(({ name }, index) => tick(h("bdi", {}, name), boxes[index]));
    const form = sendingForm(
      button,
      call,
      tickGroup(text("Call.who"), ticks),
      h(
        "details",
        {},
        h("summary", {}, text("Call.characters")),
        h(
          "div",
          { class: "rs-stack" },
          h("small", {}, text("Call.charactersAdvice")),
          casts.map(({ element }) => element),
        ),
      ),
      h("p", { class: "rs-muted" }, text("Call.advice")),
      check.element,
      meaning.element,
      h(
        "div",
        { class: "rs-fields" },
        field(text("Form.label"), label),
        field(text("Call.target"), target),
      ),
      tick(text("Call.hide"), hidden),
      button,
    );
    form.addEventListener("input", meaning.refresh);
    fill(this, form);
  }
}

/**
 * A tick box for each character that a seat keeps, and a box for other names.
 * @param {Session} session
 * @param {string} name The seat's. A callee may have no seat yet, so its id is not asked for.
 * @param {AbortSignal} signal
 */
function characterPicker(session, name, signal) {
  const others = h("input", {
    placeholder: text("Call.otherCharacters"),
    autocomplete: "off",
    "aria-label": text("Call.charactersOf", { name }),
  });
  const ticks = h("div", { class: "rs-inline rs-ticks" });
  const show = keyedList(ticks, String, (/** @type {string} */ value) => ({
    element: tick(h("bdi", {}, value), h("input", { type: "checkbox", value })),
  }));

  function draw() {
    const rosters = [...session.characters.rosters.values()];
    const kept = rosters.find(({ seat }) => nameKey(seat.name) === nameKey(name))?.characters ?? [];
    ticks.hidden = !show(kept.flatMap((each) => each.name || []).sort()).size;
  }

  const names = () => [
    ...[...ticks.querySelectorAll("input")].flatMap(({ checked, value }) => (checked ? value : [])),
    ...others.value.split(/[,，、]/).flatMap((each) => each.trim() || []),
  ];
  session.on("characters", draw, signal);
  draw();
  const legend = h("legend", {}, h("bdi", {}, name));
  const element = h("fieldset", {}, legend, ticks, h("div", { class: "rs-field" }, others));
  return { element, others, names };
}

/**
 * @param {Session} session
 * @returns {Promise<Callee[]>}
 */
async function seatsOf({ client }) {
  const seats = (await client.seats()).filter(({ revoked }) => !revoked);
  return seats.map(({ id, name, role }) => ({
    name,
    isTicked: role === "player",
    seatId: () => id,
  }));
}
