/** Browsers never say why a websocket failed, so the likely cause is read off the two addresses. */

import { fetchKey, isLoopback, RollsealError } from "../../client/rollseal.mjs";
import { codeOf, isDeleted } from "../../elements/base/values.mjs";
import { text } from "../../elements/base/words.mjs";
import { errorText } from "./strings.mjs";

/**
 * @param {unknown} error
 * @param {string} url The server's address.
 * @param {URL} page
 */
export function connectionAdvice(error, url, page) {
  const code = codeOf(error);
  if (code === "wrong_key") return text("Trouble.changedKey", { url });
  if (isDeleted(error)) return text("Trouble.deleted");
  if (code !== "unavailable") return errorText(error);
  const [down, isSecure] = [text("Trouble.down", { url }), page.protocol === "https:"];
  if (isLoopback(url)) return isLoopback(page.href) ? down : text("Trouble.loopback", { url });
  if (isSecure && url.startsWith("http:")) return text("Trouble.mixed", { url });
  if (isLoopback(page.href)) return down;
  // Only a secure page can ask to use the local network. Any other is refused without a word.
  return `${down} ${text(isSecure ? "Trouble.permission" : "Trouble.insecure")}`;
}

/**
 * A server that was set up afresh refuses a token before it shows its key, so ask for the key.
 * @param {unknown} error
 * @param {import("./world.mjs").Table} table
 */
export async function causeOf(error, { url, key }) {
  if (codeOf(error) !== "unauthorized") return error;
  // A proxy may pass on nothing but the websocket.
  const found = (await fetchKey(url, { signal: AbortSignal.timeout(5000) })) ?? key;
  return found === key ? error : new RollsealError("wrong_key", "");
}
