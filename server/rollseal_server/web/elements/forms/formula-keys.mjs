/** What each key of the tray does to a message. They all work on its last formula. */

/** A comment starts with a sign, or with a word where an operator would have to be. */
const COMMENT =
  /\[[^[\]]*\]|(\s*(?:#(?!\d*d\d)|\\|\/\/)|(?<=[\w)\]}!%])\s+(?=\p{L})|\s+(?=[<>≤≥])|(?<=[-+]\s*\d+)(?=[<>≤≥]))/gu;
/** Earlier rolls, and this one's command and caption. */
const BEFORE_THE_FORMULA =
  /^(?:.*\n|[^#\\\n]*;)*\s*(?:\/w gm\s+)?(?:[/!]\p{L}+\s*)*(?:\p{L}[^:#[\n]*:\s*)?/iu;
/** Dice with no modifier, or with only the one that `withEdge` writes. */
const PLAIN_DICE = /(?<![\w.)\]@])(\d*)d(\d+)(?:k([hl])(\d*))?(?![\w!<>=.])/gi;
const LAST_NUMBER = /\s*([-+−])\s*(\d{1,9})$/;

/**
 * One more die: "1d6" becomes "2d6", and "1d20" becomes "1d20 + 1d6".
 * @param {string} message
 * @param {number} sides
 */
export function withDie(message, sides) {
  return edited(message, (formula) => {
    const last = new RegExp(`^(|.*[+#]\\s*)(\\d*)d${sides}$`).exec(formula);
    if (last) return `${last[1]}${Number(last[2] || 1) + 1}d${sides}`;
    if (!formula) return `1d${sides}`;
    return /[-+*/(]$/.test(formula) ? `${formula} 1d${sides}` : `${formula} + 1d${sides}`;
  });
}

/**
 * "1d20 + 2" becomes "1d20 + 3" or "1d20 + 1".
 * @param {string} message
 * @param {1 | -1} step
 */
export function withBonus(message, step) {
  return edited(message, (formula) => {
    const found = LAST_NUMBER.exec(formula);
    const isTerm = found && !/[*/(^%]$/.test(formula.slice(0, found.index));
    const rest = (isTerm ? formula.slice(0, found.index) : formula) || "1d20";
    const bonus = step + (isTerm ? Number(found[2]) * (found[1] === "+" ? 1 : -1) : 0);
    return bonus ? `${rest} ${bonus < 0 ? "-" : "+"} ${Math.abs(bonus)}` : rest;
  });
}

/**
 * Roll one more of the main dice, and keep the highest or the lowest. Asked for twice, it is undone.
 * @param {string} message
 * @param {"h" | "l"} end
 */
export function withEdge(message, end) {
  return edited(message, (given) => {
    const formula = given || "1d20";
    const dice = mainDice(formula);
    if (!dice) return given;
    const { found, kept, sides } = dice;
    const spelt = dice.end === end ? `${kept}d${sides}` : `${kept + 1}d${sides}k${end}${kept}`;
    return formula.slice(0, found.index) + spelt + formula.slice(found.index + found[0].length);
  });
}

/**
 * Which end `withEdge` has kept: "h", "l" or "". Null if it has no dice to work on.
 * @param {string} message
 */
export function edgeOf(message) {
  return mainDice(parted(message).formula || "1d20")?.end ?? null;
}

/**
 * The first d20s, or else the first dice of any sort.
 * @param {string} formula
 */
function mainDice(formula) {
  const all = [...formula.matchAll(PLAIN_DICE)].flatMap((found) => {
    const [count, sides, end] = [Number(found[1] || 1), found[2], found[3]?.toLowerCase() ?? ""];
    const kept = end ? Number(found[4] || 1) : count;
    return end && kept !== count - 1 ? [] : { found, kept, sides, end };
  });
  return all.find(({ sides }) => sides === "20") ?? all[0];
}

/**
 * @param {string} message
 * @param {(formula: string) => string} edit
 */
function edited(message, edit) {
  const { before, formula, after } = parted(message);
  const gap = /\p{L}$/u.test(before) ? " " : "";
  return `${before}${gap}${edit(formula)}${after && ` ${after}`}`;
}

/**
 * What comes after a formula is its target or its comment.
 * @param {string} message
 */
function parted(message) {
  const [before] = BEFORE_THE_FORMULA.exec(message) ?? [""];
  const rest = message.slice(before.length).trim();
  const end = [...rest.matchAll(COMMENT)].find((found) => found[1] !== undefined)?.index;
  return { before, formula: rest.slice(0, end), after: rest.slice(end ?? Infinity).trim() };
}
