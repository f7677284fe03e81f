/** Each roll's odds, as a headline and a few bars. */

import { decimal, percent } from "../../elements/base/words.mjs";
import { text } from "../text.mjs";
import { element } from "./elements.mjs";

/** @import { MacroRoll, Odds } from "../../client/rollseal.mjs" */

/** @param {{roll: MacroRoll, odds: Odds}[]} rolls */
export function oddsView(rolls) {
  return rolls.flatMap(({ roll: { check, label, visibility }, odds }) => {
    const secrecy = visibility && visibility !== "public" && text(`Secrecy.${visibility}`);
    const about = [label, rolls.length > 1 && check.formula, secrecy].filter(Boolean).join(" · ");
    return [...(about ? [element("small", {}, about)] : []), ...chances(odds)];
  });
}

/** @param {Odds} odds */
function chances({ success, mean, bands, victory_points: points }) {
  const headline =
    success === null
      ? text("Form.mean", { mean: mean === null ? "–" : decimal(Number(mean.toFixed(2))) })
      : text("Form.success", { chance: percent(success) });
  const bars = bands.length
    ? bands.map(([band, chance]) => bar(band.replaceAll("-", " "), chance))
    : points
        .filter(([count, chance]) => count > 0 && chance >= 0.005)
        .slice(0, 8)
        .map(([count, chance]) => bar(text("Form.points", { count }), chance));
  return [element("strong", {}, headline), ...bars];
}

/**
 * @param {string} caption
 * @param {number} chance
 */
function bar(caption, chance) {
  const cells = [element("span", {}, caption), element("meter", { value: chance })];
  return element("div", {}, ...cells, element("span", {}, percent(chance)));
}
