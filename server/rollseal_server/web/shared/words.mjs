/** Numbers and codes as people read them. */

/**
 * @param {number} number
 * @param {string} one
 */
export function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

/**
 * A probability, never rounded to an impossibility or a certainty.
 * @param {number} chance
 */
export function percent(chance) {
  const share = chance * 100;
  if (chance === 0 || chance >= 1) return `${share.toFixed(0)}%`;
  if (share < 0.01) return "under 0.01%";
  if (share > 99.9) return "over 99.9%";
  return `${share.toFixed(share < 1 ? 2 : 1)}%`;
}

/**
 * To four decimals, or to as many more as show that it isn't whole. Only its minus sign differs
 * from Python's, which is for terminals.
 * @param {number} number
 */
export function decimal(number) {
  if (Number.isInteger(number)) return `${number}`.replace("-", "−");
  let places = 4;
  while (places < 12 && Number.isInteger(Number(number.toFixed(places)))) places++;
  const digits = number.toFixed(places).replace(/\.?0+$/, "");
  return digits === "-0" ? "0" : digits.replace("-", "−");
}

/**
 * "costly-success" as "Costly success".
 * @param {string} code
 */
export function sentenceCase(code) {
  return code.charAt(0).toUpperCase() + code.slice(1).replace(/[-_]/g, " ");
}

/**
 * The time alone for today, and with its date for any other day.
 * @param {string} time
 */
export function when(time) {
  const moment = new Date(time);
  const today = moment.toDateString() === new Date().toDateString();
  return moment.toLocaleString([], { dateStyle: today ? undefined : "medium", timeStyle: "short" });
}
