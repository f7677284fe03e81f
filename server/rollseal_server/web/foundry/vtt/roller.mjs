/** Rolls that the server resolves: making and continuing one, and the dialog that leads to it. */

import { checkOf, manifestOf, typedOf } from "../../elements/forms/fields.mjs";
import { asPicked, justThe, readingsOf, rollsOf, runsOf } from "../../elements/forms/messages.mjs";
import { completed, unattended } from "../../elements/forms/partial.mjs";
import { variablesIn } from "../../elements/forms/variables.mjs";
import { withCommentAsLabel } from "../core/commands.mjs";
import { firstKind, kindsOf, refuseExternal } from "../core/kinds.mjs";
import { MAX_ACTOR, MAX_LABEL } from "../core/session.mjs";
import { againstTarget } from "../core/terms.mjs";
import { messageOf, oneLine, text } from "../text.mjs";
import { RollForm } from "../views/form.mjs";
import { continueCard, modeOf, postCard, verdictsOn } from "./messages.mjs";
import { openWindow } from "./windows.mjs";

/** @import { Check, Choice, Client, Entry, MacroRoll, Outcome } from "../../client/rollseal.mjs" */
/** @import { Session } from "../core/session.mjs" */
/** @import { Terms } from "../core/terms.mjs" */
/** @import { Draft } from "../views/form.mjs" */

/**
 * @typedef {{label?: string, speaker?: ChatMessage.SpeakerData, mode?: string}} RollOptions
 * @typedef {RollOptions & {terms?: Terms}} Options
 * @typedef {{message: ChatMessage | null, receipt: string, outcome: Outcome | null}} Rolled
 *   `message` is null if another module stopped it, and `outcome` if a player rolled blind.
 */

const MOST_ODDS = 4;

export class Roller {
  /** @type {Map<number, () => void>} What closes the dialog for each call or follow-up. */
  #answering = new Map();
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  /**
   * Whether a check would leave choices that nobody can make.
   * @param {Check | string} check
   * @param {Options} options
   */
  async isDeadEnd(check, options) {
    return planned((await this.#session.require()).client, check, options).isDeadEnd;
  }

  /**
   * @param {Check | string} check With `terms`, the roller's own part of it.
   * @param {Options} options
   * @returns {Promise<Rolled>}
   */
  async roll(check, options) {
    refuseExternal(check);
    const { terms, label = terms?.label, speaker = speakerFor(terms?.actor) } = options;
    const mode = modeOf(options.mode);
    const entry = await this.#session.spend((client, rolling) => {
      return client.roll(planned(client, check, { terms, mode }).check, {
        label: oneLine(label, MAX_LABEL),
        actor: actorOf(speaker),
        visibility: visibilityOf(mode),
        answers: terms?.seq,
        ...rolling,
      });
    });
    if (terms) this.dismiss(terms.seq);
    return rolled(await postCard(entry, mode, speaker), entry);
  }

  /**
   * Roll all of a message or, if there is anything to ask of its author first, open the dialog.
   * @param {string} kind
   * @param {string} formula
   */
  async rollMessage(kind, formula) {
    const { client } = await this.#session.require();
    const ask = () => this.prompt({ kind, formula }, {});
    if (variablesIn(formula, {}).length) return ask();
    // The mode may be changed for the next roll while these are on their way.
    const [message, mode] = [{ kind, typed: { formula } }, modeOf()];
    const rolls = await this.#session
      .wait((signal) => rollsOf(client, message, { signal }))
      .catch((error) => (readingsOf(error).length ? null : Promise.reject(error)));
    return rolls ? this.#rollEach(rolls.map(withCommentAsLabel), { mode }) : ask();
  }

  /**
   * @param {MacroRoll[]} rolls
   * @param {Options} options
   * @returns {Promise<Rolled>} The last.
   */
  async #rollEach(rolls, options) {
    const [mode, made] = [modeOf(options.mode), /** @type {Rolled[]} */ ([])];
    const picked = { label: options.label ?? "", visibility: visibilityOf(mode) };
    try {
      for (const roll of rolls) {
        const { check, label, visibility } = asPicked(roll, picked);
        const own = { label, mode: visibility === picked.visibility ? mode : visibility };
        made.push(await this.roll(check, { ...options, ...own }));
      }
    } catch (cause) {
      if (!made.length) throw cause;
      const facts = { made: made.length, all: rolls.length, why: messageOf(cause) };
      throw new Error(text("Form.cutShort", facts), { cause });
    }
    return made[made.length - 1];
  }

  /**
   * @param {ChatMessage} message
   * @param {Choice} choice
   * @returns {Promise<Rolled>}
   */
  async choose(message, choice) {
    const [verdict] = await verdictsOn(this.#session, message);
    const signed = verdict?.signed[0];
    if (!signed?.card) throw new Error(text("Card.noChoice", { why: verdict?.message ?? "" }));
    const { choices } = signed.card;
    if (choices !== "open") {
      throw new Error(text("Card.noChoice", { why: text(`Choices.${choices}`) }));
    }
    const entry = await this.#session.spend((client, rolling) => {
      return client.choose(signed.receipt, choice, rolling);
    });
    // The step that was replaced has no follow-up any more.
    this.dismiss(signed.record.seq);
    await continueCard(message, entry);
    return rolled(message, entry);
  }

  /**
   * Gives null if the dialog is closed unused.
   * @param {Check | undefined} check
   * @param {Options} options
   * @returns {Promise<Rolled | null>}
   */
  async prompt(check, options) {
    const { client, characters } = await this.#session.require();
    const { terms, label = terms?.label ?? "" } = options;
    const kinds = kindsOf(client.systems);
    const { kind, actor: lastActor = "" } = characters.last;
    const speaker = options.speaker ?? speakerFor(terms?.actor);
    const isAnyones = !options.speaker && terms?.actor === undefined;
    const likely = actorOf(speaker) || (isAnyones ? lastActor : "");
    const start = {
      check: { ...check, kind: terms?.check.kind ?? check?.kind ?? firstKind(kinds, kind) },
      actor: terms?.answeredAs?.includes(likely) ? "" : likely,
      label,
      partial: terms?.check,
      about: terms?.about,
    };

    return new Promise((resolve) => {
      let isRolling = false;
      const form = new RollForm(kinds, characters, start, {
        odds: async (draft) => {
          const runs = runsOf(await rollsIn(client, draft, terms)).slice(0, MOST_ODDS);
          const asked = runs.map(async ({ roll }) => {
            const odds = await client.odds(planned(client, roll.check, options).check);
            return { roll, odds: againstTarget(odds, draft.manifest, terms?.target) };
          });
          return Promise.all(asked);
        },
        caution: ({ manifest }) => cautionFor(client, manifest.kind, options),
        roll: async (draft) => {
          const { manifest, typed, actor, label } = draft;
          const [name, mode] = [oneLine(actor, MAX_ACTOR), modeOf(options.mode)];
          const rolls = await this.#session.wait((signal) => rollsIn(client, draft, terms, signal));
          characters.keep(name, manifest, typed, client.head.seq);
          characters.last = { kind: terms ? kind : manifest.kind, actor: name };
          isRolling = true;
          const own = { label: label.trim(), mode, speaker: speakerFor(name, speaker) };
          const made = this.#rollEach(rolls, { ...options, ...own });
          resolve(await made.finally(() => (isRolling = false)));
          close();
        },
        favour: ({ manifest: { kind, title }, typed, actor, label }) => {
          const visibility = visibilityOf(modeOf(options.mode));
          const name = label.trim() || oneLine(typed.formula, MAX_LABEL) || title;
          characters.addFavourite({ label: name, actor, kind, typed, visibility });
        },
      });
      // A dialog that is rolling stays, to show a refusal, and closes by itself otherwise.
      const dismiss = () => void (isRolling || close());
      const close = openWindow("Form.title", form.element, () => {
        if (terms && this.#answering.get(terms.seq) === dismiss) this.#answering.delete(terms.seq);
        resolve(null);
      });
      if (!terms) return;
      this.dismiss(terms.seq);
      this.#answering.set(terms.seq, dismiss);
    });
  }

  /**
   * Close any dialog that would answer an entry.
   * @param {number} seq
   */
  dismiss(seq) {
    this.#answering.get(seq)?.();
  }
}

/**
 * @param {ChatMessage | undefined} message
 * @param {Entry} entry
 * @returns {Rolled}
 */
function rolled(message, { receipt, roll }) {
  return { message: message ?? null, receipt, outcome: roll?.outcome ?? null };
}

/**
 * @param {Client} client
 * @param {Draft} draft
 * @param {Terms} [terms]
 * @param {AbortSignal} [signal]
 */
async function rollsIn(client, { manifest, typed }, terms, signal) {
  const { kind, dialect } = manifest;
  if (dialect) return rollsOf(client, { kind, typed }, { settled: terms?.check, signal });
  // The locked fields count too, since one may be what brings its group into the check.
  return [justThe(checkOf(manifest, { ...(terms && typedOf(manifest, terms.check)), ...typed }))];
}

/**
 * The check that is really sent, and so the one whose odds are shown.
 * @param {Client} client
 * @param {Check | string} given
 * @param {Options} options
 * @returns {{check: Check | string, isDeadEnd: boolean}}
 */
function planned(client, given, { terms, mode }) {
  const own = typeof given === "string" ? { kind: "formula", formula: given } : given;
  const check = terms ? completed(terms.check, own) : own;
  if (client.role === "gm" || modeOf(mode) !== "blind") return { check, isDeadEnd: false };
  return unattended(manifestOf(client.systems, check?.kind), check, terms?.check);
}

/**
 * @param {Client} client
 * @param {string} kind
 * @param {Options} options
 */
function cautionFor(client, kind, options) {
  const { isDeadEnd } = planned(client, { kind }, options);
  if (isDeadEnd) return { text: text("Form.deadEnd"), mustBeRead: true };
  const isBlind = client.role !== "gm" && modeOf(options.mode) === "blind";
  const isPlayed = isBlind && manifestOf(client.systems, kind)?.has_choices;
  return isPlayed ? { text: text("Form.played"), mustBeRead: false } : null;
}

/**
 * No roll is hidden from the GMs, for it could be repeated in secret.
 * @param {import("./messages.mjs").Mode} mode
 */
function visibilityOf(mode) {
  return mode === "self" ? "gm" : mode;
}

/** @param {ChatMessage.SpeakerData} speaker */
function actorOf({ alias }) {
  return alias === game.user.name ? "" : oneLine(alias, MAX_ACTOR);
}

/**
 * The user's token or character speaks, unless the roll is for someone else.
 * @param {string} [actor]
 * @param {ChatMessage.SpeakerData} [usual]
 * @returns {ChatMessage.SpeakerData}
 */
function speakerFor(actor, usual = ChatMessage.getSpeaker()) {
  if (actor === undefined || actor === actorOf(usual)) return usual;
  return { scene: null, actor: null, token: null, alias: actor || game.user.name };
}
