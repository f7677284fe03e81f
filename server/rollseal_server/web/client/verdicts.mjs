/**
 * Who could have chosen a roll, as one viewer may be told.
 *
 * A cut proves something only to the one who made it. To anyone else it is the server's word, and
 * the cutter may be a seat that the GM made up.
 */

import {
  cutByItself,
  cuttersOf,
  howManyUnrolled,
  isCut,
  listing,
  phrase,
  stepsShown,
} from "./cuts.mjs";
import { refuseOptions } from "./errors.mjs";
import { setApart } from "./quoting.mjs";

/** @import { Cut } from "./cuts.mjs" */
/** @import { Mine } from "./own.mjs" */
/** @import { RollRecord, SealedRecord } from "./records.mjs" */
/** @typedef {Parameters<typeof phrase>[0]} Phrase */

/**
 * Whether a roll is public, and its viewer's own cuts prove all of it, with no doubt left. An
 * interface must also see that it doesn't hold the roller's seat, and has no undismissed fork.
 * @param {RollRecord | SealedRecord} record
 * @param {Cut | null} [cut]
 * @param {Mine | null} [mine]
 */
export function mayBeGreen(record, cut, mine) {
  const isClean = cut?.state === "cut" && !cut.unrolled && !cut.partial;
  return isClean && record.visibility === "public" && hasCutItAll(record, mine);
}

/**
 * A few sentences: the plain answer, then any doubts, then what the words mean.
 * @param {RollRecord | SealedRecord} record
 * @param {Cut | null} [found] As the ledger shows it. Without it, this goes by the record alone.
 * @param {{mine?: Mine | null, role?: "gm" | "player" | null}} [options] The viewer's part in the
 *   roll, and the roller's role.
 */
export function whoCouldSteer(record, found, { mine, role, ...unknown } = {}) {
  refuseOptions(unknown);
  const [cut, steps] = [found ?? cutByItself(record), mine?.cutSteps ?? []];
  const blanks = {
    roller: setApart(record.seat.name),
    it: phrase(stepsShown(record).length > 1 ? "steer.step" : "steer.it"),
    steps: `${steps.length > 1 ? "steps" : "step"} ${listing(steps)}`,
    cutters: cut && cuttersOf(cut),
    unrolled: cut && `${howManyUnrolled(cut)} ${cut.unrolled === 1 ? "roll" : "rolls"}`,
    sealed: cut && `${cut.sealedNearby} ${cut.sealedNearby === 1 ? "is" : "are"}`,
  };
  const told = [...answer(record, cut, mine, role), ...doubts(record, cut, mine)];
  return [...told.map((name) => phrase(name, blanks)), phrase("steer.terms")].join(" ");
}

/**
 * @param {RollRecord | SealedRecord} record
 * @param {Cut | null} cut
 * @param {Mine | null} [mine]
 * @param {"gm" | "player" | null} [role]
 * @returns {Generator<Phrase>}
 */
function* answer(record, cut, mine, role) {
  const isAllMine = hasCutItAll(record, mine);
  if (isAllMine && cut?.state === "cut") return yield "steer.you_cut";
  if (mine?.rolled) yield "steer.you_rolled";
  else if (role === "player") yield "steer.player";
  else if (!role) yield "steer.anyone";
  else if (cut?.state !== "cut") yield "steer.gm";
  if (mine?.cutSteps.length) yield isAllMine ? "steer.you_cut_it" : "steer.you_cut_steps";
  if (!cut) yield "steer.unknown";
  else if (cut.state === "lapsed") yield "steer.lapsed";
  else if (cut.state === "uncut") yield cut.asked ? "steer.alone" : "steer.uncut";
  else if (!isAllMine) yield cut.cutters.length === 1 ? "steer.cut" : "steer.cut_by_several";
}

/**
 * @param {RollRecord | SealedRecord} record
 * @param {Cut | null} cut
 * @param {Mine | null} [mine]
 * @returns {Generator<Phrase>}
 */
function* doubts(record, cut, mine) {
  if (cut && !isCut(cut) && stepsShown(record).length > 1) yield "steer.weakest";
  if (cut?.state === "overtaken") yield "steer.overtaken";
  if (cut?.unrolled) yield "steer.unrolled";
  else if (cut?.partial && cut.asked) yield "steer.partial";
  if (record.type === "sealed") yield mine?.rolled ? "steer.sealed_mine" : "steer.sealed";
  else if (cut?.sealedNearby === null) yield "steer.among_unknown";
  else if (cut?.revealed) yield cut.sealedNearby ? "steer.among_sealed" : "steer.among_none";
  else if (record.visibility !== "public") yield "steer.secret";
}

/**
 * @param {RollRecord | SealedRecord} record
 * @param {Mine | null} [mine]
 */
function hasCutItAll(record, mine) {
  return stepsShown(record).every((_, index) => !!mine?.cutSteps.includes(index + 1));
}
