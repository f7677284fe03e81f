/** What each key of the tray does to a message. */

/**
 * @typedef {object} Formula One of a message's, without its caption, its target or its comment.
 * @property {number} start
 * @property {string} shape Its text, with each label, name and query as so many "_".
 * @property {boolean} isRollUnder
 *
 * @typedef {"advantage" | "disadvantage"} Edge
 */

/** Queries, attributes, names, labels and computed counts, in which nothing is the keys' to edit. */
const OPAQUE = /[?@%]\{(?:[^{}]|\{[^{}]*\})*\}|@[\w.-]+|(?<!\[)\[[^[\]]*\]|\[\[[^[\]]*\]\](?=d\d)/g;
/** An inline roll, or a line or a part of one that has none. */
const ROLL = /(?<=\[\[)[^[\]]*(?=\]\])|(?<=^|[\n;])[^[\n;]*(?=[\n;]|$)/g;
/** A command, a caption and a repeat. */
const OPENING =
  /^\s*(?:\/w gm\s+)?(?:!rr\s+\d+\s+|[/!]\p{L}+\s*)*(?:\p{L}[^:#]*:\s*)?(?:\d+\s*#(?=\s*\d*d\d)\s*)?/iu;
/** It starts with a sign, or with a word where an operator would have to be. */
const COMMENT = /#|\\|\/\/|(?<=[\w)}!]|d%)\s+\(?\p{L}/u;
/** A comparison that is no modifier's, as those of "6d10cs>=8" and "3d6x2<5" are. */
const TARGET = /(?<=(?:[\d)}_]|\dD|d[fF%])\s*)(?<![rx]o?\d+\s*)[<>≤≥]/;
/** Dice that are added, with no modifier or with only the one that `withEdge` writes. */
const PLAIN_DICE = /(?<![\w.)]|[-−]\s*)(\d*)d(?!66)(\d+)(?:k([hl])(\d*))?(?![a-z\d!<>=.]|-[hl])/gi;
const LAST_NUMBER = /(?<=[\w)}!]|d%)\s*([-+−])\s*(\d{1,9})$/;

/**
 * One more die in the last formula: "1d6" becomes "2d6", and "1d20" becomes "1d20 + 1d6".
 * @param {string} message
 * @param {number} sides
 */
export function withDie(message, sides) {
  const formula = formulasIn(message).at(-1) ?? blankAfter(message);
  const same = new RegExp(`(?<=^|\\+\\s*)(\\d*)d${sides}$`).exec(formula.shape);
  if (same) return ending(message, formula, same.index, `${Number(same[1] || 1) + 1}d${sides}`);
  const sign = !formula.shape ? "" : /[-+*/(]$/.test(formula.shape) ? " " : " + ";
  return ending(message, formula, formula.shape.length, `${sign}1d${sides}`);
}

/**
 * In the last formula, "1d20 + 2" becomes "1d20 + 3" or "1d20 + 1". A blank one is a d20.
 * @param {string} message
 * @param {1 | -1} step
 */
export function withBonus(message, step) {
  const written = withAnyDice(message);
  const formula = formulasIn(written).findLast(({ shape }) => shape) ?? blankAfter(written);
  const last = LAST_NUMBER.exec(formula.shape);
  const bonus = step + (last ? Number(last[2]) * (last[1] === "+" ? 1 : -1) : 0);
  const spelt = bonus ? ` ${bonus < 0 ? "-" : "+"} ${Math.abs(bonus)}` : "";
  return ending(written, formula, last?.index ?? formula.shape.search(/[-+\s]*$/), spelt);
}

/**
 * Roll one more of the main dice, and drop the worst or the best. Asked for twice, it is undone.
 * @param {string} message
 * @param {Edge} edge
 */
export function withEdge(message, edge) {
  const written = withAnyDice(message);
  const dice = mainDice(written);
  if (!dice) return message;
  const { start, end, kept, sides, isRollUnder } = dice;
  const keep = (edge === "advantage") === isRollUnder ? "kl" : "kh";
  const spelt = dice.edge === edge ? `${kept}d${sides}` : `${kept + 1}d${sides}${keep}${kept}`;
  return written.slice(0, start) + spelt + written.slice(end);
}

/**
 * The edge that `withEdge` has given, or "". Null if it has no dice to work on.
 * @param {string} message
 */
export function edgeOf(message) {
  return mainDice(withAnyDice(message))?.edge ?? null;
}

/**
 * The first d20s, which are an attack's and not its damage's, or else the first dice of any sort.
 * @param {string} message
 */
function mainDice(message) {
  const formulas = formulasIn(message);
  const all = formulas.flatMap(({ start, shape, isRollUnder }) =>
    [...shape.matchAll(PLAIN_DICE)].flatMap(({ index, ...found }) => {
      const [count, sides, keep] = [Number(found[1] || 1), found[2], found[3]?.toLowerCase()];
      const kept = keep ? Number(found[4] || 1) : count;
      const edge = !keep ? "" : (keep === "l") === isRollUnder ? "advantage" : "disadvantage";
      const place = { start: start + index, end: start + index + found[0].length };
      return keep && kept !== count - 1 ? [] : { ...place, kept, sides, edge, isRollUnder };
    }),
  );
  const hasD20 = formulas.some(({ shape }) => /d20(?!\d)/i.test(shape));
  return all.find(({ sides }) => sides === "20" || !hasD20);
}

/** @param {string} message */
function withAnyDice(message) {
  return formulasIn(message).some(({ shape }) => shape) ? message : withDie(message, 20);
}

/**
 * The formulas in a message: blank ones too, but no line of mere words.
 * @param {string} message
 * @returns {Formula[]}
 */
function formulasIn(message) {
  const masked = message.replace(OPAQUE, ({ length }) => "_".repeat(length));
  return [...masked.matchAll(ROLL)].flatMap(({ 0: roll, index }) => {
    const [opening] = OPENING.exec(roll) ?? [""];
    const [uncommented] = roll.slice(opening.length).split(COMMENT);
    const shape = uncommented.split(TARGET)[0].trimEnd();
    const isRollUnder = /^\s*[<≤]/.test(uncommented.slice(shape.length));
    const isFormula = /^$|[\d_]|^d[fc%]$/i.test(shape);
    return isFormula ? { start: index + opening.length, shape, isRollUnder } : [];
  });
}

/** @param {string} message */
function blankAfter({ length }) {
  return { start: length, shape: "", isRollUnder: false };
}

/**
 * The message, with other text from one place in a formula to that formula's end.
 * @param {string} message
 * @param {Formula} formula
 * @param {number} from
 * @param {string} text
 */
function ending(message, { start, shape }, from, text) {
  const [before, after] = [message.slice(0, start + from), message.slice(start + shape.length)];
  const gap = !shape && /[\p{L}:;]$/u.test(before) ? " " : "";
  return before + gap + text + after.replace(/^(#|\\|\/\/|[<>]=?|[≤≥]) */, " $1 ");
}
