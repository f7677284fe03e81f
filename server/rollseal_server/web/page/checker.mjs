/** The box into which a receipt, a link or a proof is put, on the verifier and in a saved copy. */

import { RollsealError } from "../client/rollseal.mjs";
import { field, fill, h } from "../elements/base/dom.mjs";
import { announce } from "../elements/base/feedback.mjs";
import { text } from "../elements/base/words.mjs";
import { COPY_BEGIN } from "../elements/reports/saving.mjs";

let latest = 0;

/**
 * Show what a check comes to, unless another has begun by then.
 * @param {HTMLElement} place
 * @param {string} pasted
 * @param {() => Promise<HTMLElement>} check
 */
export async function showCheck(place, pasted, check) {
  const turn = ++latest;
  fill(place, h("p", { class: "rs-empty" }, text("Report.checking")));
  const mistake = mistakeIn(pasted);
  const checking = mistake ? Promise.reject(new RollsealError("bad_request", mistake)) : check();
  const result = await checking.catch((error) => {
    // Anyone can write a receipt, so one may be too strange to draw.
    const message = error instanceof RollsealError ? error.message : text("Verifier.strange");
    return h("p", { class: "rs-problem" }, message);
  });
  if (turn !== latest) return;
  fill(place, result);
  announce(result, (result.querySelector("h2") ?? result).textContent);
  scrollTo(0, 0);
}

/**
 * Why a text is nothing to check, if it is something else that a player has.
 * @param {string} pasted
 */
function mistakeIn(pasted) {
  if (pasted.includes(COPY_BEGIN)) return text("Verifier.copy");
  return /[#&]token=/.test(pasted) ? text("Verifier.invite") : null;
}

/**
 * @param {string} caption
 * @param {(content: string) => unknown} onRead
 */
export function fileField(caption, onRead) {
  const input = h("input", { type: "file" });
  input.addEventListener("change", async () => {
    const content = await input.files?.[0]?.text();
    // Otherwise the same file could not be chosen again.
    input.value = "";
    if (content !== undefined) onRead(content);
  });
  return field(caption, input);
}
