/** The list of characters: a seat renames and removes its own, and a GM sets anyone's points. */

import { nameKey } from "../../client/rollseal.mjs";
import { showDialog } from "../base/dialogs.mjs";
import { fill, h, keyedList, uniqueId } from "../base/dom.mjs";
import { actionButton } from "../base/feedback.mjs";
import { text } from "../base/words.mjs";
import { pointsBox } from "../forms/points.mjs";
import { nameForm } from "./names.mjs";

/** @import { Character, Seat } from "../../client/rollseal.mjs" */
/** @import { Session } from "../session/session.mjs" */
/** @typedef {{seat: Seat, character: Character}} Listed */

/**
 * @param {Element} from
 * @param {Session} session
 */
export async function showCharacters(from, session) {
  const revoked = (await session.client.seats()).flatMap(({ id, revoked }) => (revoked ? id : []));
  const [list, undo] = [h("ul", { class: "rs-rows" }), undoLine()];
  const show = keyedList(
    list,
    (/** @type {Listed} */ { seat, character }) =>
      JSON.stringify([seat.id, character.name, Object.keys(character.points)]),
    (listed) => row(session, listed, undo),
  );

  function draw() {
    /** @param {Listed} listed */
    const order = ({ seat, character }) => `${seat.name} ${nameKey(character.name)}`;
    const shown = listable(session).filter(({ seat }) => !revoked.includes(seat.id));
    show(shown.sort((one, other) => order(one).localeCompare(order(other))));
  }

  const open = new AbortController();
  session.on("characters", draw, open.signal);
  draw();
  const dialog = showDialog(from, text("Characters.title"), list, undo.element);
  dialog.addEventListener("close", () => open.abort());
}

/**
 * The characters that this seat can do something with: its own, and any with points to set.
 * @param {Session} session
 * @returns {Listed[]}
 */
export function listable(session) {
  const all = [...session.characters.rosters.values()].flatMap(({ seat, characters }) =>
    characters.map((character) => ({ seat, character })),
  );
  return all.filter(
    (each) => (session.isOwn(each) && each.character.name) || Object.keys(each.character.points)[0],
  );
}

/** Says what was last removed, with a button that brings it back. */
export function undoLine() {
  const element = h("p", { class: "rs-note rs-waiting", role: "status", hidden: true });

  /**
   * @param {string} name
   * @param {() => Promise<unknown>} restore
   */
  function offer(name, restore) {
    const undo = () => restore().then(() => (element.hidden = true));
    const button = actionButton(text("Characters.undo"), undo);
    element.hidden = false;
    fill(element, text("Characters.removed", { name }), button);
    button.focus();
  }

  return { element, offer };
}

/**
 * @param {Session} session
 * @param {Listed} listed
 * @param {ReturnType<typeof undoLine>} undo
 */
function row({ client, characters }, { seat, character: { name, points } }, undo) {
  const isOwn = seat.id === client.seat?.id;
  const title = h("strong", { id: uniqueId() }, h("bdi", {}, name || seat.name));
  const described = { "aria-describedby": title.id };
  const boxes = Object.keys(points).map((sort) => {
    /** @param {number | null} left */
    const save = (left) => characters.count({ name, sort, left, seatId: seat.id });
    return { sort, ...pointsBox(save, { required: true, ...described }) };
  });

  function rename() {
    const words = { label: text("Form.actor"), caption: text("Characters.rename"), value: name };
    const form = nameForm(words, async (rename) => {
      await characters.save(name, { rename });
      dialog.close();
    });
    const dialog = showDialog(element, text("Characters.rename"), form);
  }

  async function remove() {
    await characters.save(name, { removed: true });
    undo.offer(name, () => characters.save(name, { removed: false }));
  }

  const buttons = [
    actionButton(text("Characters.rename"), rename, described),
    actionButton(text("Characters.remove"), remove, { class: "rs-quiet", ...described }),
  ];
  const player = !isOwn && !!name && h("small", {}, h("bdi", {}, seat.name));
  /** @type {HTMLElement} */
  const element = h(
    "li",
    {},
    h("div", { class: "rs-grow" }, title, " ", player),
    isOwn && !!name && h("div", { class: "rs-buttons" }, buttons),
    boxes.map((box) => box.element),
  );
  /** @param {Listed} listed */
  const update = ({ character }) =>
    boxes.forEach(({ sort, show }) => show(text("Points.left", { sort }), character.points[sort]));
  return { element, update };
}
