/** The dialogs in which a GM calls for a roll, and a seat answers a call or takes a follow-up. */

import { manifestOf } from "../shared/forms.mjs";
import { termsOf } from "./cards.mjs";
import { Composer } from "./composer.mjs";
import { field, h } from "./dom.mjs";
import { FieldError, showDialog, submitting, toast } from "./feedback.mjs";
import { PHRASES } from "./generated.mjs";
import { meaningView } from "./meaning.mjs";
import { targetOf } from "./standings.mjs";
import { Systems } from "./systems.mjs";
import { once } from "./taps.mjs";

/** @import { Detail, RollRecord, Standings } from "../client/rollseal.mjs" */
/** @import { Asked, Draft } from "./composer.mjs" */
/** @import { Room } from "./room.mjs" */

/** @param {Room} room */
export async function makeCall(room) {
  const { client } = room;
  const seats = (await client.seats()).filter(({ revoked }) => !revoked);
  const boxes = seats.map(({ id, role }) =>
    h("input", { type: "checkbox", value: id, checked: role === "player" }),
  );
  const systems = new Systems(client, { isCall: true });
  systems.show(room.draft().kind);
  const meaning = meaningView(client, systems);
  const label = h("input", { maxlength: 200, placeholder: "Optional" });
  const target = h("input", { type: "number", placeholder: "Optional" });
  const hidden = h("input", { type: "checkbox" });
  const button = h("button", { class: "primary large" }, "Call");

  async function call() {
    const ids = boxes.filter(({ checked }) => checked).map(({ value }) => value);
    if (!ids.length) throw new FieldError(boxes[0], "Pick at least one seat.");
    const number = target.value ? target.valueAsNumber : null;
    if (!target.validity.valid || !Number.isSafeInteger(number ?? 0)) {
      throw new FieldError(target, "The target must be a whole number.");
    }
    if (hidden.checked && number === null) throw new FieldError(target, "Give a target to hide.");
    const terms = { seats: ids, label: label.value.trim(), target: number, hidden: hidden.checked };
    const { editor } = systems;
    const send = async () => client.call((await editor.read())[0].check, terms);
    const entry = await once(send).catch((error) => {
      throw editor.place(error);
    });
    dialog.close();
    room.showOwn(entry);
  }

  const ticks = seats.map(({ name }, index) =>
    h("label", { class: "tick" }, boxes[index], h("bdi", {}, name)),
  );
  const form = h(
    "form",
    {
      class: "stack",
      novalidate: true,
      oninput: meaning.refresh,
      onsubmit: (event) => (event.preventDefault(), submitting(button, call)),
    },
    h("fieldset", {}, h("legend", {}, "Who rolls"), h("div", { class: "inline ticks" }, ticks)),
    h("p", { class: "muted" }, "What you fill in is locked. What you leave blank is up to them."),
    systems.element,
    meaning.element,
    h("div", { class: "fields" }, field("What for", label), field("Target", target)),
    h("label", { class: "tick" }, hidden, "Hide the target until I close the call"),
    button,
  );
  const dialog = showDialog("Call for a roll", form);
  dialog.classList.add("brief");
}

/**
 * @param {Room} room
 * @param {Standings} standings
 */
export function answerCall(room, standings) {
  const { label } = standings.call;
  const { actor, visibility } = room.draft();
  const draft = { actor, label, visibility };
  ask(room, label || "A call for a roll", standings.call, draft, targetOf(standings));
}

/**
 * @param {Room} room
 * @param {RollRecord} record
 * @param {NonNullable<Detail["follow_ups"]>[number]} followUp
 * @param {boolean} isOpen Whether the roll's choices are.
 */
export function takeFollowUp(room, { seq, actor, visibility }, { caption, check }, isOpen) {
  const draft = { actor, label: caption, visibility };
  ask(room, caption, { seq, check }, draft, `Earned by #${seq}`, isOpen && PHRASES.ends);
}

/**
 * @param {Room} room
 * @param {string} title
 * @param {Asked} asked
 * @param {Partial<Draft>} draft
 * @param {string | null} about
 * @param {string | false} [warning]
 */
function ask(room, title, asked, draft, about, warning) {
  const { systems } = room.client;
  if (!manifestOf(systems, asked.check.kind) || asked.check.kind === "external") {
    return toast("This page can't make that kind of roll.");
  }
  const composer = new Composer(room, asked);
  composer.fill(draft);
  composer.addEventListener("rolled", () => dialog.close());
  const terms = [termsOf(asked.check, systems), about].filter(Boolean).join(" · ");
  const note = warning && h("p", { class: "note" }, warning);
  const dialog = showDialog(title, h("p", { class: "muted" }, terms), note, composer.element);
  dialog.classList.add("brief");
}
